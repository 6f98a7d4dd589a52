(** Integer bounds on a binomial distribution function, at the cuts between a row of bins.

    They need only a lower bound on the probability of each bin: what lies below a cut is at least
    the bins before it, and at most what the bins after it leave. *)

From Bignums Require Export BigZ.
From Iclbound Require Export Checker.Roots.

Open Scope bool_scope.

(** * Integers as real numbers *)

Definition val (x : bigZ) : R := IZR (BigZ.to_Z x).

Lemma val_add x y : val (x + y) = val x + val y.
Proof.
  unfold val.
  now rewrite BigZ.spec_add, plus_IZR.
Qed.

Lemma val_sub x y : val (x - y) = val x - val y.
Proof.
  unfold val.
  now rewrite BigZ.spec_sub, minus_IZR.
Qed.

Lemma val_mul x y : val (x * y) = val x * val y.
Proof.
  unfold val.
  now rewrite BigZ.spec_mul, mult_IZR.
Qed.

Lemma val_of_Z z : val (BigZ.of_Z z) = IZR z.
Proof.
  unfold val.
  now rewrite BigZ.spec_of_Z.
Qed.

Lemma val_0 : val 0 = 0.
Proof. reflexivity. Qed.

Lemma val_1 : val 1 = 1.
Proof. reflexivity. Qed.

#[global] Hint Rewrite val_add val_sub val_mul val_of_Z val_0 val_1 : val.

Lemma val_compare x y : CompareSpec (val x = val y) (val x < val y) (val y < val x) (x ?= y)%bigZ.
Proof.
  unfold val.
  rewrite BigZ.spec_compare.
  case Z.compare_spec; constructor; auto using IZR_lt, f_equal.
Qed.

Lemma val_leb x y : BoolSpec (val x <= val y) (val y < val x) (x <=? y)%bigZ.
Proof.
  unfold val.
  rewrite BigZ.spec_leb.
  case Z.leb_spec; constructor; auto using IZR_lt, IZR_le.
Qed.

Lemma val_div x y : 0 < val y -> val (x / y) * val y <= val x <= (val (x / y) + 1) * val y.
Proof.
  unfold val.
  intros Hy%lt_IZR.
  rewrite BigZ.spec_div, <- plus_IZR, <- !mult_IZR.
  split; apply IZR_le; Z.div_mod_to_equations; nia.
Qed.

Lemma val_div_le x y bound :
  0 <= val y -> 0 <= bound -> val x <= bound * val y -> val (x / y) <= bound.
Proof.
  intros [Hy | Hy] Hbound Hx.
  - pose proof (val_div x y Hy).
    nra.
  - unfold val.
    now rewrite BigZ.spec_div, <- (eq_IZR _ _ Hy), Zdiv_0_r.
Qed.

(** A probability of 1, and a rate of 1. *)
Definition certain : bigZ := 268435456.
Definition full : bigZ := 1073741824.

Lemma certain_pos : 0 < val certain.
Proof. now apply IZR_lt. Qed.

Lemma full_pos : 0 < val full.
Proof. now apply IZR_lt. Qed.

Definition rate (x : bigZ) : R := val x / val full.

Lemma val_rate x : val x = rate x * val full.
Proof.
  unfold rate.
  field.
  apply Rgt_not_eq, full_pos.
Qed.

(** * The distribution *)

(** P(Binomial(n, p) < k), and P(Binomial(n, p) = k). *)
Definition under n p k := binomial_mean n p (fun i => if (i <? k)%nat then 1 else 0).
Definition mass n p k := under n p (S k) - under n p k.

Lemma under_rises n p k l : 0 <= p <= 1 -> (k <= l)%nat -> under n p k <= under n p l.
Proof.
  intros Hp Hk.
  apply binomial_mean_le; [assumption |].
  intros i _.
  destruct (Nat.ltb_spec i k), (Nat.ltb_spec i l); lra || lia.
Qed.

Lemma under_falls n u p k : 0 <= u <= p -> p <= 1 -> under n p k <= under n u k.
Proof.
  intros Hu Hp.
  apply binomial_mean_falls; [assumption .. |].
  intros i.
  destruct (Nat.ltb_spec i k), (Nat.ltb_spec (S i) k); lra || lia.
Qed.

Lemma under_0 n p : under n p 0 = 0.
Proof. apply (binomial_mean_const n p 0). Qed.

Lemma under_all n p k : (n < k)%nat -> under n p k = 1.
Proof.
  intros Hk.
  rewrite <- (binomial_mean_const n p 1).
  apply pascal_sum_ext.
  intros i j Hi.
  now destruct (Nat.ltb_spec i k); [| lia].
Qed.

Lemma under_range n p k : 0 <= p <= 1 -> 0 <= under n p k <= 1.
Proof.
  intros Hp.
  rewrite <- (under_0 n p), <- (under_all n p (S n + k)) by lia.
  split; apply under_rises; auto with arith.
