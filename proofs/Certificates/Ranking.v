(** Ranks by Gaffke's bound, for losses in [0, 1]. *)

From Iclbound Require Export Certificates.Shared.Means Certificates.Shared.Ranks.
From Iclbound Require Certificates.Shared.Differences.

Record plan := { n : N; tried : N; delta : number; share : number }.

Record certificate := { planned :> plan; entries : list (entry wagered) }.

Definition condition (c : certificate) : Prop :=
  ranks_condition (entries c) (tried c) (share c) (delta c)
    (gaffke_supports Upper (n c) (real (share c))).

Section Experiment.
Context {X : Type} (data : distribution X) (loss : nat -> X -> R).

Definition risk (i : nat) : R := expect data (loss i).

Let paired := Differences.paired loss.

Definition unlucky (p : plan) : list X -> Prop :=
  some_false_win risk (fun i j => misses by_gaffke data Upper (real (share p)) (paired i j))
    (N.to_nat (tried p)).

Definition claims (c : certificate) : list X -> Prop :=
  ranks_hold (entries c) (tried c) risk (fun e i j sample =>
    length sample = N.to_nat (n c) /\ gathers Upper (runs e) (map (paired i j) sample)).

End Experiment.

Definition statement (c : certificate) : Prop :=
  forall X (data : distribution X) (loss : nat -> X -> R), (forall i x, 0 <= loss i x <= 1) ->
  guarantee (iid data (N.to_nat (n c))) (unlucky data loss c) (real (delta c)) (claims data loss c).

Theorem ranking_valid c : condition c -> statement c.
Proof.
  intros Hcondition X data loss Hloss.
  pose proof Hcondition as ([Hshare _] & _).
  pose proof (Differences.paired_range loss Hloss) as Hpairs.
  apply ranks_sound with (3 := Hcondition).
  - intros i j.
    apply misses_rarely; [apply Hpairs | lra].
  - intros e bound i j sample Hlucky [Hlength Hshows] Hsupports.
    unfold paired_loss, risk.
    rewrite <- Differences.expect_paired.
    now apply (supported_bound by_gaffke data _ (Hpairs i j) Upper (n c) _ e _ _ Hlucky).
Qed.
