(** Checks a sequence's bound after every step, carrying each bet's wealth along. *)

From Iclbound Require Export Checker.Mixtures.

(** A step is a loss, and the bound that is claimed once it has been seen. *)
Definition covers_path (bets : list R) (steps : list (number * number)) (delta : R) : Prop :=
  forall before step after, steps = before ++ step :: after ->
  betting_sequence bets (map (fun seen => real (fst seen)) (before ++ [step])) delta
    <= real (snd step).

Section Path.
Variables (bits : F.precision) (bets : list number) (delta : term).

Let one := whole bits 1.
Let stake (bet x : number) := minus bits one (times bits (point bet) (point x)).

(** Each bet, with its wealth so far. *)
Let purses := list (number * I.type).

Let play (x : number) : purses -> purses :=
  map (fun '(bet, held) => (bet, times bits (stake bet x) held)).

Let evidence (n : N) (u : number) : purses -> I.type :=
  fold_right (fun '(bet, held) => plus bits (over bits held (power bits (stake bet u) n)))
    (whole bits 0).

(** A bound of 1 needs no evidence. *)
Definition judge_step (level : I.type) (n : N) (u : number) (state : purses) : verdict :=
  match decide bits (1 <= Exact u) with
  | Proved => Proved
  | _ => nonnegative (minus bits (evidence n u state) level)
  end.

Fixpoint follow (level : I.type) (n : N) (state : purses) (steps : list (number * number)) :=
  match steps with
  | [] => Proved
  | (x, u) :: rest =>
      let state := play x state in
      match judge_step level (N.succ n) u state with
      | Proved => follow level (N.succ n) state rest
      | other => other
      end
  end.

Let level : term := Count (N.of_nat (length bets)) / delta.
Let in_range : list (number * number) -> criterion :=
  every (fun '(x, u) => Exact x <= 1 /\ 0 <= Exact u)%term.

Definition decide_path (steps : list (number * number)) : verdict :=
  match decide bits (0 < delta /\ 0 < level /\ proper_bets bets /\ in_range steps) with
  | Proved => follow (enclose bits level) 0 (map (fun bet => (bet, one)) bets) steps
  | other => other
  end.

Let tracks (seen : list R) : list number -> purses -> Prop :=
  Forall2 (fun bet purse => fst purse = bet /\ encloses (snd purse) (wealth (real bet) seen)).

Lemma play_tracks seen x grid state :
  tracks seen grid state -> tracks (seen ++ [real x]) grid (play x state).
Proof.
  induction 1 as [| bet [c held] grid state [Hbet Hheld] _ IH]; constructor; [| assumption].
  simpl in *.
  subst c.
  unfold wealth.
  rewrite product_of_app, Rmult_comm.
  simpl.
  rewrite Rmult_1_r.
  unfold stake, one.
  auto 6 with enclosure.
Qed.

Lemma evidence_encloses seen n u grid state :
  tracks seen grid state ->
  encloses (evidence n u state)
    (sum_of (fun bet => wealth (real bet) seen / (1 - real bet * real u) ^ N.to_nat n) grid).
Proof.
  induction 1 as [| bet [c held] grid state [Hbet Hheld] _ IH]; simpl in *.
  - apply whole_encloses.
  - subst c.
    unfold stake, one.
    auto 7 with enclosure.
Qed.

Hypothesis some_bet : 0 < INR (length bets).
Hypothesis bets_range : holds (proper_bets bets).

(** The [state] and the count [n] are those after the losses [seen]. *)
Let reached (seen : list R) (n : N) (state : purses) : Prop :=
  tracks seen bets state /\ length seen = N.to_nat n /\ forall x, In x seen -> x <= 1.

Lemma reached_next seen n state x :
  reached seen n state -> real x <= 1 -> reached (seen ++ [real x]) (N.succ n) (play x state).
Proof.
  intros (Htracks & Hlength & Hseen) Hx.
  repeat split.
  - now apply play_tracks.
  - rewrite app_length.
    simpl.
    lia.
  - intros y [Hy | [<- | []]]%in_app_or; auto.
Qed.

Lemma evidence_suffices seen n u state :
  reached seen n state -> 0 <= real u ->
  nonnegative (minus bits (evidence n u state) (enclose bits level)) = Proved ->
  betting_sequence (map real bets) seen (value delta) <= real u.
Proof.
  intros (Htracks & Hlength & Hseen) Hu Hwins.
  apply minus_sound
    with (1 := enclose_sound _ _) (2 := evidence_encloses _ n u _ _ Htracks) in Hwins.
  simpl in Hwins.
  rewrite Nnat.Nat2N.id in Hwins.
  apply betting_mixture_le; [now apply proper_bets_range | assumption |].
  unfold mixture_evidence, average.
  rewrite sum_of_map, map_length, exp_0, Hlength.
  apply le_div_iff; [assumption |].
  erewrite sum_of_ext; [apply Rle_trans with (2 := Hwins); lra |].
  intros bet Hbet%(in_map real)%proper_bets_range; [| assumption].
  simpl.
  rewrite exp_log_wealth; [reflexivity |].
  intros x Hx%Hseen.
  nra.
Qed.

Lemma step_sound seen n u state :
  reached seen n state -> 0 <= real u -> judge_step (enclose bits level) n u state = Proved ->
  betting_sequence (map real bets) seen (value delta) <= real u.
Proof.
  intros Hreached Hu.
  unfold judge_step.
  destruct (decide bits _) eqn:Htrivial; [| now apply evidence_suffices ..].
  intros _.
  apply decide_sound in Htrivial.
  apply Rle_trans with (2 := Htrivial), betting_mixture_range.
Qed.

Lemma follow_sound step after before :
  forall seen n state,
  reached seen n state -> holds (in_range (before ++ step :: after)) ->
  follow (enclose bits level) n state (before ++ step :: after) = Proved ->
  betting_sequence (map real bets) (seen ++ map (fun s => real (fst s)) (before ++ [step]))
    (value delta) <= real (snd step).
Proof.
  induction before as [| [x u] before IH]; intros seen n state Hreached.
  - destruct step as [x u].
    intros [[Hx Hu] _].
    cbn [app follow map fst snd].
    destruct (judge_step _ _ _ _) eqn:Hstep; [intros _ | discriminate ..].
    now apply step_sound with (3 := Hstep); [apply reached_next |].
  - intros [[Hx _] Hrest].
    cbn [app follow map fst snd].
    destruct (judge_step _ _ _ _); [intros Hfollow | discriminate ..].
    apply IH with (1 := reached_next _ _ _ x Hreached Hx) in Hfollow; [| assumption].
    now rewrite <- app_assoc in Hfollow.
Qed.

End Path.

Lemma decide_path_sound bits bets delta steps :
  decide_path bits bets delta steps = Proved -> covers_path (map real bets) steps (value delta).
Proof.
  unfold decide_path.
  destruct (decide bits _) eqn:Hsetting; try discriminate.
  apply decide_sound in Hsetting as (Hdelta & Hlevel & Hbets & Hsteps).
  intros Hfollow before step after ->.
  apply follow_sound with (seen := []) in Hfollow; try easy.
  - destruct bets; [simpl in Hlevel; lra | apply lt_0_INR; simpl; lia].
  - split; [clear | easy].
    induction bets; constructor; [split; [reflexivity | apply whole_encloses] | assumption].
Qed.

(** The powers take most of the time, and half as long if each number fits in a machine word. So the
    first attempt has 62 bits. *)
Definition fewer_bits (bits : F.precision) : F.precision := BigZ.BigZ.sub bits (F.PtoP 58).

#[global] Hint Extern 0 (finds ?hint _ (covers_path (map real ?bets) ?steps ?delta)) =>
  let delta := reify_term delta in
  tested_by
    (attempt_finds hint _ _ (fun bits => decide_path_sound (fewer_bits bits) bets delta steps))
  : checker.
