(** Finitely supported distributions and their expectations. *)

From Iclbound Require Export Probability.Sums.

(** A list of (weight, outcome) pairs. An outcome may appear more than once. *)
Record distribution (X : Type) := {
  atoms : list (R * X);
  weights_nonneg : forall atom, In atom atoms -> 0 <= fst atom;
  weights_total : sum_of fst atoms = 1
}.
Arguments atoms {X}.
Arguments weights_nonneg {X}.
Arguments weights_total {X}.

Definition expect {X} (D : distribution X) (f : X -> R) : R :=
  sum_of (fun atom => fst atom * f (snd atom)) (atoms D).

Notation "'E[' x <- D | value ]" := (expect D (fun x => value))
  (at level 0, x name, D at level 99, value at level 200,
   format "'[hv' 'E['  x  <-  D  |  '/  ' value  ] ']'").

(** The outcomes of positive probability. *)
Definition possible {X} (D : distribution X) (x : X) : Prop :=
  exists weight, 0 < weight /\ In (weight, x) (atoms D).

Definition variance {X} (D : distribution X) (f : X -> R) : R :=
  E[ x <- D | (f x - expect D f) ^ 2 ].

Section Expectation.
Context {X : Type} (D : distribution X).
Implicit Types f g : X -> R.

Lemma expect_le_possible f g :
  (forall x, possible D x -> f x <= g x) -> expect D f <= expect D g.
Proof.
  intros Hle.
  apply sum_of_le.
  intros [weight x] Hin.
  destruct (weights_nonneg D _ Hin) as [Hpos | Hzero]; simpl in *.
  - apply Rmult_le_compat_l; [lra |].
    apply Hle.
    now exists weight.
  - rewrite <- Hzero.
    lra.
Qed.

Lemma expect_le f g : (forall x, f x <= g x) -> expect D f <= expect D g.
Proof.
  intros Hle.
  apply expect_le_possible.
  auto.
Qed.

Lemma expect_ext_possible f g :
  (forall x, possible D x -> f x = g x) -> expect D f = expect D g.
Proof.
  intros Heq.
  apply Rle_antisym; apply expect_le_possible; intros x Hx; rewrite Heq; auto; lra.
Qed.

Lemma expect_ext f g : (forall x, f x = g x) -> expect D f = expect D g.
Proof.
  intros Heq.
  apply expect_ext_possible.
  auto.
Qed.

Lemma expect_plus f g : E[ x <- D | f x + g x ] = expect D f + expect D g.
Proof.
  unfold expect.
  rewrite <- sum_of_plus.
  apply sum_of_ext.
  intros.
  ring.
Qed.

Lemma expect_scale a f : E[ x <- D | a * f x ] = a * expect D f.
Proof.
  unfold expect.
  rewrite <- sum_of_scale.
  apply sum_of_ext.
  intros.
  ring.
Qed.

Lemma expect_scale_right a f : E[ x <- D | f x * a ] = expect D f * a.
Proof.
  rewrite Rmult_comm, <- expect_scale.
  apply expect_ext.
  intros.
  ring.
Qed.

Lemma expect_const a : E[ _ <- D | a ] = a.
Proof.
  transitivity (a * sum_of fst (atoms D)).
  - rewrite <- sum_of_scale.
    apply sum_of_ext.
    intros.
    ring.
  - rewrite weights_total.
    ring.
Qed.

Lemma expect_affine a b f : E[ x <- D | a + b * f x ] = a + b * expect D f.
Proof. now rewrite expect_plus, expect_const, expect_scale. Qed.

Lemma expect_minus f g : E[ x <- D | f x - g x ] = expect D f - expect D g.
Proof.
  rewrite (expect_ext _ (fun x => f x + -1 * g x)) by (intros; ring).
  rewrite expect_plus, expect_scale.
  ring.
Qed.

Lemma expect_at_most f a : (forall x, possible D x -> f x <= a) -> expect D f <= a.
Proof.
  intros Hf.
  rewrite <- (expect_const a).
  now apply expect_le_possible.
Qed.

Lemma expect_at_least f a : (forall x, possible D x -> a <= f x) -> a <= expect D f.
Proof.
  intros Hf.
  rewrite <- (expect_const a).
  now apply expect_le_possible.
Qed.

