(** Selection and comparison, from the data's distribution to the floats that Rust returns.

    Each event says that some number which Rust can return is wrong. So the theorems hold whatever
    the solvers and searches do. *)

From Iclbound Require Export Float.Certificates.GaffkeBound Float.Certificates.BettingBound.
From Iclbound Require Export Bounds.Holdout Certificates.Shared.Estimator.
From Iclbound Require Certificates.Binomial Certificates.Shared.Means.
From Iclbound Require Certificates.Shared.Differences.

Definition rounded_to (s : side) : R -> R -> Prop := if s then rounded_up else rounded_down.

Definition is_size (n : nat) : Prop := 1 <= INR n <= 1e15.

(** * Shares *)

(** What [share_of] can return. It may round the number of parts up, and refuses a share of zero. *)
Definition share_output (delta parts share : R) : Prop :=
  0 < share /\ exists divisor, parts <= IZR divisor /\ share = Rust.share_of delta (IZR divisor).

Lemma share_output_safe delta parts share :
  is_level delta -> 1 <= parts -> share_output delta parts share ->
  is_level share /\ parts * share <= delta.
Proof.
  intros [Hfloat Hdelta] Hparts (Hpos & divisor & Hdivisor & Hshare).
  destruct (share_of_safe delta divisor Hfloat) as [Hresult Hfits]; [apply lt_IZR; lra |].
  rewrite <- Hshare in *.
  repeat split; [assumption | nra ..].
Qed.

(** * Bounds on one mean *)

(** [output s losses share bound] says that Rust can return [bound] for these rounded losses. *)
Definition rounds_safely {E} (method : estimator E) (output : side -> list R -> R -> R -> Prop) :=
  forall s exact computed share bound,
  Forall (admits method) exact -> Forall2 (rounded_to s) exact computed ->
  is_size (length exact) -> is_level share -> output s computed share bound ->
  is_float bound /\ within s (limit (formula method) s exact share) bound.

Lemma rounded_to_each s exact computed :
  Forall2 (rounded_to s) exact computed -> rounded s exact computed /\ all_in_unit computed.
Proof.
  induction 1 as [| x y exact computed Hxy _ [Hrounded Hunit]]; [now split; [constructor |] |].
  destruct s, Hxy as [[_ Hy] Hxy];
    (split; [constructor; [lra | assumption] | intros z [<- | Hz]; auto]).
Qed.

Lemma rounded_to_map {X} s (exact computed : X -> R) items :
  (forall x, rounded_to s (exact x) (computed x)) ->
  Forall2 (rounded_to s) (map exact items) (map computed items).
Proof. induction items; constructor; auto. Qed.

Definition betting_output (s : side) (losses : list R) (share : R) : R -> Prop :=
  if s then betting_upper_output losses share 0 else betting_lower_output losses share 0.

Theorem betting_rounds_safely : rounds_safely Bets.by_betting betting_output.
Proof.
  intros s exact computed share bound _ [Hrounded Hunit]%rounded_to_each Hsize Hshare Hbound.
  rewrite (rounded_length _ _ _ Hrounded) in Hsize.
  pose proof (Rlt_le _ _ (proj1 (proj2 Hshare))) as Hsign.
  destruct s.
  - apply betting_upper_safe in Hbound as [[Hfloat _] Hbound]; auto using Rle_refl.
    rewrite Ropp_0, exp_0, Rmult_1_r in Hbound.
    split; [assumption |].
    now apply Rle_trans with (2 := Hbound), betting_monotone.
  - apply betting_lower_safe in Hbound as [[Hfloat _] Hbound]; auto using Rle_refl.
    rewrite Ropp_0, exp_0, Rmult_1_r in Hbound.
    split; [assumption |].
    apply Rle_trans with (1 := Hbound), Rplus_le_compat_l, Ropp_le_contravar.
    now apply betting_monotone, rounded_mirrored.
Qed.

