(** Long products. An interval operation costs several exact ones, so exact factors are multiplied
    into one number. That is cut short as it grows, and the cuts are allowed for at the end. *)

From Bignums Require Import BigZ.
From Iclbound Require Export Checker.Enclosure.

(** * Exact arithmetic *)

Definition integer (z : bigZ) : number := Dyadic z 0.

Definition exact_times (x y : number) : number :=
  let (m, e) := x in let (n, f) := y in Dyadic (m * n) (e + f).

Definition mantissa_at (low : bigZ) (x : number) : bigZ :=
  let (m, e) := x in BigZ.shiftl m (e - low).

Definition exact_plus (x y : number) : number :=
  let (_, e) := x in let (_, f) := y in
  let low := BigZ.min e f in Dyadic (mantissa_at low x + mantissa_at low y) low.

Lemma real_integer z : real (integer z) = IZR (BigZ.to_Z z).
Proof. apply Rmult_1_r. Qed.

Lemma real_times x y : real (exact_times x y) = real x * real y.
Proof.
  destruct x, y.
  cbn [exact_times real].
  rewrite BigZ.spec_mul, BigZ.spec_add, mult_IZR, Raux.bpow_plus.
  ring.
Qed.

Lemma real_mantissa_at low m e :
  (BigZ.to_Z low <= BigZ.to_Z e)%Z ->
  real (Dyadic m e) = real (Dyadic (mantissa_at low (Dyadic m e)) low).
Proof.
  intros Hlow.
  cbn [mantissa_at real].
  rewrite BigZ.spec_shiftl, BigZ.spec_sub, Z.shiftl_mul_pow2 by lia.
  now apply (Float_prop.F2R_change_exp Zaux.radix2).
Qed.

Lemma real_plus x y : real (exact_plus x y) = real x + real y.
Proof.
  destruct x as [m e], y as [n f].
  pose proof (BigZ.spec_min e f).
  rewrite (real_mantissa_at (BigZ.min e f) m e), (real_mantissa_at (BigZ.min e f) n f) by lia.
  cbn [exact_plus real].
  rewrite BigZ.spec_add, plus_IZR.
  ring.
Qed.

Section Products.
Variable bits : F.precision.

(** The number in a range that holds no other. *)
Definition sole (range : I.type) : option number :=
  match I.lower range with
  | Specific_ops.Float m e =>
      if is_zero (minus bits range (point (Dyadic m e))) then Some (Dyadic m e) else None
  | _ => None
  end.

Lemma sole_sound range x y : encloses range x -> sole range = Some y -> x = real y.
Proof.
  unfold sole.
  intros Hx.
  destruct (I.lower range); [discriminate |].
  destruct (is_zero _) eqn:Hzero; intros [= <-].
  apply Rminus_diag_uniq, is_zero_sound with (2 := Hzero).
  auto with enclosure.
Qed.

(** * Cutting a number short *)

Let width : bigZ := BigZ.abs bits.
Let cut_error : number := Dyadic 1 (- width).

Lemma shifted_range m kept surplus :
  (0 <= kept -> 0 < surplus -> surplus = Z.log2 m - kept ->
   let short := Z.shiftr m surplus in
   2 ^ kept <= short /\ short * 2 ^ surplus <= m <= (short + 1) * 2 ^ surplus)%Z.
Proof.
  intros Hkept Hsurplus Hlength.
  assert (Hpos : (0 < m)%Z) by (pose proof (Z.log2_nonpos m); lia).
  assert (Hunit : (0 < 2 ^ surplus)%Z) by (apply Z.pow_pos_nonneg; lia).
  rewrite Z.shiftr_div_pow2 by lia.
  split.
  - apply Z.div_le_lower_bound; [assumption |].
    rewrite <- Z.pow_add_r by lia.
    apply Z.log2_le_pow2; lia.
  - pose proof (Z.div_mod m (2 ^ surplus)).
    pose proof (Z.mod_pos_bound m _ Hunit).
    lia.
Qed.

(** Keeps the leading bits of a positive number that has more. *)
Definition cut (x : number) : option number :=
  let (m, e) := x in
  let surplus := (BigZ.log2 m - width)%bigZ in
  if (0 <? surplus)%bigZ then Some (Dyadic (BigZ.shiftr m surplus) (e + surplus)) else None.

Lemma cut_range x short :
  cut x = Some short -> 0 < real short <= real x /\ real x <= real short * (1 + real cut_error).
