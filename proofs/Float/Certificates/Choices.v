(** Ranks and priors, from the data's distribution to the floats, as in [Estimators.v]. *)

From Iclbound Require Import Bounds.Betting.
From Iclbound Require Export Float.Certificates.Estimators.
From Iclbound Require Certificates.Shared.Ranks Certificates.Shared.Weighted.

Section Choices.
Context {E X : Type} (method : estimator E) (output : side -> list R -> R -> R -> Prop).
Hypothesis method_rounds_safely : rounds_safely method output.

Variables (data : distribution X) (loss : nat -> X -> R) (computed : side -> nat -> X -> R).
Hypothesis computed_safely : forall s i x, rounded_to s (loss i x) (computed s i x).
Hypothesis loss_range : forall i x, 0 <= loss i x <= 1.

Section Ranking.
Import Ranks.
Hypothesis all_admitted : forall x, 0 <= x <= 1 -> admits method x.

(** Ranks count wins. No candidate wins against one that is truly [before] it. *)
Theorem ranking_to_float candidates size delta share :
  let pairs := INR candidates * (INR candidates - 1) / 2 in
  is_size size -> is_level (real delta) -> 1 <= pairs ->
  share_output (real delta) pairs (real share) ->
  Pr[ examples <- iid data size | exists i j bound,
        (i < candidates)%nat /\ (j < candidates)%nat /\
        before (fun k => expect data (loss k)) j i = true /\
        output Upper (map (paired_up computed i j) examples) (real share) bound /\
        bound < 1 / 2 ] <= real delta.
Proof.
  intros pairs Hsize Hdelta Hpairs [Hshare Hfits]%share_output_safe; [| assumption ..].
  pose proof (fun i j x => all_admitted _ (Differences.paired_range loss loss_range i j x))
    as Hadmitted.
  eapply probability_within.
  { apply Rle_trans with (2 := Hfits).
    apply (false_wins_rarely share _ (fun k => expect data (loss k))
             (fun i j => misses method data Upper (real share) (Differences.paired loss i j))).
    intros i j.
    apply misses_rarely; [trivial | apply Rlt_le, Hshare]. }
  intros examples <-%iid_length (i & j & bound & Hi & Hj & Hbefore & Hbound & Hwin).
  exists i, j.
  do 3 (split; [assumption |]).
  apply before_paired in Hbefore.
  apply NNPP.
  intros Hlucky.
  apply (lucky_output method output) with (6 := Hlucky) in Hbound as [_ Hbound]; trivial.
  - cbn [within] in Hbound.
    rewrite Differences.expect_paired in Hbound.
    unfold paired_loss in Hbefore.
    lra.
  - intros x.
    apply paired_loss_up_safe; [apply (computed_safely Upper) | apply (computed_safely Lower)].
Qed.

End Ranking.

(** The betting bound can pay for a weight that is too small for a share. *)
Definition wrong_bet (delta log_weight : R) (i : nat) (examples : list X) : Prop :=
  exists bound, betting_upper_output (map (computed Upper i) examples) delta (- log_weight) bound /\
                expect data (loss i) > bound.

Lemma wrong_bet_rarely n delta log_weight i :
  is_size n -> is_level delta -> log_weight <= 0 ->
  probability (iid data n) (wrong_bet delta log_weight i) <= delta * exp log_weight.
Proof.
  intros Hn Hdelta Hweight.
  assert (Hlevel : 0 < delta * exp log_weight)
    by (apply Rmult_lt_0_compat; [apply Hdelta | apply exp_pos]).
  apply probability_within with (1 := betting_bound data (loss i) n _ (loss_range i) Hlevel).
  intros examples <-%iid_length (bound & Hbound & Hwrong).
  destruct (rounded_to_each _ _ _ (rounded_to_map Upper _ _ examples (computed_safely Upper i)))
    as [Hrounded Hunit].
  apply betting_upper_safe in Hbound as [_ Hbound]; rewrite ?map_length; [| assumption || lra ..].
  rewrite Ropp_involutive in Hbound.
  apply Rle_lt_trans with (2 := Hwrong), Rle_trans with (2 := Hbound).
  apply betting_monotone; [lra | assumption].
Qed.

(** Candidates are numbered without end. Each has a float [share] of its own, or none. *)
Theorem prior_to_float n delta (log_weight : nat -> R) (share : nat -> option R) :
  (forall i x, admits method (loss i x)) -> is_size n -> is_level delta ->
  (forall i, log_weight i <= 0) -> Weighted.is_prior (fun i => exp (log_weight i)) ->
  (forall i part, share i = Some part -> is_level part /\ part <= delta * exp (log_weight i)) ->
  Pr[ examples <- iid data n | exists i,
        match share i with
        | Some part => wrong_bound output data loss computed Upper part i examples
        | None => wrong_bet delta (log_weight i) i examples
        end ] <= delta.
Proof.
  intros Hadmitted Hn Hdelta Hweights Hprior Hshares.
  apply Weighted.union_bound_prior with (2 := Hprior); [apply Rlt_le, Hdelta |].
  intros i.
  destruct (share i) as [part |] eqn:Hpart; [| now apply wrong_bet_rarely].
  apply Hshares in Hpart as [Hlevel Hfits].
  now apply Rle_trans with (2 := Hfits), (wrong_bound_rarely method).
Qed.

End Choices.
