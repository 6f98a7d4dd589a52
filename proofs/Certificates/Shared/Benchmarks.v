(** A benchmark made of subtasks, and a bound on the average of their risks. *)

From Iclbound Require Export Certificates.Shared.Means Checker.Mixtures Probability.Strata.
From Iclbound Require Export Bounds.Pooled Bounds.Rounds Bounds.WeightedBets.
From Iclbound Require Certificates.Binomial.

(** [label] only tells subtasks apart. *)
Record subtask := { label : N; examples : N }.

Inductive test :=
  | Pooled
  | Rounds (count : N) (slope headroom cost : number)
  | Bets (fewest : N) (bets : list number).

(** All of this is fixed before the data. A [macro] average weighs the subtasks equally, and any
    other by their sizes. *)
Record design := { subtasks : list subtask; macro : bool; tested_by : test }.

Definition is_pooled (d : design) : bool := match tested_by d with Pooled => true | _ => false end.

(** The risk that was [tested], and the [terms] that the test was given. *)
Record trial := { tested : number; terms : sample }.

Local Notation "# n" := (INR (N.to_nat n)) (at level 9).

Definition added (f : subtask -> N) : list subtask -> N := fold_right (fun t => N.add (f t)) 0%N.

Lemma added_sum f items : #(added f items) = sum_of (fun t => #(f t)) items.
Proof.
  induction items as [| t rest IH]; [reflexivity |].
  simpl.
  now rewrite Nnat.N2Nat.inj_add, plus_INR, IH.
Qed.

Definition size_of (t : subtask) : nat := N.to_nat (examples t).

Definition mass (d : design) (t : subtask) : N := if macro d then 1%N else examples t.

Definition whole_mass (d : design) : N := added (mass d) (subtasks d).

Definition weight (d : design) (t : subtask) : R := #(mass d t) / #(whole_mass d).

(** * What the checker proves *)

Definition squares_term (d : design) (count : N) : term :=
  let whole := Count (whole_mass d) in
  sum_term (fun t => Count (mass d t) / whole * (Count (mass d t) / whole) /
                     Count (examples t / count))%term (subtasks d).

Definition each_has (least : N) (d : design) : Prop :=
  (0 < least)%N /\ Forall (fun t => least <= examples t)%N (subtasks d).

Definition proper (d : design) : Prop :=
  (0 < whole_mass d)%N /\
  match tested_by d with
  | Pooled => macro d = false
  | Rounds count slope headroom cost =>
      each_has count d /\ 0 < real slope /\ 0 < real headroom /\
      exp (real slope * real slope / 8 * value (squares_term d count)
           - real slope * real headroom - 1) <= real slope * real cost
  | Bets fewest bets => each_has fewest d /\ proper_grid bets
  end.

