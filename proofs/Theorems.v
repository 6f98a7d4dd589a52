(** Every main theorem, stated in full. A certificate's [theorem] is one of these names.

    [Pr[ sample <- iid data n | A ]] is the probability of [A] over [n] independent examples, and
    [expect data loss] is a true risk. Every event says that the truth lies beyond a formula of
    Formulas/, so a number on the safe side of that formula fails no more often. *)

From Iclbound Require Export Bounds.Bernstein Bounds.Binomial Bounds.Budget Bounds.Catoni.
From Iclbound Require Export Bounds.Comparison Bounds.Crossed Bounds.Posterior Bounds.Selection.
From Iclbound Require Export Bounds.Weights.

(** * One predictor, fixed before the data *)
Section OnePredictor.
Context {X : Type} (data : distribution X) (loss : X -> R) (wrong : X -> bool).
Variables (n : nat) (delta : R).
Hypothesis loss_range : forall x, 0 <= loss x <= 1.
Hypothesis n_pos : (0 < n)%nat.
Hypothesis delta_range : 0 < delta < 1.

Theorem hoeffding_valid :
  Pr[ sample <- iid data n | expect data loss > hoeffding (average loss sample) (INR n) delta ]
    <= delta.
Proof. now apply hoeffding_bound. Qed.

Theorem kl_inv_upper_valid :
  Pr[ sample <- iid data n |
      expect data loss > kl_inv_upper (average loss sample) (ln (1 / delta) / INR n) ] <= delta.
Proof. now apply chernoff_bound. Qed.

Theorem kl_inv_lower_valid :
  Pr[ sample <- iid data n |
      expect data loss < kl_inv_lower (average loss sample) (ln (1 / delta) / INR n) ] <= delta.
Proof. now apply chernoff_lower_bound. Qed.

Theorem binomial_upper_valid :
  Pr[ sample <- iid data n | error_rate data wrong > binomial_upper (errors wrong sample) n delta ]
    <= delta.
Proof. now apply binomial_upper_bound. Qed.

Theorem binomial_lower_valid :
  Pr[ sample <- iid data n | error_rate data wrong < binomial_lower (errors wrong sample) n delta ]
    <= delta.
Proof. now apply binomial_lower_bound. Qed.

Theorem betting_valid :
  Pr[ sample <- iid data n | expect data loss > betting (map loss sample) delta ] <= delta.
Proof. now apply betting_bound. Qed.

Theorem betting_lower_valid :
  Pr[ sample <- iid data n | expect data loss < betting_lower (map loss sample) delta ] <= delta.
Proof. now apply betting_lower_bound. Qed.

End OnePredictor.

(** * Every posterior at once, for a prior fixed before the data *)
Section PacBayes.
Context {H X : Type} (data : distribution X) (prior : distribution H) (loss : H -> X -> R).
Variables (learn : list X -> posterior prior) (n m : nat) (delta mc_delta temperature v budget : R).
Hypothesis loss_range : forall h x, 0 <= loss h x <= 1.
Hypothesis n_pos : (0 < n)%nat.
Hypothesis delta_range : 0 < delta < 1.

Theorem mcallester_valid :
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > mcallester (empirical_risk loss Q sample) (KL Q) (INR n) delta ]
    <= delta.
Proof. now apply mcallester_bound. Qed.

Theorem maurer_valid :
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > maurer (empirical_risk loss Q sample) (KL Q) (INR n) delta ] <= delta.
Proof. now apply maurer_bound. Qed.

Theorem maurer_sharp_valid :
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > maurer_sharp (empirical_risk loss Q sample) (KL Q) (INR n) delta ]
    <= delta.
Proof. now apply maurer_sharp_bound. Qed.

Theorem pac_bayes_lambda_valid :
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > pac_bayes_lambda (empirical_risk loss Q sample) (KL Q) (INR n) delta ]
    <= delta.
Proof. now apply pac_bayes_lambda_bound. Qed.

