(** Vlassis and Thomas's theorem: [chance_positive] is a p-value for independent variables of mean
    zero, once one more value is added at the top of their range.

    For two-point variables, some chain pays at least as much as tossing them all. Any other
    variable of mean zero is a mixture of those. *)

From Coq Require Import FunctionalExtensionality.
From Iclbound Require Export Probability.Independent Probability.Walk.
From Iclbound Require Import Probability.WalkChain.

Implicit Types (a b c d : posreal) (P N : list posreal) (g : list posreal -> list posreal -> R).

(** * Two-point variables *)

Definition toss_all g (pairs : list two_point) := fold_right toss g pairs.

Lemma toss_payoff new g : payoff g -> payoff (toss new g).
Proof.
  destruct new as [c d].
  intros [Horder Hflip].
  unfold toss.
  split.
  - intros P P' N N' HP HN.
    now rewrite (Horder (c :: P) (c :: P') N N'), (Horder P P' (d :: N) (d :: N')) by auto.
  - intros a b P N.
    positivity.
    rewrite (swap_ups Horder c a), (swap_downs Horder d b).
    apply div_le_div; [lra |].
    apply Rplus_le_compat; apply Rmult_le_compat_l; auto; lra.
Qed.

Lemma toss_all_payoff g pairs : payoff g -> payoff (toss_all g pairs).
Proof. induction pairs; simpl; auto using toss_payoff. Qed.

Lemma toss_all_order g pairs pairs' :
  payoff g -> Permutation pairs pairs' -> toss_all g pairs = toss_all g pairs'.
Proof.
  intros Hg.
  unfold toss_all.
  induction 1 as [| | [a b] [c d] rest |]; cbn [fold_right]; try congruence.
  destruct (toss_all_payoff g rest Hg) as [Horder _].
  unfold toss_all in Horder.
  extensionality P.
  extensionality N.
  positivity.
  cbn [toss].
  rewrite (swap_ups Horder c a), (swap_downs Horder d b).
  field.
  lra.
Qed.

Lemma toss_all_last g new pairs : toss_all (toss new g) pairs = toss_all g (pairs ++ [new]).
Proof.
  unfold toss_all.
  now rewrite fold_right_app.
Qed.

Lemma smallest_first {X} (size : X -> R) items :
  items <> [] ->
  exists least rest,
    Permutation items (least :: rest) /\ Forall (fun x => size least <= size x) rest.
Proof.
  induction items as [| x [| y more] IH]; [easy | now exists x, [] |].
  intros _.
  destruct IH as (least & rest & Horder & Hleast); [easy |].
  destruct (Rle_dec (size least) (size x)).
  - exists least, (x :: rest).
    split; [rewrite Horder; apply perm_swap | auto].
  - exists x, (least :: rest).
    split; [auto |].
    constructor; [lra |].
    apply Forall_impl with (2 := Hleast).
    intros.
    lra.
Qed.

Definition ups_below (top : R) : list two_point -> Prop :=
  Forall (fun x : two_point => fst x <= top).

(** Insert the variables from the largest up value to the smallest, starting with the extra one. *)
Lemma some_chain_pays_more (top : posreal) count : forall pairs g,
  length pairs = count -> payoff g -> ups_below top pairs ->
  exists order,
    Permutation ((top, top) :: pairs) order /\ toss_all g pairs [top] [] <= chain g order [].
