(** Independent, identically distributed samples. *)

From Iclbound Require Export Probability.Events.

Fixpoint iid {X} (D : distribution X) (n : nat) : distribution (list X) :=
  match n with
  | O => point []
  | S m => bind D (fun x => image (cons x) (iid D m))
  end.

Section Iid.
Context {X : Type} (D : distribution X).

Lemma expect_iid_0 f : expect (iid D 0) f = f [].
Proof. apply expect_point. Qed.

Lemma expect_iid_S n f :
  expect (iid D (S n)) f = E[ x <- D | E[ rest <- iid D n | f (x :: rest) ] ].
Proof.
  cbn [iid].
  rewrite expect_bind.
  apply expect_ext.
  intros x.
  apply expect_image.
Qed.

Lemma possible_iid n sample :
  possible (iid D n) sample -> length sample = n /\ Forall (possible D) sample.
Proof.
  revert sample.
  induction n as [| n IH]; intros sample.
  - intros ->%possible_point.
    auto.
  - intros (x & Hx & (rest & [<- Hrest]%IH & ->)%possible_image)%possible_bind.
    auto.
Qed.

Lemma iid_length n sample : possible (iid D n) sample -> length sample = n.
Proof. apply possible_iid. Qed.

Lemma iid_member n sample x : possible (iid D n) sample -> In x sample -> possible D x.
Proof.
  intros [_ Hall]%possible_iid.
  now apply Forall_forall.
Qed.

Lemma expect_iid_product f n : expect (iid D n) (product_of f) = expect D f ^ n.
Proof.
  induction n as [| n IH].
  - apply expect_iid_0.
  - rewrite expect_iid_S.
    cbn [product_of pow].
    rewrite <- IH, <- expect_scale_right.
    apply expect_ext.
    intros x.
    apply expect_scale.
Qed.

(** A bound on one example's exponential moment multiplies up. *)
Lemma iid_moment f n :
  E[ x <- D | exp (f x) ] <= 1 -> E[ sample <- iid D n | exp (sum_of f sample) ] <= 1.
Proof.
  intros Hmoment.
  rewrite (expect_ext _ _ _ (exp_sum_of f)), expect_iid_product, <- (pow1 n).
  apply pow_incr.
  split; [left; apply expect_exp_pos | assumption].
Qed.

(** The two parts of a sample are independent samples. *)
Lemma expect_iid_app m n f :
  expect (iid D (m + n)) f = E[ first <- iid D m | E[ second <- iid D n | f (first ++ second) ] ].
Proof.
  revert f.
  induction m as [| m IH]; intros f.
  - now rewrite expect_iid_0.
  - cbn [Nat.add].
    rewrite !expect_iid_S.
    apply expect_ext.
    intros x.
    apply IH.
Qed.

End Iid.

Lemma expect_iid_image {X Y} (g : X -> Y) D n f :
  expect (iid (image g D) n) f = E[ sample <- iid D n | f (map g sample) ].
Proof.
  revert f.
  induction n as [| n IH]; intros f.
  - now rewrite !expect_iid_0.
  - rewrite !expect_iid_S, expect_image.
    apply expect_ext.
    intros x.
    apply IH.
Qed.