Qed.

Lemma mass_nonneg n p k : 0 <= p <= 1 -> 0 <= mass n p k.
Proof.
  intros Hp.
  pose proof (under_rises n p k (S k) Hp (Nat.le_succ_diag_r k)).
  unfold mass.
  lra.
Qed.

Lemma mass_explicit n p k : (k <= n)%nat -> mass n p k = C n k * p ^ k * (1 - p) ^ (n - k).
Proof.
  assert (Hcdf : forall j, (j <= n)%nat -> under n p (S j) = binomial_cdf j n p).
  { intros j Hj.
    now rewrite binomial_cdf_mean. }
  intros Hk.
  unfold mass.
  destruct k; rewrite ?under_0, !Hcdf by lia; unfold binomial_cdf; cbn [sum_f_R0]; ring.
Qed.

Lemma mass_step n p k :
  (k < n)%nat -> mass n p (S k) * ((INR k + 1) * (1 - p)) = mass n p k * ((INR n - INR k) * p).
Proof.
  intros Hk.
  rewrite !mass_explicit, pascal_step3, minus_INR, S_INR by lia.
  replace (n - k)%nat with (S (n - S k)) by lia.
  pose proof (pos_INR k).
  simpl.
  field.
  lra.
Qed.

(** * The bands of one rate *)

Section Bands.

(** Masses are kept in units of [1 / scale]. *)
Variables size x scale : bigZ.

Definition next_mass (k term : bigZ) : bigZ :=
  if (size <=? k)%bigZ then 0%bigZ else (term * ((size - k) * x) / ((k + 1) * (full - x)))%bigZ.

