(** Exponential moments of a bounded variable: Hoeffding's lemma and Pinsker's inequality. *)

From Iclbound Require Export Probability.Calculus Probability.Posterior.

Section Bounded.
Context {X : Type} (D : distribution X) (f : X -> R).
Hypothesis f_range : forall x, 0 <= f x <= 1.

(** The coin with the same mean has the largest exponential moment. *)
Lemma moment_le_coin t : E[ x <- D | exp (t * f x) ] <= 1 - expect D f + expect D f * exp t.
Proof.
  apply Rle_trans with E[ x <- D | 1 + (exp t - 1) * f x ].
  - apply expect_le.
    intros x.
    pose proof (exp_convex 0 t (f x) (f_range x)) as Hchord.
    replace ((1 - f x) * 0 + f x * t) with (t * f x) in Hchord by ring.
    rewrite exp_0 in Hchord.
    lra.
  - rewrite expect_affine.
    lra.
Qed.

Theorem hoeffding_lemma t : E[ x <- D | exp (t * f x) ] <= exp (expect D f * t + t * t / 8).
Proof. apply Rle_trans with (1 := moment_le_coin t), coin_moment, expect_range, f_range. Qed.

(** Pinsker's inequality. The largest difference over all [f] is the total variation distance. *)
Theorem pinsker (Q : posterior D) : 2 * (expect Q f - expect D f) ^ 2 <= KL Q.
Proof.
  set (t := 4 * (expect Q f - expect D f)).
  pose proof (donsker_varadhan Q (fun x => t * f x)) as Hchange.
  pose proof (ln_le _ _ (expect_exp_pos _ _) (hoeffding_lemma t)) as Hmoment.
  rewrite expect_scale in Hchange.
  rewrite ln_exp in Hmoment.
  cbv beta in *.
  set (log_moment := ln _) in *.
  unfold t in *.
  lra.
Qed.

End Bounded.
