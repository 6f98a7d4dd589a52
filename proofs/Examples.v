(** No main theorem is vacuous: each has an instance with all its hypotheses met, and the events
    that they bound do happen. *)

From Iclbound Require Import Theorems.

(** An example is [true] with probability 0.99. Candidate 0 errs on it; the others on [false]. *)
Definition data : distribution bool := coin (99 / 100) ltac:(lra).
Definition wrong (i : nat) (x : bool) : bool := match i with O => x | S _ => negb x end.
Definition loss (i : nat) (x : bool) : R := if wrong i x then 1 else 0.
Definition halves (_ : nat) : R := 1 / 2.
Definition bets : list R := [1 / 2; 99 / 100].
Definition split : list bool := [false; true; true; true; true].
Definition choose (seen : list bool) : nat := if hd false seen then 1 else 0.

Lemma loss_range i x : 0 <= loss i x <= 1.
Proof.
  unfold loss.
  destruct (wrong i x); lra.
Qed.

Lemma halves_weights : weights 2 halves.
Proof.
  unfold weights, total, halves.
  simpl.
  split; intros; lra.
Qed.

Lemma bets_range bet : In bet bets -> 0 < bet < 1.
Proof. intros [<- | [<- | []]]; lra. Qed.

Definition prior : distribution nat := categorical 2 halves halves_weights.

(** The posterior that is sure of candidate 1. *)
Definition sure : posterior prior.
Proof.
  refine {| density := fun i => match i with O => 0 | S _ => 2 end |}.
  - intros [| i]; lra.
  - unfold expect.
    simpl.
    unfold halves.
    lra.
Defined.

Definition learn (sample : list bool) : posterior prior :=
  if hd false sample then sure else unchanged prior.

Example sure_divergence : KL sure = ln 2.
Proof.
  unfold KL, expect.
  simpl.
  unfold halves.
  lra.
Qed.

Example sure_risk : risk data loss sure = 1 / 100.
Proof.
  unfold risk, expect, loss.
  simpl.
  unfold halves.
  lra.
Qed.

(** * The hypotheses can be met

    [at_most instance delta] proves each hypothesis of [instance] in turn, and is accepted only if
    what remains bounds a probability by [delta]. *)

Ltac meet :=
  solve [intros; apply loss_range | apply halves_weights | apply bets_range | discriminate
        | reflexivity | lia | simpl; lra].

Ltac discharge instance :=
  lazymatch type of instance with
  | ?hypothesis -> _ => discharge constr:(instance (ltac:(meet) : hypothesis))
  | _ => exact instance
  end.

Notation at_most instance delta :=
  (ltac:(discharge instance) : probability _ _ <= delta) (only parsing).

Example hoeffding_example := at_most (hoeffding_valid data (loss 0) 5 0.05) 0.05.
Example kl_inv_upper_example := at_most (kl_inv_upper_valid data (loss 0) 5 0.05) 0.05.
Example kl_inv_lower_example := at_most (kl_inv_lower_valid data (loss 0) 5 0.05) 0.05.
Example binomial_upper_example := at_most (binomial_upper_valid data (wrong 0) 5 0.05) 0.05.
Example binomial_lower_example := at_most (binomial_lower_valid data (wrong 0) 5 0.05) 0.05.
Example betting_example := at_most (betting_valid data (loss 0) 5 0.05) 0.05.
Example betting_lower_example := at_most (betting_lower_valid data (loss 0) 5 0.05) 0.05.

Example mcallester_example := at_most (mcallester_valid data prior loss 5 0.05) 0.05.
Example maurer_example := at_most (maurer_valid data prior loss 5 0.05) 0.05.
Example maurer_sharp_example := at_most (maurer_sharp_valid data prior loss 5 0.05) 0.05.
Example pac_bayes_lambda_example := at_most (pac_bayes_lambda_valid data prior loss 5 0.05) 0.05.
Example catoni_example := at_most (catoni_valid data prior loss 5 0.05 1) 0.05.
Example kl_budget_example := at_most (kl_budget_valid data prior loss 5 0.05 1) 0.05.
Example bernstein_example := at_most (bernstein_valid data prior loss 5 0.05 0.01 1) 0.05.
Example sampled_maurer_example :=
  at_most (sampled_maurer_valid data prior loss learn 5 10 0.04 0.01) (0.04 + 0.01).

Example binomial_selection_example :=
  at_most (binomial_selection_valid data wrong 5 2 0.025 0.05) 0.05.
Example betting_selection_example :=
  at_most (betting_selection_valid data loss 5 2 0.025 0.05) 0.05.
Example binomial_selection_two_sided_example :=
  at_most (binomial_selection_two_sided_valid data wrong 5 2 0.0125 0.0125 0.05) 0.05.
Example betting_selection_two_sided_example :=
  at_most (betting_selection_two_sided_valid data loss 5 2 0.0125 0.0125 0.05) 0.05.