Proof.
  induction count as [| count IH]; intros pairs g Hcount Hg Htop.
  { apply length_zero_iff_nil in Hcount as ->.
    exists [(top, top)].
    simpl.
    rewrite walk_won, walk_lost.
    split; [easy | lra]. }
  destruct (smallest_first (fun x : two_point => fst x) pairs) as ([c d] & rest & Hpairs & Hleast).
  { now destruct pairs. }
  pose proof (Permutation_Forall Hpairs Htop) as [Hc Hrest]%Forall_cons_iff.
  rewrite (Permutation_length Hpairs) in Hcount.
  destruct (IH rest (toss (c, d) g)) as (order & Horder & Hpays); auto using toss_payoff.
  destruct (insertion c d g order Hg) as (longer & Hlonger & Hmore).
  { intros ->.
    now apply Permutation_length in Horder. }
  { apply (Permutation_Forall Horder).
    auto. }
  exists longer.
  split.
  - rewrite <- Hlonger, <- Horder, Hpairs.
    apply perm_swap.
  - rewrite Permutation_cons_append in Hpairs.
    rewrite (toss_all_order g _ _ Hg Hpairs), <- toss_all_last.
    lra.
Qed.

Definition rejects (delta : R) P N : R := indicator (walk P N <= delta).

Lemma rejects_payoff delta : payoff (rejects delta).
Proof.
  unfold rejects.
  split.
  - intros P P' N N' HP HN.
    now rewrite (walk_order _ _ _ _ HP HN).
  - intros a b P N.
    apply indicator_le.
    pose proof (walk_flip P N a b).
    lra.
Qed.

(** Along one chain the weights telescope. *)
Lemma chain_rejects delta pairs :
  0 <= delta -> forall N,
  chain (rejects delta) pairs N <= delta /\ chain (rejects delta) pairs N <= walk (map fst pairs) N.
Proof.
  intros Hdelta.
  induction pairs as [| [a b] rest IH]; intros N; cbn [chain map fst]; [rewrite walk_lost; lra |].
  specialize (IH (b :: N)).
  pose proof (walk_flip (map fst rest) N a b).
  unfold rejects at 1 3.
  destruct (Rle_dec (walk (a :: map fst rest) N) delta).
  - rewrite indicator_true; lra.
  - rewrite indicator_false; lra.
Qed.

Theorem two_point_valid (top : posreal) delta pairs :
  0 <= delta -> ups_below top pairs -> toss_all (rejects delta) pairs [top] [] <= delta.
Proof.
  intros Hdelta Htop.
  destruct (some_chain_pays_more top _ pairs _ eq_refl (rejects_payoff delta) Htop)
    as (order & _ & Hpays).
  now apply Rle_trans with (1 := Hpays), chain_rejects.
Qed.

(** * Any variables of mean zero *)

Section TwoPoints.
Variables (D : distribution R) (h : R -> R).
Hypothesis mean_zero : E[ z <- D | z ] = 0.

Let if_positive (z x : R) : R := if Rlt_dec 0 z then x else 0.
Let gain (z : R) : R := if_positive z z.

Lemma gain_nonneg z : 0 <= gain z.
Proof.
  unfold gain, if_positive.
  destruct Rlt_dec; lra.
Qed.

Lemma gains_balance : E[ z <- D | gain (- z) ] = expect D gain.
Proof.
  rewrite <- (Rminus_0_r (expect D gain)), <- mean_zero, <- expect_minus.
  apply expect_ext.
  intros z.
  unfold gain, if_positive.
  do 2 destruct Rlt_dec; lra.
Qed.

Lemma zero_without_gain z : expect D gain = 0 -> possible D z -> z = 0.
Proof.
  intros Hno_gain Hz.
  pose proof (eq_trans gains_balance Hno_gain) as Hno_loss.
  pose proof (expect_zero_possible D gain z gain_nonneg Hno_gain Hz) as Hup.
  pose proof (expect_zero_possible D _ z (fun y => gain_nonneg (- y)) Hno_loss Hz) as Hdown.
  unfold gain, if_positive in Hup, Hdown.
  do 2 destruct Rlt_dec; lra.
Qed.

Hypothesis at_zero : h 0 <= 0.
Hypothesis on_pairs : forall a b : posreal, possible D a -> b * h a + a * h (- b) <= 0.

