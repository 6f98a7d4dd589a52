(** Maurer's constant, and two closed forms above it.

    Abel's identity turns the constant into 1 + n/n + n(n-1)/n^2 + ..., whose partial sums obey a
    quadratic inequality. *)

From Iclbound Require Export Probability.Counting.

Definition maurer_constant (n : nat) : R :=
  pascal_sum n (fun i j => (INR i / INR n) ^ i * (1 - INR i / INR n) ^ j).

Lemma pascal_sum_absorb n f :
  pascal_sum (S n) (fun i j => INR i * f i j) = INR (S n) * pascal_sum n (fun i j => f (S i) j).
Proof.
  revert f.
  induction n as [| n IH]; intros f; [simpl; ring |].
  rewrite pascal_sum_S.
  rewrite (pascal_sum_ext (S n) _ (fun i j => INR i * f (S i) j + f (S i) j))
    by (intros; rewrite S_INR; ring).
  rewrite pascal_sum_plus, !IH, pascal_sum_S, !S_INR.
  ring.
Qed.

(** The sum over [k] of [s ^ k * n! / k!]. *)
Fixpoint falling_sum (n : nat) (s : R) : R :=
  match n with O => 1 | S m => s ^ S m + INR (S m) * falling_sum m s end.

Lemma falling_sum_S n s : falling_sum (S n) s = s * s ^ n + (INR n + 1) * falling_sum n s.
Proof. now rewrite <- S_INR. Qed.

Definition abel_sum n x y := pascal_sum n (fun i j => (x + INR i) ^ i * (y - INR i) ^ j).
Definition abel_raised n x y := pascal_sum n (fun i j => (x + INR i) ^ S i * (y - INR i) ^ j).

Lemma abel_shift x y i : x + INR (S i) = x + 1 + INR i /\ y - INR (S i) = y - 1 - INR i.
Proof.
  rewrite S_INR.
  lra.
Qed.

Lemma abel_sum_S n x y :
  abel_sum (S n) x y + abel_raised n x y = abel_raised n (x + 1) (y - 1) + (x + y) * abel_sum n x y.
Proof.
  unfold abel_sum, abel_raised.
  rewrite pascal_sum_S, <- pascal_sum_scale, <- !pascal_sum_plus.
  apply pascal_sum_ext.
  intros i j _.
  destruct (abel_shift x y i) as [-> ->].
  cbn [pow].
  ring.
Qed.

Lemma abel_raised_S n x y :
  abel_raised (S n) x y = x * abel_sum (S n) x y + INR (S n) * abel_raised n (x + 1) (y - 1).
Proof.
  unfold abel_sum, abel_raised.
  rewrite (pascal_sum_ext n _ (fun i j => (x + INR (S i)) ^ S i * (y - INR (S i)) ^ j))
    by (intros i j _; now destruct (abel_shift x y i) as [-> ->]).
  rewrite <- (pascal_sum_absorb n (fun i j => (x + INR i) ^ i * (y - INR i) ^ j)).
  rewrite <- pascal_sum_scale, <- pascal_sum_plus.
  apply pascal_sum_ext.
  intros.
  cbn [pow].
  ring.
Qed.

(** Cauchy's form of Abel's identity. *)
Lemma abel_identity n x y : abel_sum n x y = falling_sum n (x + y).
Proof.
  pose (holds m := forall x y, abel_sum m x y = falling_sum m (x + y)).
  enough (Hpair : holds n /\ holds (S n)) by apply Hpair.
  clear x y.
  induction n as [| n [IH IHnext]].
  - split; intros x y; unfold abel_sum; simpl; ring.
  - split; [assumption |].
    intros x y.
    pose proof (abel_sum_S (S n) x y) as Houter.
    pose proof (abel_sum_S n (x + 1) (y - 1)) as Hinner.
    rewrite !abel_raised_S, !IHnext in Houter.
    rewrite IHnext, IH in Hinner.
    replace (x + 1 + (y - 1)) with (x + y) in * by ring.
    apply (f_equal (Rmult (INR n + 1))) in Hinner.
    rewrite !falling_sum_S, !S_INR in *.
    cbn [pow].
    lra.
