(** Interval arithmetic on Coq's real numbers, in which [ln 0] and [x / 0] are 0. *)

From Coq Require Export ZArith.
From Coq Require Floats.
From Bignums Require Import BigZ.
From Flocq Require BinarySingleNaN.
From Interval Require Import Xreal Interval Specific_bigint.
From Interval Require Specific_ops Float_full.
From Iclbound Require Export Probability.Sums.

Module F := Specific_ops.SpecificFloat BigIntRadix2.
Module I := Float_full.FloatIntervalFull F.

Definition encloses (range : I.type) (x : R) : Prop := contains (I.convert range) (Xreal x).

(** * Exact numbers *)

Inductive number := Dyadic (mantissa exponent : bigZ).

Definition real (x : number) : R :=
  let (mantissa, exponent) := x in
  IZR (BigZ.to_Z mantissa) * Raux.bpow Zaux.radix2 (BigZ.to_Z exponent).

Definition dyadic (mantissa exponent : Z) : number :=
  Dyadic (BigZ.of_Z mantissa) (BigZ.of_Z exponent).

(** The exact value of a finite float. *)
Definition binary64 (x : PrimFloat.float) : number :=
  match FloatOps.Prim2SF x with
  | SpecFloat.S754_finite negative m e => dyadic (if negative then Zneg m else Zpos m) e
  | _ => dyadic 0 0
  end.

(** A literal in a certificate's proof means the number that IEEE 754 gives it. *)
Lemma binary64_exact x : real (binary64 x) = BinarySingleNaN.SF2R Zaux.radix2 (FloatOps.Prim2SF x).
Proof.
  unfold binary64.
  destruct (FloatOps.Prim2SF x); unfold dyadic, real; rewrite !BigZ.spec_of_Z;
    reflexivity || apply Rmult_0_l.
Qed.

Definition point (x : number) : I.type :=
  let (mantissa, exponent) := x in I.singleton (Specific_ops.Float mantissa exponent).

Lemma point_encloses x : encloses (point x) (real x).
Proof.
  destruct x as [mantissa exponent].
  pose proof (I.singleton_correct (Specific_ops.Float mantissa exponent)) as Hpoint.
  replace (real _) with (proj_val (F.toX (Specific_ops.Float mantissa exponent))); [assumption |].
  pose proof (BigIntRadix2.mantissa_sign_correct mantissa) as Hsign.
  unfold F.toX, F.toF, real.
  change (BigZ.to_Z mantissa) with (BigIntRadix2.MtoZ mantissa).
  destruct (BigIntRadix2.mantissa_sign mantissa) as [| negative digits].
  - rewrite Hsign.
    symmetry.
    apply Rmult_0_l.
  - rewrite (proj1 Hsign).
    cbn [Basic.FtoX proj_val].
    rewrite Basic.FtoR_split.
    now destruct negative.
Qed.

(** * Comparing *)

(** Only [Proved] is relied on. [Refuted] says that more bits would not help. *)
Inductive verdict := Proved | Refuted | Undecided.

Definition nonnegative (range : I.type) : verdict :=
  match I.sign_large range, I.sign_strict range with
  | (Xeq | Xgt), _ => Proved
  | _, Xlt => Refuted
  | _, _ => Undecided
  end.

Definition strictly_positive (range : I.type) : verdict :=
  match I.sign_strict range, I.sign_large range with
  | Xgt, _ => Proved
  | _, (Xeq | Xlt) => Refuted
  | _, _ => Undecided
  end.

Definition is_zero (range : I.type) : bool :=
  match I.sign_large range with Xeq => true | _ => false end.

Lemma nonnegative_sound range x : encloses range x -> nonnegative range = Proved -> 0 <= x.
Proof.
  intros Hx.
  unfold nonnegative.
  pose proof (I.sign_large_correct range) as Hsign.
  destruct (I.sign_large range); try (now destruct (I.sign_strict range)); intros _.
  - injection (Hsign _ Hx).
    lra.
  - apply (Hsign _ Hx).
Qed.

Lemma strictly_positive_sound range x :
  encloses range x -> strictly_positive range = Proved -> 0 < x.
Proof.
  intros Hx.
  unfold strictly_positive.
  pose proof (I.sign_strict_correct range) as Hsign.
  destruct (I.sign_strict range); try (now destruct (I.sign_large range)).
  intros _.
  apply (Hsign _ Hx).
Qed.

Lemma is_zero_sound range x : encloses range x -> is_zero range = true -> x = 0.
Proof.
  intros Hx.
  unfold is_zero.
  pose proof (I.sign_large_correct range) as Hsign.
  destruct (I.sign_large range); try discriminate.
  intros _.
  now injection (Hsign _ Hx).
Qed.

Lemma zero_encloses : encloses I.zero 0.
Proof.
  unfold encloses.
  rewrite I.zero_correct.
  simpl.
  lra.
Qed.

Lemma between_encloses a b x y z :
  encloses a x -> encloses b z -> x <= y <= z ->
  encloses (I.meet (I.upper_extent a) (I.lower_extent b)) y.
Proof.
  intros Hx Hz [Hlow Hhigh].
  apply I.meet_correct.
  - now apply I.upper_extent_correct with x.
  - now apply I.lower_extent_correct with z.
Qed.

Lemma undefined_encloses range x : contains (I.convert range) Xnan -> encloses range x.
Proof.
  unfold encloses.
  now destruct (I.convert range).
Qed.

(** * Operations *)

(** The library adds by aligning exponents exactly, which never ends for [1 + exp (- 10 ^ 30)]. So
    an end far below the other operand is first moved outwards. Widening is always sound. *)
Definition exponents (range : I.type) : list bigZ :=
  let of_end (bound : F.type) :=
    match bound with
    | Specific_ops.Float m e => if (m =? 0)%bigZ then [] else [e]
    | _ => []
    end in
  of_end (I.lower range) ++ of_end (I.upper range).

Definition widen (floor : bigZ) (range : I.type) : I.type :=
  if existsb (fun e => (e <? floor)%bigZ) (exponents range)
  then I.join range (I.join (point (Dyadic (-1) floor)) (point (Dyadic 1 floor)))
  else range.

Lemma widen_encloses floor range x : encloses range x -> encloses (widen floor range) x.
Proof.
  intros Hx.
  unfold widen.
  destruct (existsb _ _); [apply I.join_correct |]; auto.
Qed.

Section Operations.
Variable bits : F.precision.

Definition whole (z : Z) : I.type := I.fromZ bits z.

Definition plus (a b : I.type) : I.type :=
  match exponents a ++ exponents b with
  | [] => I.add bits a b
  | e :: others =>
      let floor := (fold_right BigZ.max e others - 3 * bits)%bigZ in
      I.add bits (widen floor a) (widen floor b)
  end.

Definition minus (a b : I.type) : I.type := plus a (I.neg b).

Definition times (a b : I.type) : I.type := I.mul bits a b.

Definition over (a b : I.type) : I.type := if is_zero b then I.zero else I.div bits a b.

Definition power (a : I.type) (n : N) : I.type := I.power_int bits a (Z.of_N n).

Definition logarithm (a : I.type) : I.type := if is_zero a then I.zero else I.ln bits a.

(** Below the cutoff, only the fact that the result is tiny is worth its time. *)
Definition exponential (a : I.type) : I.type :=
  let cutoff := whole (- 2 ^ 40) in
  I.exp bits
    match nonnegative (minus a cutoff) with
    | Refuted => I.lower_extent (I.join a cutoff)
    | _ => a
    end.

Definition maximum (a b : I.type) : I.type :=
  match nonnegative (minus a b), nonnegative (minus b a) with
  | Proved, _ => a
  | _, Proved => b
  | _, _ => I.meet (I.join a b) (I.meet (I.upper_extent a) (I.upper_extent b))
  end.

Definition minimum (a b : I.type) : I.type := I.neg (maximum (I.neg a) (I.neg b)).

Lemma whole_encloses z : encloses (whole z) (IZR z).
Proof. apply I.fromZ_correct. Qed.

Lemma opposite_encloses a x : encloses a x -> encloses (I.neg a) (- x).
Proof. apply (I.neg_correct a (Xreal x)). Qed.

Lemma plus_encloses a b x y : encloses a x -> encloses b y -> encloses (plus a b) (x + y).
Proof.
  intros Hx Hy.
  unfold plus.
  destruct (_ ++ _); apply (I.add_correct bits _ _ (Xreal x) (Xreal y)); try assumption;
    now apply widen_encloses.
Qed.

Lemma minus_encloses a b x y : encloses a x -> encloses b y -> encloses (minus a b) (x - y).
Proof.
  intros Hx Hy.
  now apply plus_encloses, opposite_encloses.
Qed.

Lemma times_encloses a b x y : encloses a x -> encloses b y -> encloses (times a b) (x * y).
Proof. apply (I.mul_correct bits a b (Xreal x) (Xreal y)). Qed.

Lemma over_encloses a b x y : encloses a x -> encloses b y -> encloses (over a b) (x / y).
Proof.
  intros Hx Hy.
  unfold over.
  destruct (is_zero b) eqn:Hzero.
  - rewrite (is_zero_sound b y) by assumption.
    unfold Rdiv.
    rewrite Rinv_0, Rmult_0_r.
    apply zero_encloses.
  - pose proof (I.div_correct bits _ _ _ _ Hx Hy) as Hdiv.
    cbn [Xbind2] in Hdiv.
    unfold Xdiv' in Hdiv.
    destruct (Xreal.is_zero y); [now apply undefined_encloses | assumption].
Qed.

Lemma power_encloses a x n : encloses a x -> encloses (power a n) (x ^ N.to_nat n).
Proof.
  intros Hx.
  pose proof (I.power_int_correct bits (Z.of_N n) _ _ Hx) as Hpower.
  now destruct n.
Qed.

Lemma root_encloses a x : encloses a x -> encloses (I.sqrt bits a) (sqrt x).
Proof. apply (I.sqrt_correct bits a (Xreal x)). Qed.

Lemma logarithm_encloses a x : encloses a x -> encloses (logarithm a) (ln x).
Proof.
  intros Hx.
  unfold logarithm.
  destruct (is_zero a) eqn:Hzero.
  - rewrite (is_zero_sound a x) by assumption.
    unfold ln.
    destruct (Rlt_dec 0 0); [exfalso; lra | apply zero_encloses].
  - pose proof (I.ln_correct bits _ _ Hx) as Hln.
    cbn [Xbind] in Hln.
    unfold Xln' in Hln.
    destruct (is_positive x); [assumption | now apply undefined_encloses].
Qed.

Lemma exponential_encloses a x : encloses a x -> encloses (exponential a) (exp x).
Proof.
  intros Hx.
  apply (I.exp_correct bits _ (Xreal x)).
  destruct (nonnegative _); try assumption.
  apply I.lower_extent_correct with x; [apply I.join_correct; now left | lra].
Qed.

Lemma minus_sound a b x y :
  encloses a x -> encloses b y -> nonnegative (minus b a) = Proved -> x <= y.
Proof.
  intros Hx Hy Hsign%(nonnegative_sound _ (y - x)); [lra | now apply minus_encloses].
Qed.

Lemma maximum_encloses a b x y : encloses a x -> encloses b y -> encloses (maximum a b) (Rmax x y).
Proof.
  intros Hx Hy.
  unfold maximum.
  set (either := I.meet _ _).
  assert (Heither : encloses either (Rmax x y)).
  { repeat apply I.meet_correct.
    - apply I.join_correct, Rmax_case; auto.
    - apply I.upper_extent_correct with (1 := Hx), Rmax_l.
    - apply I.upper_extent_correct with (1 := Hy), Rmax_r. }
  pose proof (minus_sound b a y x Hy Hx) as Hleft.
  pose proof (minus_sound a b x y Hx Hy) as Hright.
  destruct (nonnegative (minus a b)); [rewrite Rmax_left; auto | |];
    (destruct (nonnegative (minus b a)); [rewrite Rmax_right | |]; auto).
Qed.

Lemma minimum_encloses a b x y : encloses a x -> encloses b y -> encloses (minimum a b) (Rmin x y).
Proof.
  intros Hx Hy.
  rewrite <- (Ropp_involutive (Rmin x y)), Ropp_Rmin.
  apply opposite_encloses, maximum_encloses; now apply opposite_encloses.
Qed.

End Operations.

#[global] Opaque encloses whole plus minus times over power logarithm exponential maximum minimum.

Create HintDb enclosure discriminated.
#[global] Hint Resolve point_encloses whole_encloses opposite_encloses plus_encloses minus_encloses
  times_encloses over_encloses power_encloses root_encloses logarithm_encloses exponential_encloses
  maximum_encloses minimum_encloses : enclosure.