Lemma expect_range f : (forall x, 0 <= f x <= 1) -> 0 <= expect D f <= 1.
Proof.
  intros Hf.
  split; [apply expect_at_least | apply expect_at_most]; intros; apply Hf.
Qed.

Lemma expect_sum_of {Y} (f : Y -> X -> R) items :
  E[ x <- D | sum_of (fun y => f y x) items ] = sum_of (fun y => expect D (f y)) items.
Proof.
  induction items as [| y rest IH]; simpl.
  - apply expect_const.
  - now rewrite expect_plus, IH.
Qed.

Lemma expect_zero_possible f x :
  (forall y, 0 <= f y) -> expect D f = 0 -> possible D x -> f x = 0.
Proof.
  intros Hf Hzero (weight & Hweight & Hin).
  assert (Hterm : weight * f x <= expect D f).
  { apply (term_le_sum_of (fun atom => fst atom * f (snd atom)) _ (weight, x)); auto.
    intros atom Hatom.
    apply Rmult_le_pos; [now apply (weights_nonneg D) | apply Hf]. }
  specialize (Hf x).
  nra.
Qed.

Lemma expect_one_possible f x :
  (forall y, f y <= 1) -> expect D f = 1 -> possible D x -> f x = 1.
Proof.
  intros Hf Hone Hx.
  enough (1 - f x = 0) by lra.
  apply (expect_zero_possible (fun y => 1 - f y)); auto.
  - intros y.
    specialize (Hf y).
    lra.
  - rewrite expect_minus, expect_const.
    lra.
Qed.