Theorem catoni_valid :
  0 < temperature ->
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > catoni (empirical_risk loss Q sample) (KL Q) (INR n) delta temperature ]
    <= delta.
Proof.
  intros Htemperature.
  now apply catoni_bound.
Qed.

Theorem kl_budget_valid :
  Pr[ sample <- iid data n | exists Q : posterior prior, KL Q <= budget /\
        risk data loss Q > kl_budget (empirical_risk loss Q sample) budget (INR n) delta ] <= delta.
Proof. now apply kl_budget_bound. Qed.

Theorem bernstein_valid :
  0 <= v -> 0 <= budget ->
  Pr[ sample <- iid data n | exists Q : posterior prior,
        KL Q <= budget /\ mean_variance data loss Q <= v /\
        risk data loss Q > bernstein (empirical_risk loss Q sample) v budget (INR n) delta ]
    <= delta.
Proof.
  intros Hv Hbudget.
  now apply bernstein_bound.
Qed.

Theorem sampled_maurer_valid :
  (0 < m)%nat -> 0 < mc_delta < 1 ->
  Pr[ (sample, draws) <- joint (iid data n) (fun sample => iid (learn sample) m) |
      risk data loss (learn sample) >
      sampled_maurer (sampled_risk loss draws sample) (KL (learn sample))
        (INR n) delta (INR m) mc_delta ] <= delta + mc_delta.
Proof.
  intros Hm Hmc.
  now apply sampled_maurer_bound.
Qed.

End PacBayes.

(** * Certificates: candidates [0], ..., [tried - 1], each given a share of [delta] *)
Section Certificates.
Context {X : Type} (data : distribution X) (loss : nat -> X -> R) (wrong : nat -> X -> bool).
Variables (n tried baseline : nat) (share lower_share held_share delta : R).
Variables (split : list bool) (choose : list X -> nat).
Hypothesis loss_range : forall i x, 0 <= loss i x <= 1.
Hypothesis share_pos : 0 < share.
Hypothesis lower_share_pos : 0 < lower_share.
Hypothesis held_share_pos : 0 < held_share.

Theorem binomial_selection_valid :
  INR tried * share <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\
        error_rate data (wrong i) > binomial_upper (errors (wrong i) sample) n share ] <= delta.
Proof.
  apply selection_bound.
  auto using binomial_upper_bound.
Qed.

Theorem betting_selection_valid :
  INR tried * share <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\
        expect data (loss i) > betting (map (loss i) sample) share ] <= delta.
Proof.
  apply selection_bound.
  auto using betting_bound.
Qed.

Theorem binomial_selection_two_sided_valid :
  INR tried * (share + lower_share) <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\
        (error_rate data (wrong i) > binomial_upper (errors (wrong i) sample) n share \/
         error_rate data (wrong i) < binomial_lower (errors (wrong i) sample) n lower_share) ]
    <= delta.
Proof.
  apply selection_bound.
  auto using union_bound, binomial_upper_bound, binomial_lower_bound.
Qed.

Theorem betting_selection_two_sided_valid :
  INR tried * (share + lower_share) <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\
        (expect data (loss i) > betting (map (loss i) sample) share \/
         expect data (loss i) < betting_lower (map (loss i) sample) lower_share) ] <= delta.
Proof.
  apply selection_bound.
  auto using union_bound, betting_bound, betting_lower_bound.
Qed.

(** [split] is fixed before the data and marks the held-out examples. [choose] sees the others. *)
Let winner sample := choose (part false split sample).
Let held_out (sample : list X) := part true split sample.

Let binomial_winner_misses sample :=
  error_rate data (wrong (winner sample)) >
  binomial_upper (errors (wrong (winner sample)) (held_out sample))
    (part_size true split) held_share.

Let betting_winner_misses sample :=
  expect data (loss (winner sample)) >
  betting (map (loss (winner sample)) (held_out sample)) held_share.

