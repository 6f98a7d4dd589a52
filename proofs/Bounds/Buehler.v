(** Buehler's construction, for a judge that passes or flags each row.

    The risk is a function of three rates, and given the verdicts on the labelled rows each rate
    has a binomial count. Any ranking of the counts gives a p-value for the rates. Rates outside
    wide binomial intervals are set aside first. *)

From Iclbound Require Export Bounds.Binomial.

(** For the errors among passed rows, the errors among flagged rows, and the flags among the rows
    that have no label. *)
Record triple (A : Type) := Triple { on_passed : A; on_flagged : A; of_flags : A }.
Arguments Triple {A}.
Arguments on_passed {A}.
Arguments on_flagged {A}.
Arguments of_flags {A}.

Definition risk_at (rates : triple R) : R :=
  (1 - of_flags rates) * on_passed rates + of_flags rates * on_flagged rates.

Definition chance (sizes : triple nat) (rates : triple R) (event : triple nat -> Prop) : R :=
  binomial_mean (on_flagged sizes) (on_flagged rates) (fun j =>
  binomial_mean (of_flags sizes) (of_flags rates) (fun m =>
  binomial_mean (on_passed sizes) (on_passed rates) (fun i => indicator (event (Triple i j m))))).

Definition in_interval (spare : R) (size count : nat) (rate : R) : Prop :=
  binomial_lower count size spare <= rate <= binomial_upper count size spare.

(** The rates that these counts do not rule out. *)
Definition plausible (rank : triple nat -> R) spare share sizes counts rates : Prop :=
  in_interval spare (on_passed sizes) (on_passed counts) (on_passed rates) /\
  in_interval spare (on_flagged sizes) (on_flagged counts) (on_flagged rates) /\
  in_interval spare (of_flags sizes) (of_flags counts) (of_flags rates) /\
  share < chance sizes rates (fun other => rank other <= rank counts).

(** * Three independent binomial counts *)

Definition heads (n : nat) p (Hp : 0 <= p <= 1) : distribution nat :=
  image (errors (fun toss => toss)) (iid (coin p Hp) n).

Lemma coin_rate p Hp : error_rate (coin p Hp) (fun toss => toss) = p.
Proof.
  unfold error_rate.
  rewrite expect_coin.
  ring.
Qed.

Lemma expect_heads n p Hp f : expect (heads n p Hp) f = binomial_mean n p f.
Proof.
  unfold heads.
  now rewrite expect_image, errors_are_binomial, coin_rate.
Qed.

Lemma interval_rarely_misses n p Hp spare :
  0 < spare -> Pr[ k <- heads n p Hp | ~ in_interval spare n k p ] <= spare + spare.
Proof.
  intros Hspare.
  pose proof (binomial_lower_bound (coin p Hp) (fun toss => toss) n _ Hspare) as Hlower.
  pose proof (binomial_upper_bound (coin p Hp) (fun toss => toss) n _ Hspare) as Hupper.
  rewrite coin_rate in *.
  unfold probability, heads.
  rewrite expect_image.
  apply probability_within with (1 := union_bound _ _ _ _ _ Hlower Hupper).
  unfold in_interval.
  intros sample _.
  lra.
Qed.

Section Counts.
Variables (sizes : triple nat) (a b r : R).
Hypotheses (Ha : 0 <= a <= 1) (Hb : 0 <= b <= 1) (Hr : 0 <= r <= 1).

Let passed := heads (on_passed sizes) a Ha.
Let flagged := heads (on_flagged sizes) b Hb.
Let flags := heads (of_flags sizes) r Hr.

Let outcomes : distribution (triple nat) :=
  bind flagged (fun j => bind flags (fun m => image (fun i => Triple i j m) passed)).

Lemma expect_outcomes f :
  expect outcomes f = E[ j <- flagged | E[ m <- flags | E[ i <- passed | f (Triple i j m) ] ] ].
Proof.
  do 2 (etransitivity; [apply expect_bind | apply expect_ext; intros]).
  apply expect_image.
Qed.

Lemma chance_is_probability event : chance sizes (Triple a b r) event = probability outcomes event.
Proof.
  unfold probability.
  rewrite expect_outcomes.
  symmetry.
  do 2 (etransitivity; [apply expect_ext; intros | apply expect_heads]).
  apply expect_heads.
Qed.

Theorem rates_are_plausible rank spare share :
  0 < spare -> 0 <= share ->
  chance sizes (Triple a b r)
    (fun counts => ~ plausible rank spare share sizes counts (Triple a b r)) <= 6 * spare + share.