(** Jensen's inequality, for any function that lies above a line touching it at the mean. *)
Theorem jensen (convex : R -> R) slope f :
  (forall x, possible D x -> convex (expect D f) + slope * (f x - expect D f) <= convex (f x)) ->
  convex (expect D f) <= E[ x <- D | convex (f x) ].
Proof.
  intros Htangent.
  apply Rle_trans with (2 := expect_le_possible _ _ Htangent).
  rewrite expect_affine, expect_minus, expect_const.
  lra.
Qed.

Lemma jensen_exp f : exp (expect D f) <= E[ x <- D | exp (f x) ].
Proof.
  apply jensen with (slope := exp (expect D f)).
  intros x _.
  pose proof (exp_tangent (expect D f) (f x)).
  lra.
Qed.

Lemma expect_exp_pos f : 0 < E[ x <- D | exp (f x) ].
Proof. apply Rlt_le_trans with (2 := jensen_exp f), exp_pos. Qed.

End Expectation.

(** Fubini's theorem. *)
Lemma expect_swap {X Y} (D : distribution X) (D' : distribution Y) (f : X -> Y -> R) :
  E[ x <- D | E[ y <- D' | f x y ] ] = E[ y <- D' | E[ x <- D | f x y ] ].
Proof.
  unfold expect at 2 3.
  rewrite expect_sum_of.
  apply sum_of_ext.
  intros atom _.
  apply expect_scale.
Qed.

(** * Building distributions *)

Definition point {X} (x : X) : distribution X.
Proof.
  refine {| atoms := [(1, x)] |}.
  - abstract (intros atom [<- | []]; simpl; lra).
  - abstract (simpl; lra).
Defined.

Lemma expect_point {X} (x : X) f : expect (point x) f = f x.
Proof.
  unfold expect.
  simpl.
  ring.
Qed.

Lemma possible_point {X} (x y : X) : possible (point x) y -> y = x.
Proof.
  intros (weight & _ & [Heq | []]).
  congruence.
Qed.

(** [true] with probability [p]. *)
Definition coin p (Hp : 0 <= p <= 1) : distribution bool.
Proof.
  refine {| atoms := [(p, true); (1 - p, false)] |}.
  - abstract (intros atom [<- | [<- | []]]; simpl; lra).
  - abstract (simpl; lra).
Defined.

Lemma expect_coin p Hp f : expect (coin p Hp) f = p * f true + (1 - p) * f false.
Proof.
  unfold expect.
  simpl.
  ring.
Qed.

Section Uniform.
Context {X : Type} (items : list X) (Hitems : items <> []).

Lemma length_pos : 0 < INR (length items).
Proof.
  apply lt_0_INR.
  destruct items; [congruence | simpl; lia].
Qed.

Definition uniform : distribution X.
Proof.
  refine {| atoms := map (fun x => (/ INR (length items), x)) items |}.
  - abstract (intros atom (x & <- & _)%in_map_iff; left; apply Rinv_0_lt_compat, length_pos).
  - abstract (rewrite sum_of_map; simpl; rewrite sum_of_const; apply Rinv_r, Rgt_not_eq,
      length_pos).
Defined.

Lemma expect_uniform f : expect uniform f = average f items.
Proof.
  unfold expect, average.
  simpl.
  rewrite sum_of_map.
  simpl.
  rewrite sum_of_scale.
  apply Rmult_comm.
Qed.

Lemma possible_uniform x : possible uniform x -> In x items.
Proof.
  intros (weight & _ & (y & Heq & Hy)%in_map_iff).
  congruence.
Qed.

End Uniform.

Section Bind.
Context {X Y : Type} (D : distribution X) (next : X -> distribution Y).

Definition bind_atoms : list (R * Y) :=
  flat_map
    (fun first => map (fun second => (fst first * fst second, snd second))
                      (atoms (next (snd first))))
    (atoms D).

Lemma bind_atoms_sum f :
  sum_of (fun atom => fst atom * f (snd atom)) bind_atoms = E[ x <- D | expect (next x) f ].
Proof.
  unfold bind_atoms, expect.
  induction (atoms D) as [| first rest IH]; simpl.
  - reflexivity.
  - rewrite sum_of_app, IH, sum_of_map, <- sum_of_scale.
    f_equal.
    apply sum_of_ext.
    intros second _.
    simpl.
    ring.
Qed.

Lemma bind_atoms_nonneg atom : In atom bind_atoms -> 0 <= fst atom.
Proof.
  intros (first & Hfirst & (second & <- & Hsecond)%in_map_iff)%in_flat_map.
  simpl.
  apply Rmult_le_pos; eapply weights_nonneg; eassumption.
Qed.

Lemma bind_atoms_total : sum_of fst bind_atoms = 1.
Proof.
  rewrite (sum_of_ext _ (fun atom => fst atom * 1)) by (intros; ring).
  rewrite (bind_atoms_sum (fun _ => 1)), (expect_ext D _ (fun _ => 1)).
  - apply expect_const.
  - intros x.
    apply expect_const.
Qed.

(** Draw [x] from [D], then the result from [next x]. *)
Definition bind : distribution Y :=
  {| atoms := bind_atoms; weights_nonneg := bind_atoms_nonneg; weights_total := bind_atoms_total |}.

Lemma expect_bind f : expect bind f = E[ x <- D | expect (next x) f ].
Proof. apply bind_atoms_sum. Qed.

Lemma possible_bind y : possible bind y -> exists x, possible D x /\ possible (next x) y.
Proof.
  intros (weight & Hweight & Hin).
  apply in_flat_map in Hin as ([w x] & Hfirst & ([w' y'] & Heq & Hsecond)%in_map_iff).
  pose proof (weights_nonneg _ _ Hfirst) as Hw.
  pose proof (weights_nonneg _ _ Hsecond) as Hw'.
  simpl in *.
  injection Heq as <- <-.
  exists x.
  split; [exists w | exists w']; split; auto; nra.
Qed.

End Bind.

(** The distribution of [g x]. *)
Definition image {X Y} (g : X -> Y) (D : distribution X) : distribution Y :=
  bind D (fun x => point (g x)).

Lemma expect_image {X Y} (g : X -> Y) D f : expect (image g D) f = E[ x <- D | f (g x) ].
Proof.
  unfold image.
  rewrite expect_bind.
  apply expect_ext.
  intros x.
  apply expect_point.
Qed.

Lemma possible_image {X Y} (g : X -> Y) D y :
  possible (image g D) y -> exists x, possible D x /\ y = g x.
Proof.
  intros (x & Hx & Hy%possible_point)%possible_bind.
  now exists x.
Qed.

(** The pair of [x], drawn from [D], and a draw from [next x]. *)
Definition joint {X Y} (D : distribution X) (next : X -> distribution Y) : distribution (X * Y) :=
  bind D (fun x => image (pair x) (next x)).

Lemma expect_joint {X Y} D (next : X -> distribution Y) f :
  expect (joint D next) f = E[ x <- D | E[ y <- next x | f (x, y) ] ].
Proof.
  unfold joint.
  rewrite expect_bind.
  apply expect_ext.
  intros x.
  apply expect_image.
Qed.
