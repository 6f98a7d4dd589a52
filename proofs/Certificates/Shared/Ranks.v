(** Each candidate's true rank, from any valid tests of every pair. *)

From Iclbound Require Export Certificates.Shared.Findings.

(** A listed candidate, with the numbers of those that it has [beaten]. Each finding records the
    pair's [paired_loss], and bounds its mean below 1/2. *)
Record entry (E : Type) := { best : N; worst : N; beaten : list (N * finding E) }.
Arguments best {E}.
Arguments worst {E}.
Arguments beaten {E}.

(** * Counting *)

Definition count (test : nat -> bool) (size : nat) : nat := length (filter test (seq 0 size)).

Lemma count_next test size : count test (S size) = (count test size + Nat.b2n (test size))%nat.
Proof.
  unfold count.
  rewrite seq_S, filter_app, app_length.
  simpl.
  now destruct (test size).
Qed.

Lemma count_le (test wider : nat -> bool) size :
  (forall j, (j < size)%nat -> test j = true -> wider j = true) ->
  (count test size <= count wider size)%nat.
Proof.
  induction size as [| size IH]; intros Hwider; [trivial |].
  rewrite !count_next.
  apply Nat.add_le_mono; [auto |].
  destruct (test size) eqn:Htest; [now rewrite Hwider by auto | simpl; lia].
Qed.

(** Two tests that exclude each other, and that [i] fails, leave room for [i]. *)
Lemma count_apart (one other : nat -> bool) i size :
  (forall j, one j && other j = false)%bool -> one i = false -> other i = false ->
  (count one size + count other size + Nat.b2n (i <? size) <= size)%nat.
Proof.
  intros Hapart Hone Hother.
  induction size as [| size IH]; [trivial |].
  rewrite !count_next.
  specialize (Hapart size).
  destruct (Nat.eq_dec i size) as [-> | Hdiffer].
  - rewrite Hone, Hother.
    destruct (size <? S size); simpl; lia.
  - destruct (Nat.ltb_spec i size), (Nat.ltb_spec i (S size)), (one size), (other size);
      simpl in *; lia.
Qed.

Section Ranks.
Context {E : Type} (entries : list (entry E)) (tried : N) (share delta : number).

(** What the checker proves of a finding's record and its bound. *)
Variable supported : E -> R -> Prop.

Definition entry_of (i : nat) : entry E := nth i entries {| best := 0; worst := 0; beaten := [] |}.

Definition won (i j : nat) : bool :=
  let rival := N.of_nat j in existsb (fun win => N.eqb (fst win) rival) (beaten (entry_of i)).

(** A candidate ranks after those that beat it, and before those that it beat. *)
Definition ranks_follow : bool :=
  let size := length entries in
  forallb (fun i =>
      (N.to_nat (best (entry_of i)) <=? 1 + count (fun j => won j i) size) &&
      (size - count (won i) size <=? N.to_nat (worst (entry_of i))))%bool%nat
    (seq 0 size).

Definition is_win (f : finding E) : Prop :=
  2 * real (claimed f) < 1 /\ supported (seen f) (real (claimed f)).

(** Only one order of each pair can be a false win, so a pair takes one share. *)
Definition ranks_condition : Prop :=
  clause "shares"
    (0 < real share /\
     INR (N.to_nat tried) * (INR (N.to_nat tried) - 1) * real share <= 2 * real delta) /\
  clause "wins" (Forall (fun e => Forall (fun win => is_win (snd win)) (beaten e)) entries) /\
  clause "ranks" (ranks_follow = true).

Context {Sample : Type} (D : distribution Sample) (risk : nat -> R).

(** [miss i j] says that the bound on that pair fails, and [shown e i j] that [e] is its record. *)
Variables (miss : nat -> nat -> Sample -> Prop) (shown : E -> nat -> nat -> Sample -> Prop).

(** The true order: by risk, and equal risks by their numbers. *)
Definition before (i j : nat) : bool :=
  match total_order_T (risk i) (risk j) with
  | inleft (left _) => true
  | inleft (right _) => i <? j
  | inright _ => false
  end.

Lemma before_irreflexive i : before i i = false.
Proof.
  unfold before.
  destruct total_order_T as [[Hless | _] | _]; [lra | apply Nat.ltb_irrefl | trivial].
Qed.

Lemma before_asymmetric i j : (before i j && before j i = false)%bool.
Proof.
  unfold before.
  destruct (total_order_T (risk i) _) as [[] |], total_order_T as [[] |];
    try lra; trivial.
  destruct (Nat.ltb_spec i j), (Nat.ltb_spec j i); trivial; lia.
Qed.

Lemma before_total i j : i <> j -> before i j = negb (before j i).
Proof.
  intros Hdiffer.
  unfold before.
  destruct (total_order_T (risk i) _) as [[] |], total_order_T as [[] |];
    try lra; trivial.
  destruct (Nat.ltb_spec i j), (Nat.ltb_spec j i); trivial; lia.
Qed.

Lemma before_paired i j : before j i = true -> 1 <= 2 * paired_loss (risk i) (risk j).
Proof.
  unfold paired_loss, before.
  destruct total_order_T as [[] |]; [lra | lra | discriminate].
Qed.

Definition false_win (i j : nat) (sample : Sample) : Prop := before j i = true /\ miss i j sample.

Definition some_false_win (size : nat) (sample : Sample) : Prop :=
  exists i j, (i < size)%nat /\ (j < size)%nat /\ false_win i j sample.

(** Entry [i] is about candidate [who i]. Which candidates are listed may depend on the sample. *)
Definition lists (who : nat -> nat) (sample : Sample) : Prop :=
  forall i j, (i < length entries)%nat -> (j < length entries)%nat ->
  (who i < N.to_nat tried)%nat /\ (who i = who j -> i = j) /\
  forall f, In (N.of_nat j, f) (beaten (entry_of i)) ->
    i <> j /\ shown (seen f) (who i) (who j) sample.

Definition true_rank (who : nat -> nat) (i : nat) : nat :=
  1 + count (fun j => before (who j) (who i)) (length entries).

Definition ranks_hold (sample : Sample) : Prop :=
  forall who, lists who sample -> forall i, (i < length entries)%nat ->
  (N.to_nat (best (entry_of i)) <= true_rank who i <= N.to_nat (worst (entry_of i)))%nat.

Hypothesis miss_rarely : forall i j, probability D (miss i j) <= real share.

Lemma pair_rarely i j :
  Pr[ sample <- D | false_win i j sample \/ false_win j i sample ] <= real share.
Proof.
  pose proof (before_asymmetric i j) as Hone.
  unfold false_win.
  destruct (before i j).
  - apply probability_within with (1 := miss_rarely j i).
    intros sample _ [[Hboth] | []]; [now rewrite Hboth in Hone | assumption].
  - apply probability_within with (1 := miss_rarely i j).
    now intros sample _ [[] | []].
Qed.

(** A false win among one more candidate is among the others, or involves the new one. *)
Lemma false_win_cases last sample :
  some_false_win (S last) sample ->
  some_false_win last sample \/
  exists i, (i < last)%nat /\ (false_win i last sample \/ false_win last i sample).
Proof.
  intros (i & j & Hi & Hj & Hwin).
  destruct (Nat.eq_dec i last) as [-> | Hother], (Nat.eq_dec j last) as [-> | Hother'].
  - destruct Hwin as [Hbefore _].
    now rewrite before_irreflexive in Hbefore.
  - right.
    exists j.
    split; [lia | now right].
  - right.
    exists i.
    split; [lia | now left].
  - left.
    exists i, j.
    split; [| split]; lia || assumption.
Qed.

Lemma false_wins_rarely candidates :
  probability D (some_false_win candidates) <=
  INR candidates * (INR candidates - 1) / 2 * real share.
Proof.
  induction candidates as [| last IH].
  - rewrite probability_never; [simpl; lra |].
    now intros sample _ (i & j & Hi & _).
  - pose proof (union_bound_below _ _ last _ (fun i _ => pair_rarely i last)) as Hnew.
    pose proof (union_bound _ _ _ _ _ IH Hnew) as Heither.
    eapply Rle_trans.
    + apply probability_within with (1 := Heither).
      intros sample _.
      apply false_win_cases.
    + rewrite S_INR.
      lra.
Qed.

Hypothesis supported_sound : forall e bound i j sample,
  ~ miss i j sample -> shown e i j sample -> supported e bound ->
  paired_loss (risk i) (risk j) <= bound.

Lemma won_before who sample i j :
  ranks_condition -> ~ some_false_win (N.to_nat tried) sample -> lists who sample ->
  (i < length entries)%nat -> (j < length entries)%nat ->
  won i j = true -> before (who i) (who j) = true.
Proof.
  intros (_ & Hwins & _) Hlucky Hlists Hi Hj.
  intros ([rival f] & Hin & Hrival%N.eqb_eq)%existsb_exists.
  simpl in Hrival.
  subst rival.
  destruct (Hlists i j Hi Hj) as (Htried & Hdistinct & Hshown), (Hshown f Hin) as [Hdiffer Hshows].
  apply Forall_forall with (x := entry_of i) in Hwins; [| now apply nth_In].
  apply Forall_forall with (2 := Hin) in Hwins as [Hhalf Hsupports].
  rewrite before_total by auto.
  destruct (before (who j) (who i)) eqn:Hreversed; [exfalso | trivial].
  apply supported_sound with (2 := Hshows) in Hsupports.
  - apply before_paired in Hreversed.
    simpl in *.
    lra.
  - contradict Hlucky.
    exists (who i), (who j).
    repeat split; trivial.
    now apply (Hlists j i).
Qed.

Theorem ranks_sound :
  ranks_condition -> guarantee D (some_false_win (N.to_nat tried)) (real delta) ranks_hold.
Proof.
  intros Hcondition.
  pose proof Hcondition as ([_ Htotal] & _ & Hranks).
  split.
  - eapply Rle_trans; [apply false_wins_rarely | lra].
  - intros sample Hlucky who Hlists i Hi.
    pose proof (fun a b => won_before who sample a b Hcondition Hlucky Hlists) as Hwon.
    apply forallb_forall with (x := i) in Hranks; [| apply in_seq; lia].
    apply andb_prop in Hranks as [Hbest%Nat.leb_le Hworst%Nat.leb_le].
    set (size := length entries) in *.
    set (ahead j := before (who j) (who i)).
    set (behind j := before (who i) (who j)).
    pose proof (count_le (fun j => won j i) ahead size (fun j Hj => Hwon j i Hj Hi)) as Hahead.
    pose proof (count_le (won i) behind size (fun j => Hwon i j Hi)) as Hbehind.
    assert (Hroom : (count ahead size + count behind size + Nat.b2n (i <? size) <= size)%nat).
    { apply count_apart; [intros j; apply before_asymmetric | apply before_irreflexive ..]. }
    rewrite (proj2 (Nat.ltb_lt _ _) Hi) in Hroom.
    change (true_rank who i) with (1 + count ahead size)%nat.
    simpl Nat.b2n in Hroom.
    lia.
Qed.

End Ranks.
