(** Sequences in which each draw may depend on those before it, and Ville's inequality. *)

From Iclbound Require Export Probability.Iid.

(** [n] draws, each from [next past], where [past] lists the earlier draws, oldest first. *)
Fixpoint adapted {X} (next : list X -> distribution X) (n : nat) : distribution (list X) :=
  match n with
  | O => point []
  | S m => bind (next []) (fun x => image (cons x) (adapted (fun past => next (x :: past)) m))
  end.

Lemma iid_adapted {X} (D : distribution X) n : iid D n = adapted (fun _ => D) n.
Proof. induction n as [| n IH]; simpl; [| rewrite IH]; reflexivity. Qed.

Lemma expect_adapted_S {X} (next : list X -> distribution X) n f :
  expect (adapted next (S n)) f =
  E[ x <- next [] | E[ rest <- adapted (fun past => next (x :: past)) n | f (x :: rest) ] ].
Proof.
  cbn [adapted].
  rewrite expect_bind.
  apply expect_ext.
  intros x.
  apply expect_image.
Qed.

(** A nonnegative supermartingale seldom grows large, at whatever time one looks. *)
Theorem ville {X} (next : list X -> distribution X) (capital : list X -> R) level n :
  0 < level -> (forall past, 0 <= capital past) ->
  (forall past, E[ x <- next past | capital (past ++ [x]) ] <= capital past) ->
  Pr[ sample <- adapted next n | exists t, level <= capital (firstn t sample) ]
    <= capital [] / level.
Proof.
  intros Hlevel.
  revert next capital.
  induction n as [| n IH]; intros next capital Hnonneg Hfair.
  all: destruct (Rle_lt_dec level (capital [])) as [Hreached | Hbelow];
    [apply Rle_trans with 1; [apply probability_range | apply le_div_iff; lra] |].
  - rewrite probability_never; [now apply div_nonneg |].
    intros sample ->%possible_point [t Ht].
    rewrite firstn_nil in Ht.
    lra.
  - unfold probability.
    rewrite expect_adapted_S.
    apply Rle_trans with E[ x <- next [] | capital [x] / level ].
    + apply expect_le.
      intros x.
      eapply probability_within.
      * apply (IH _ (fun past => capital (x :: past))); [auto |].
        intros past.
        apply (Hfair (x :: past)).
      * intros rest _ [[| t] Ht]; simpl in Ht; [lra | now exists t].
    + unfold Rdiv.
      rewrite expect_scale_right.
      apply div_le_div; [assumption | apply (Hfair [])].
Qed.

(** Each draw of a sample, paired with the draws before it. *)
Fixpoint steps {X} (sample : list X) : list (list X * X) :=
  match sample with
  | [] => []
  | x :: rest => ([], x) :: map (fun step => (x :: fst step, snd step)) (steps rest)
  end.

Lemma steps_snoc {X} (past : list X) x : steps (past ++ [x]) = steps past ++ [(past, x)].
Proof. induction past as [| y rest IH]; simpl; [| rewrite IH, map_app]; reflexivity. Qed.

Lemma steps_draws {X} (sample : list X) : map snd (steps sample) = sample.
Proof. induction sample as [| x rest IH]; simpl; [| rewrite map_map; f_equal]; auto. Qed.

Lemma steps_length {X} (sample : list X) : length (steps sample) = length sample.
Proof. now rewrite <- (map_length snd), steps_draws. Qed.

(** One independent draw from each of [family 0], ..., [family (count - 1)]. *)
Definition independent {X} (family : nat -> distribution X) (count : nat) : distribution (list X) :=
  adapted (fun past => family (length past)) count.

Lemma expect_independent {X} (family : nat -> distribution X) count j default f :
  (j < count)%nat ->
  E[ draws <- independent family count | f (nth j draws default) ] = expect (family j) f.
Proof.
  unfold independent.
  revert family j.
  induction count as [| count IH]; intros family [| j] Hj; try lia; rewrite expect_adapted_S.
  - apply expect_ext.
    intros x.
    apply (expect_const _ (f x)).
  - cbn [nth length].
    rewrite expect_const.
    apply (IH (fun i => family (S i))).
    lia.
Qed.