Proof.
  destruct x as [m e].
  unfold cut.
  set (surplus := (BigZ.log2 m - width)%bigZ).
  destruct (BigZ.ltb_spec 0 surplus) as [Hsurplus |]; intros [= <-].
  assert (Hwidth : (0 <= BigZ.to_Z width)%Z) by (unfold width; rewrite BigZ.spec_abs; lia).
  destruct (shifted_range (BigZ.to_Z m) _ _ Hwidth Hsurplus) as (Hlong & Hlow & Hhigh).
  { unfold surplus.
    now rewrite BigZ.spec_sub, BigZ.spec_log2. }
  apply IZR_le in Hlong, Hlow, Hhigh.
  rewrite mult_IZR in Hlow, Hhigh.
  rewrite plus_IZR in Hhigh.
  rewrite (Raux.IZR_Zpower Zaux.radix2) in Hlong, Hlow, Hhigh by now auto using Z.lt_le_incl.
  cbn [cut_error real].
  rewrite BigZ.spec_shiftr, BigZ.spec_add, BigZ.spec_opp, Raux.bpow_plus, Raux.bpow_opp, Rmult_1_l.
  set (leading := IZR (Z.shiftr _ _)) in *.
  set (least := Raux.bpow _ (BigZ.to_Z width)) in *.
  set (dropped := Raux.bpow _ (BigZ.to_Z surplus)) in *.
  set (unit := Raux.bpow _ (BigZ.to_Z e)).
  assert (0 < least /\ 0 < dropped /\ 0 < unit) as (Hleast & Hdropped & Hunit)
    by (repeat split; apply Raux.bpow_gt_0).
  assert (Hspare : 1 <= leading / least) by (apply le_div_iff; lra).
  assert (Hscale : 0 < unit * dropped) by nra.
  unfold Rdiv in Hspare.
  repeat split; [nra | nra |].
  apply Rle_trans with ((leading + 1) * dropped * unit); nra.
Qed.

(** * A product so far *)

(** It is [short], which has had so many [cuts], times the factors that were not exact. *)
Record running := { short : number; cuts : N; inexact : I.type }.

Definition tracks (r : running) (x : R) : Prop :=
  exists lost y, 1 <= lost <= (1 + real cut_error) ^ N.to_nat (cuts r) /\
                 encloses (inexact r) y /\ x = real (short r) * lost * y.

Definition no_factors : running := {| short := integer 1; cuts := 0; inexact := whole bits 1 |}.

Definition including (factor : number) (r : running) : running :=
  let long := exact_times factor (short r) in
  match cut long with
  | Some shorter => {| short := shorter; cuts := N.succ (cuts r); inexact := inexact r |}
  | None => {| short := long; cuts := cuts r; inexact := inexact r |}
  end.

Definition including_range (range : I.type) (r : running) : running :=
  {| short := short r; cuts := cuts r; inexact := times bits range (inexact r) |}.

Definition settled (r : running) : I.type :=
  let most := power bits (plus bits (whole bits 1) (point cut_error)) (cuts r) in
  let lost := I.meet (I.upper_extent (whole bits 1)) (I.lower_extent most) in
  times bits (times bits (point (short r)) lost) (inexact r).

Lemma no_factors_tracks : tracks no_factors 1.
Proof.
  exists 1, 1.
  cbn [no_factors short cuts inexact N.to_nat pow].
  rewrite real_integer, !Rmult_1_r.
  auto using Rle_refl with enclosure.
Qed.

Lemma including_tracks factor r x : tracks r x -> tracks (including factor r) (real factor * x).
Proof.
  intros (lost & y & Hlost & Hy & ->).
  rewrite <- !Rmult_assoc, <- real_times.
  unfold including.
  set (long := exact_times factor (short r)).
  destruct (cut long) as [shorter |] eqn:Hcut; [| now exists lost, y].
  apply cut_range in Hcut as [[Hpos Hlow] Hhigh].
  assert (Hratio : 1 <= real long / real shorter <= 1 + real cut_error).
  { split; [apply le_div_iff | apply div_le_iff]; lra. }
  exists (real long / real shorter * lost), y.
  cbn [short cuts inexact].
  rewrite Nnat.N2Nat.inj_succ.
  cbn [pow].
  repeat split; [nra | nra | assumption | field; lra].
Qed.

Lemma including_range_tracks range factor r x :
  encloses range factor -> tracks r x -> tracks (including_range range r) (factor * x).
Proof.
  intros Hfactor (lost & y & Hlost & Hy & ->).
  exists lost, (factor * y).
  cbn [including_range short cuts inexact].
  repeat split; [apply Hlost .. | auto with enclosure | ring].
Qed.

Lemma settled_encloses r x : tracks r x -> encloses (settled r) x.
Proof.
  intros (lost & y & Hlost & Hy & ->).
  repeat apply times_encloses; [apply point_encloses | | assumption].
  apply between_encloses with (3 := Hlost); auto with enclosure.
Qed.

End Products.

#[global] Opaque tracks no_factors including including_range settled.
#[global] Hint Resolve no_factors_tracks including_range_tracks : enclosure.
