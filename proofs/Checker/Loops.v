(** The two long computations: a binomial tail, and a product over a sample's losses. *)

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

Fixpoint product (offset slope : I.type) (runs : sample) : I.type :=
  match runs with
  | [] => whole bits 1
  | (x, count) :: rest =>
      let factor := plus bits offset (times bits slope (point x)) in
      times bits (power bits factor count) (product offset slope rest)
  end.

Lemma product_encloses offset slope a b runs :
  encloses offset a -> encloses slope b ->
  encloses (product offset slope runs) (product_of (fun x => a + b * x) (losses runs)).
Proof.
  intros Ha Hb.
  induction runs as [| [x count] runs IH]; simpl.
  - apply whole_encloses.
  - rewrite product_of_app, product_of_repeat.
    auto 6 with enclosure.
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

Definition tail_step (n : Z) (heads tails : I.type) '((k, last, total) : Z * I.type * I.type) :=
  let ratio := over bits (whole bits (n - k)) (whole bits (Z.succ k)) in
  let next := times bits (times bits ratio last) heads in
  (Z.succ k, next, plus bits (times bits total tails) next).

Lemma tail_steps n heads tails p k :
  encloses heads p -> encloses tails (1 - p) -> (k <= n)%nat ->
  let '(steps, last, total) :=
    Nat.iter k (tail_step (Z.of_nat n) heads tails) (0%Z, whole bits 1, whole bits 1) in
  steps = Z.of_nat k /\ encloses last (C n k * p ^ k) /\ encloses total (partial_tail n k p).
Proof.
  intros Hheads Htails.
  induction k as [| k IH]; intros Hk.
  - assert (Hfirst : C n 0 = 1).
    { unfold C.
      rewrite Nat.sub_0_r.
      simpl.
      field.
      apply INR_fact_neq_0. }
    unfold partial_tail.
    simpl.
    rewrite Hfirst, !Rmult_1_r.
    auto with enclosure.
  - cbn [Nat.iter nat_rect].
    unfold Nat.iter in IH.
    destruct (nat_rect _ _ _ k) as [[steps last] total].
    destruct IH as (-> & Hlast & Htotal); [lia |].
    cbn [tail_step].
    set (next := times bits _ heads).
    assert (Hnext : encloses next (C n (S k) * p ^ S k)).
    { replace (C n (S k) * p ^ S k) with (INR (n - k) / INR (S k) * (C n k * p ^ k) * p)
        by (rewrite pascal_step3 by lia; cbn [pow]; ring).
      rewrite !INR_IZR_INZ, Nat2Z.inj_sub, Nat2Z.inj_succ by lia.
      unfold next.
      auto with enclosure. }
    rewrite partial_tail_step, Nat2Z.inj_succ.
    auto with enclosure.
Qed.

Definition lower_tail (errors n : N) (heads tails : I.type) : I.type :=
  let start := (0%Z, whole bits 1, whole bits 1) in
  let total := snd (N.iter errors (tail_step (Z.of_N n) heads tails) start) in
  times bits (power bits tails (n - errors)) total.

Lemma lower_tail_encloses errors n heads tails p :
  encloses heads p -> encloses tails (1 - p) -> (errors <= n)%N ->
  encloses (lower_tail errors n heads tails) (binomial_cdf (N.to_nat errors) (N.to_nat n) p).
Proof.
  intros Hheads Htails Herrors.
  unfold lower_tail.
  pose proof (tail_steps (N.to_nat n) _ _ _ (N.to_nat errors) Hheads Htails) as Hsteps.
  rewrite partial_tail_scaled, <- Nnat.N2Nat.inj_sub, Nnat.N2Nat.inj_iter, <- N_nat_Z by lia.
  destruct (Nat.iter _ _ _) as [[steps last] total].
  destruct Hsteps as (_ & _ & Htotal); [lia | auto with enclosure].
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
