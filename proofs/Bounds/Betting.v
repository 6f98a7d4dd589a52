(** The betting bound: the bet may be chosen after seeing the data. *)

From Iclbound Require Export Probability.Iid Formulas.Betting.
From Iclbound Require Import Probability.ConstantBets.

Lemma winning_bet losses delta p :
  0 <= p <= 1 -> p > betting losses delta ->
  exists bet, 0 < bet <= 1 /\ (1 - bet * p) ^ length losses < delta * wealth bet losses.
Proof.
  intros Hp Hmiss.
  apply NNPP.
  intros Hnone.
  apply (Rlt_not_le _ _ Hmiss), le_betting; auto.
  intros bet Hbet.
  apply Rnot_lt_le.
  eauto.
Qed.

(** Against the risk [p], a bet on losses is a bet on the fair payoffs [(1 - x) / (1 - p)]. *)
Lemma wealth_as_fair_bet bet p losses :
  p < 1 -> 0 < 1 - bet * p ->
  let stake := bet * (1 - p) / (1 - bet * p) in
  wealth bet losses =
  (1 - bet * p) ^ length losses *
  product_of (fun x => 1 - stake + stake * ((1 - x) / (1 - p))) losses.
Proof.
  intros Hp Hsolvent stake.
  rewrite <- product_of_scale.
  apply product_of_ext.
  intros x _.
  unfold stake.
  field.
  lra.
Qed.

Theorem betting_bound {X} data (loss : X -> R) n delta :
  (forall x, 0 <= loss x <= 1) -> 0 < delta ->
  Pr[ sample <- iid data n | expect data loss > betting (map loss sample) delta ] <= delta.
Proof.
  intros Hloss Hdelta.
  pose proof (expect_range data loss Hloss) as Hp.
  destruct (Rle_lt_dec 1 delta) as [Hvacuous | Hsmall];
    [apply Rle_trans with 1; [apply probability_range | assumption] |].
  set (p := expect data loss) in *.
  destruct (Req_dec p 1) as [Hcertain | Huncertain].
  - rewrite probability_never; [lra |].
    intros sample Hsample (bet & Hbet & Hwins)%winning_bet; auto.
    assert (Hstake : 0 <= (1 - bet * p) ^ length (map loss sample)) by (apply pow_le; nra).
    enough (wealth bet (map loss sample) = (1 - bet * p) ^ length (map loss sample)) by nra.
    unfold wealth.
    rewrite product_of_map, map_length, <- product_of_const.
    apply product_of_ext.
    intros x Hx%(iid_member _ _ _ _ Hsample).
    rewrite Hcertain, (expect_one_possible data loss x); auto.
    apply Hloss.
  - set (payoff x := (1 - loss x) / (1 - p)).
    assert (Hbest := best_constant_bet (image payoff data)).
    replace delta with (1 / (1 / delta)) at 1 by (field; lra).
    eapply Rle_trans; [| apply Hbest with (n := n)].
    + unfold probability.
      rewrite expect_iid_image.
      apply expect_le.
      intros sample.
      apply indicator_le.
      intros (bet & Hbet & Hwins)%winning_bet; [| assumption].
      assert (Hsolvent : 0 < 1 - bet * p) by nra.
      exists (bet * (1 - p) / (1 - bet * p)).
      split; [apply div_in_unit; nra |].
      rewrite (wealth_as_fair_bet bet p), product_of_map in Hwins by lra.
      rewrite product_of_map.
      unfold payoff.
      set (gain := product_of _ sample) in *.
      pose proof (pow_lt _ (length (map loss sample)) Hsolvent) as Hstake.
      apply Rnot_le_lt.
      intros Hpoor%le_div_iff; nra.
    + intros y (x & _ & ->)%possible_image.
      specialize (Hloss x).
      apply div_nonneg; lra.
    + rewrite expect_image.
      unfold payoff, Rdiv.
      rewrite expect_scale_right, expect_minus, expect_const.
      apply Rinv_r.
      fold p.
      lra.
    + apply Rdiv_lt_0_compat; lra.
Qed.

Theorem betting_lower_bound {X} data (loss : X -> R) n delta :
  (forall x, 0 <= loss x <= 1) -> 0 < delta ->
  Pr[ sample <- iid data n | expect data loss < betting_lower (map loss sample) delta ] <= delta.
Proof.
  intros Hloss Hdelta.
  eapply probability_within.
  - apply (betting_bound data (fun x => 1 - loss x)); [| assumption].
    intros x.
    specialize (Hloss x).
    lra.
  - intros sample _.
    unfold betting_lower.
    rewrite map_map, expect_minus, expect_const.
    lra.
Qed.
