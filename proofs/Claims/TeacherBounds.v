(** The repairs of Theorem 2.2 and Corollary 2.4 of the teacher paper. *)

From Iclbound Require Import Probability.Hoeffding Bounds.Maurer Claims.Gibbs.
From Iclbound Require Formulas.Teacher.
From Iclbound Require Export Claims.Tilt.

Lemma le_sqrt_pow x y : x ^ 2 <= y -> x <= sqrt y.
Proof.
  intros square.
  apply le_sqrt.
  lra.
Qed.

Section Shift.
Context {Y : Type} (current : distribution Y) (p : posterior current) (f : Y -> R) (eps : R).
Let q := tilt current f.
Hypothesis close : divergence p q <= eps.

(** How far a mean can move within the KL radius, in the direction of the sign of [t]. *)
Lemma shift_by_moment g t :
  t * (expect p g - expect q g) <= eps + ln E[ y <- q | exp (t * (g y - expect q g)) ].
Proof.
  pose proof (change_of_policy current p f (fun y => t * (g y - expect q g))) as bound.
  rewrite expect_scale, expect_minus, expect_const in bound.
  fold q in bound.
  lra.
Qed.

Lemma tilt_pinsker g : (forall y, 0 <= g y <= 1) -> 2 * (expect p g - expect q g) ^ 2 <= eps.
Proof.
  intros g_range.
  set (t := 4 * (expect p g - expect q g)).
  pose proof (change_of_policy current p f (fun y => t * g y)) as bound.
  pose proof (ln_le _ _ (expect_exp_pos _ _) (hoeffding_lemma q g g_range t)) as moment.
  rewrite ln_exp in moment.
  rewrite expect_scale in bound.
  fold q in bound.
  unfold t in *.
  lra.
Qed.

Lemma shift_by_range g low high : low < high -> (forall y, low <= g y <= high) ->
  Rabs (expect p g - expect q g) <= (high - low) * sqrt (eps / 2).
Proof.
  intros ordered g_range.
  assert (scaled : forall y, 0 <= (g y - low) / (high - low) <= 1).
  { intros y.
    specialize (g_range y).
    apply div_in_unit; lra. }
  pose proof (tilt_pinsker _ scaled) as pinsker.
  unfold Rdiv in pinsker.
  rewrite !expect_scale_right, !expect_minus, !expect_const in pinsker.
  rewrite Rmult_comm.
  apply div_le_iff; [lra |].
  apply le_sqrt_pow.
  unfold Rdiv.
  rewrite Rpow_mult_distr, pow2_abs.
  lra.
Qed.

End Shift.

Section Corollary.
Context {Y : Type} (current : distribution Y) (reward : Y -> R) (beta eps : R).
Variable p : posterior current.
Hypothesis beta_pos : 0 < beta.
Hypothesis close : variational_gap reward beta p <= eps.

(** The log-moment of the centred reward under the optimal policy. *)
Definition reward_moment (t : R) : R :=
  let best := optimal current reward beta in
  ln E[ y <- best | exp (t * (reward y - expect best reward)) ].

Theorem teacher_cor2_4a_repaired :
  (forall t, 0 < t -> reward_gap reward beta p <= (eps + reward_moment (- t)) / t) /\
  (forall low high, low < high -> (forall y, low <= reward y <= high) ->
     reward_gap reward beta p <= (high - low) * sqrt (eps / 2)).
Proof.
  unfold reward_gap, reward_moment, optimal.
  split.
  - intros t t_pos.
    pose proof (shift_by_moment _ _ _ _ close reward (- t)) as bound.
    apply le_div_iff; lra.
  - intros low high ordered reward_range.
    apply Rle_trans with (2 := shift_by_range _ _ _ _ close reward _ _ ordered reward_range).
    rewrite Rabs_minus_sym.
    apply Rle_abs.
Qed.

Lemma kl_excess_by_gain gain :
  - reward_gap reward beta p <= gain -> kl_excess reward beta p <= eps + gain / beta.
Proof.
  intros bounded.
  pose proof (teacher_thm2_3_proved Y current reward beta p beta_pos) as identity.
  enough (kl_excess reward beta p - eps <= gain / beta) by lra.
  apply le_div_iff; nra.
Qed.

Theorem teacher_cor2_4b_repaired :
  (forall t, 0 < t -> kl_excess reward beta p <= eps + (eps + reward_moment t) / t / beta) /\
  (forall low high, low < high -> (forall y, low <= reward y <= high) ->
     kl_excess reward beta p <= eps + (high - low) * sqrt (eps / 2) / beta).
Proof.
  split.
  - intros t t_pos.
    pose proof (shift_by_moment _ _ _ _ close reward t) as bound.
    apply kl_excess_by_gain.
    unfold reward_gap, reward_moment, optimal.
    apply le_div_iff; lra.
  - intros low high ordered reward_range.
    apply kl_excess_by_gain.
    apply Rle_trans with (2 := shift_by_range _ _ _ _ close reward _ _ ordered reward_range).
    unfold reward_gap.
    rewrite Ropp_minus_distr.
    apply Rle_abs.
Qed.

End Corollary.

(** The teacher sees [n] independent rewards for every action, and is optimal for their mean. *)
Theorem teacher_thm2_2_repaired {Y X} (current : distribution Y) (noise : distribution X)
    (observed : Y -> X -> R) beta n delta :
  (forall y x, 0 <= observed y x <= 1) -> 0 < beta -> (0 < n)%nat -> 0 < delta < 1 ->
  let reward y := expect noise (observed y) in
  let teacher sample := optimal current (fun y => average (observed y) sample) beta in
  Pr[ sample <- iid noise n |
      beta * variational_gap reward beta (teacher sample)
        > Teacher.reward_gap_bound (KL (teacher sample)) (INR n) delta
          + Teacher.reward_gap_bound (KL (optimal current reward beta)) (INR n) delta ] <= delta.
Proof.
  intros observed_range beta_pos n_pos delta_range reward teacher.
  eapply probability_within; [now apply (maurer_kl noise current observed) |].
  intros sample _ violated.
  apply NNPP.
  intros no_exception.
  assert (accurate : forall Q : posterior current,
    Rabs (empirical_risk observed Q sample - risk noise observed Q)
      <= Teacher.reward_gap_bound (KL Q) (INR n) delta).
  { intros Q.
    apply le_sqrt_pow.
    rewrite pow2_abs.
    fold (Icl.fast_rate_complexity (KL Q) (INR n) delta).
    rewrite complexity_split by assumption.
    replace (_ / (2 * INR n)) with (complexity (KL Q) (INR n) delta / INR n / 2)
      by (field; apply not_0_INR; lia).
    apply le_div_iff; [lra |].
    rewrite Rmult_comm.
    apply kl_within_pinsker; [now apply risk_range |].
    apply NNPP.
    eauto. }
  pose proof (Rle_trans _ _ _ (Rle_abs _) (accurate (teacher sample))) as at_teacher.
  pose proof (accurate (optimal current reward beta)) as at_optimal.
  rewrite Rabs_minus_sym in at_optimal.
  apply (Rle_trans _ _ _ (Rle_abs _)) in at_optimal.
  pose proof (teacher_eq2_proved Y current (fun y => average (observed y) sample) beta
                (optimal current reward beta) beta_pos) as best.
  rewrite <- teacher_thm2_3_proved in violated by assumption.
  unfold objective, reward_gap, kl_excess, empirical_risk, risk, teacher in *.
  fold reward in at_teacher, at_optimal.
  lra.
Qed.