Proof.
  intros Hspare Hshare.
  assert (Hpassed : Pr[ k <- outcomes | ~ in_interval spare (on_passed sizes) (on_passed k) a ]
                      <= spare + spare).
  { unfold probability.
    rewrite expect_outcomes.
    do 2 (apply expect_at_most; intros ? _).
    now apply interval_rarely_misses. }
  assert (Hflagged : Pr[ k <- outcomes | ~ in_interval spare (on_flagged sizes) (on_flagged k) b ]
                       <= spare + spare).
  { apply Rle_trans with (2 := interval_rarely_misses (on_flagged sizes) b Hb _ Hspare).
    unfold probability.
    rewrite expect_outcomes.
    apply expect_le.
    intros j.
    do 2 (apply expect_at_most; intros ? _).
    apply Rle_refl. }
  assert (Hflags : Pr[ k <- outcomes | ~ in_interval spare (of_flags sizes) (of_flags k) r ]
                     <= spare + spare).
  { apply Rle_trans with (2 := interval_rarely_misses (of_flags sizes) r Hr _ Hspare).
    unfold probability.
    rewrite expect_outcomes.
    apply expect_at_most.
    intros j _.
    apply expect_le.
    intros m.
    cbn [of_flags].
    now rewrite expect_const; right. }
  pose proof (union_bound _ _ _ _ _ Hflags (p_value outcomes rank share Hshare)) as Hrare.
  apply (union_bound _ _ _ _ _ Hflagged), (union_bound _ _ _ _ _ Hpassed) in Hrare.
  rewrite chance_is_probability.
  eapply Rle_trans; [apply probability_within with (1 := Hrare) | lra].
  intros counts _ Himplausible.
  unfold plausible in Himplausible.
  rewrite chance_is_probability in Himplausible.
  cbn [on_passed on_flagged of_flags] in Himplausible.
  destruct (Rle_lt_dec Pr[ other <- outcomes | rank other <= rank counts ] share); tauto.
Qed.

End Counts.

(** * The counts of a sample *)

Section Sample.
Context {X : Type} (data : distribution X) (wrong flagged : X -> bool).

Let passed x := negb (flagged x).
Let wrong_among (group : X -> bool) x := (group x && wrong x)%bool.

(** It is 0 for a group that never occurs. *)
Definition rate_among group : R := error_rate data (wrong_among group) / error_rate data group.

Definition true_rates : triple R :=
  Triple (rate_among passed) (rate_among flagged) (error_rate data flagged).

Definition sizes_of (labelled : list X) (unlabelled : nat) : triple nat :=
  Triple (errors passed labelled) (errors flagged labelled) unlabelled.

Definition counts_of (labelled others : list X) : triple nat :=
  Triple (errors (wrong_among passed) labelled) (errors (wrong_among flagged) labelled)
         (errors flagged others).

Lemma rate_among_spec group :
  0 <= rate_among group <= 1 /\
  error_rate data (wrong_among group) = error_rate data group * rate_among group.
Proof.
  pose proof (error_rate_range data (wrong_among group)) as Hrange.
  assert (Hpart : error_rate data (wrong_among group) <= error_rate data group).
  { apply expect_le.
    intros x.
    unfold wrong_among.
    destruct (group x), (wrong x); simpl; lra. }
  unfold rate_among.
  destruct (Req_dec (error_rate data group) 0) as [Hnever | Hsome].
  - replace (error_rate data (wrong_among group)) with 0 by lra.
    unfold Rdiv.
    lra.
  - split; [split; [apply div_nonneg | apply div_le_iff] | field]; lra.
Qed.

Lemma expect_by_verdict (h : bool -> bool -> R) :
  let '(Triple a b r) := true_rates in
  E[ x <- data | h (flagged x) (wrong x) ] =
  r * (b * h true true + (1 - b) * h true false) +
  (1 - r) * (a * h false true + (1 - a) * h false false).
Proof.
  set (one (event : bool) := if event then 1 else 0).
  simpl.
  rewrite (expect_ext data _ (fun x =>
    h false false + (h true false - h false false) * one (flagged x) +
    (h true true - h true false) * one (wrong_among flagged x) +
    (h false true - h false false) * one (wrong_among passed x))).
  - rewrite !expect_plus, !expect_scale, expect_const.
    change E[ x <- data | one (?event x) ] with (error_rate data event).
    rewrite (proj2 (rate_among_spec flagged)), (proj2 (rate_among_spec passed)).
    unfold passed.
    rewrite error_rate_negb.
    ring.
  - intros x.
    unfold wrong_among, passed.
    destruct (flagged x), (wrong x); simpl; ring.
Qed.

Lemma risk_at_true_rates : error_rate data wrong = risk_at true_rates.
Proof.
  etransitivity; [apply (expect_by_verdict (fun _ error => if error then 1 else 0)) |].
  unfold risk_at.
  simpl.
  ring.
