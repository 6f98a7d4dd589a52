(** The betting bound and the betting mixture, for losses in [0, 1]. *)

From Iclbound Require Export Probability.Sums Formulas.Largest.

Definition wealth (bet : R) (losses : list R) : R := product_of (fun x => 1 - bet * x) losses.

(** The largest risk at which no bet multiplies its stake by more than [1 / delta]. The product
    form is right also where [ln (1 - bet * x)] is infinite. *)
Definition betting (losses : list R) (delta : R) : R :=
  largest (fun p => forall bet, 0 < bet <= 1 ->
                    delta * wealth bet losses <= (1 - bet * p) ^ length losses).

Definition betting_lower (losses : list R) (delta : R) : R :=
  1 - betting (map (fun x => 1 - x) losses) delta.

(** The logarithm of [wealth], where every [bet * x] is below 1. *)
Definition log_wealth (bet : R) (losses : list R) : R := sum_of (fun x => ln (1 - bet * x)) losses.

(** The evidence against the risk [p] after [n] examples, averaged over bets in (0, 1).
    [growth bet] is the bet's [log_wealth], averaged over the posterior if there is one. *)
Definition mixture_evidence (bets : list R) (growth : R -> R) (n : nat) (p : R) : R :=
  average (fun bet => exp (growth bet) / (1 - bet * p) ^ n) bets.

(** The risk at which the evidence reaches [exp kl / delta], and 1 if it never does. *)
Definition betting_mixture (bets : list R) (growth : R -> R) (kl : R) (n : nat) (delta : R) : R :=
  largest (fun p => mixture_evidence bets growth n p < exp kl / delta).

Definition betting_sequence (bets losses : list R) (delta : R) : R :=
  betting_mixture bets (fun bet => log_wealth bet losses) 0 (length losses) delta.

(** A difference of two losses, moved into [0, 1]. *)
Definition paired_loss (a b : R) : R := (a - b + 1) / 2.

Lemma paired_loss_range a b : 0 <= a <= 1 -> 0 <= b <= 1 -> 0 <= paired_loss a b <= 1.
Proof.
  unfold paired_loss.
  lra.
Qed.

Definition difference_upper (paired : list R) (delta : R) : R := 2 * betting paired delta - 1.

Definition difference_lower (paired : list R) (delta : R) : R := 2 * betting_lower paired delta - 1.

Lemma betting_range losses delta : 0 <= betting losses delta <= 1.
Proof. apply largest_range. Qed.

Lemma betting_mixture_range bets growth kl n delta :
  0 <= betting_mixture bets growth kl n delta <= 1.
Proof. apply largest_range. Qed.

Lemma exp_log_wealth bet losses :
  (forall x, In x losses -> bet * x < 1) -> exp (log_wealth bet losses) = wealth bet losses.
Proof.
  intros Hsolvent.
  unfold log_wealth.
  rewrite exp_sum_of.
  apply product_of_ext.
  intros x Hx%Hsolvent.
  apply exp_ln.
  lra.
Qed.

(** * One evaluation places a number on either side of a bound *)

Lemma betting_le losses delta bet u :
  losses <> [] -> 0 < bet <= 1 -> 0 <= u ->
  (1 - bet * u) ^ length losses <= delta * wealth bet losses -> betting losses delta <= u.
Proof.
  intros Hlosses Hbet Hu Hwins.
  apply largest_le; [assumption |].
  intros p Hp Hpasses.
  specialize (Hpasses bet Hbet).
  apply Rnot_lt_le.
  intros Hbeyond.
  assert (Hstake : (1 - bet * p) ^ length losses < (1 - bet * u) ^ length losses).
  { apply pow_lt_pow; [destruct losses; [congruence | simpl; lia] | nra]. }
  lra.
Qed.

Lemma le_betting losses delta u :
  0 <= u <= 1 ->
  (forall bet, 0 < bet <= 1 -> delta * wealth bet losses <= (1 - bet * u) ^ length losses) ->
  u <= betting losses delta.
Proof.
  intros Hu Hall.
  now apply le_largest.
Qed.

Lemma mixture_evidence_rises bets growth n u p :
  (forall bet, In bet bets -> 0 < bet < 1) -> u <= p <= 1 ->
  mixture_evidence bets growth n u <= mixture_evidence bets growth n p.
Proof.
  intros Hbets Hp.
  apply average_le.
  intros bet Hbet%Hbets.
  apply Rmult_le_compat_l; [left; apply exp_pos |].
  apply Rinv_le_contravar; [apply pow_lt | apply pow_incr]; nra.
Qed.

Lemma betting_mixture_le bets growth kl n delta u :
  (forall bet, In bet bets -> 0 < bet < 1) -> 0 <= u ->
  exp kl / delta <= mixture_evidence bets growth n u ->
  betting_mixture bets growth kl n delta <= u.
Proof.
  intros Hbets Hu Hevidence.
  apply largest_le; [assumption |].
  intros p Hp Hpasses.
  apply Rnot_lt_le.
  intros Hbeyond.
  assert (mixture_evidence bets growth n u <= mixture_evidence bets growth n p)
    by (apply mixture_evidence_rises; auto; lra).
  lra.
Qed.

Lemma le_betting_mixture bets growth kl n delta u :
  0 <= u <= 1 -> mixture_evidence bets growth n u < exp kl / delta ->
  u <= betting_mixture bets growth kl n delta.
Proof.
  intros Hu Hevidence.
  now apply le_largest.
Qed.

(** * Rounding the losses up, the divergence up or [delta] down can only raise a bound *)

Lemma wealth_falls bet losses rounded :
  0 <= bet <= 1 -> Forall2 (fun x y => x <= y <= 1) losses rounded ->
  0 <= wealth bet rounded <= wealth bet losses.
Proof.
  intros Hbet.
  unfold wealth.
  induction 1 as [| x y losses rounded Hxy _ IH]; simpl; [lra |].
  assert (Hfactor : 0 <= 1 - bet * y <= 1 - bet * x) by nra.
  nra.
Qed.

Lemma log_wealth_falls bet losses rounded :
  0 <= bet < 1 -> Forall2 (fun x y => x <= y <= 1) losses rounded ->
  log_wealth bet rounded <= log_wealth bet losses.
Proof.
  intros Hbet.
  unfold log_wealth.
  induction 1 as [| x y losses rounded Hxy _ IH]; simpl; [lra |].
  apply Rplus_le_compat; [apply ln_le; nra | assumption].
Qed.

Lemma betting_monotone losses rounded delta :
  0 <= delta -> Forall2 (fun x y => x <= y <= 1) losses rounded ->
  betting losses delta <= betting rounded delta.
Proof.
  intros Hdelta Hrounded.
  apply largest_monotone.
  intros p _ Hpasses bet Hbet.
  replace (length rounded) with (length losses) by (clear Hpasses; induction Hrounded; simpl; auto).
  apply Rle_trans with (2 := Hpasses bet Hbet), Rmult_le_compat_l; [assumption |].
  apply wealth_falls; [lra | assumption].
Qed.

Lemma betting_mixture_monotone bets growth growth' kl kl' n delta :
  (forall bet, In bet bets -> 0 < bet < 1) -> 0 < delta -> kl <= kl' ->
  (forall bet, In bet bets -> growth' bet <= growth bet) ->
  betting_mixture bets growth kl n delta <= betting_mixture bets growth' kl' n delta.
Proof.
  intros Hbets Hdelta Hkl Hgrowth.
  apply largest_monotone.
  intros p Hp Hpasses.
  apply Rlt_le_trans with (exp kl / delta); [| now apply div_le_div, exp_le].
  apply Rle_lt_trans with (2 := Hpasses), average_le.
  intros bet Hbet.
  apply div_le_div; [specialize (Hbets bet Hbet); apply pow_lt; nra | now apply exp_le, Hgrowth].
Qed.
