(** Markov's inequality for the best constant bet in hindsight.

    The wealth of a constant bet is a binomial average of the symmetric means of the payoffs. Those
    are no martingale, but stopped when they pass a level they still have mean at most 1. *)

From Iclbound Require Export Probability.Iid Probability.Counting.

Definition dominated (small large : list R) : Prop := Forall2 (fun x y => 0 <= x <= y) small large.

Definition falling (weight : list R -> R) : Prop :=
  forall small large, dominated small large -> weight large <= weight small.

Lemma dominated_refl values : Forall (Rle 0) values -> dominated values values.
Proof. induction 1; constructor; [lra | assumption]. Qed.

Lemma elementary_rises small large k :
  dominated small large -> 0 <= elementary small k <= elementary large k.
Proof.
  intros Hdominated.
  revert k.
  induction Hdominated as [| x y small large Hxy _ IH]; intros [| k]; simpl; try lra.
  pose proof (IH k) as Hwith.
  pose proof (IH (S k)) as Hwithout.
  nra.
Qed.

(** The sum over the values [x] of [x - 1] times the [k]th polynomial of the others. *)
Definition drift (k : nat) (values : list R) : R :=
  (INR k + 1) * elementary values (S k) - (INR (length values) - INR k) * elementary values k.

Lemma drift_cons k x rest :
  drift k (x :: rest) =
  (x - 1) * elementary rest k + drift k rest + x * match k with O => 0 | S j => drift j rest end.
Proof.
  unfold drift.
  destruct k as [| k]; cbn [elementary length]; rewrite !S_INR, ?elementary_0.
  - simpl.
    ring.
  - ring.
Qed.

Definition symmetric_mean (n k : nat) (values : list R) : R := elementary values k / C n k.

Lemma symmetric_mean_step n k values :
  length values = n -> (k < n)%nat ->
  symmetric_mean n (S k) values - symmetric_mean n k values =
  drift k values / ((INR n - INR k) * C n k).
Proof.
  intros Hlength Hk.
  unfold symmetric_mean, drift.
  rewrite Hlength, pascal_step3, minus_INR, S_INR by lia.
  pose proof (C_pos n k) as Hchoose.
  pose proof (pos_INR k) as Hpos.
  apply lt_INR in Hk.
  field.
  lra.
Qed.

Lemma product_as_subset_sum bet values f scale :
  (forall i j, f i j = scale * (bet ^ i * (1 - bet) ^ j)) ->
  subset_sum values f = scale * product_of (fun x => 1 - bet + bet * x) values.
Proof.
  revert f scale.
  induction values as [| x rest IH]; intros f scale Hf; simpl.
  - rewrite Hf.
    ring.
  - rewrite (IH (fun i j => f (S i) j) (scale * bet)) by (intros; rewrite Hf; simpl; ring).
    rewrite (IH (fun i j => f i (S j)) (scale * (1 - bet))) by (intros; rewrite Hf; simpl; ring).
    ring.
Qed.

Section ConstantBets.
Variable payoff : distribution R.
Hypothesis payoff_nonneg : forall x, possible payoff x -> 0 <= x.
Hypothesis payoff_fair : E[ x <- payoff | x ] = 1.

Lemma sample_dominated n values : possible (iid payoff n) values -> dominated values values.
Proof.
  intros [_ Hall]%possible_iid.
  now apply dominated_refl, (Forall_impl _ payoff_nonneg).
Qed.

(** A weight that falls as a payoff rises is negatively correlated with it. *)
Lemma first_payoff_drift weight rest :
  falling weight -> dominated rest rest -> E[ x <- payoff | weight (x :: rest) * (x - 1) ] <= 0.
Proof.
  intros Hfalling Hrest.
  apply Rle_trans with E[ x <- payoff | weight (1 :: rest) * (x - 1) ].
  - apply expect_le_possible.
    intros x Hx%payoff_nonneg.
    destruct (Rle_lt_dec x 1) as [Hlow | Hhigh].
    + enough (weight (1 :: rest) <= weight (x :: rest)) by nra.
      apply Hfalling.
      constructor; [lra | assumption].
    + enough (weight (x :: rest) <= weight (1 :: rest)) by nra.
      apply Hfalling.
      constructor; [lra | assumption].
  - rewrite expect_scale, expect_minus, expect_const, payoff_fair.
    lra.
Qed.

Lemma weighted_drift n k weight :
  falling weight -> E[ values <- iid payoff n | weight values * drift k values ] <= 0.
Proof.
  revert k weight.
  induction n as [| n IH]; intros k weight Hfalling.
  { rewrite expect_iid_0.
    unfold drift.
    destruct k; simpl; lra. }
  rewrite expect_iid_S.
  apply Rle_trans with
    E[ x <- payoff | E[ rest <- iid payoff n | weight (x :: rest) * (x - 1) * elementary rest k ] ].
  - apply expect_le_possible.
    intros x Hx%payoff_nonneg.
    assert (Hrest : forall j, E[ rest <- iid payoff n | weight (x :: rest) * drift j rest ] <= 0).
    { intros j.
      apply IH.
      intros small large Hdominated.
      apply Hfalling.
      constructor; [lra | assumption]. }
    set (lower rest := match k with O => 0 | S j => drift j rest end).
    assert (Hlower : E[ rest <- iid payoff n | weight (x :: rest) * lower rest ] <= 0).
    { destruct k as [| j]; [apply expect_at_most; intros; unfold lower; lra | apply Hrest]. }
    rewrite (expect_ext _ _ (fun rest => weight (x :: rest) * (x - 1) * elementary rest k
               + weight (x :: rest) * drift k rest + x * (weight (x :: rest) * lower rest)))
      by (intros; rewrite drift_cons; unfold lower; ring).
    rewrite !expect_plus, expect_scale.
    specialize (Hrest k).
    nra.
  - rewrite expect_swap.
    apply expect_at_most.
    intros rest Hrest%sample_dominated.
    rewrite expect_scale_right.
    pose proof (first_payoff_drift weight rest Hfalling Hrest) as Hfirst.
    pose proof (elementary_rises rest rest k Hrest) as Hnonneg.
    nra.