Theorem binomial_holdout_valid :
  length split = n -> INR tried * share + held_share <= delta ->
  Pr[ sample <- iid data n | binomial_winner_misses sample \/ exists i, (i < tried)%nat /\
        error_rate data (wrong i) > binomial_upper (errors (wrong i) sample) n share ] <= delta.
Proof.
  apply holdout_bound with (2 := fun i => binomial_upper_bound _ (wrong i) _ _ held_share_pos).
  auto using binomial_upper_bound.
Qed.

Theorem betting_holdout_valid :
  length split = n -> INR tried * share + held_share <= delta ->
  Pr[ sample <- iid data n | betting_winner_misses sample \/ exists i, (i < tried)%nat /\
        expect data (loss i) > betting (map (loss i) sample) share ] <= delta.
Proof.
  apply holdout_bound with (2 := fun i => betting_bound _ _ _ _ (loss_range i) held_share_pos).
  auto using betting_bound.
Qed.

Theorem binomial_holdout_two_sided_valid :
  length split = n -> INR tried * (share + lower_share) + held_share <= delta ->
  Pr[ sample <- iid data n | binomial_winner_misses sample \/ exists i, (i < tried)%nat /\
        (error_rate data (wrong i) > binomial_upper (errors (wrong i) sample) n share \/
         error_rate data (wrong i) < binomial_lower (errors (wrong i) sample) n lower_share) ]
    <= delta.
Proof.
  apply holdout_bound with (2 := fun i => binomial_upper_bound _ (wrong i) _ _ held_share_pos).
  auto using union_bound, binomial_upper_bound, binomial_lower_bound.
Qed.

Theorem betting_holdout_two_sided_valid :
  length split = n -> INR tried * (share + lower_share) + held_share <= delta ->
  Pr[ sample <- iid data n | betting_winner_misses sample \/ exists i, (i < tried)%nat /\
        (expect data (loss i) > betting (map (loss i) sample) share \/
         expect data (loss i) < betting_lower (map (loss i) sample) lower_share) ] <= delta.
Proof.
  apply holdout_bound with (2 := fun i => betting_bound _ _ _ _ (loss_range i) held_share_pos).
  auto using union_bound, betting_bound, betting_lower_bound.
Qed.

Let difference_covered i j sample :=
  difference_lower (paired_losses (loss i) (loss j) sample) share
    <= expect data (loss i) - expect data (loss j)
    <= difference_upper (paired_losses (loss i) (loss j) sample) share.

Theorem comparison_valid :
  INR tried * (INR tried - 1) * share <= delta ->
  Pr[ sample <- iid data n | exists i j, (i < tried)%nat /\ (j < tried)%nat /\ i <> j /\
        ~ difference_covered i j sample ] <= delta.
Proof. now apply comparison_bound. Qed.

Theorem baseline_comparison_valid :
  (baseline < tried)%nat -> 2 * (INR tried - 1) * share <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\ i <> baseline /\
        ~ difference_covered i baseline sample ] <= delta.
Proof. now apply baseline_comparison_bound. Qed.

End Certificates.

(** * Random prompts of sizes [0], ..., [tried - 1], all scored on the same examples *)
Section RandomPrompts.
Context {P X : Type} (prompts : nat -> distribution P) (data : distribution X) (loss : P -> X -> R).
Variables (draws n tried : nat) (share delta : R).
Hypothesis loss_range : forall prompt x, 0 <= loss prompt x <= 1.
Hypothesis draws_pos : (0 < draws)%nat.
Hypothesis n_pos : (0 < n)%nat.
Hypothesis share_range : 0 < share < 1.

Theorem random_prompts_valid :
  INR tried * share <= delta ->
  Pr[ (sample, drawn) <-
        joint (iid data n) (fun _ => independent (fun k => iid (prompts k) draws) tried) |
      exists k, (k < tried)%nat /\
        E[ prompt <- prompts k | expect data (loss prompt) ] >
        kl_inv_upper (grand_mean loss (nth k drawn []) sample)
          (ln (1 / share) / INR (min draws n)) ] <= delta.
