(** Bounds on the difference between two candidates' risks, from paired examples. *)

From Iclbound Require Export Bounds.Betting.

Definition paired_losses {X} (a b : X -> R) (sample : list X) : list R :=
  map (fun x => paired_loss (a x) (b x)) sample.

(** So one bound for each ordered pair covers both sides. *)
Lemma difference_lower_swap {X} (a b : X -> R) sample share :
  difference_lower (paired_losses a b sample) share =
  - difference_upper (paired_losses b a sample) share.
Proof.
  unfold difference_lower, difference_upper, betting_lower, paired_losses.
  rewrite map_map, (map_ext _ (fun x => paired_loss (b x) (a x))).
  - ring.
  - intros x.
    unfold paired_loss.
    field.
Qed.

Section Comparison.
Context {X : Type} (data : distribution X) (loss : nat -> X -> R) (n : nat) (share : R).
Hypothesis loss_range : forall i x, 0 <= loss i x <= 1.
Hypothesis share_pos : 0 < share.

Let difference i j := expect data (loss i) - expect data (loss j).
Let paired i j := paired_losses (loss i) (loss j).

Lemma difference_bound i j :
  Pr[ sample <- iid data n | difference i j > difference_upper (paired i j sample) share ] <= share.
Proof.
  eapply probability_within.
  - apply (betting_bound data (fun x => paired_loss (loss i x) (loss j x))); [| assumption].
    intros x.
    pose proof (loss_range i x).
    pose proof (loss_range j x).
    unfold paired_loss.
    lra.
  - intros sample _.
    unfold difference, difference_upper, paired, paired_losses.
    set (upper := betting _ _).
    unfold paired_loss, Rdiv.
    rewrite expect_scale_right, expect_plus, expect_minus, expect_const.
    lra.
Qed.

Lemma difference_outside i j sample :
  ~ difference_lower (paired i j sample) share <= difference i j
      <= difference_upper (paired i j sample) share ->
  difference i j > difference_upper (paired i j sample) share \/
  difference j i > difference_upper (paired j i sample) share.
Proof.
  unfold paired, difference.
  rewrite difference_lower_swap.
  lra.
Qed.

Theorem comparison_bound tried delta :
  INR tried * (INR tried - 1) * share <= delta ->
  Pr[ sample <- iid data n | exists i j, (i < tried)%nat /\ (j < tried)%nat /\ i <> j /\
        ~ difference_lower (paired i j sample) share <= difference i j
            <= difference_upper (paired i j sample) share ] <= delta.
Proof.
  intros Htotal.
  apply Rle_trans with (2 := Htotal).
  rewrite Rmult_assoc.
  eapply probability_within.
  - apply union_bound_below.
    intros i Hi.
    exact (union_bound_except _ _ tried i share Hi (difference_bound i)).
  - intros sample _ (i & j & Hi & Hj & Hdiffer & [Habove | Hbelow]%difference_outside); eauto 7.
Qed.

Theorem baseline_comparison_bound tried baseline delta :
  (baseline < tried)%nat -> 2 * (INR tried - 1) * share <= delta ->
  Pr[ sample <- iid data n | exists i, (i < tried)%nat /\ i <> baseline /\
        ~ difference_lower (paired i baseline sample) share <= difference i baseline
            <= difference_upper (paired i baseline sample) share ] <= delta.
Proof.
  intros Hbaseline Htotal.
  apply Rle_trans with ((INR tried - 1) * (share + share)); [| lra].
  apply union_bound_except; [assumption |].
  intros i.
  eapply probability_within.
  - apply union_bound; [apply (difference_bound i baseline) | apply (difference_bound baseline i)].
  - intros sample _.
    apply difference_outside.
Qed.

End Comparison.