(** Pairs each positive value with each negative one. *)
Lemma over_pairs :
  expect D gain * (E[ z <- D | if_positive z (h z) ] + E[ z <- D | if_positive (- z) (h z) ]) <= 0.
Proof.
  assert (Hpairs : E[ x <- D | E[ y <- D |
    if_positive x (h x) * gain (- y) + gain x * if_positive (- y) (h y) ] ] <= 0).
  { apply expect_at_most.
    intros x Hx.
    apply expect_at_most.
    intros y _.
    unfold gain, if_positive.
    destruct (Rlt_dec 0 x) as [Ha |], (Rlt_dec 0 (- y)) as [Hb |]; try lra.
    pose proof (on_pairs (mkposreal _ Ha) (mkposreal _ Hb) Hx) as Hpair.
    simpl in Hpair.
    rewrite Ropp_involutive in Hpair.
    lra. }
  erewrite expect_ext in Hpairs by (intros x; now rewrite expect_plus, !expect_scale).
  rewrite expect_plus, !expect_scale_right, gains_balance in Hpairs.
  lra.
Qed.

(** A distribution of mean zero is a mixture of two-point ones and the point zero. *)
Lemma two_points_suffice : expect D h <= 0.
Proof.
  destruct (expect_at_least D gain 0 (fun z _ => gain_nonneg z)) as [Hvaries | Hconstant].
  - apply Rle_trans with E[ z <- D | if_positive z (h z) + if_positive (- z) (h z) ].
    + apply expect_le.
      intros z.
      unfold if_positive.
      do 2 destruct Rlt_dec; try lra.
      replace z with 0; lra.
    + rewrite expect_plus.
      pose proof over_pairs.
      nra.
  - apply expect_at_most.
    now intros z ->%zero_without_gain.
Qed.

End TwoPoints.

Lemma toss_all_expect {X} (D : distribution X) G pairs : forall P N,
  toss_all (fun P N => E[ x <- D | G x P N ]) pairs P N = E[ x <- D | toss_all (G x) pairs P N ].
Proof.
  unfold toss_all.
  induction pairs as [| [c d] rest IH]; intros P N; [easy |].
  cbn [fold_right toss].
  unfold Rdiv.
  now rewrite !IH, expect_scale_right, expect_plus, !expect_scale.
Qed.

Lemma toss_all_toss a b g pairs : forall P N,
  (a + b) * toss_all (toss (a, b) g) pairs P N =
  b * toss_all (fun P N => g (a :: P) N) pairs P N +
  a * toss_all (fun P N => g P (b :: N)) pairs P N.
Proof.
  unfold toss_all.
  induction pairs as [| [c d] rest IH]; intros P N; positivity; cbn [fold_right].
  - cbn [toss].
    field.
    lra.
  - pose proof (f_equal (Rmult (d / (c + d))) (IH (c :: P) N)).
    pose proof (f_equal (Rmult (c / (c + d))) (IH P (d :: N))).
    cbn [toss] in *.
    lra.
Qed.

Lemma toss_all_ext f g pairs :
  (forall P N, f P N = g P N) -> forall P N, toss_all f pairs P N = toss_all g pairs P N.
Proof.
  intros Heq.
  unfold toss_all.
  induction pairs as [| [c d] rest IH]; intros P N; [apply Heq |].
  cbn [fold_right toss].
  now rewrite !IH.
Qed.

(** The chance of rejecting, given the values [P] and [N] so far and the sources still to draw. *)
Definition rejection_chance delta (sources : list (distribution R)) P N : R :=
  E[ zs <- one_of_each sources | rejects delta (P ++ ups zs) (N ++ downs zs) ].

Lemma push_middle z P Q : Permutation (P ++ push z Q) (push z P ++ Q).
Proof.
  unfold push.
  destruct Rlt_dec; [symmetry; apply Permutation_middle | easy].
Qed.

