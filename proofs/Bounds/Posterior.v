(** A stochastic model's certificate: several priors, and a risk estimated from draws. *)

From Iclbound Require Export Bounds.Maurer Bounds.Chernoff Probability.Adapted.

(** The mean loss on the sample of the hypotheses drawn. *)
Definition sampled_risk {H X} (loss : H -> X -> R) (draws : list H) (sample : list X) : R :=
  average (fun h => average (loss h) sample) draws.

Section Posterior.
Context {H X : Type} (data : distribution X) (loss : H -> X -> R) (n : nat).
Hypothesis loss_range : forall h x, 0 <= loss h x <= 1.
Hypothesis n_pos : (0 < n)%nat.

Theorem posterior_bound (prior : nat -> distribution H) tried share delta :
  0 < share < 1 -> INR tried * share <= delta ->
  Pr[ sample <- iid data n | exists j, (j < tried)%nat /\ exists (Q : posterior (prior j)) r kl,
        empirical_risk loss Q sample <= r <= 1 /\ KL Q <= kl /\
        risk data loss Q > maurer_sharp r kl (INR n) share ] <= delta.
Proof.
  intros Hshare Htotal.
  apply Rle_trans with (2 := Htotal), union_bound_below.
  intros j _.
  eapply probability_within; [now apply (maurer_sharp_bound data (prior j) loss) |].
  intros sample _ (Q & r & kl & Hr & Hkl & Hmiss).
  exists Q.
  pose proof (empirical_risk_range loss Q sample loss_range) as Hrange.
  apply Rle_lt_trans with (2 := Hmiss), maurer_sharp_monotone; try lra.
  now apply lt_0_INR.
Qed.

(** Once the sample is fixed and not misleading, only the draws can be. *)
Lemma draws_bound (Q : distribution H) divergence sample m share draws_share :
  (0 < m)%nat -> 0 < draws_share < 1 ->
  (forall r kl, empirical_risk loss Q sample <= r <= 1 -> divergence <= kl ->
     ~ risk data loss Q > maurer_sharp r kl (INR n) share) ->
  Pr[ draws <- iid Q m | exists r kl,
        sampled_risk loss draws sample <= r <= 1 /\ divergence <= kl /\
        risk data loss Q > sampled_maurer r kl (INR n) share (INR m) draws_share ] <= draws_share.
Proof.
  intros Hm Hshare Hcovered.
  assert (Hrange : forall h, 0 <= average (loss h) sample <= 1) by auto using average_range.
  apply probability_within with (1 := chernoff_bound Q _ m draws_share Hrange Hm Hshare).
  intros draws _ (r & kl & Hr & Hkl & Hmiss).
  apply Rnot_le_gt.
  intros Hestimate.
  apply (Hcovered (chernoff r (INR m) draws_share) kl); [| assumption |].
  - split; [| apply kl_inv_upper_range].
    apply Rle_trans with (1 := Hestimate).
    pose proof (average_range _ draws Hrange) as Hdraws.
    unfold sampled_risk in Hr.
    apply kl_inv_upper_monotone; lra.
  - apply Rle_lt_trans with (2 := Hmiss), maurer_sharp_le_maurer, (le_INR 1), n_pos.
Qed.

Theorem sampled_maurer_bound prior (learn : list X -> posterior prior) m delta mc_delta :
  (0 < m)%nat -> 0 < delta < 1 -> 0 < mc_delta < 1 ->
  Pr[ (sample, draws) <- joint (iid data n) (fun sample => iid (learn sample) m) |
      risk data loss (learn sample) >
      sampled_maurer (sampled_risk loss draws sample) (KL (learn sample))
        (INR n) delta (INR m) mc_delta ] <= delta + mc_delta.
Proof.
  intros Hm Hdelta Hmc.
  eapply two_stage_bound; [| lra |].
  - apply (posterior_bound (fun _ => prior) 1 delta); simpl; lra.
  - intros sample Hlucky.
    eapply probability_within.
    + apply (draws_bound (learn sample) (KL (learn sample)) sample m delta); auto.
      intros r kl Hr Hkl Hmiss.
      apply Hlucky.
      exists O.
      split; [lia |].
      now exists (learn sample), r, kl.
    + intros draws _ Hmiss.
      exists (sampled_risk loss draws sample), (KL (learn sample)).
      repeat split; try lra.
      apply average_range.
      auto using average_range.
Qed.

(** Each prior's posterior gets its own draws, and the best may be reported. *)
Theorem sampled_posterior_bound (prior : nat -> distribution H)
    (learn : forall j, list X -> posterior (prior j)) tried m share draws_share delta :
  (0 < m)%nat -> 0 < share < 1 -> 0 < draws_share < 1 ->
  INR tried * (share + draws_share) <= delta ->
  Pr[ (sample, draws) <-
        joint (iid data n) (fun sample => independent (fun j => iid (learn j sample) m) tried) |
      exists j, (j < tried)%nat /\ exists r kl,
        sampled_risk loss (nth j draws []) sample <= r <= 1 /\ KL (learn j sample) <= kl /\
        risk data loss (learn j sample) > sampled_maurer r kl (INR n) share (INR m) draws_share ]
    <= delta.
Proof.
  intros Hm Hshare Hdraws Htotal.
  apply Rle_trans with (2 := Htotal).
  rewrite Rmult_plus_distr_l.
  eapply two_stage_bound.
  - apply (posterior_bound prior tried share); lra.
  - pose proof (pos_INR tried).
    nra.
  - intros sample Hlucky.
    apply union_bound_below.
    intros j Hj.
    eapply Rle_trans.
    2: apply (draws_bound (learn j sample) (KL (learn j sample)) sample m share); auto.
    + right.
      unfold probability.
      now rewrite <- (expect_independent (fun j => iid (learn j sample) m) tried j [] _ Hj).
    + intros r kl Hr Hkl Hmiss.
      apply Hlucky.
      exists j.
      split; [assumption |].
      now exists (learn j sample), r, kl.
Qed.

End Posterior.
