(** Facts about [exp], [ln] and division that the standard library lacks. *)

From Coq Require Export Reals Lra Lia List.
Export ListNotations.
#[global] Open Scope R_scope.

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof.
  intros [Hless | ->].
  - left.
    now apply exp_increasing.
  - lra.
Qed.

Lemma ln_le x y : 0 < x -> x <= y -> ln x <= ln y.
Proof.
  intros Hx [Hless | ->].
  - left.
    now apply ln_increasing.
  - lra.
Qed.

Lemma exp_minus x y : exp (x - y) = exp x / exp y.
Proof.
  unfold Rminus.
  now rewrite exp_plus, exp_Ropp.
Qed.

Lemma ln_div x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof.
  intros Hx Hy.
  unfold Rdiv.
  rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat.
Qed.

Lemma ln_one_over x : 0 < x -> ln (1 / x) = - ln x.
Proof.
  intros Hx.
  rewrite ln_div, ln_1; lra.
Qed.

Lemma ln_one_over_pos delta : 0 < delta < 1 -> 0 < ln (1 / delta).
Proof.
  intros [Hpos Hless].
  pose proof (ln_increasing delta 1 Hpos Hless) as Hln.
  rewrite ln_1 in Hln.
  rewrite ln_one_over; lra.
Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof.
  intros Hx.
  rewrite <- ln_1.
  apply ln_le; lra.
Qed.

Lemma exp_pow x n : exp x ^ n = exp (INR n * x).
Proof.
  rewrite <- Rpower_pow by apply exp_pos.
  unfold Rpower.
  now rewrite ln_exp.
Qed.

(** [exp] lies above its tangent at [m]. *)
Lemma exp_tangent m x : exp m * (1 + x - m) <= exp x.
Proof.
  replace (exp x) with (exp m * exp (x - m)) by (rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_ineq1_le (x - m)) as Hline.
  apply Rmult_le_compat_l; [left; apply exp_pos | lra].
Qed.

Lemma exp_convex x y t :
  0 <= t <= 1 -> exp ((1 - t) * x + t * y) <= (1 - t) * exp x + t * exp y.
Proof.
  intros Ht.
  set (m := (1 - t) * x + t * y).
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (exp_tangent m x)) as Hx.
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (exp_tangent m y)) as Hy.
  set (height := exp m) in *.
  unfold m in Hx, Hy.
  lra.
Qed.

Lemma ln_le_minus_one x : 0 < x -> ln x <= x - 1.
Proof.
  intros Hx.
  pose proof (exp_ineq1_le (ln x)) as Hline.
  rewrite exp_ln in Hline; lra.
Qed.

(** [ln] lies strictly below its tangent at [y]. *)
Lemma ln_tangent_strict x y : 0 < x -> 0 < y -> x <> y -> y * (ln x - ln y) < x - y.
Proof.
  intros Hx Hy Hdiffer.
  assert (Hlogs : ln x - ln y <> 0) by (contradict Hdiffer; apply ln_inv; lra).
  pose proof (Rmult_lt_compat_l y _ _ Hy (exp_ineq1 _ Hlogs)) as Hline.
  rewrite exp_minus, !exp_ln in Hline by assumption.
  replace (y * (x / y)) with x in Hline by (field; lra).
  lra.
Qed.

(** Young's inequality: [q ln q - q] is the convex conjugate of [exp]. *)
Lemma young q t : 0 <= q -> q * t <= q * ln q - q + exp t.
Proof.
  intros [Hq | <-].
  - pose proof (exp_tangent (ln q) t) as Htangent.
    rewrite exp_ln in Htangent; lra.
  - pose proof (exp_pos t).
    lra.
Qed.

Lemma div_le_iff x y z : 0 < y -> (x / y <= z <-> x <= z * y).
Proof.
  intros Hy.
  assert (Hcancel : x / y * y = x) by (field; lra).
  split; intros Hle; nra.
Qed.

Lemma le_div_iff x y z : 0 < y -> (z <= x / y <-> z * y <= x).
Proof.
  intros Hy.
  assert (Hcancel : x / y * y = x) by (field; lra).
  split; intros Hle; nra.
Qed.

Lemma div_le_div x y z : 0 < z -> x <= y -> x / z <= y / z.
Proof.
  intros Hz.
  apply Rmult_le_compat_r.
  left.
  now apply Rinv_0_lt_compat.
Qed.

Lemma div_nonneg x y : 0 <= x -> 0 < y -> 0 <= x / y.
Proof.
  intros Hx Hy.
  apply le_div_iff; lra.
Qed.

Lemma div_in_unit x y : 0 < y -> 0 <= x <= y -> 0 <= x / y <= 1.
Proof.
  intros Hy Hx.
  split; [apply le_div_iff | apply div_le_iff]; lra.
Qed.

Lemma le_sqrt x y : x * x <= y -> x <= sqrt y.
Proof.
  intros Hsquare.
  apply Rle_trans with (1 := Rle_abs x).
  rewrite <- sqrt_Rsqr_abs.
  now apply sqrt_le_1_alt.
Qed.

Lemma pow_lt_pow x y n : (0 < n)%nat -> 0 <= x < y -> x ^ n < y ^ n.
Proof.
  intros Hn Hxy.
  destruct n as [| n]; [lia |].
  simpl.
  assert (Hle : x ^ n <= y ^ n) by (apply pow_incr; lra).
  assert (Hpos : 0 < y ^ n) by (apply pow_lt; lra).
  nra.
Qed.