Example binomial_holdout_example :=
  at_most (binomial_holdout_valid data wrong 5 2 0.0125 0.025 0.05 split choose) 0.05.
Example betting_holdout_example :=
  at_most (betting_holdout_valid data loss 5 2 0.0125 0.025 0.05 split choose) 0.05.
Example binomial_holdout_two_sided_example :=
  at_most (binomial_holdout_two_sided_valid data wrong 5 2 0.01 0.01 0.01 0.05 split choose) 0.05.
Example betting_holdout_two_sided_example :=
  at_most (betting_holdout_two_sided_valid data loss 5 2 0.01 0.01 0.01 0.05 split choose) 0.05.
Example comparison_example := at_most (comparison_valid data loss 5 2 0.025 0.05) 0.05.
Example baseline_comparison_example :=
  at_most (baseline_comparison_valid data loss 5 2 0 0.025 0.05) 0.05.
Example random_prompts_example :=
  at_most (random_prompts_valid (fun _ => prior) data loss 3 5 2 0.025 0.05) 0.05.

(** The examples drift: after the first, each repeats the first. *)
Definition drifting (past : list bool) : distribution bool :=
  match past with [] => data | first :: _ => point first end.

Example betting_mixture_example :=
  at_most (betting_mixture_valid data loss halves bets 5 2 0.05 0.05) 0.05.
Example betting_sequence_example :=
  at_most (betting_sequence_valid drifting (fun i _ => loss i) bets 5 2 0.025 0.05) 0.05.
Example posterior_example :=
  at_most (posterior_valid data (fun _ => prior) loss 5 2 0.025 0.05) 0.05.
Example sampled_posterior_example :=
  at_most
    (sampled_posterior_valid data (fun _ => prior) loss (fun _ => learn) 5 2 10 0.02 0.005 0.05)
    0.05.

(** * The events can happen

    One time in a hundred, candidate 0 gets a single example right. Its bounds then miss its risk
    of 0.99. A [probability] that was too small, or a formula that was always 1, would fail here. *)

Lemma lucky_example (event : list bool -> Prop) :
  event [false] -> 1 / 100 <= probability (iid data 1) event.
Proof.
  intros Hevent.
  unfold probability, data.
  rewrite expect_iid_S, expect_coin, !expect_iid_0.
  rewrite (indicator_true _ Hevent).
  pose proof (indicator_range (event [true])).
  lra.
Qed.

Lemma true_risk : expect data (loss 0) = 99 / 100.
Proof.
  unfold expect, loss.
  simpl.
  lra.
Qed.

Example binomial_can_miss :
  1 / 100 <= Pr[ sample <- iid data 1 |
                 error_rate data (wrong 0) > binomial_upper (errors (wrong 0) sample) 1 0.05 ].
Proof.
  apply lucky_example.
  change (expect data (loss 0) > binomial_upper 0 1 0.05).
  rewrite true_risk.
  apply Rle_lt_trans with 0.95; [| lra].
  apply binomial_upper_le; [lia | lra |].
  unfold binomial_cdf.
  simpl.
  rewrite C_none.
  lra.
Qed.

Example betting_can_miss :
  1 / 100 <= Pr[ sample <- iid data 1 | expect data (loss 0) > betting (map (loss 0) sample) 0.05 ].
Proof.
  apply lucky_example.
  rewrite true_risk.
  apply Rle_lt_trans with 0.95; [| lra].
  apply betting_le with (bet := 1); [discriminate | lra | lra |].
  unfold wealth, loss.
  simpl.
  lra.
Qed.

Example sequence_can_miss :
  1 / 100 <= Pr[ sample <- iid data 1 |
                 expect data (loss 0) > betting_sequence bets (map (loss 0) sample) 0.05 ].
Proof.
  apply lucky_example.
  rewrite true_risk.
  apply Rle_lt_trans with 0.985; [| lra].
  apply betting_mixture_le; [apply bets_range | lra |].
  unfold mixture_evidence, average, log_wealth, loss.
  simpl.
  rewrite !Rmult_0_r, Rminus_0_r, ln_1, !Rplus_0_r, exp_0.
  lra.
Qed.

Example maurer_can_miss :
  1 / 100 <= Pr[ sample <- iid data 1 | exists Q : posterior (point O),
                 risk data loss Q > maurer (empirical_risk loss Q sample) (KL Q) 1 0.05 ].
Proof.
  apply lucky_example.
  exists (unchanged (point O)).
  unfold risk, empirical_risk.
  rewrite !expect_unchanged, !expect_point, KL_unchanged, true_risk.
  replace (average _ _) with 0 by (unfold average, loss; simpl; lra).
  apply Rle_lt_trans with (1 - 0.05 / 2); [| lra].
  apply kl_inv_upper_le; try lra.
  unfold complexity, binary_kl.
  replace (1 - (1 - 0.05 / 2)) with (0.05 / 2) by lra.
  rewrite sqrt_1, Rmult_1_r, Rminus_0_r, !ln_div, ln_1; lra.
Qed.
