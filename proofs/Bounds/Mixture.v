(** The betting mixture: every posterior and every time at once, for data that may drift. *)

From Iclbound Require Export Probability.Adapted Probability.Posterior Formulas.Betting.

(** The losses met so far, where [loss past x] may depend on the earlier examples. *)
Definition observed_losses {X} (loss : list X -> X -> R) (seen : list X) : list R :=
  map (fun step => loss (fst step) (snd step)) (steps seen).

(** The mean over the steps so far of each one's risk, given the examples before it. *)
Definition running_risk {X} (next : list X -> distribution X) (loss : list X -> X -> R) seen : R :=
  average (fun step => expect (next (fst step)) (loss (fst step))) (steps seen).

Section Mixture.
Context {H X : Type} (next : list X -> distribution X) (prior : distribution H).
Variables (loss : H -> list X -> X -> R) (bets : list R).
Hypothesis loss_range : forall h past x, 0 <= loss h past x <= 1.
Hypothesis bets_range : forall bet, In bet bets -> 0 < bet < 1.
Hypothesis some_bet : bets <> [].

Let step_risk h past := expect (next past) (loss h past).

Let log_fair_price bet h seen :=
  sum_of (fun step => ln (1 - bet * step_risk h (fst step))) (steps seen).

Let log_capital bet h seen :=
  log_wealth bet (observed_losses (loss h) seen) - log_fair_price bet h seen.

Let capital seen := average (fun bet => E[ h <- prior | exp (log_capital bet h seen) ]) bets.

Lemma step_risk_range h past : 0 <= step_risk h past <= 1.
Proof. now apply expect_range. Qed.

Lemma one_bet_fair bet h past :
  0 < bet < 1 ->
  E[ x <- next past | exp (log_capital bet h (past ++ [x])) ] = exp (log_capital bet h past).
Proof.
  intros Hbet.
  pose proof (step_risk_range h past) as Hrisk.
  set (scale := exp (log_capital bet h past) / (1 - bet * step_risk h past)).
  rewrite (expect_ext _ _ (fun x => scale * (1 - bet * loss h past x))).
  - rewrite expect_scale, expect_minus, expect_const, expect_scale.
    fold (step_risk h past).
    unfold scale.
    field.
    nra.
  - intros x.
    pose proof (loss_range h past x) as Hloss.
    replace (log_capital bet h (past ++ [x])) with
      (log_capital bet h past - ln (1 - bet * step_risk h past) + ln (1 - bet * loss h past x)).
    + rewrite exp_plus, exp_minus, !exp_ln by nra.
      reflexivity.
    + unfold log_capital, log_fair_price, log_wealth, observed_losses.
      rewrite steps_snoc, map_app, !sum_of_app.
      simpl.
      ring.
Qed.

Lemma capital_fair past : E[ x <- next past | capital (past ++ [x]) ] = capital past.
Proof.
  unfold capital, average, Rdiv.
  rewrite expect_scale_right.
  f_equal.
  rewrite (expect_sum_of _ (fun bet x => E[ h <- prior | exp (log_capital bet h (past ++ [x])) ])).
  apply sum_of_ext.
  intros bet Hbet.
  rewrite expect_swap.
  apply expect_ext.
  intros h.
  now apply one_bet_fair, bets_range.
Qed.

Lemma capital_start : capital [] = 1.
Proof.
  unfold capital, log_capital, log_fair_price, log_wealth.
  simpl.
  rewrite <- (expect_uniform bets some_bet), !expect_const, Rminus_0_r.
  apply exp_0.
Qed.

Lemma capital_nonneg seen : 0 <= capital seen.
Proof.
  unfold capital.
  rewrite <- (expect_uniform bets some_bet).
  apply expect_at_least.
  intros bet _.
  left.
  apply expect_exp_pos.
Qed.

Lemma mean_running_risk_range (Q : distribution H) seen :
  0 <= E[ h <- Q | running_risk next (loss h) seen ] <= 1.
Proof.
  apply expect_range.
  intros h.
  apply average_range.
  intros step.
  apply step_risk_range.
Qed.

(** Jensen's inequality over the steps and the hypotheses together. *)
Lemma fair_price_le (Q : distribution H) bet seen :
  0 < bet < 1 ->
  E[ h <- Q | log_fair_price bet h seen ] <=
  INR (length seen) * ln (1 - bet * E[ h <- Q | running_risk next (loss h) seen ]).
Proof.
  intros Hbet.
  pose proof (mean_running_risk_range Q seen) as Hp.
  set (p := E[ h <- Q | running_risk _ _ _ ]) in *.
  set (slope := - bet / (1 - bet * p)).
  apply Rle_trans with E[ h <- Q | INR (length seen) *
    (ln (1 - bet * p) - slope * p + slope * running_risk next (loss h) seen) ].
  - apply expect_le.
    intros h.
    apply Rle_trans with
      (sum_of (fun step => ln (1 - bet * p) - slope * p + slope * step_risk h (fst step))
         (steps seen)).
    + apply sum_of_le.
      intros [past x] _.
      simpl.
      pose proof (step_risk_range h past) as Hrisk.
      assert (Hratio : 0 < (1 - bet * step_risk h past) / (1 - bet * p))
        by (apply Rdiv_lt_0_compat; nra).
      apply ln_le_minus_one in Hratio.
      rewrite ln_div in Hratio by nra.
      replace (_ / _ - 1) with (slope * (step_risk h past - p)) in Hratio
        by (unfold slope; field; nra).
      lra.
    + rewrite sum_of_affine, sum_of_average, steps_length.
      unfold running_risk, step_risk.
      lra.
  - rewrite expect_scale, expect_affine.
    fold p.
    lra.
Qed.

Lemma evidence_le_capital (Q : posterior prior) seen :
  mixture_evidence bets (fun bet => E[ h <- Q | log_wealth bet (observed_losses (loss h) seen) ])
    (length seen) E[ h <- Q | running_risk next (loss h) seen ] <= exp (KL Q) * capital seen.
Proof.
  unfold capital, mixture_evidence.
  rewrite <- !(expect_uniform bets some_bet), <- expect_scale.
  apply expect_le_possible.
  intros bet Hbet%possible_uniform%bets_range.
  pose proof (mean_running_risk_range Q seen) as Hp.
  pose proof (fair_price_le Q bet seen Hbet) as Hprice.
  pose proof (donsker_varadhan Q (fun h => log_capital bet h seen)) as Hchange.
  unfold log_capital at 1 in Hchange.
  rewrite expect_minus in Hchange.
  rewrite <- (exp_ln _ (expect_exp_pos prior _)), <- exp_plus.
  rewrite <- (exp_ln (1 - bet * _)), exp_pow, <- exp_minus by nra.
  apply exp_le.
  lra.
Qed.

Theorem mixture_bound n delta :
  0 < delta ->
  Pr[ sample <- adapted next n | exists t (Q : posterior prior) kl,
        let seen := firstn t sample in
        KL Q <= kl /\
        E[ h <- Q | running_risk next (loss h) seen ] >
        betting_mixture bets
          (fun bet => E[ h <- Q | log_wealth bet (observed_losses (loss h) seen) ])
          kl (length seen) delta ] <= delta.
Proof.
  intros Hdelta.
  apply probability_within with
    (fun sample => exists t, / delta <= capital (firstn t sample)).
  - eapply Rle_trans.
    + apply ville; [now apply Rinv_0_lt_compat | apply capital_nonneg |].
      intros past.
      apply Req_le, capital_fair.
    + rewrite capital_start.
      right.
      field.
      lra.
  - intros sample _ (t & Q & kl & Hkl%exp_le & Hmiss).
    exists t.
    apply Rnot_lt_le.
    intros Hpoor.
    apply (Rlt_not_le _ _ Hmiss), le_betting_mixture; [apply mean_running_risk_range |].
    apply Rle_lt_trans with (1 := evidence_le_capital Q _).
    pose proof (exp_pos (KL Q)) as Hpos.
    pose proof (capital_nonneg (firstn t sample)) as Hcapital.
    unfold Rdiv.
    nra.
Qed.

End Mixture.

Theorem sequence_bound {X} next (loss : list X -> X -> R) bets n delta :
  (forall past x, 0 <= loss past x <= 1) -> (forall bet, In bet bets -> 0 < bet < 1) ->
  bets <> [] -> 0 < delta ->
  Pr[ sample <- adapted next n | exists t,
        let seen := firstn t sample in
        running_risk next loss seen > betting_sequence bets (observed_losses loss seen) delta ]
    <= delta.
Proof.
  intros Hloss Hbets Hsome Hdelta.
  eapply probability_within.
  - now apply (mixture_bound next (point tt) (fun _ => loss) bets).
  - intros sample _ [t Hmiss].
    exists t, (unchanged (point tt)), 0.
    cbv zeta in *.
    rewrite KL_unchanged, expect_const.
    split; [lra |].
    apply Rle_lt_trans with (2 := Hmiss).
    unfold betting_sequence.
    replace (length (observed_losses _ _)) with (length (firstn t sample))
      by (unfold observed_losses; now rewrite map_length, steps_length).
    apply betting_mixture_monotone; auto; try lra.
    intros bet _.
    rewrite expect_const.
    lra.
Qed.

(** For iid examples and a loss that ignores the past, the running risk is the risk. *)
Lemma running_risk_iid {X} data (loss : X -> R) seen :
  seen <> [] -> running_risk (fun _ => data) (fun _ => loss) seen = expect data loss.
Proof.
  intros Hseen%length_pos.
  unfold running_risk, average.
  rewrite sum_of_const, steps_length.
  field.
  lra.
Qed.

Lemma observed_losses_iid {X} (loss : X -> R) seen :
  observed_losses (fun _ => loss) seen = map loss seen.
Proof.
  unfold observed_losses.
  now rewrite <- (map_map snd loss), steps_draws.
Qed.
