(** The probability of an event; Markov's inequality and the union bound. *)

From Coq Require Export Classical_Prop.
From Iclbound Require Export Probability.Distribution.

(** The axioms of the real numbers decide [~ A], so any proposition is an event, "there is a
    posterior such that" included. *)
Definition indicator (A : Prop) : R := if ClassicalDedekindReals.sig_not_dec A then 1 else 0.

Definition probability {X} (D : distribution X) (event : X -> Prop) : R :=
  E[ x <- D | indicator (event x) ].

Notation "'Pr[' x <- D | event ]" := (probability D (fun x => event))
  (at level 0, x pattern, D at level 99, event at level 200,
   format "'[hv' 'Pr['  x  <-  D  |  '/  ' event  ] ']'").

Lemma indicator_true (A : Prop) : A -> indicator A = 1.
Proof.
  unfold indicator.
  destruct ClassicalDedekindReals.sig_not_dec; tauto.
Qed.

Lemma indicator_false (A : Prop) : ~ A -> indicator A = 0.
Proof.
  unfold indicator.
  destruct ClassicalDedekindReals.sig_not_dec; tauto.
Qed.

Lemma indicator_range A : 0 <= indicator A <= 1.
Proof.
  unfold indicator.
  destruct ClassicalDedekindReals.sig_not_dec; lra.
Qed.

Lemma indicator_at_most (A : Prop) a : 0 <= a -> (A -> 1 <= a) -> indicator A <= a.
Proof.
  intros Ha Hone.
  destruct (classic A) as [Hyes | Hno].
  - rewrite indicator_true; auto.
  - now rewrite indicator_false.
Qed.

Lemma indicator_le (A B : Prop) : (A -> B) -> indicator A <= indicator B.
Proof.
  intros Himplies.
  apply indicator_at_most; [apply indicator_range |].
  intros HA.
  rewrite indicator_true; auto.
  lra.
Qed.

Section Events.
Context {X : Type} (D : distribution X).
Implicit Types A B : X -> Prop.

Lemma probability_range A : 0 <= probability D A <= 1.
Proof.
  apply expect_range.
  intros x.
  apply indicator_range.
Qed.

Lemma probability_le A B :
  (forall x, possible D x -> A x -> B x) -> probability D A <= probability D B.
Proof.
  intros Himplies.
  apply expect_le_possible.
  intros x Hx.
  now apply indicator_le, Himplies.
Qed.

(** The usual first step: pass to a larger event whose probability is known. *)
Lemma probability_within A B delta :
  probability D B <= delta -> (forall x, possible D x -> A x -> B x) -> probability D A <= delta.
Proof.
  intros HB Himplies.
  now apply Rle_trans with (2 := HB), probability_le.
Qed.

Lemma probability_never A : (forall x, possible D x -> ~ A x) -> probability D A = 0.
Proof.
  intros Hnever.
  rewrite <- (expect_const D 0).
  apply expect_ext_possible.
  auto using indicator_false.
Qed.

Lemma probability_always A : (forall x, possible D x -> A x) -> probability D A = 1.
Proof.
  intros Halways.
  rewrite <- (expect_const D 1).
  apply expect_ext_possible.
  auto using indicator_true.
Qed.

Lemma probability_not A : Pr[ x <- D | ~ A x ] = 1 - probability D A.
Proof.
  unfold probability.
  rewrite <- (expect_const D 1), <- expect_minus.
  apply expect_ext.
  intros x.
  destruct (classic (A x)) as [Hyes | Hno].
  - rewrite indicator_false, indicator_true by tauto.
    ring.
  - rewrite indicator_true, indicator_false by tauto.
    ring.
Qed.

Theorem union_bound A B a b :
  probability D A <= a -> probability D B <= b -> Pr[ x <- D | A x \/ B x ] <= a + b.
Proof.
  intros HA HB.
  apply Rle_trans with (2 := Rplus_le_compat _ _ _ _ HA HB).
  unfold probability.
  rewrite <- expect_plus.
  apply expect_le.
  intros x.
  pose proof (indicator_range (A x)) as HrangeA.
  pose proof (indicator_range (B x)) as HrangeB.
  apply indicator_at_most; [lra |].
  intros [Hx | Hx]; rewrite (indicator_true _ Hx); lra.
Qed.

Theorem union_bound_list {I} (A : I -> X -> Prop) (share : I -> R) indices :
  (forall i, In i indices -> probability D (A i) <= share i) ->
  Pr[ x <- D | exists i, In i indices /\ A i x ] <= sum_of share indices.
Proof.
  induction indices as [| i rest IH]; simpl; intros Hshare.
  - rewrite probability_never; [lra | firstorder].
  - eapply probability_within.
    + apply union_bound; [apply Hshare | apply IH]; auto.
    + intros x _ (j & [<- | Hj] & HA); eauto.
Qed.

Theorem union_bound_below (A : nat -> X -> Prop) count share :
  (forall i, (i < count)%nat -> probability D (A i) <= share) ->
  Pr[ x <- D | exists i, (i < count)%nat /\ A i x ] <= INR count * share.
Proof.
  intros Hshare.
  apply probability_within with (fun x => exists i, In i (seq 0 count) /\ A i x).
  - rewrite <- (seq_length count 0) at 1.
    rewrite <- sum_of_const.
    apply union_bound_list.
    intros i Hi%in_seq.
    apply Hshare.
    lia.
  - intros x _ (i & Hi & HA).
    exists i.
    rewrite in_seq.
    split; [lia | assumption].
Qed.

Lemma union_bound_except (A : nat -> X -> Prop) count skipped share :
  (skipped < count)%nat -> (forall i, probability D (A i) <= share) ->
  Pr[ x <- D | exists i, (i < count)%nat /\ i <> skipped /\ A i x ] <= (INR count - 1) * share.
Proof.
  intros Hskipped Hshare.
  destruct count as [| count]; [lia |].
  replace (INR (S count) - 1) with (INR count) by (rewrite S_INR; ring).
  eapply probability_within.
  - apply (union_bound_below (fun i => A (if (i =? skipped)%nat then count else i))).
    auto.
  - intros x _ (i & Hi & Hother & HA).
    destruct (Nat.eq_dec i count) as [-> | Hearlier].
    + exists skipped.
      rewrite Nat.eqb_refl.
      split; [lia | assumption].
    + exists i.
      rewrite (proj2 (Nat.eqb_neq _ _) Hother).
      split; [lia | assumption].
Qed.

Theorem markov (f : X -> R) level delta :
  (forall x, possible D x -> 0 <= f x) -> 0 < level -> expect D f <= delta * level ->
  Pr[ x <- D | level <= f x ] <= delta.
Proof.
  intros Hf Hlevel Hmean.
  apply Rle_trans with E[ x <- D | f x / level ].
  - apply expect_le_possible.
    intros x Hx.
    apply indicator_at_most.
    + apply div_nonneg; auto.
    + intros Hlarge.
      apply le_div_iff; lra.
  - unfold Rdiv.
    rewrite expect_scale_right.
    now apply div_le_iff.
Qed.

(** Markov's inequality for [exp (f x)]. *)
Lemma exponential_markov (f : X -> R) moment delta :
  0 < delta -> E[ x <- D | exp (f x) ] <= moment ->
  Pr[ x <- D | ln moment + ln (1 / delta) <= f x ] <= delta.
Proof.
  intros Hdelta Hmoment.
  pose proof (expect_exp_pos D f) as Hpos.
  apply probability_within with (fun x => moment / delta <= exp (f x)).
  - apply markov.
    + intros x _.
      left.
      apply exp_pos.
    + apply Rdiv_lt_0_compat; lra.
    + replace (delta * _) with moment by (field; lra).
      assumption.
  - intros x _ Hlarge%exp_le.
    rewrite ln_one_over, exp_plus, exp_Ropp, !exp_ln in Hlarge; lra.
Qed.

(** Among finitely many outcomes, those in an event have one where [f] is largest. *)
Lemma event_has_maximum A (f : X -> R) :
  (forall x, possible D x -> ~ A x) \/
  (exists top, possible D top /\ A top /\ forall x, possible D x -> A x -> f x <= f top).
Proof.
  assert (Hlist : forall items (B : X -> Prop), (forall x, In x items -> ~ B x) \/
            exists top, B top /\ forall x, In x items -> B x -> f x <= f top).
  { intros items B.
    induction items as [| y rest [Hnone | (top & Htop & Hmax)]].
    - now left.
    - destruct (classic (B y)) as [Hy | Hy].
      + right.
        exists y.
        split; auto.
        intros x [<- | Hx] HB; [lra | now destruct (Hnone x)].
      + left.
        intros x [<- | Hx]; auto.
    - right.
      destruct (classic (B y /\ f top <= f y)) as [[Hy Hbeats] | Hy].
      + exists y.
        split; auto.
        intros x [<- | Hx] HB; [| specialize (Hmax x Hx HB)]; lra.
      + exists top.
        split; auto.
        intros x [<- | Hx] HB; auto.
        apply Rnot_lt_le.
        intros Hbeats%Rlt_le.
        tauto. }
  assert (Hlisted : forall x, possible D x -> In x (map snd (atoms D))).
  { intros x (weight & _ & Hin).
    apply (in_map snd _ _ Hin). }
  destruct (Hlist (map snd (atoms D)) (fun x => possible D x /\ A x))
    as [Hnone | (top & [Hpossible Htop] & Hmax)].
  - left.
    intros x Hx HA.
    apply (Hnone x); auto.
  - right.
    exists top.
    auto 6.
Qed.

(** A one-sided p-value is at most [delta] with probability at most [delta]. *)
Theorem p_value (statistic : X -> R) delta :
  0 <= delta -> Pr[ x <- D | Pr[ y <- D | statistic y <= statistic x ] <= delta ] <= delta.
Proof.
  intros Hdelta.
  destruct (event_has_maximum (fun x => Pr[ y <- D | statistic y <= statistic x ] <= delta)
              statistic) as [Hnever | (top & _ & Htop & Hmax)].
  - now rewrite probability_never.
  - now apply probability_within with (1 := Htop).
Qed.

End Events.

Lemma probability_joint {X Y} D (next : X -> distribution Y) A :
  probability (joint D next) A = E[ x <- D | Pr[ y <- next x | A (x, y) ] ].
Proof.
  unfold probability.
  now rewrite expect_joint.
Qed.

(** Either the first draw is unlucky, or it is not and the second is. *)
Lemma two_stage_bound {X Y} D (next : X -> distribution Y) (unlucky : X -> Prop) A a b :
  probability D unlucky <= a -> 0 <= b ->
  (forall x, ~ unlucky x -> Pr[ y <- next x | A (x, y) ] <= b) ->
  probability (joint D next) A <= a + b.
Proof.
  intros Hfirst Hb Hsecond.
  rewrite probability_joint.
  apply Rle_trans with E[ x <- D | indicator (unlucky x) + b ].
  - apply expect_le.
    intros x.
    destruct (classic (unlucky x)) as [Hyes | Hno].
    + rewrite indicator_true by assumption.
      apply Rle_trans with 1; [apply probability_range | lra].
    + rewrite indicator_false, Rplus_0_l; auto.
  - rewrite expect_plus, expect_const.
    now apply Rplus_le_compat_r.
Qed.
