(** Sums, products and averages over lists. *)

From Iclbound Require Export Probability.RealFacts.

Section Lists.
Context {X : Type}.
Implicit Types (f g : X -> R) (items : list X).

Fixpoint sum_of f items : R :=
  match items with [] => 0 | x :: rest => f x + sum_of f rest end.

Fixpoint product_of f items : R :=
  match items with [] => 1 | x :: rest => f x * product_of f rest end.

Definition average f items : R := sum_of f items / INR (length items).

Lemma sum_of_le f g items :
  (forall x, In x items -> f x <= g x) -> sum_of f items <= sum_of g items.
Proof.
  induction items as [| x rest IH]; simpl; intros Hle.
  - lra.
  - apply Rplus_le_compat; auto.
Qed.

Lemma sum_of_ext f g items :
  (forall x, In x items -> f x = g x) -> sum_of f items = sum_of g items.
Proof.
  intros Heq.
  apply Rle_antisym; apply sum_of_le; intros x Hx; rewrite Heq; auto; lra.
Qed.

Lemma sum_of_plus f g items :
  sum_of (fun x => f x + g x) items = sum_of f items + sum_of g items.
Proof. induction items as [| x rest IH]; simpl; lra. Qed.

Lemma sum_of_scale a f items : sum_of (fun x => a * f x) items = a * sum_of f items.
Proof. induction items as [| x rest IH]; simpl; [| rewrite IH]; ring. Qed.

Lemma sum_of_const a items : sum_of (fun _ => a) items = INR (length items) * a.
Proof.
  induction items as [| x rest IH]; cbn [sum_of length]; [simpl | rewrite S_INR]; lra.
Qed.

Lemma sum_of_app f items more : sum_of f (items ++ more) = sum_of f items + sum_of f more.
Proof. induction items as [| x rest IH]; simpl; lra. Qed.

Lemma sum_of_nonneg f items : (forall x, In x items -> 0 <= f x) -> 0 <= sum_of f items.
Proof.
  intros Hf.
  apply Rle_trans with (sum_of (fun _ => 0) items).
  - rewrite sum_of_const.
    lra.
  - now apply sum_of_le.
Qed.

Lemma term_le_sum_of f items x :
  (forall y, In y items -> 0 <= f y) -> In x items -> f x <= sum_of f items.
Proof.
  intros Hf Hx.
  destruct (in_split _ _ Hx) as (before & after & ->).
  assert (Hbefore : 0 <= sum_of f before) by (apply sum_of_nonneg; auto with datatypes).
  assert (Hafter : 0 <= sum_of f after) by (apply sum_of_nonneg; auto with datatypes).
  rewrite sum_of_app.
  simpl.
  lra.
Qed.

Lemma sum_of_range f items :
  (forall x, 0 <= f x <= 1) -> 0 <= sum_of f items <= INR (length items).
Proof.
  intros Hf.
  split.
  - apply sum_of_nonneg.
    intros x _.
    apply Hf.
  - rewrite <- (Rmult_1_r (INR _)), <- sum_of_const.
    apply sum_of_le.
    intros x _.
    apply Hf.
Qed.

Lemma sum_of_affine a b f items :
  sum_of (fun x => a + b * f x) items = INR (length items) * a + b * sum_of f items.
Proof. now rewrite sum_of_plus, sum_of_const, sum_of_scale. Qed.

Lemma sum_of_average f items : sum_of f items = INR (length items) * average f items.
Proof.
  unfold average.
  destruct items as [| x rest].
  - simpl.
    ring.
  - field.
    apply not_0_INR.
    discriminate.
Qed.

Lemma average_range f items : (forall x, 0 <= f x <= 1) -> 0 <= average f items <= 1.
Proof.
  intros Hf.
  unfold average.
  destruct items as [| x rest].
  - simpl.
    lra.
  - apply div_in_unit; [apply lt_0_INR; simpl; lia | now apply sum_of_range].
Qed.

Lemma average_le f g items :
  (forall x, In x items -> f x <= g x) -> average f items <= average g items.
Proof.
  intros Hle.
  unfold average.
  destruct items as [| x rest].
  - simpl.
    lra.
  - apply div_le_div; [apply lt_0_INR; simpl; lia | now apply sum_of_le].
Qed.

Lemma product_of_nonneg f items :
  (forall x, In x items -> 0 <= f x) -> 0 <= product_of f items.
Proof.
  induction items as [| x rest IH]; simpl; intros Hf.
  - lra.
  - apply Rmult_le_pos; auto.
Qed.

Lemma product_of_ext f g items :
  (forall x, In x items -> f x = g x) -> product_of f items = product_of g items.
Proof. induction items as [| x rest IH]; simpl; intros Heq; f_equal; auto. Qed.

Lemma product_of_const a items : product_of (fun _ => a) items = a ^ length items.
Proof. induction items as [| x rest IH]; simpl; congruence. Qed.

Lemma product_of_scale a f items :
  product_of (fun x => a * f x) items = a ^ length items * product_of f items.
Proof. induction items as [| x rest IH]; simpl; [| rewrite IH]; ring. Qed.

Lemma exp_sum_of f items : exp (sum_of f items) = product_of (fun x => exp (f x)) items.
Proof.
  induction items as [| x rest IH]; simpl.
  - apply exp_0.
  - now rewrite exp_plus, IH.
Qed.

End Lists.

Lemma sum_of_map {X Y} (f : Y -> R) (g : X -> Y) items :
  sum_of f (map g items) = sum_of (fun x => f (g x)) items.
Proof. induction items as [| x rest IH]; simpl; congruence. Qed.

Lemma product_of_map {X Y} (f : Y -> R) (g : X -> Y) items :
  product_of f (map g items) = product_of (fun x => f (g x)) items.
Proof. induction items as [| x rest IH]; simpl; congruence. Qed.