Definition confirms (d : design) (share : R) (runs : sample) (u : R) : Prop :=
  match tested_by d with
  | Pooled =>
      binomial_upper (N.to_nat (size runs)) (N.to_nat (whole_mass d)) share <= u /\
      (#(size runs) + 2) / #(whole_mass d) <= u
  | Rounds _ _ headroom cost =>
      gaffke_p_value (losses runs) (clipped_level (real headroom) (real cost) u) <= share
  | Bets _ bets => betting_sequence (map real bets) (losses runs) share <= u - 1 / 2 ^ 40
  end.

(** A bound of 1 needs no test. *)
Definition upholds (d : design) (share : R) (e : trial) (bound : R) : Prop :=
  0 <= real (tested e) <= bound /\
  if passes (1 <= Exact (tested e)) then 1 <= bound
  else confirms d share (terms e) (real (tested e)).

(** * What that means *)

Section Experiment.
Context {X : Type} (d : design) (data : subtask -> distribution X).

Definition benchmark : distribution (grouped subtask X) := stratified data size_of (subtasks d).

Definition average_risk (loss : X -> R) : R := weighted_risk data (weight d) loss (subtasks d).

(** The pooled test is for losses that are 0 or 1. *)
Definition allowed (x : R) : Prop :=
  0 <= x <= 1 /\ (tested_by d = Pooled -> x = 0 \/ x = 1).

Definition stake (fewest : N) (t : subtask) : R :=
  if macro d then Rmin 1 (#fewest / #(examples t)) else 1.

(** What a test of the risk [u] is given: the errors, the rounds' values, or the shrunk losses. *)
Definition exact_terms (loss : X -> R) (u : R) (sample : grouped subtask X) : list R :=
  match tested_by d with
  | Pooled => filter Binomial.is_one (map loss (flat_map snd sample))
  | Rounds count _ headroom _ =>
      map (clipped (real headroom) u) (round_values (weight d) loss (N.to_nat count) sample)
  | Bets fewest _ => shrunk loss (stake fewest) u sample
  end.

Definition rules_out (share : R) (exact : list R) (u : R) : Prop :=
  match tested_by d with
  | Pooled => pooled_upper (length exact) (N.to_nat (whole_mass d)) share <= u
  | Rounds _ _ headroom cost =>
      gaffke_p_value exact (clipped_level (real headroom) (real cost) u) <= share
  | Bets _ bets => betting_sequence (map real bets) exact share < u
  end.

(** The test passes some bound that is below the true average. *)
Definition misleads (share : R) (loss : X -> R) (sample : grouped subtask X) : Prop :=
  exists u, 0 <= u < average_risk loss /\ rules_out share (exact_terms loss u sample) u.

(** The trial's terms are those of this sample, rounded up. *)
Definition records (e : trial) (loss : X -> R) (sample : grouped subtask X) : Prop :=
  gathers Upper (terms e) (exact_terms loss (real (tested e)) sample).

Definition gap (f g : X -> R) (x : X) : R := paired_loss (f x) (g x).

Hypothesis design_proper : proper d.

Lemma whole_mass_pos : 0 < #(whole_mass d).
Proof.
  apply lt_0_INR.
  destruct design_proper.
  lia.
Qed.

Lemma weights_proper : proper_weights (weight d) (subtasks d).
Proof.
  pose proof whole_mass_pos as Hwhole.
  split; [intros t; apply div_nonneg; [apply pos_INR | assumption] |].
  rewrite (sum_of_ext _ (fun t => / #(whole_mass d) * #(mass d t))) by (intros; apply Rmult_comm).
  rewrite sum_of_scale, <- added_sum.
  apply Rinv_l, Rgt_not_eq, Hwhole.
Qed.

Lemma average_risk_affine a b c f g :
  average_risk (fun x => a + b * f x + c * g x) = a + b * average_risk f + c * average_risk g.
Proof.
  destruct weights_proper as [_ Hone].
  rewrite <- (Rmult_1_r a) at 1.
  unfold average_risk, weighted_risk.
  rewrite <- Hone, <- !sum_of_scale, <- !sum_of_plus.
  apply sum_of_ext.
  intros t _.
  rewrite expect_plus, expect_affine, expect_scale.
  ring.
Qed.

Lemma average_risk_ext f g : (forall x, f x = g x) -> average_risk f = average_risk g.
Proof.
  intros Heq.
  apply sum_of_ext.
  intros t _.
  now rewrite (expect_ext _ f g).
Qed.

Lemma average_risk_mirrored loss : average_risk (fun x => 1 - loss x) = 1 - average_risk loss.
Proof.
  rewrite (average_risk_ext _ (fun x => 1 + -1 * loss x + 0 * loss x)) by (intros; ring).
  rewrite average_risk_affine.
  ring.
Qed.

Lemma average_risk_gap f g : average_risk (gap f g) = paired_loss (average_risk f) (average_risk g).
Proof.
  unfold gap, paired_loss.
  rewrite (average_risk_ext _ (fun x => 1 / 2 + 1 / 2 * f x + -1 / 2 * g x)) by (intros; field).
  rewrite average_risk_affine.
  field.
Qed.

Lemma gap_allowed f g :
  is_pooled d = false -> (forall x, 0 <= f x <= 1) -> (forall x, 0 <= g x <= 1) ->
  forall x, allowed (gap f g x).
Proof.
  unfold is_pooled.
  intros Hunpooled Hf Hg x.
  split; [now apply paired_loss_range |].
  intros Hpooled.
  now rewrite Hpooled in Hunpooled.
Qed.

Variable loss : X -> R.
Hypothesis loss_allowed : forall x, allowed (loss x).

Lemma allowed_range x : 0 <= loss x <= 1.
Proof. apply loss_allowed. Qed.

Lemma average_risk_range : 0 <= average_risk loss <= 1.
Proof. apply weighted_risk_range; [exact allowed_range | exact weights_proper]. Qed.

Lemma sum_of_masses :
  sum_of (fun t => #(mass d t) * expect (data t) loss) (subtasks d) =
  #(whole_mass d) * average_risk loss.
Proof.
  pose proof whole_mass_pos.
  unfold average_risk, weighted_risk, weight.
  rewrite <- sum_of_scale.
  apply sum_of_ext.
  intros t _.
  field.
  lra.
Qed.

Lemma pooled_rarely share :
  tested_by d = Pooled -> 0 < share -> probability benchmark (misleads share loss) <= share.
Proof.
  intros Htest Hshare.
  destruct design_proper as [Hwhole Hmicro].
  unfold misleads, rules_out, exact_terms.
  rewrite Htest in *.
  eapply probability_within.
  - apply (pooled_bound data (fun x => Binomial.is_one (loss x)) size_of (subtasks d)
             (N.to_nat (whole_mass d)) _ share ltac:(lia) average_risk_range); [lra | |].
    + unfold whole_mass, mass.
      now rewrite added_sum, Hmicro.
    + rewrite <- sum_of_masses.
      apply sum_of_ext.
      intros t _.
      unfold mass.
      rewrite Hmicro.
      apply f_equal, expect_ext.
      intros x.
      unfold Binomial.is_one.
      destruct Req_EM_T, (proj2 (loss_allowed x) Htest); lra.
  - intros sample _ (u & Hu & Hpassed).
    unfold pooled_errors.
    rewrite <- (errors_map loss).
    unfold errors.
    lra.
Qed.

Lemma rounds_rarely share count slope headroom cost :
  tested_by d = Rounds count slope headroom cost -> 0 < share ->
  probability benchmark (misleads share loss) <= share.
Proof.
  intros Htest Hshare.
  destruct design_proper as [_ Hproper].
  unfold misleads, rules_out, exact_terms.
  rewrite Htest in *.
  destruct Hproper as ([Hcount Hsizes] & Hslope & Hheadroom & Hcost).
  apply rounds_test with (slope := real slope); auto using weights_proper, allowed_range;
    [| | lra].
  - intros t Ht.
    apply Forall_forall with (2 := Ht) in Hsizes.
    unfold size_of.
    lia.
  - replace (squares _ _ _ _) with (value (squares_term d count)); [assumption |].
    unfold squares_term.
    rewrite value_sum.
    apply sum_of_ext.
    intros t _.
    cbn [value].
    now rewrite Nnat.N2Nat.inj_div.
Qed.

Lemma stake_range fewest t : 0 <= stake fewest t <= 1.
Proof.
  unfold stake.
  destruct (macro d); [| lra].
  split; [| apply Rmin_l].
  apply Rmin_glb; [lra |].
  destruct (pos_INR (N.to_nat (examples t))) as [Hpos | <-].
  - apply div_nonneg; [apply pos_INR | assumption].
  - unfold Rdiv.
    rewrite Rinv_0.
    lra.
Qed.

(** The stakes on a subtask add up to a fixed multiple of its mass. *)
Lemma stakes_on fewest t :
  (0 < fewest <= examples t)%N ->
  #(examples t) * stake fewest t = (if macro d then #fewest else 1) * #(mass d t).
Proof.
  intros Hsizes.
  assert (0 < #fewest <= #(examples t)) by (split; [apply lt_0_INR | apply le_INR]; lia).
  unfold stake, mass.
  destruct (macro d); [| ring].
  rewrite Rmin_right by (apply div_le_iff; lra).
  change (INR (N.to_nat 1)) with 1.
  field.
  lra.
Qed.

Lemma bets_rarely share fewest bets :
  tested_by d = Bets fewest bets -> 0 < share ->
  probability benchmark (misleads share loss) <= share.
Proof.
  intros Htest Hshare.
  destruct design_proper as [_ Hproper].
  unfold misleads, rules_out, exact_terms.
  rewrite Htest in *.
  destruct Hproper as [[Hfewest Hsizes] [Hsome Hbets]%proper_grid_sound].
  apply weighted_bets_test; auto using allowed_range, stake_range; [apply average_risk_range |].
  set (unit := if macro d then #fewest else 1).
  rewrite (sum_of_ext _ (fun t =>
    unit * average_risk loss * #(mass d t) + - unit * (#(mass d t) * expect (data t) loss))).
  { rewrite sum_of_plus, !sum_of_scale, sum_of_masses, <- added_sum.
    unfold whole_mass.
    ring. }
  intros t Ht.
  apply Forall_forall with (2 := Ht) in Hsizes.
  unfold size_of, unit.
  rewrite stakes_on by lia.
  ring.
Qed.

Theorem misleads_rarely share : 0 < share -> probability benchmark (misleads share loss) <= share.
Proof.
  case_eq (tested_by d); eauto using pooled_rarely, rounds_rarely, bets_rarely.
Qed.

Lemma confirms_sound share runs exact u :
  0 < share -> gathers Upper runs exact -> confirms d share runs u -> rules_out share exact u.
Proof.
  intros Hshare Hgathers.
  destruct design_proper as [_ Hproper].
  unfold confirms, rules_out.
  destruct (tested_by d) as [| count slope headroom cost | fewest bets].
  - intros [Hlimit Hfar].
    rewrite (gathers_length _ _ _ Hgathers), length_losses.
    now apply Rmax_lub.
  - destruct Hgathers as (sorted & Horder & Hrounded%rounded_up).
    rewrite (gaffke_p_value_order _ _ _ Horder).
    now apply Rle_trans, gaffke_p_value_monotone.
  - destruct Hproper as [_ [_ Hbets]%proper_grid_sound].
    enough (betting_sequence (map real bets) exact share <=
            betting_sequence (map real bets) (losses runs) share) by lra.
    unfold betting_sequence.
    rewrite (gathers_length _ _ _ Hgathers).
    apply betting_mixture_monotone; auto using Rle_refl, gathered_log_wealth.
Qed.

Theorem upheld_bound share e bound sample :
  0 < share -> ~ misleads share loss sample -> records e loss sample -> upholds d share e bound ->
  average_risk loss <= bound.
Proof.
  intros Hshare Hlucky Hrecords [Htested Hpassed].
  pose proof average_risk_range.
  destruct (passes _); [lra |].
  apply Rnot_lt_le.
  contradict Hlucky.
  exists (real (tested e)).
  split; [lra |].
  now apply confirms_sound with (terms e).
Qed.

End Experiment.