Lemma rejection_chance_cons delta D sources P N :
  rejection_chance delta (D :: sources) P N =
  E[ z <- D | rejection_chance delta sources (push z P) (push (- z) N) ].
Proof.
  unfold rejection_chance.
  rewrite expect_one_of_each.
  apply expect_ext.
  intros z.
  apply expect_ext.
  intros zs.
  apply rejects_payoff; apply push_middle.
Qed.

Definition centred_below (top : R) (D : distribution R) : Prop :=
  E[ z <- D | z ] = 0 /\ forall z, possible D z -> z <= top.

(** Replace the sources by two-point variables, one at a time. *)
Lemma mixed_valid (top : posreal) delta sources :
  0 <= delta -> Forall (centred_below top) sources ->
  forall pairs, ups_below top pairs ->
  toss_all (rejection_chance delta sources) pairs [top] [] <= delta.
Proof.
  intros Hdelta.
  induction 1 as [| D sources [Hmean Htop] _ IH]; intros pairs Hpairs.
  { rewrite (toss_all_ext _ (rejects delta)); [now apply two_point_valid |].
    intros P N.
    unfold rejection_chance.
    cbn [one_of_each].
    now rewrite expect_point, !app_nil_r. }
  rewrite (toss_all_ext _ _ _ (rejection_chance_cons delta D sources)), toss_all_expect.
  set (G := rejection_chance delta sources) in *.
  apply Rminus_le.
  rewrite <- (expect_const D delta), <- expect_minus.
  apply two_points_suffice; [assumption | |].
  - rewrite (toss_all_ext _ G) by (intros; now pushes).
    now apply Rle_minus, IH.
  - intros a b Ha%Htop.
    rewrite (toss_all_ext _ (fun P N => G (a :: P) N)) by (intros; now pushes).
    rewrite (toss_all_ext (fun P N => G (push _ P) _) (fun P N => G P (b :: N)))
      by (intros; now pushes).
    pose proof (toss_all_toss a b G pairs [top] []) as Hmean_of_both.
    rewrite toss_all_last in Hmean_of_both.
    assert (Hvalid : toss_all G (pairs ++ [(a, b)]) [top] [] <= delta).
    { apply IH, Forall_app.
      auto. }
    positivity.
    nra.
Qed.

Lemma centred_valid (top : posreal) delta sources :
  0 <= delta -> Forall (centred_below top) sources ->
  Pr[ zs <- one_of_each sources | chance_positive (pos top :: zs) <= delta ] <= delta.
Proof.
  intros Hdelta Hsources.
  apply Rle_trans with (2 := mixed_valid top delta sources Hdelta Hsources [] (Forall_nil _)).
  apply Req_le, expect_ext.
  intros zs.
  rewrite chance_positive_cons.
  now pushes.
Qed.

(** The general form: each [f x] is at most [top], and its own mean is not negative. *)
Theorem walk_test_valid {X} (f : X -> R) top delta sources :
  0 < top -> 0 <= delta ->
  Forall (fun D => 0 <= expect D f /\ forall x, possible D x -> f x <= top) sources ->
  Pr[ xs <- one_of_each sources | chance_positive (top :: map f xs) <= delta ] <= delta.
Proof.
  intros Htop Hdelta Hsources.
  eapply Rle_trans.
  - apply (centring_lowers f sources) with
      (g := fun zs => indicator (chance_positive (top :: zs) <= delta)).
    + apply Forall_impl with (2 := Hsources).
      tauto.
    + intros xs ys Hle.
      apply indicator_le, Rle_trans, chance_positive_monotone.
      auto using Rle_refl.
  - apply (centred_valid (mkposreal top Htop)); [assumption |].
    apply Forall_map, Forall_impl with (2 := Hsources).
    intros D [Hmean Hbelow].
    split.
    + rewrite expect_image, expect_minus, expect_const.
      ring.
    + intros z (x & Hx%Hbelow & ->)%possible_image.
      simpl.
      lra.
Qed.