Qed.

Let bump (event : bool) (count : nat) : nat := if event then S count else count.

Lemma errors_bumped event (x : X) s : errors event (x :: s) = bump (event x) (errors event s).
Proof.
  unfold errors.
  simpl.
  now destruct (event x).
Qed.

(** Given how many rows have each verdict, the errors under each are independent and binomial. *)
Lemma errors_by_verdict n : forall f : nat -> nat -> nat -> nat -> R,
  E[ s <- iid data n | f (errors passed s) (errors flagged s)
                         (errors (wrong_among passed) s) (errors (wrong_among flagged) s) ] =
  E[ s <- iid data n |
     binomial_mean (errors flagged s) (rate_among flagged) (fun j =>
     binomial_mean (errors passed s) (rate_among passed) (fun i =>
       f (errors passed s) (errors flagged s) i j)) ].
Proof.
  set (mean n0 n1 g := binomial_mean n1 (rate_among flagged) (fun j =>
                       binomial_mean n0 (rate_among passed) (fun i => g i j))).
  induction n as [| n IH]; intros f.
  { rewrite !expect_iid_0.
    now cbn [errors filter length]; rewrite !binomial_mean_0. }
  (* [f] after one more row, whose verdict is [v] and whose error is [w]. *)
  set (after v w n0 n1 i j :=
    f (bump (negb v) n0) (bump v n1) (bump (negb v && w)%bool i) (bump (v && w)%bool j)).
  rewrite !expect_iid_S.
  erewrite expect_ext.
  2: { intros x.
       etransitivity; [| apply (IH (after (flagged x) (wrong x)))].
       apply expect_ext.
       intros s.
       now rewrite !errors_bumped. }
  (* Fix the other rows, and average each side over the new one. *)
  do 2 (rewrite expect_swap; symmetry).
  apply expect_ext.
  intros s.
  set (n0 := errors passed s).
  set (n1 := errors flagged s).
  etransitivity; [apply (expect_by_verdict (fun v w => mean n0 n1 (after v w n0 n1))) |].
  symmetry.
  erewrite expect_ext by (intros x; now rewrite !errors_bumped).
  etransitivity.
  { apply (expect_by_verdict (fun v _ =>
      mean (bump (negb v) n0) (bump v n1) (f (bump (negb v) n0) (bump v n1)))). }
  (* What is left is Pascal's rule, once for each verdict. *)
  unfold mean, after.
  cbn [bump negb andb].
  rewrite binomial_mean_S.
  pose proof (proj1 (rate_among_spec flagged)) as Hb.
  rewrite <- (expect_heads n1 _ Hb (fun j => binomial_mean (S n0) _ _)).
  erewrite expect_ext by (intros j; apply binomial_mean_S).
  rewrite expect_heads, binomial_mean_linear.
  ring.
Qed.

(** The ranking may depend on how many labelled rows have each verdict. *)
Theorem buehler_valid (rank : triple nat -> triple nat -> R) n unlabelled spare share :
  0 < spare -> 0 <= share ->
  Pr[ (labelled, others) <- joint (iid data n) (fun _ => iid data unlabelled) |
      let sizes := sizes_of labelled unlabelled in
      ~ plausible (rank sizes) spare share sizes (counts_of labelled others) true_rates ]
    <= 6 * spare + share.
Proof.
  intros Hspare Hshare.
  pose proof (proj1 (rate_among_spec passed)) as Ha.
  pose proof (proj1 (rate_among_spec flagged)) as Hb.
  pose proof (error_rate_range data flagged) as Hr.
  set (misses n0 n1 i j m := indicator (let sizes := Triple n0 n1 unlabelled in
    ~ plausible (rank sizes) spare share sizes (Triple i j m) true_rates)).
  rewrite probability_joint.
  eapply Rle_trans.
  { right.
    apply (errors_by_verdict n (fun n0 n1 i j =>
      E[ others <- iid data unlabelled | misses n0 n1 i j (errors flagged others) ])). }
  apply expect_at_most.
  intros s _.
  set (sizes := sizes_of s unlabelled).
  apply Rle_trans
    with (2 := rates_are_plausible sizes _ _ _ Ha Hb Hr (rank sizes) _ _ Hspare Hshare).
  apply binomial_mean_le; [assumption |].
  intros j _.
  cbn [sizes sizes_of on_passed of_flags].
  rewrite <- errors_are_binomial, <- (expect_heads _ _ Ha), expect_swap.
  apply expect_le.
  intros others.
  rewrite expect_heads.
  apply Rle_refl.
Qed.

End Sample.
