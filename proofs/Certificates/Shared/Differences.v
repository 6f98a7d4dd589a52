(** Bounds on the difference between two candidates' risks, from paired examples. *)

From Iclbound Require Export Certificates.Shared.Estimator.

(** [fixed] says that the baseline was chosen before the data. If not, every pair is paid for. *)
Record plan := {
  n : N;
  tried : N;
  delta : number;
  share : number;
  fixed : bool;
  two_sided : bool
}.

(** A finding records a pair's [paired_loss], and bounds the difference of their risks. *)
Record certificate (E : Type) := {
  planned :> plan;
  uppers : list (finding E);
  lowers : list (finding E)
}.
Arguments planned {E}.
Arguments uppers {E}.
Arguments lowers {E}.

(** How many shares each of the other candidates takes. Among all ordered pairs the lower bounds
    are free, since each is the upper bound of the reverse pair. *)
Definition shares_each (p : plan) : N :=
  if fixed p then if two_sided p then 2 else 1 else tried p.

Definition compared (baseline : nat) (p : plan) (i j : nat) : Prop :=
  (i < N.to_nat (tried p))%nat /\ (j < N.to_nat (tried p))%nat /\ i <> j /\
  (fixed p = true -> j = baseline).

(** [miss i j] says that the upper bound on [i] minus [j] fails. *)
Lemma pairs_miss_rarely {S} (D : distribution S) (miss : nat -> nat -> S -> Prop) baseline p :
  (baseline < N.to_nat (tried p))%nat -> (forall i j, probability D (miss i j) <= real (share p)) ->
  Pr[ sample <- D | exists i j, compared baseline p i j /\
                    (miss i j sample \/ two_sided p = true /\ miss j i sample) ] <=
  (INR (N.to_nat (tried p)) - 1) * (INR (N.to_nat (shares_each p)) * real (share p)).
Proof.
  intros Hbaseline Hone.
  unfold compared, shares_each.
  destruct (fixed p); [destruct (two_sided p) |].
  - replace (INR (N.to_nat 2) * _) with (real (share p) + real (share p)) by (simpl; ring).
    eapply probability_within.
    + apply union_bound_except with (1 := Hbaseline).
      exact (fun i => union_bound _ _ _ _ _ (Hone i baseline) (Hone baseline i)).
    + intros sample _ (i & j & (Hi & _ & Hdiffer & Hfixed) & Hmiss).
      rewrite (Hfixed eq_refl) in *.
      exists i.
      tauto.
  - rewrite Rmult_1_l.
    eapply probability_within.
    + exact (union_bound_except _ _ _ _ _ Hbaseline (fun i => Hone i baseline)).
    + intros sample _ (i & j & (Hi & _ & Hdiffer & Hfixed) & [Hmiss | [[=] _]]).
      rewrite (Hfixed eq_refl) in *.
      eauto.
  - rewrite <- Rmult_assoc, (Rmult_comm (_ - 1)), Rmult_assoc.
    eapply probability_within.
    + apply union_bound_below.
      exact (fun i Hi => union_bound_except _ _ _ _ _ Hi (Hone i)).
    + intros sample _ (i & j & (Hi & Hj & Hdiffer & _) & [Hmiss | [_ Hmiss]]); eauto 7.
Qed.

Section Differences.
Context {E : Type} (method : estimator E).

Definition all_supported (s : side) (p : plan) (findings : list (finding E)) : Prop :=
  Forall (fun f => supports method s (n p) (real (share p)) (seen f) ((real (claimed f) + 1) / 2))
    findings.

Definition condition (is_fixed is_two_sided : bool) (c : certificate E) : Prop :=
  clause "theorem"
    (fixed c = is_fixed /\ two_sided c = is_two_sided /\ nonempty (lowers c) = two_sided c) /\
  clause "shares"
    (0 < real (share c) /\
     (INR (N.to_nat (tried c)) - 1) * (INR (N.to_nat (shares_each c)) * real (share c))
       <= real (delta c)) /\
  clause "uppers" (all_supported Upper c (uppers c)) /\
  clause "lowers" (all_supported Lower c (lowers c)).

Section Experiment.
Context {X : Type} (data : distribution X) (loss : nat -> X -> R) (baseline : nat).

Definition paired (i j : nat) (x : X) : R := paired_loss (loss i x) (loss j x).

Definition unlucky (p : plan) (sample : list X) : Prop :=
  exists i j, compared baseline p i j /\
    (misses method data Upper (real (share p)) (paired i j) sample \/
     two_sided p = true /\ misses method data Lower (real (share p)) (paired i j) sample).

(** Every finding that the pair shows bounds the difference of its risks. *)
Definition true_of (s : side) (findings : list (finding E)) i j (sample : list X) : Prop :=
  forall f, In f findings -> shows method s (seen f) (map (paired i j) sample) ->
  within s (expect data (loss i) - expect data (loss j)) (real (claimed f)).

Definition claims (c : certificate E) (sample : list X) : Prop :=
  length sample = N.to_nat (n c) -> forall i j, compared baseline c i j ->
  true_of Upper (uppers c) i j sample /\ true_of Lower (lowers c) i j sample.

Lemma paired_range : (forall i x, 0 <= loss i x <= 1) -> forall i j x, 0 <= paired i j x <= 1.
Proof.
  intros Hloss i j x.
  now apply paired_loss_range.
Qed.

Lemma expect_paired i j :
  expect data (paired i j) = (expect data (loss i) - expect data (loss j) + 1) / 2.
Proof.
  unfold paired, paired_loss, Rdiv.
  now rewrite expect_scale_right, expect_plus, expect_minus, expect_const.
Qed.

Lemma misses_reversed part i j sample :
  misses method data Lower part (paired i j) sample ->
  misses method data Upper part (paired j i) sample.
Proof.
  unfold misses, within, limit, mirrored.
  rewrite map_map, (map_ext _ (paired j i)), !expect_paired; [lra |].
  intros x.
  unfold paired, paired_loss.
  field.
Qed.

Hypothesis pairs_admitted : forall i j x, admits method (paired i j x).

Lemma unlucky_rarely p size :
  (baseline < N.to_nat (tried p))%nat -> 0 <= real (share p) ->
  probability (iid data size) (unlucky p) <=
  (INR (N.to_nat (tried p)) - 1) * (INR (N.to_nat (shares_each p)) * real (share p)).
Proof.
  intros Hbaseline Hshare.
  eapply probability_within.
  - apply (pairs_miss_rarely _ (fun i j => misses method data Upper (real (share p)) (paired i j)))
      with (1 := Hbaseline).
    intros i j.
    now apply misses_rarely.
  - intros sample _ (i & j & Hcompared & [Hmiss | [Hsides Hmiss%misses_reversed]]); eauto 6.
Qed.

Lemma supported_true s (p : plan) findings i j sample :
  0 < real (share p) -> length sample = N.to_nat (n p) -> all_supported s p findings ->
  ~ misses method data s (real (share p)) (paired i j) sample -> true_of s findings i j sample.
Proof.
  intros Hshare Hlength Hall Hlucky f Hf Hshows.
  apply Forall_forall with (1 := Hall) in Hf.
  apply (supported_bound method data _ (pairs_admitted i j)) with (1 := Hlucky) in Hf; trivial.
  rewrite expect_paired in Hf.
  destruct s; simpl in *; lra.
Qed.

End Experiment.

(** [baseline] matters only if the plan has it [fixed]. *)
Definition statement (c : certificate E) : Prop :=
  forall X (data : distribution X) (loss : nat -> X -> R) baseline,
  (forall i x, 0 <= loss i x <= 1) -> (baseline < N.to_nat (tried c))%nat ->
  guarantee (iid data (N.to_nat (n c))) (unlucky data loss baseline c) (real (delta c))
    (claims data loss baseline c).

Lemma differences_sound is_fixed is_two_sided c :
  (forall x, 0 <= x <= 1 -> admits method x) -> condition is_fixed is_two_sided c -> statement c.
Proof.
  intros Hadmits ((_ & _ & Hsides) & (Hshare & Htotal) & Huppers & Hlowers).
  intros X data loss baseline Hloss Hbaseline.
  pose proof (fun i j x => Hadmits _ (paired_range loss Hloss i j x)) as Hpairs.
  split.
  - apply Rle_trans with (2 := Htotal), unlucky_rarely; [assumption .. | lra].
  - intros sample Hlucky Hlength i j Hcompared.
    unfold unlucky in Hlucky.
    split.
    + apply supported_true with c; trivial.
      contradict Hlucky.
      eauto.
    + destruct (lowers c); [easy |].
      apply supported_true with c; trivial.
      contradict Hlucky.
      eauto 7.
Qed.

End Differences.