Proof. now apply crossed_selection_bound. Qed.

End RandomPrompts.

(** * A grid of bets, fixed before the data *)
Section Mixtures.
Context {X : Type} (data : distribution X) (loss : nat -> X -> R) (prior : nat -> R).
Variables (next : list X -> distribution X) (adaptive_loss : nat -> list X -> X -> R).
Variables (bets : list R) (n tried : nat) (share delta : R).
Hypothesis bets_range : forall bet, In bet bets -> 0 < bet < 1.
Hypothesis some_bet : bets <> [].
Hypothesis share_pos : 0 < share.

(** The weights [w] may depend on the data. *)
Theorem betting_mixture_valid :
  (forall i x, 0 <= loss i x <= 1) -> weights tried prior -> (0 < n)%nat -> share <= delta ->
  Pr[ sample <- iid data n | exists w kl,
        weights tried w /\ (forall i, prior i = 0 -> w i = 0) /\ weights_kl tried w prior <= kl /\
        total tried (fun i => w i * expect data (loss i)) >
        betting_mixture bets
          (fun bet => total tried (fun i => w i * log_wealth bet (map (loss i) sample)))
          kl n share ] <= delta.
Proof.
  intros Hloss Hprior Hn Hshare.
  now apply Rle_trans with (2 := Hshare), weighted_mixture_bound.
Qed.

(** Each example's distribution, and each loss, may depend on the examples before it. The bound
    holds at every time [t] at once, so one may stop whenever one likes. *)
Theorem betting_sequence_valid :
  (forall i past x, 0 <= adaptive_loss i past x <= 1) -> INR tried * share <= delta ->
  Pr[ sample <- adapted next n | exists i, (i < tried)%nat /\ exists t,
        let seen := firstn t sample in
        running_risk next (adaptive_loss i) seen >
        betting_sequence bets (observed_losses (adaptive_loss i) seen) share ] <= delta.
Proof.
  intros Hloss Htotal.
  apply Rle_trans with (2 := Htotal), union_bound_below.
  intros i _.
  now apply sequence_bound.
Qed.

End Mixtures.

(** * A stochastic model, with priors [0], ..., [tried - 1] fixed before the data *)
Section Posteriors.
Context {H X : Type} (data : distribution X) (prior : nat -> distribution H) (loss : H -> X -> R).
Variables (learn : forall j, list X -> posterior (prior j)).
Variables (n tried m : nat) (share draws_share delta : R).
Hypothesis loss_range : forall h x, 0 <= loss h x <= 1.
Hypothesis n_pos : (0 < n)%nat.
Hypothesis share_range : 0 < share < 1.

(** [r] and [kl] may be any upper bounds on the empirical risk and the divergence. *)
Theorem posterior_valid :
  INR tried * share <= delta ->
  Pr[ sample <- iid data n | exists j, (j < tried)%nat /\ exists (Q : posterior (prior j)) r kl,
        empirical_risk loss Q sample <= r <= 1 /\ KL Q <= kl /\
        risk data loss Q > maurer_sharp r kl (INR n) share ] <= delta.
Proof. now apply posterior_bound. Qed.

(** Each prior has one posterior, whose empirical risk is estimated from [m] draws of its own. *)
Theorem sampled_posterior_valid :
  (0 < m)%nat -> 0 < draws_share < 1 -> INR tried * (share + draws_share) <= delta ->
  Pr[ (sample, draws) <-
        joint (iid data n) (fun sample => independent (fun j => iid (learn j sample) m) tried) |
      exists j, (j < tried)%nat /\ exists r kl,
        sampled_risk loss (nth j draws []) sample <= r <= 1 /\ KL (learn j sample) <= kl /\
        risk data loss (learn j sample) > sampled_maurer r kl (INR n) share (INR m) draws_share ]
    <= delta.
Proof.
  intros Hm Hdraws.
  now apply sampled_posterior_bound.
Qed.

End Posteriors.
