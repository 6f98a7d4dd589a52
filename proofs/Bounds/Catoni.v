(** Catoni's bound, at a temperature fixed before the data. *)

From Iclbound Require Export Bounds.PacBayes Probability.Hoeffding.

Theorem catoni_bound {H X} data prior (loss : H -> X -> R) temperature n delta :
  (forall h x, 0 <= loss h x <= 1) -> 0 < temperature -> (0 < n)%nat -> 0 < delta ->
  Pr[ sample <- iid data n | exists Q : posterior prior,
        risk data loss Q > catoni (empirical_risk loss Q sample) (KL Q) (INR n) delta temperature ]
    <= delta.
Proof.
  intros Hloss Htemperature Hn Hdelta.
  assert (Hdecay : 0 < exp (- temperature) < 1).
  { split; [apply exp_pos | rewrite <- exp_0; apply exp_increasing; lra]. }
  set (moment h := 1 + (exp (- temperature) - 1) * expect data (loss h)).
  assert (Hmoment : forall h, exp (ln (moment h)) = moment h).
  { intros h.
    pose proof (expect_range data _ (Hloss h)).
    apply exp_ln.
    unfold moment.
    nra. }
  eapply probability_within.
  - apply (pac_bayes_tempered data loss prior (fun h => -1 * ln (moment h)) temperature n delta);
      try assumption.
    intros h.
    replace (- (-1 * _)) with (ln (moment h)) by ring.
    rewrite Hmoment.
    eapply Rle_trans; [now apply moment_le_coin | unfold moment; lra].
  - intros sample _ [Q Hmiss].
    exists Q.
    rewrite expect_scale.
    apply above_capped, Rlt_le, div_le_iff in Hmiss; [| lra | now apply risk_range].
    pose proof (jensen_exp Q (fun h => ln (moment h))) as Hjensen.
    cbv beta in Hjensen.
    rewrite (expect_ext Q _ _ Hmoment) in Hjensen.
    unfold moment at 2 in Hjensen.
    rewrite expect_affine in Hjensen.
    fold (risk data loss Q) in Hjensen.
    set (exponent := - temperature * _ - _) in Hmiss.
    assert (Hlogs : E[ h <- Q | ln (moment h) ] <= exponent).
    { apply Rnot_lt_le.
      intros Hless%exp_increasing.
      lra. }
    unfold exponent in Hlogs.
    lra.
Qed.
