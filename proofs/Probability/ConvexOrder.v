(** Among variables in [0, 1] with a given mean, coins spread a sum the most. *)

From Iclbound Require Export Probability.Iid Probability.Counting.

Section ConvexOrder.
Context {X : Type} (D : distribution X) (f : X -> R).
Hypothesis f_range : forall x, 0 <= f x <= 1.

Variables (convex : R -> R) (limit : R).
Hypothesis below_chords : forall y t, 0 <= y -> y + 1 <= limit -> 0 <= t <= 1 ->
  convex (y + t) <= (1 - t) * convex y + t * convex (y + 1).

Lemma convex_order n start :
  0 <= start -> start + INR n <= limit ->
  E[ sample <- iid D n | convex (start + sum_of f sample) ] <=
  binomial_mean n (expect D f) (fun i => convex (start + INR i)).
Proof.
  revert start.
  induction n as [| n IH]; intros start Hstart Hlimit.
  - rewrite expect_iid_0, binomial_mean_0.
    simpl.
    lra.
  - rewrite expect_iid_S, binomial_mean_S.
    rewrite S_INR in Hlimit.
    set (heads := binomial_mean n _ _).
    set (tails := binomial_mean n _ _).
    apply Rle_trans with E[ x <- D | tails + (heads - tails) * f x ];
      [| rewrite expect_affine; lra].
    apply expect_le.
    intros x.
    pose proof (f_range x) as Hx.
    rewrite (expect_ext _ _ (fun rest => convex (start + f x + sum_of f rest)))
      by (intros; simpl; f_equal; ring).
    eapply Rle_trans; [apply IH; lra |].
    replace (tails + _) with ((1 - f x) * tails + f x * heads) by ring.
    unfold heads, tails.
    rewrite <- binomial_mean_linear.
    apply binomial_mean_le; [now apply expect_range |].
    intros i Hi%le_INR.
    pose proof (pos_INR i) as Hpos.
    rewrite S_INR, <- Rplus_assoc.
    replace (start + f x + INR i) with (start + INR i + f x) by ring.
    apply below_chords; lra.
Qed.

End ConvexOrder.