Qed.

Variables (n : nat) (level : R).

Definition calm (k : nat) (values : list R) : Prop :=
  forall j, (j <= k)%nat -> symmetric_mean n j values <= level.

Fixpoint stopped (k : nat) (values : list R) : R :=
  match k with
  | O => 1
  | S j => stopped j values +
           indicator (calm j values) * (symmetric_mean n k values - symmetric_mean n j values)
  end.

Lemma calm_falling k : falling (fun values => indicator (calm k values)).
Proof.
  intros small large Hdominated.
  apply indicator_le.
  intros Hcalm j Hj.
  apply Rle_trans with (2 := Hcalm j Hj), div_le_div; [apply C_pos | now apply elementary_rises].
Qed.

Lemma stopped_value k values :
  (calm k values /\ stopped k values = symmetric_mean n k values) \/
  (~ calm k values /\ level < stopped k values).
Proof.
  induction k as [| k [[Hcalm Hvalue] | [Hpassed Hvalue]]]; cbn [stopped].
  - assert (Hone : symmetric_mean n 0 values = 1)
      by (unfold symmetric_mean; rewrite elementary_0, C_none; field).
    destruct (Rle_lt_dec 1 level) as [Hbelow | Habove]; [left | right]; split; try lra.
    + intros j ->%Nat.le_0_r.
      lra.
    + intros Hcalm.
      specialize (Hcalm O (le_n O)).
      lra.
  - rewrite indicator_true by assumption.
    destruct (Rle_lt_dec (symmetric_mean n (S k) values) level) as [Hbelow | Habove];
      [left | right]; split; try lra.
    + intros j [Hj | ->]%Nat.le_succ_r; auto.
    + intros Hstill.
      specialize (Hstill _ (le_n _)).
      lra.
  - right.
    rewrite indicator_false by assumption.
    split; [| lra].
    contradict Hpassed.
    intros j Hj.
    apply Hpassed.
    lia.
Qed.

Lemma stopped_mean k : (k <= n)%nat -> expect (iid payoff n) (stopped k) <= 1.
Proof.
  induction k as [| k IH]; intros Hk; [apply Req_le, (expect_const _ 1) |].
  set (scale := (INR n - INR k) * C n k).
  assert (Hscale : 0 < / scale).
  { apply Rinv_0_lt_compat, Rmult_lt_0_compat; [apply lt_INR in Hk; lra | apply C_pos]. }
  rewrite (expect_ext_possible _ _
    (fun values => stopped k values + / scale * (indicator (calm k values) * drift k values))).
  - rewrite expect_plus, expect_scale.
    specialize (IH ltac:(lia)).
    pose proof (weighted_drift n k _ (calm_falling k)) as Hdrift.
    cbv beta in Hdrift.
    nra.
  - intros values Hlength%iid_length.
    cbn [stopped].
    rewrite symmetric_mean_step by assumption.
    fold scale.
    lra.
Qed.

Lemma calm_wealth bet values :
  length values = n -> 0 <= bet <= 1 -> calm n values ->
  product_of (fun x => 1 - bet + bet * x) values <= level.
Proof.
  intros Hlength Hbet Hcalm.
  rewrite <- (Rmult_1_l (product_of _ _)).
  rewrite <- (product_as_subset_sum bet values (fun i j => bet ^ i * (1 - bet) ^ j))
    by (intros; ring).
  rewrite subset_sum_by_size, Hlength, <- (binomial_mean_const n bet level).
  unfold binomial_mean.
  rewrite pascal_sum_explicit.
  apply sum_Rle.
  intros k Hk.
  pose proof (proj1 (div_le_iff _ _ _ (C_pos n k)) (Hcalm k Hk)) as Hmean.
  assert (Hweight : 0 <= bet ^ k * (1 - bet) ^ (n - k)) by (apply Rmult_le_pos; apply pow_le; lra).
  nra.
Qed.

Theorem best_constant_bet :
  0 < level ->
  Pr[ values <- iid payoff n |
      exists bet, 0 <= bet <= 1 /\ level < product_of (fun x => 1 - bet + bet * x) values ]
    <= 1 / level.
Proof.
  intros Hlevel.
  apply probability_within with (fun values => level <= stopped n values).
  - apply markov; [| assumption |].
    + intros values Hvalues%sample_dominated.
      destruct (stopped_value n values) as [[_ ->] | [_ Hpassed]]; [| lra].
      apply div_nonneg; [now apply (elementary_rises values values) | apply C_pos].
    + replace (1 / level * level) with 1 by (field; lra).
      now apply stopped_mean.
  - intros values Hlength%iid_length (bet & Hbet & Hrich).
    destruct (stopped_value n values) as [[Hcalm _] | [_ Hpassed]]; [| lra].
    pose proof (calm_wealth bet values Hlength Hbet Hcalm).
    lra.
Qed.

End ConstantBets.
