(** The two long computations: a binomial tail, and a product over a sample's losses. *)

From Bignums Require Import BigZ.
From Iclbound Require Import Checker.Products.
From Iclbound Require Export Checker.Enclosure Formulas.Binomial.

Lemma INR_count n : INR (N.to_nat n) = IZR (Z.of_N n).
Proof. now rewrite INR_IZR_INZ, N_nat_Z. Qed.

(** * Samples *)

(** Each loss, with the number of times that it occurs. *)
Definition sample := list (number * N).

Definition losses (runs : sample) : list R :=
  flat_map (fun '(x, count) => repeat (real x) (N.to_nat count)) runs.

Definition size (runs : sample) : N := fold_right (fun run => N.add (snd run)) 0%N runs.

Lemma length_losses runs : length (losses runs) = N.to_nat (size runs).
Proof.
  induction runs as [| [x count] runs IH]; simpl; [reflexivity |].
  rewrite app_length, repeat_length.
  lia.
Qed.

Lemma in_losses runs y : In y (losses runs) -> exists run, In run runs /\ y = real (fst run).
Proof.
  intros ([x count] & Hrun & Hy%repeat_spec)%in_flat_map.
  now exists (x, count).
Qed.

Lemma product_of_app {X} (f : X -> R) items more :
  product_of f (items ++ more) = product_of f items * product_of f more.
Proof. induction items as [| x rest IH]; simpl; [| rewrite IH]; ring. Qed.

Lemma product_of_repeat (f : R -> R) x count : product_of f (repeat x count) = f x ^ count.
Proof. induction count as [| count IH]; simpl; congruence. Qed.

Section Loops.
Variable bits : F.precision.

(** A loss that occurs once has an exact factor, if [offset] and [slope] are exact. *)
Definition product (offset slope : I.type) (runs : sample) : I.type :=
  let line := (sole bits offset, sole bits slope) in
  let include '(x, count) so_far :=
    match line, (count =? 1)%N with
    | (Some a, Some b), true => including bits (exact_plus a (exact_times b x)) so_far
    | _, _ =>
        let factor := plus bits offset (times bits slope (point x)) in
        including_range bits (power bits factor count) so_far
    end in
  settled bits (fold_right include (no_factors bits) runs).

Lemma product_encloses offset slope a b runs :
  encloses offset a -> encloses slope b ->
  encloses (product offset slope runs) (product_of (fun x => a + b * x) (losses runs)).
Proof.
  intros Ha Hb.
  apply settled_encloses.
  induction runs as [| [x count] runs IH]; [apply no_factors_tracks |].
  cbn [losses flat_map fold_right].
  rewrite product_of_app, product_of_repeat.
  destruct (sole bits offset) eqn:Hoffset, (sole bits slope) eqn:Hslope, (N.eqb_spec count 1);
    auto 7 with enclosure.
  subst count.
  apply sole_sound with (1 := Ha) in Hoffset as ->.
  apply sole_sound with (1 := Hb) in Hslope as ->.
  rewrite pow_1, <- real_times, <- real_plus.
  now apply including_tracks.
Qed.

(** * A binomial coefficient *)

Definition choice_step (n : bigZ) '((k, top, bottom) : bigZ * running * running) :=
  let next := BigZ.succ k in
  (next, including bits (integer (n - k)) top, including bits (integer next) bottom).

Lemma choice_steps n k :
  let one := no_factors bits in
  (k <= n)%nat ->
  let '(steps, top, bottom) :=
    Nat.iter k (choice_step (BigZ.of_Z (Z.of_nat n))) (0%bigZ, one, one) in
  BigZ.to_Z steps = Z.of_nat k /\
  tracks bits top (C n k * INR (fact k)) /\ tracks bits bottom (INR (fact k)).
Proof.
  induction k as [| k IH]; intros one Hk.
  - cbn [Nat.iter nat_rect fact INR].
    rewrite C_none, Rmult_1_l.
    unfold one.
    auto with enclosure.
  - cbn [Nat.iter nat_rect].
    unfold Nat.iter in IH.
    cbv zeta in IH.
    fold one in IH.
    destruct (nat_rect _ _ _ k) as [[steps top] bottom].
    destruct IH as (Hsteps & Htop & Hbottom); [lia |].
    apply (including_tracks bits (integer (BigZ.of_Z (Z.of_nat n) - steps))) in Htop.
    apply (including_tracks bits (integer (BigZ.succ steps))) in Hbottom.
    rewrite real_integer, BigZ.spec_sub, BigZ.spec_of_Z, Hsteps in Htop.
    rewrite <- Nat2Z.inj_sub, <- INR_IZR_INZ in Htop by lia.
    rewrite real_integer, BigZ.spec_succ, Hsteps in Hbottom.
    replace (Z.of_nat k + 1)%Z with (Z.of_nat (S k)) in Hbottom by lia.
    rewrite <- INR_IZR_INZ in Hbottom.
    cbn [choice_step].
    rewrite BigZ.spec_succ, fact_simpl, mult_INR, pascal_step3 by lia.
    repeat split; [lia | | assumption].
    replace (_ * (INR (S k) * _)) with (INR (n - k) * (C n k * INR (fact k))); [assumption |].
    field.
    now apply not_0_INR.
Qed.

Definition choices (n k : N) : I.type :=
  let one := no_factors bits in
  let '(_, top, bottom) := N.iter k (choice_step (BigZ.of_Z (Z.of_N n))) (0%bigZ, one, one) in
  over bits (settled bits top) (settled bits bottom).

Lemma choices_encloses n k : (k <= n)%N -> encloses (choices n k) (C (N.to_nat n) (N.to_nat k)).
Proof.
  intros Hk.
  pose proof (choice_steps (N.to_nat n) (N.to_nat k) ltac:(lia)) as Hsteps.
  unfold choices.
  rewrite Nnat.N2Nat.inj_iter, <- N_nat_Z.
  destruct (Nat.iter _ _ _) as [[steps top] bottom], Hsteps as (_ & Htop & Hbottom).
  rewrite <- (Rinv_r_simpl_l _ (C _ _) (INR_fact_neq_0 (N.to_nat k))).
  apply over_encloses; now apply settled_encloses.
Qed.

(** * The binomial tail *)

(** The terms up to [k], without their common factor [(1 - p) ^ (n - k)]. *)
Definition partial_tail (n k : nat) (p : R) : R :=
  sum_f_R0 (fun i => C n i * p ^ i * (1 - p) ^ (k - i)) k.

Lemma partial_tail_step n k p :
  partial_tail n (S k) p = partial_tail n k p * (1 - p) + C n (S k) * p ^ S k.
Proof.
  unfold partial_tail.
  rewrite tech5, Nat.sub_diag, (Rmult_comm _ (1 - p)), scal_sum.
  f_equal; [| ring].
  apply sum_eq.
  intros i Hi.
  rewrite Nat.sub_succ_l by assumption.
  simpl.
  ring.
Qed.

Lemma partial_tail_scaled n k p :
  (k <= n)%nat -> binomial_cdf k n p = (1 - p) ^ (n - k) * partial_tail n k p.
Proof.
  intros Hk.
  unfold partial_tail.
  rewrite scal_sum.
  apply sum_eq.
  intros i Hi.
  replace (n - i)%nat with (k - i + (n - k))%nat by lia.
  rewrite pow_add.
  ring.
Qed.

Lemma last_term_step n k p :
  (k < n)%nat -> C n (S k) * p ^ S k = INR (n - k) / INR (S k) * (C n k * p ^ k) * p.
Proof.
  intros Hk.
  rewrite pascal_step3 by assumption.
  cbn [pow].
  ring.
Qed.

(** Up to the mean, each term is at least the one before it. *)
Lemma partial_tail_range n k p :
  0 <= p <= 1 -> (k <= n)%nat -> INR k <= INR n * p ->
  0 <= C n k * p ^ k <= partial_tail n k p /\ partial_tail n k p <= INR (S k) * (C n k * p ^ k).
Proof.
  intros Hp.
  induction k as [| k IH]; intros Hk Hmean.
  { unfold partial_tail.
    simpl.
    rewrite C_none.
    lra. }
  pose proof (pos_INR k) as Hcount.
  rewrite S_INR in Hmean.
  destruct IH as [[Hlast Hlow] Hhigh]; [lia | lra |].
  assert (Hrises : C n k * p ^ k * (1 - p) <= C n (S k) * p ^ S k).
  { rewrite last_term_step, minus_INR, S_INR by lia.
    enough (1 - p <= (INR n - INR k) * p / (INR k + 1)) by (unfold Rdiv in *; nra).
    apply le_div_iff; nra. }
  rewrite partial_tail_step, (S_INR (S k)).
  apply Rmult_le_compat_r with (r := 1 - p) in Hhigh; [| lra].
  apply Rmult_le_compat_l with (r := INR (S k)) in Hrises as Hall; [| apply pos_INR].
  nra.
Qed.

(** The number [k] of steps, the last term and the [partial_tail]. *)
Definition has_summed (n k : nat) (p : R) '((steps, last, total) : Z * I.type * I.type) : Prop :=
  steps = Z.of_nat k /\ encloses last (C n k * p ^ k) /\ encloses total (partial_tail n k p).

Definition tail_step (n : Z) (heads tails : I.type) '((k, last, total) : Z * I.type * I.type) :=
  let ratio := over bits (whole bits (n - k)) (whole bits (Z.succ k)) in
  let next := times bits (times bits ratio last) heads in
  (Z.succ k, next, plus bits (times bits total tails) next).

Lemma tail_steps n heads tails p first start more :
  encloses heads p -> encloses tails (1 - p) -> has_summed n first p start ->
  (more + first <= n)%nat ->
  has_summed n (more + first) p (Nat.iter more (tail_step (Z.of_nat n) heads tails) start).
Proof.
  intros Hheads Htails Hstart.
  induction more as [| more IH]; intros Hsize; [assumption |].
  cbn [Nat.iter nat_rect Nat.add].
  unfold Nat.iter in IH.
  destruct (nat_rect _ _ _ more) as [[steps last] total].
  destruct IH as (-> & Hlast & Htotal); [lia |].
  cbn [tail_step has_summed].
  set (k := (more + first)%nat) in *.
  set (next := times bits _ heads).
  assert (Hnext : encloses next (C n (S k) * p ^ S k)).
  { rewrite last_term_step, !INR_IZR_INZ, Nat2Z.inj_sub, Nat2Z.inj_succ by lia.
    unfold next.
    auto with enclosure. }
  rewrite partial_tail_step, Nat2Z.inj_succ.
  auto with enclosure.
Qed.

(** A rough sum of the terms up to [k], which is tight enough if they are negligible. *)
Definition skipping (k n : N) (heads : I.type) : Z * I.type * I.type :=
  let last := times bits (choices n k) (power bits heads k) in
  let most := times bits (whole bits (Z.succ (Z.of_N k))) last in
  (Z.of_N k, last, I.meet (I.upper_extent last) (I.lower_extent most)).

Lemma skipping_sums k n heads p :
  encloses heads p -> 0 <= p <= 1 -> (k <= n)%N -> IZR (Z.of_N k) <= IZR (Z.of_N n) * p ->
  has_summed (N.to_nat n) (N.to_nat k) p (skipping k n heads).
Proof.
  rewrite <- !INR_count.
  intros Hheads Hp Hk [[_ Hlow] Hhigh]%partial_tail_range; [| assumption | lia].
  pose proof (choices_encloses n k Hk) as Hchoices.
  repeat split; [lia | auto with enclosure |].
  apply between_encloses with (3 := conj Hlow Hhigh); [auto with enclosure |].
  rewrite INR_IZR_INZ, Nat2Z.inj_succ, N_nat_Z.
  auto with enclosure.
Qed.

(** Skips all but the last [sqrt (bits * errors)] terms, if that stops short of the mean. Near a
    bound, those before are about [exp (- bits / 2)] of the sum. *)
Definition tail_start (errors n : N) (heads tails : I.type) : N * (Z * I.type * I.type) :=
  let k := (errors - N.sqrt (Z.to_N (BigZ.to_Z bits) * errors))%N in
  let room := minus bits (times bits (whole bits (Z.of_N n)) heads) (whole bits (Z.of_N k)) in
  match nonnegative heads, nonnegative tails, nonnegative room with
  | Proved, Proved, Proved => (k, skipping k n heads)
  | _, _, _ => (0%N, (0%Z, whole bits 1, whole bits 1))
  end.

Lemma tail_start_sums errors n heads tails p :
  encloses heads p -> encloses tails (1 - p) -> (errors <= n)%N ->
  let (k, start) := tail_start errors n heads tails in
  (k <= errors)%N /\ has_summed (N.to_nat n) (N.to_nat k) p start.
Proof.
  intros Hheads Htails Herrors.
  assert (Hfirst :
    (0 <= errors)%N /\ has_summed (N.to_nat n) 0 p (0%Z, whole bits 1, whole bits 1)).
  { unfold has_summed, partial_tail.
    cbn [sum_f_R0 pow Nat.sub].
    rewrite C_none, !Rmult_1_r.
    auto using N.le_0_l with enclosure. }
  unfold tail_start.
  destruct (nonnegative heads) eqn:Hlow; try assumption.
  destruct (nonnegative tails) eqn:Hhigh; try assumption.
  destruct (nonnegative (minus _ _ _)) eqn:Hroom; try assumption.
  apply nonnegative_sound with (1 := Hheads) in Hlow.
  apply nonnegative_sound with (1 := Htails) in Hhigh.
  split; [apply N.le_sub_l |].
  apply skipping_sums; [assumption | lra | lia |].
  apply minus_sound with (3 := Hroom); auto with enclosure.
Qed.

Definition lower_tail (errors n : N) (heads tails : I.type) : I.type :=
  let (k, start) := tail_start errors n heads tails in
  let total := snd (N.iter (errors - k) (tail_step (Z.of_N n) heads tails) start) in
  times bits (power bits tails (n - errors)) total.

Lemma lower_tail_encloses errors n heads tails p :
  encloses heads p -> encloses tails (1 - p) -> (errors <= n)%N ->
  encloses (lower_tail errors n heads tails) (binomial_cdf (N.to_nat errors) (N.to_nat n) p).
Proof.
  intros Hheads Htails Herrors.
  unfold lower_tail.
  pose proof (tail_start_sums errors n _ _ _ Hheads Htails Herrors) as Hstart.
  destruct (tail_start _ _ _ _) as [k start], Hstart as [Hk Hstart].
  apply (tail_steps _ _ _ _ _ _ (N.to_nat (errors - k)) Hheads Htails) in Hstart; [| lia].
  replace (_ + _)%nat with (N.to_nat errors) in Hstart by lia.
  rewrite partial_tail_scaled, <- Nnat.N2Nat.inj_sub, Nnat.N2Nat.inj_iter, <- N_nat_Z by lia.
  destruct (Nat.iter _ _ _) as [[steps last] total], Hstart as (_ & _ & Htotal).
  auto with enclosure.
Qed.

Lemma binomial_cdf_flip k j n p :
  S (k + j) = n -> binomial_cdf k n p = 1 - binomial_cdf j n (1 - p).
Proof.
  assert (Hmirror : forall a b, (a + b = n)%nat ->
    C n a * (1 - p) ^ a * (1 - (1 - p)) ^ (n - a) = C n b * p ^ b * (1 - p) ^ (n - b)).
  { intros a b Hsum.
    rewrite (pascal_step1 n a) by lia.
    replace (n - a)%nat with b by lia.
    replace (n - b)%nat with a by lia.
    replace (1 - (1 - p)) with p by ring.
    ring. }
  revert k.
  induction j as [| j IH]; intros k Hsum.
  - pose proof (binomial_cdf_all n p) as Hall.
    replace n with (S k) in Hall at 1 by lia.
    unfold binomial_cdf in *.
    cbn [sum_f_R0] in *.
    rewrite (Hmirror 0%nat (S k)) by lia.
    lra.
  - specialize (IH (S k) ltac:(lia)).
    unfold binomial_cdf in *.
    cbn [sum_f_R0] in *.
    rewrite (Hmirror (S j) (S k)) by lia.
    lra.
Qed.

(** Sums whichever tail is shorter, unless the long one is cheap: subtracting from 1 loses bits. *)
Definition tail (errors n : N) (heads : I.type) : I.type :=
  let tails := minus bits (whole bits 1) heads in
  if (n <? errors)%N then I.nai
  else if (n =? errors)%N then whole bits 1
  else if (errors <=? N.max 1000 (n / 2))%N then lower_tail errors n heads tails
  else minus bits (whole bits 1) (lower_tail (n - errors - 1) n tails heads).

Lemma tail_encloses errors n heads p :
  encloses heads p ->
  encloses (tail errors n heads) (binomial_cdf (N.to_nat errors) (N.to_nat n) p).
Proof.
  intros Hheads.
  unfold tail.
  destruct (N.ltb_spec n errors) as [_ | Hat_most]; [now apply undefined_encloses |].
  destruct (N.eqb_spec n errors) as [-> | Hfewer]; [| destruct (errors <=? _)%N].
  - rewrite binomial_cdf_all.
    apply whole_encloses.
  - apply lower_tail_encloses; auto with enclosure.
  - rewrite binomial_cdf_flip with (j := N.to_nat (n - errors - 1)) by lia.
    apply minus_encloses, lower_tail_encloses; [auto with enclosure .. | | lia].
    now replace (1 - (1 - p)) with p by ring.
Qed.

End Loops.