Qed.

Lemma maurer_constant_falling n :
  (0 < n)%nat -> maurer_constant n = falling_sum n (INR n) / INR n ^ n.
Proof.
  intros Hn%lt_0_INR.
  rewrite <- (Rplus_0_l (INR n)) at 1.
  rewrite <- abel_identity.
  unfold Rdiv, abel_sum.
  rewrite Rmult_comm, <- pascal_sum_scale.
  apply pascal_sum_ext.
  intros i j Hij.
  replace (INR n ^ n) with (INR n ^ i * INR n ^ j) by now rewrite <- pow_add, Hij.
  replace (1 - INR i / INR n) with ((INR n - INR i) / INR n) by (field; lra).
  unfold Rdiv.
  rewrite !Rpow_mult_distr, !pow_inv, Rplus_0_l.
  field.
  split; apply pow_nonzero; lra.
Qed.

Lemma falling_sum_quadratic s m :
  0 < s -> INR m <= s ->
  let ratio := falling_sum m s / s ^ m in
  1 <= ratio /\ ratio * ratio + (2 * (s - INR m) - 1) * ratio <= 2 * s.
Proof.
  intros Hs.
  cbv zeta.
  induction m as [| m IH]; intros Hm; [simpl; lra |].
  rewrite S_INR in *.
  pose proof (pos_INR m) as Hpos.
  destruct IH as [Hone Hquadratic]; [lra |].
  replace (falling_sum (S m) s / s ^ S m) with (1 + (INR m + 1) / s * (falling_sum m s / s ^ m))
    by (rewrite falling_sum_S; simpl; field; split; [apply pow_nonzero |]; lra).
  set (ratio := falling_sum m s / s ^ m) in *.
  set (part := (INR m + 1) / s).
  assert (Hpart : 0 <= part <= 1) by (apply div_in_unit; lra).
  assert (Hcount : INR m = part * s - 1) by (unfold part; field; lra).
  assert (Hslack : 0 <= part * (1 - part) * (ratio * ratio)) by (apply Rmult_le_pos; nra).
  apply (Rmult_le_compat_l part) in Hquadratic; [| lra].
  rewrite Hcount in Hquadratic |- *.
  split; [nra | lra].
Qed.

Theorem maurer_constant_le n : (0 < n)%nat -> maurer_constant n <= 1 / 2 + sqrt (2 * INR n + 1 / 4).
Proof.
  intros Hn.
  rewrite maurer_constant_falling by assumption.
  destruct (falling_sum_quadratic (INR n) n (lt_0_INR _ Hn) (Rle_refl _)) as [_ Hquadratic].
  set (ratio := _ / INR n ^ n) in *.
  enough (ratio - 1 / 2 <= sqrt (2 * INR n + 1 / 4)) by lra.
  apply le_sqrt.
  lra.
Qed.

Lemma sharp_constant_range n : 1 <= n -> 1 <= 1 / 2 + sqrt (2 * n + 1 / 4) <= 2 * sqrt n.
Proof.
  intros Hn.
  assert (Hroot : 1 <= sqrt n) by (apply le_sqrt; lra).
  assert (Hsquare : sqrt n * sqrt n = n) by (apply sqrt_sqrt; lra).
  assert (Hlow : 1 <= sqrt (2 * n + 1 / 4)) by (apply le_sqrt; lra).
  assert (Hhigh : sqrt (2 * n + 1 / 4) <= 2 * sqrt n - 1 / 2).
  { rewrite <- (sqrt_square (2 * sqrt n - 1 / 2)) by lra.
    apply sqrt_le_1_alt.
    nra. }
  lra.
Qed.
