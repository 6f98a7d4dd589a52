(** Chernoff's bound for one fixed predictor, through the KL inverses. *)

From Iclbound Require Export Probability.Iid Probability.Kl Formulas.PacBayes.
From Iclbound Require Import Probability.Hoeffding.

(** Any estimate of [p] will do, if its moments are those of a mean of [size] examples. *)
Lemma chernoff_from_moments {X} (D : distribution X) (estimate : X -> R) p size delta :
  (forall x, 0 <= estimate x <= 1) -> 0 <= p <= 1 -> 0 < size -> 0 < delta < 1 ->
  (forall a b, E[ x <- D | exp (size * kl_tangent (estimate x) p a b) ] <= 1) ->
  Pr[ x <- D | p > chernoff (estimate x) size delta ] <= delta.
Proof.
  intros Hestimate Hp Hsize Hdelta Hmoments.
  apply probability_within with (1 := p_value _ estimate delta ltac:(lra)).
  intros seen _ Hmiss.
  unfold chernoff in Hmiss.
  pose proof (Hestimate seen) as Hq.
  set (q := estimate seen) in *.
  set (c := _ / size) in *.
  assert (Hc : 0 < c) by (apply Rdiv_lt_0_compat; [now apply ln_one_over_pos | assumption]).
  assert (Hbelow : q < p) by (pose proof (kl_inv_upper_above q c); lra).
  assert (Hfar : exists a b, c < kl_tangent q p a b).
  { apply NNPP.
    intros Hnone.
    apply (Rlt_not_le _ _ Hmiss), kl_within_upper; auto.
    intros a b.
    apply Rnot_lt_le.
    eauto. }
  destruct Hfar as (a & b & Hfar).
  assert (Hslope : a <= b) by (pose proof (kl_tangent_same p a b Hp); unfold kl_tangent in *; nra).
  apply probability_within with (1 := exponential_markov _ _ 1 delta ltac:(lra) (Hmoments a b)).
  intros x _ Hlower.
  rewrite ln_1.
  assert (Htangent : c <= kl_tangent (estimate x) p a b) by (unfold kl_tangent in *; nra).
  apply div_le_iff in Htangent; lra.
Qed.

Lemma tangent_average {X} (f : X -> R) items p a b :
  (0 < length items)%nat ->
  average (fun x => kl_tangent (f x) p a b) items = kl_tangent (average f items) p a b.
Proof.
  intros Hlength%lt_0_INR.
  unfold average.
  rewrite (sum_of_ext _ (fun x => kl_tangent 0 p a b + (a - b) * f x))
    by (intros; unfold kl_tangent; ring).
  rewrite sum_of_affine.
  unfold kl_tangent.
  field.
  lra.
Qed.

Section Chernoff.
Context {X : Type} (data : distribution X) (loss : X -> R) (n : nat) (delta : R).
Hypothesis loss_range : forall x, 0 <= loss x <= 1.
Hypothesis n_pos : (0 < n)%nat.
Hypothesis delta_range : 0 < delta < 1.

Lemma tangent_moment a b : E[ x <- data | exp (kl_tangent (loss x) (expect data loss) a b) ] <= 1.
Proof.
  set (p := expect data loss).
  set (mass := p * exp a + (1 - p) * exp b).
  rewrite (expect_ext _ _ (fun x => exp (1 - mass) * (exp b * exp ((a - b) * loss x))))
    by (intros; rewrite <- !exp_plus; f_equal; unfold kl_tangent, mass; ring).
  rewrite !expect_scale.
  apply Rle_trans with (exp (1 - mass) * mass).
  - apply Rmult_le_compat_l; [left; apply exp_pos |].
    pose proof (exp_pos b) as Hpos.
    replace mass with (exp b * (1 - p + p * exp (a - b)))
      by (rewrite exp_minus; unfold mass; field; lra).
    apply Rmult_le_compat_l; [lra | now apply moment_le_coin].
  - pose proof (exp_tangent (1 - mass) 0) as Htangent.
    rewrite exp_0 in Htangent.
    lra.
Qed.

Theorem chernoff_bound :
  Pr[ sample <- iid data n | expect data loss > chernoff (average loss sample) (INR n) delta ]
    <= delta.
Proof.
  apply chernoff_from_moments; auto using lt_0_INR, expect_range, average_range.
  intros a b.
  apply Rle_trans with (2 := iid_moment data _ n (tangent_moment a b)).
  right.
  apply expect_ext_possible.
  intros sample Hlength%iid_length.
  rewrite sum_of_average, Hlength, tangent_average; [reflexivity | lia].
Qed.

End Chernoff.

Theorem chernoff_lower_bound {X} data (loss : X -> R) n delta :
  (forall x, 0 <= loss x <= 1) -> (0 < n)%nat -> 0 < delta < 1 ->
  Pr[ sample <- iid data n |
      expect data loss < kl_inv_lower (average loss sample) (ln (1 / delta) / INR n) ] <= delta.
Proof.
  intros Hloss Hn Hdelta.
  pose proof (lt_0_INR _ Hn) as Hsize.
  eapply probability_within.
  - apply (chernoff_bound data (fun x => 1 + -1 * loss x)); auto.
    intros x.
    specialize (Hloss x).
    lra.
  - intros sample Hlength%iid_length.
    unfold kl_inv_lower, chernoff.
    rewrite expect_affine.
    replace (average (fun x => 1 + -1 * loss x) sample) with (1 - average loss sample).
    + lra.
    + unfold average.
      rewrite sum_of_affine, Hlength.
      field.
      lra.
Qed.
