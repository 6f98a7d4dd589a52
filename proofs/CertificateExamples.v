(** A certificate's [claims] are not empty. Each example takes a certificate that meets its
    condition, and a sample that shows it but on which its bound is false: so the sample is one of
    the [unlucky] ones. *)

From Iclbound Require Certificates.Betting Certificates.Binomial Certificates.Comparison.
From Iclbound Require Certificates.Posterior Certificates.RandomPrompts.
From Iclbound Require Certificates.SampledPosterior.
From Iclbound Require Import Certificates.Shared.Bets Examples.

Definition zero : number := dyadic 0 0.
Definition one : number := dyadic 1 0.
Definition sixteenth : number := dyadic 1 (-4).
Definition high : number := dyadic 63 (-6).

Lemma high_is_too_low : ~ expect data (loss 0) <= real high.
Proof.
  rewrite true_risk.
  apply Rlt_not_le.
  by_checker.
Qed.

Lemma one_right_answer : gathers Upper [(zero, 1%N)] [0].
Proof.
  exists [0].
  split; [reflexivity |].
  repeat apply Forall2_cons; [split; by_checker | constructor].
Qed.

Lemma must_be_unlucky {S} D (unlucky : S -> Prop) delta claims sample :
  guarantee D unlucky delta claims -> ~ claims sample -> unlucky sample.
Proof.
  intros [_ Hclaims] Hfalse.
  apply NNPP.
  auto.
Qed.

Module Selected.
Import Selection.

Definition alone : plan :=
  {| n := 1; tried := 1; delta := sixteenth; share := sixteenth;
     lower_share := zero; held_n := 0; held_share := zero |}.

Definition from {E} (record : E) : certificate E :=
  {| planned := alone; uppers := [{| seen := record; claimed := high |}];
     lowers := []; held := [] |}.

Lemma refuted {E} (method : estimator E) record :
  statement method (from record) -> (forall i x, admits method (loss i x)) ->
  shows method Upper record [0] -> unlucky method data loss [false] (fun _ => O) alone [false].
Proof.
  intros Hstatement Hadmits Hshows.
  apply must_be_unlucky with (1 := Hstatement _ data loss [false] _ Hadmits eq_refl).
  intros [Hclaims _].
  destruct (Hclaims O) as [Huppers _]; [simpl; lia |].
  now apply high_is_too_low, (Huppers _ (or_introl eq_refl)).
Qed.

Example by_count : unlucky Binomial.by_counting data loss [false] (fun _ => O) alone [false].
Proof.
  apply refuted with 0%N.
  - by_theorem Binomial.binomial_selection_valid (from 0%N).
  - intros i x.
    unfold loss.
    destruct (wrong i x); [now right | now left].
  - simpl.
    unfold Binomial.errors, Binomial.is_one.
    simpl.
    destruct Req_EM_T; [lra | reflexivity].
Qed.

Definition all_in : wagered := {| runs := [(zero, 1%N)]; bet := one |}.

Example by_bet : unlucky by_betting data loss [false] (fun _ => O) alone [false].
Proof.
  apply refuted with all_in; [| exact loss_range | exact one_right_answer].
  by_theorem Betting.betting_selection_valid (from all_in).
Qed.

End Selected.

Module Compared.
Import Differences.

Definition gate : certificate wagered :=
  {| planned := {| n := 1; tried := 2; delta := sixteenth; share := sixteenth;
                   fixed := true; two_sided := false |};
     uppers := [{| seen := Selected.all_in; claimed := dyadic 7 (-3) |}];
     lowers := [] |}.

Example by_pair : unlucky Means.by_gaffke data loss 1 gate [false].
Proof.
  assert (Hstatement : Comparison.statement gate).
  { by_theorem Comparison.one_sided_baseline_comparison_valid gate. }
  apply must_be_unlucky with (1 := Hstatement _ data loss 1%nat loss_range (le_n 2)).
  intros Hclaims.
  destruct (Hclaims eq_refl 0%nat 1%nat) as [Huppers _]; [repeat split; simpl; lia |].
  apply Rle_not_lt with (real (dyadic 7 (-3))) (98 / 100); [| by_checker].
  eapply Rle_trans; [| apply (Huppers _ (or_introl eq_refl))].
  - unfold expect, loss.
    simpl.
    lra.
  - cbn [map].
    replace (paired loss 0 1 false) with 0 by (unfold paired, paired_loss, loss; simpl; lra).
    exact one_right_answer.
Qed.

End Compared.

(** The hypotheses of the statements that ask for more than losses in [0, 1] can be met. *)

Definition posterior_instance c (Hc : Posterior.condition c) :=
  Posterior.posterior_valid c Hc _ _ data (fun _ => any) loss
    (fun _ => PacBayes.finite_proper_loss prior loss loss_range).

Definition sampled_posterior_instance c (Hc : SampledPosterior.condition c) :=
  SampledPosterior.sampled_posterior_valid c Hc _ _ _ data (fun _ => any) loss (fun _ => learn_any)
    (fun _ _ => Distribution.point true) (loss 0)
    (fun _ => PacBayes.finite_proper_loss prior loss loss_range) (loss_range 0)
    (fun _ => worst_covers).

Definition random_prompts_instance c (Hc : RandomPrompts.condition c) :=
  let used := RandomPrompts.used c in
  RandomPrompts.random_prompts_valid c Hc _ _ _ data (fun cell => wrong (fst cell) (snd cell))
    (fun _ => prior) (fun _ => used) (RandomPrompts.cells_of data prior used) (fun _ cells => cells)
    (fun _ _ => conj (proj1 (proj2 Hc)) (fun _ => eq_refl)).
