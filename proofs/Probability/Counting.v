(** Elementary symmetric polynomials, and binomial sums by Pascal's rule. *)

From Iclbound Require Export Probability.Sums.

(** The sum of all products of [k] of the values. *)
Fixpoint elementary (values : list R) (k : nat) : R :=
  match values, k with
  | _, O => 1
  | [], S _ => 0
  | x :: rest, S j => elementary rest k + x * elementary rest j
  end.

Lemma elementary_0 values : elementary values 0 = 1.
Proof. now destruct values. Qed.

Lemma elementary_beyond values k : (length values < k)%nat -> elementary values k = 0.
Proof.
  revert k.
  induction values as [| x rest IH]; intros [| k] Hk; simpl in *; try lia.
  - reflexivity.
  - rewrite !IH by lia.
    ring.
Qed.

Lemma C_pos n k : 0 < C n k.
Proof. apply Rdiv_lt_0_compat; [| apply Rmult_lt_0_compat]; apply INR_fact_lt_0. Qed.

Lemma C_none n : C n 0 = 1.
Proof.
  unfold C.
  rewrite Nat.sub_0_r.
  simpl.
  field.
  apply INR_fact_neq_0.
Qed.

Lemma C_all n : C n n = 1.
Proof.
  unfold C.
  rewrite Nat.sub_diag.
  simpl.
  field.
  apply INR_fact_neq_0.
Qed.

Lemma elementary_ones n k : (k <= n)%nat -> elementary (repeat 1 n) k = C n k.
Proof.
  revert k.
  induction n as [| n IH]; intros [| k] Hk; try lia; try now rewrite C_none.
  simpl.
  destruct (Nat.eq_dec k n) as [-> | Hless].
  - rewrite elementary_beyond, IH, !C_all by (rewrite ?repeat_length; lia).
    ring.
  - rewrite !IH, <- pascal by lia.
    ring.
Qed.

(** The sum over all subsets of the values of their product times [f chosen left_out]. *)
Fixpoint subset_sum (values : list R) (f : nat -> nat -> R) : R :=
  match values with
  | [] => f O O
  | x :: rest =>
      x * subset_sum rest (fun i j => f (S i) j) + subset_sum rest (fun i j => f i (S j))
  end.

Lemma subset_sum_by_size values f :
  subset_sum values f =
  sum_f_R0 (fun k => elementary values k * f k (length values - k)%nat) (length values).
Proof.
  revert f.
  induction values as [| x rest IH]; intros f; [simpl; ring |].
  cbn [subset_sum length].
  rewrite !IH.
  set (n := length rest).
  assert (Hwithout : sum_f_R0 (fun k => elementary rest k * f k (S (n - k))) n =
                     sum_f_R0 (fun k => elementary rest k * f k (S n - k)%nat) (S n)).
  { rewrite tech5, (elementary_beyond rest (S n)), Rmult_0_l, Rplus_0_r by (unfold n; lia).
    apply sum_eq.
    intros k Hk.
    now rewrite Nat.sub_succ_l. }
  rewrite Hwithout, !(decomp_sum _ (S n)), !elementary_0 by lia.
  cbn [pred].
  rewrite Rplus_comm, Rplus_assoc, scal_sum, <- plus_sum.
  f_equal.
  apply sum_eq.
  intros k _.
  simpl.
  ring.
Qed.

(** The sum over [i + j = n] of [C n i * f i j]. *)
Fixpoint pascal_sum (n : nat) (f : nat -> nat -> R) : R :=
  match n with
  | O => f O O
  | S m => pascal_sum m (fun i j => f (S i) j) + pascal_sum m (fun i j => f i (S j))
  end.

Lemma pascal_sum_S n f :
  pascal_sum (S n) f = pascal_sum n (fun i j => f (S i) j) + pascal_sum n (fun i j => f i (S j)).
Proof. reflexivity. Qed.

Lemma pascal_sum_explicit n f : pascal_sum n f = sum_f_R0 (fun k => C n k * f k (n - k)%nat) n.
Proof.
  transitivity (subset_sum (repeat 1 n) f).
  - revert f.
    induction n as [| n IH]; intros f; simpl; [| rewrite !IH]; ring.
  - rewrite subset_sum_by_size, repeat_length.
    apply sum_eq.
    intros k Hk.
    now rewrite elementary_ones.
Qed.

Lemma pascal_sum_le n f g :
  (forall i j, (i + j = n)%nat -> f i j <= g i j) -> pascal_sum n f <= pascal_sum n g.
Proof.
  revert f g.
  induction n as [| n IH]; intros f g Hle; simpl.
  - now apply Hle.
  - apply Rplus_le_compat; apply IH; intros i j Hij; apply Hle; lia.
Qed.

Lemma pascal_sum_ext n f g :
  (forall i j, (i + j = n)%nat -> f i j = g i j) -> pascal_sum n f = pascal_sum n g.
Proof.
  intros Heq.
  apply Rle_antisym; apply pascal_sum_le; intros i j Hij; rewrite Heq; auto; lra.
Qed.

Lemma pascal_sum_plus n f g :
  pascal_sum n (fun i j => f i j + g i j) = pascal_sum n f + pascal_sum n g.
Proof.
  revert f g.
  induction n as [| n IH]; intros f g; simpl; [| rewrite !IH]; ring.
Qed.

Lemma pascal_sum_scale n a f : pascal_sum n (fun i j => a * f i j) = a * pascal_sum n f.
Proof.
  revert f.
  induction n as [| n IH]; intros f; simpl; [| rewrite !IH]; ring.
Qed.

(** The mean of [f] under the Binomial(n, p) distribution. *)
Definition binomial_mean (n : nat) (p : R) (f : nat -> R) : R :=
  pascal_sum n (fun i j => p ^ i * (1 - p) ^ j * f i).

Lemma binomial_mean_0 p f : binomial_mean 0 p f = f O.
Proof.
  unfold binomial_mean.
  simpl.
  ring.
Qed.

Lemma binomial_mean_S n p f :
  binomial_mean (S n) p f =
  p * binomial_mean n p (fun i => f (S i)) + (1 - p) * binomial_mean n p f.
Proof.
  unfold binomial_mean.
  rewrite pascal_sum_S, <- !pascal_sum_scale.
  f_equal; apply pascal_sum_ext; intros; simpl; ring.
Qed.

Lemma binomial_mean_const n p a : binomial_mean n p (fun _ => a) = a.
Proof.
  induction n as [| n IH].
  - apply binomial_mean_0.
  - rewrite binomial_mean_S, IH.
    ring.
Qed.

Lemma binomial_mean_le n p f g :
  0 <= p <= 1 -> (forall i, (i <= n)%nat -> f i <= g i) ->
  binomial_mean n p f <= binomial_mean n p g.
Proof.
  intros Hp Hle.
  apply pascal_sum_le.
  intros i j Hij.
  apply Rmult_le_compat_l.
  - apply Rmult_le_pos; apply pow_le; lra.
  - apply Hle.
    lia.
Qed.

Lemma binomial_mean_linear n p a b f g :
  binomial_mean n p (fun i => a * f i + b * g i) =
  a * binomial_mean n p f + b * binomial_mean n p g.
Proof.
  unfold binomial_mean.
  rewrite <- !pascal_sum_scale, <- pascal_sum_plus.
  apply pascal_sum_ext.
  intros.
  ring.
Qed.

(** The mean of a falling function falls as [p] rises. *)
Lemma binomial_mean_falls n u p f :
  0 <= u <= p -> p <= 1 -> (forall i, f (S i) <= f i) ->
  binomial_mean n p f <= binomial_mean n u f.
Proof.
  intros Hu Hp.
  revert f.
  induction n as [| n IH]; intros f Hfalls.
  - rewrite !binomial_mean_0.
    lra.
  - rewrite !binomial_mean_S.
    pose proof (IH f Hfalls) as Hfailure.
    pose proof (IH (fun i => f (S i)) (fun i => Hfalls (S i))) as Hsuccess.
    assert (Hshift : binomial_mean n u (fun i => f (S i)) <= binomial_mean n u f)
      by (apply binomial_mean_le; auto; lra).
    nra.
Qed.