(** The mass after a bin, and [total] with the bin's masses added. *)
Fixpoint cross (width : nat) (k term total : bigZ) : bigZ * bigZ * bigZ :=
  match width with
  | O => (k, term, total)
  | S width => cross width (k + 1) (next_mass k term) (total + term)
  end.

Fixpoint bands (widths : list nat) (k term before : bigZ) : list (bigZ * bigZ) :=
  let low := if (k <=? size)%bigZ then before else certain in
  match widths with
  | [] => [(low, certain)]
  | width :: widths =>
      let '(k, term, total) := cross width k term 0 in
      let part := (total * certain / scale)%bigZ in
      let rest := bands widths k term (before + part) in
      (low, (snd (hd (low, low) rest) - part)%bigZ) :: rest
  end.

Variable n : nat.

(** The pairs bound [under] at [k], and after each of the [widths]. *)
Fixpoint bracket (widths : list nat) (k : nat) (pairs : list (bigZ * bigZ)) : Prop :=
  match pairs with
  | [] => False
  | (low, high) :: rest =>
      val low <= val certain * under n (rate x) k <= val high /\
      match widths with [] => rest = [] | width :: widths => bracket widths (k + width) rest end
  end.

Hypotheses (Hsize : val size = INR n) (Hrate : 0 <= rate x <= 1) (Hscale : 0 < val scale).

Lemma next_mass_sound k at_k term :
  val at_k = INR k -> val term <= val scale * mass n (rate x) k ->
  val (next_mass at_k term) <= val scale * mass n (rate x) (S k).
Proof.
  intros Hk Hterm.
  pose proof (mass_nonneg n _ (S k) Hrate).
  pose proof full_pos.
  pose proof (pos_INR k).
  unfold next_mass.
  destruct (val_leb size at_k) as [_ | Hinside]; [rewrite val_0; nra |].
  rewrite Hk, Hsize in Hinside.
  apply val_div_le; autorewrite with val; rewrite ?Hk, ?Hsize, ?(val_rate x).
  - apply Rmult_le_pos; nra.
  - nra.
  - pose proof (mass_step n (rate x) k (INR_lt _ _ Hinside)) as Hstep.
    apply (f_equal (Rmult (val scale * val full))) in Hstep.
    apply Rmult_le_compat_r with (r := (INR n - INR k) * (rate x * val full)) in Hterm; [lra |].
    apply Rmult_le_pos; nra.
Qed.

Lemma cross_sound width : forall k at_k term total,
  val at_k = INR k -> val term <= val scale * mass n (rate x) k ->
  let '(at_end, last, sum) := cross width at_k term total in
  val at_end = INR (k + width) /\ val last <= val scale * mass n (rate x) (k + width) /\
  val sum <= val total + val scale * (under n (rate x) (k + width) - under n (rate x) k).
Proof.
  induction width as [| width IH]; intros k at_k term total Hk Hterm; cbn [cross].
  { rewrite Nat.add_0_r.
    lra. }
  specialize (IH (S k) (at_k + 1)%bigZ (next_mass at_k term) (total + term)%bigZ).
  destruct (cross _ _ _ _) as [[at_end last] sum].
  rewrite <- Nat.add_succ_comm.
  rewrite !val_add, val_1, S_INR in IH.
  specialize (IH ltac:(lra) (next_mass_sound _ _ _ Hk Hterm)).
  unfold mass in Hterm.
  lra.
Qed.

Theorem bands_sound widths : forall k at_k term before,
  val at_k = INR k -> val term <= val scale * mass n (rate x) k ->
  val before <= val certain * under n (rate x) k ->
  bracket widths k (bands widths at_k term before).
Proof.
  pose proof certain_pos.
  assert (Hlow : forall k at_k before,
    val at_k = INR k -> val before <= val certain * under n (rate x) k ->
    val (if (at_k <=? size)%bigZ then before else certain) <= val certain * under n (rate x) k).
  { intros k at_k before Hk Hbefore.
    destruct (val_leb at_k size); [assumption |].
    rewrite under_all by (apply INR_lt; lra).
    lra. }
  induction widths as [| width widths IH]; intros k at_k term before Hk Hterm Hbefore; cbn [bands].
  { pose proof (under_range n _ k Hrate).
    repeat split; [auto | nra]. }
  pose proof (cross_sound width k at_k term 0 Hk Hterm) as Hcross.
  destruct (cross _ _ _ _) as [[at_end last] sum], Hcross as (Hend & Hlast & Hsum).
  set (part := (sum * certain / scale)%bigZ).
  assert (Hpart : val part <= val certain * (under n (rate x) (k + width) - under n (rate x) k)).
  { pose proof (under_rises n _ k (k + width) Hrate (Nat.le_add_r _ _)).
    rewrite val_0 in Hsum.
    apply val_div_le; rewrite ?val_mul; nra. }
  specialize (IH _ _ _ (before + part)%bigZ Hend Hlast ltac:(rewrite val_add; lra)).
  repeat split; [auto | | assumption].
  rewrite val_sub.
  destruct (bands _ _ _ _) as [| [low high] rest], widths; simpl in IH; cbn [hd snd]; lra.
Qed.

End Bands.

(** * The first mass, by interval arithmetic *)

Local Notation bits := (F.PtoP 90).

Definition ways : N -> N -> I.type := choices bits.

Definition integer (x : bigZ) : term := Exact (Dyadic x 0).

Lemma value_integer x : value (integer x) = val x.
Proof. apply Rmult_1_r. Qed.

(** A fraction at or below the mass at [first]. It is guessed, and then checked. *)
Definition first_mass (size first : N) (choices : I.type) (x : bigZ) : bigZ * bigZ :=
  let p := (integer x / integer full)%term in
  let exact := times bits choices (enclose bits (Power p first * Power (1 - p) (size - first))) in
  match I.lower exact with
  | Specific_ops.Float m e =>
      let term := (BigZ.shiftl m 64 - 1)%bigZ in
      let scale := BigZ.shiftl 1 (64 - e) in
      let scaled := times bits (enclose bits (integer scale)) exact in
      match nonnegative (minus bits scaled (enclose bits (integer term))) with
      | Proved => if (scale <=? 0)%bigZ || (m <=? 0)%bigZ then (0, 1)%bigZ else (term, scale)
      | _ => (0, 1)%bigZ
      end
  | _ => (0, 1)%bigZ
  end.

Lemma first_mass_sound size first x :
  (first <= size)%N -> 0 <= rate x <= 1 ->
  let (term, scale) := first_mass size first (ways size first) x in
  0 < val scale /\ val term <= val scale * mass (N.to_nat size) (rate x) (N.to_nat first).
Proof.
  intros Hfirst Hrate.
  set (exact := mass _ _ _).
  assert (Hnothing : 0 < val 1 /\ val 0 <= val 1 * exact).
  { rewrite val_0, val_1, Rmult_1_l.
    split; [lra | now apply mass_nonneg]. }
  unfold first_mass.
  set (range := times bits _ _).
  assert (Hrange : encloses range exact).
  { unfold exact, rate.
    rewrite mass_explicit, Rmult_assoc, <- Nnat.N2Nat.inj_sub, <- !value_integer by lia.
    apply times_encloses; [now apply choices_encloses |].
    set (p := (integer x / integer full)%term).
    apply (enclose_sound bits (Power p first * Power (1 - p) (size - first))). }
  destruct (I.lower range) as [| m e]; [assumption |].
  destruct (nonnegative _) eqn:Hbelow; [| assumption ..].
  destruct (val_leb (BigZ.shiftl 1 (64 - e)) 0), (m <=? 0)%bigZ; try assumption.
  split; [assumption |].
  rewrite <- !value_integer.
  apply minus_sound with (3 := Hbelow); auto using enclose_sound, times_encloses.
Qed.