(** The betting bound is never tighter than Gaffke's, so either may be reported. *)
Definition gaffke_output (s : side) (losses : list R) (share bound : R) : Prop :=
  (if s then gaffke_upper_output else gaffke_lower_output) losses share bound \/
  betting_output s losses share bound.

Lemma gaffke_output_is_float (s : side) losses share bound :
  (if s then gaffke_upper_output else gaffke_lower_output) losses share bound -> is_float bound.
Proof.
  destruct s; intros [| risk [Hfloat _] _ | errors rights risk _ [-> | [Hfloat _]]];
    auto with floats.
Qed.

Theorem gaffke_rounds_safely : rounds_safely Means.by_gaffke gaffke_output.
Proof.
  intros s exact computed share bound Hexact Hrounded Hsize Hshare [Hbound | Hbound].
  - split; [now apply gaffke_output_is_float in Hbound |].
    assert (Hlosses : Forall is_loss computed).
    { clear - Hrounded.
      induction Hrounded as [| x y ? ? Hxy]; constructor; [now destruct s, Hxy | assumption]. }
    apply rounded_to_each in Hrounded as [Hrounded _].
    rewrite (rounded_length _ _ _ Hrounded) in Hsize.
    destruct s.
    + apply gaffke_upper_safe in Hbound; [| assumption || apply Hsize ..].
      apply Rle_trans with (2 := Hbound), gaffke_upper_monotone, Rle_refl.
      now apply Means.rounded_up.
    + apply gaffke_lower_safe in Hbound; [| assumption || apply Hsize ..].
      apply Rle_trans with (1 := Hbound), Rplus_le_compat_l, Ropp_le_contravar.
      apply gaffke_upper_monotone, Rle_refl.
      now apply Means.rounded_up, rounded_mirrored.
  - apply (betting_rounds_safely s exact) in Hbound as [Hfloat Hbound]; [| assumption ..].
    split; [assumption |].
    apply Findings.within_trans with (2 := Hbound).
    pose proof (proj1 (Forall_forall _ _) Hexact : all_in_unit exact) as Hunit.
    destruct s; [| apply Rplus_le_compat_l, Ropp_le_contravar];
      apply gaffke_upper_le_betting; try apply Rlt_le, Hshare.
    + apply Hunit.
    + intros y (x & <- & Hx%Hunit)%in_map_iff.
      lra.
Qed.

Definition binomial_output (s : side) (losses : list R) : R -> R -> Prop :=
  (if s then binomial_upper_output else binomial_lower_output)
    (Binomial.errors Binomial.is_one losses) (length losses).

Lemma rounded_count s exact computed :
  Forall Binomial.zero_or_one exact -> rounded s exact computed ->
  Binomial.count_shows s (N.of_nat (Binomial.errors Binomial.is_one computed)) exact.
Proof.
  unfold Binomial.count_shows, Binomial.errors.
  rewrite Nnat.Nat2N.id.
  intros Hexact Hrounded.
  induction Hrounded as [| x y exact computed Hxy _ IH]; [now destruct s |].
  specialize (IH (Forall_inv_tail Hexact)).
  apply Forall_inv in Hexact.
  cbn [filter].
  change (Binomial.is_one x) with (if Req_EM_T x 1 then true else false).
  change (Binomial.is_one y) with (if Req_EM_T y 1 then true else false).
  destruct s, (Req_EM_T x 1), (Req_EM_T y 1), Hexact; simpl; lia || lra.
Qed.

Theorem binomial_rounds_safely : rounds_safely Binomial.by_counting binomial_output.
Proof.
  intros s exact computed share bound Hexact [Hrounded _]%rounded_to_each [_ Hsize] Hshare Hbound.
  pose proof (rounded_length _ _ _ Hrounded) as Hlength.
  rewrite Hlength in Hsize.
  split; [destruct s, Hbound as [-> | [Hfloat _]]; auto with floats |].
  apply Binomial.count_supports_sound with (size := N.of_nat (length computed))
    (4 := rounded_count _ _ _ Hexact Hrounded); [apply Hshare | lia | assumption |].
  split.
  - enough (Binomial.errors Binomial.is_one computed <= length computed)%nat by lia.
    clear.
    unfold Binomial.errors.
    induction computed as [| x rest IH]; simpl; [| destruct (Binomial.is_one x); simpl]; lia.
  - rewrite !Nnat.Nat2N.id.
    destruct s; [now apply binomial_upper_safe | now apply binomial_lower_safe].
Qed.

(** * Certificates, by any bound that rounds safely *)
Section Certificates.
Context {E X : Type} (method : estimator E) (output : side -> list R -> R -> R -> Prop).
Hypothesis method_rounds_safely : rounds_safely method output.

(** [computed s i] is candidate [i]'s loss as Rust has it for a bound on the side [s]. *)
Variables (data : distribution X) (loss : nat -> X -> R) (computed : side -> nat -> X -> R).
Hypothesis computed_safely : forall s i x, rounded_to s (loss i x) (computed s i x).

Lemma lucky_output s (exact rounded : X -> R) share examples bound :
  (forall x, admits method (exact x)) -> (forall x, rounded_to s (exact x) (rounded x)) ->
  is_size (length examples) -> is_level share -> ~ misses method data s share exact examples ->
  output s (map rounded examples) share bound ->
  is_float bound /\ within s (expect data exact) bound.
Proof.
  intros Hadmits Hrounded Hsize Hshare Hlucky Hbound.
  apply (method_rounds_safely s (map exact examples)) in Hbound as [Hfloat Hbound].
  - split; [assumption |].
    apply Findings.within_trans with (2 := Hbound), NNPP.
    contradict Hlucky.
    split; [apply Hshare | assumption].
  - now apply Forall_map, Forall_forall.
  - now apply rounded_to_map.
  - now rewrite map_length.
  - assumption.
Qed.

Section Selection.
Hypothesis loss_admitted : forall i x, admits method (loss i x).

Definition wrong_bound (s : side) (share : R) (i : nat) (examples : list X) : Prop :=
  exists bound, output s (map (computed s i) examples) share bound /\
                ~ within s (expect data (loss i)) bound.

Lemma wrong_bound_rarely s share n i :
  is_size n -> is_level share -> probability (iid data n) (wrong_bound s share i) <= share.
Proof.
  intros Hn Hshare.
  eapply probability_within.
  - apply (misses_rarely method data _ (loss_admitted i) s), Rlt_le, Hshare.
  - intros examples <-%iid_length (bound & Hbound & Hwrong).
    apply NNPP.
    contradict Hwrong.
    now apply lucky_output with (6 := Hbound).
Qed.

Lemma only_if_used {S} (D : distribution S) (used : bool) event most :
  (used = true -> probability D event <= most) ->
  Pr[ x <- D | used = true /\ event x ] <= if used then most else 0.
Proof.
  destruct used; intros Hrare.
  - now apply probability_within with (1 := Hrare eq_refl).
  - rewrite probability_never; [lra | easy].
Qed.

Lemma some_wrong_bound_rarely s n tried parts delta share :
  is_size n -> is_level delta -> 1 <= INR tried -> 1 <= parts ->
  share_output delta (INR tried * parts) share ->
  Pr[ examples <- iid data n | exists i, (i < tried)%nat /\ wrong_bound s share i examples ]
    <= delta / parts.
Proof.
  intros Hn Hdelta Htried Hparts [Hshare Hfits]%share_output_safe; [| assumption | nra].
  apply Rle_trans with (INR tried * share); [| apply le_div_iff; lra].
  apply union_bound_below.
  intros i _.
  now apply wrong_bound_rarely.
Qed.

(** [split] is fixed before the data and marks the held-out examples. [choose] sees the others. *)
Theorem selection_to_float n tried delta (two_sided holdout : bool) share lower_share held_share
    split (choose : list X -> nat) :
  let sides := if two_sided then 2 else 1 in
  is_size n -> is_level delta -> 1 <= INR tried ->
  share_output delta (INR tried * (sides * if holdout then 2 else 1)) share ->
  (two_sided = true -> share_output delta (INR tried * 2) lower_share) ->
  (holdout = true ->
   share_output delta (2 * sides) held_share /\ length split = n /\
   is_size (part_size true split)) ->
  Pr[ examples <- iid data n |
      (exists i, (i < tried)%nat /\ wrong_bound Upper share i examples) \/
      (two_sided = true /\ exists i, (i < tried)%nat /\ wrong_bound Lower lower_share i examples) \/
      (holdout = true /\
       wrong_bound Upper held_share (choose (part false split examples))
         (part true split examples)) ]
    <= delta.
Proof.
  intros sides Hn Hdelta Htried Hshare Hlower Hheld.
  assert (Hsides : 1 <= sides) by (unfold sides; destruct two_sided; lra).
  eapply Rle_trans.
  - apply union_bound; [| apply union_bound; apply only_if_used].
    + apply some_wrong_bound_rarely with (5 := Hshare); trivial.
      destruct holdout; lra.
    + intros Hused%Hlower.
      apply some_wrong_bound_rarely with (5 := Hused); trivial.
      lra.
    + intros ([Hlevel Hfits]%share_output_safe & <- & Hsize)%Hheld; [| assumption | lra].
      apply Rle_trans with held_share.
      * apply (winner_bound data split choose (wrong_bound Upper held_share)).
        intros i.
        now apply wrong_bound_rarely.
      * apply (le_div_iff delta (2 * sides)); lra.
  - unfold sides.
    destruct two_sided, holdout; lra.
Qed.

End Selection.

(** A plan's [fixed] says that the baseline was chosen before the data. *)
Section Comparison.
Import Differences.
Hypothesis loss_range : forall i x, 0 <= loss i x <= 1.
Hypothesis all_admitted : forall x, 0 <= x <= 1 -> admits method x.

Definition paired_up i j x := Rust.paired_loss_up (computed Upper i x) (computed Lower j x).
Definition paired_down i j x := Rust.paired_loss_down (computed Lower i x) (computed Upper j x).

Theorem comparison_to_float (p : plan) baseline size :
  let parts := (INR (N.to_nat (tried p)) - 1) * INR (N.to_nat (shares_each p)) in
  is_size size -> is_level (real (delta p)) -> (baseline < N.to_nat (tried p))%nat -> 1 <= parts ->
  share_output (real (delta p)) parts (real (share p)) ->
  Pr[ examples <- iid data size | exists i j bound, compared baseline p i j /\
        let difference := expect data (loss i) - expect data (loss j) in
        (output Upper (map (paired_up i j) examples) (real (share p)) bound /\
         difference > Rust.difference_up bound \/
         two_sided p = true /\
         output Lower (map (paired_down i j) examples) (real (share p)) bound /\
         difference < Rust.difference_down bound) ] <= real (delta p).
Proof.
  intros parts Hsize Hdelta Hbaseline Hparts [Hshare Hfits]%share_output_safe; [| assumption ..].
  pose proof (fun i j x => all_admitted _ (paired_range loss loss_range i j x)) as Hpairs.
  apply probability_within with (unlucky method data loss baseline p).
  { apply Rle_trans with (2 := Hfits).
    unfold parts.
    rewrite Rmult_assoc.
    apply unlucky_rarely; [assumption .. | apply Rlt_le, Hshare]. }
  intros examples <-%iid_length (i & j & bound & Hcompared & Hwrong).
  exists i, j.
  split; [assumption |].
  pose proof (expect_paired data loss i j) as Hmean.
  destruct Hwrong as [[Hbound Hwrong] | (Hsides & Hbound & Hwrong)]; [left | right; split; trivial].
  - apply NNPP.
    intros Hlucky.
    apply lucky_output with (5 := Hlucky) in Hbound as [Hsafe%difference_up_safe Hbound]; trivial.
    + cbn [within] in Hbound.
      lra.
    + intros x.
      apply paired_loss_up_safe; [apply (computed_safely Upper) | apply (computed_safely Lower)].
  - apply NNPP.
    intros Hlucky.
    apply lucky_output with (5 := Hlucky) in Hbound as [Hsafe%difference_down_safe Hbound]; trivial.
    + cbn [within] in Hbound.
      lra.
    + intros x.
      apply paired_loss_down_safe; [apply (computed_safely Lower) | apply (computed_safely Upper)].
Qed.

End Comparison.
End Certificates.
