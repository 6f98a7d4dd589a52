(** The largest risk that passes a test: how every bound without a closed form is defined. *)

From Iclbound Require Export Probability.RealFacts.

Section Largest.
Variable passes : R -> Prop.

Let candidate p := p = 0 \/ (0 <= p <= 1 /\ passes p).

Lemma candidates_bounded : bound candidate.
Proof.
  exists 1.
  intros p [-> | [Hp _]]; lra.
Qed.

(** The supremum of the [p] in [0, 1] that pass, and 0 if none does. *)
Definition largest : R :=
  proj1_sig (completeness candidate candidates_bounded (ex_intro _ 0 (or_introl eq_refl))).

Lemma largest_is_lub : is_lub candidate largest.
Proof.
  unfold largest.
  apply proj2_sig.
Qed.

Lemma le_largest p : 0 <= p <= 1 -> passes p -> p <= largest.
Proof.
  intros Hp Hpasses.
  apply largest_is_lub.
  now right.
Qed.

Lemma largest_le u : 0 <= u -> (forall p, 0 <= p <= 1 -> passes p -> p <= u) -> largest <= u.
Proof.
  intros Hu Hall.
  apply largest_is_lub.
  intros p [-> | [Hp Hpasses]]; auto.
Qed.

Lemma largest_range : 0 <= largest <= 1.
Proof.
  split.
  - apply largest_is_lub.
    now left.
  - apply largest_le; intros; lra.
Qed.

End Largest.

Lemma largest_monotone (narrow wide : R -> Prop) :
  (forall p, 0 <= p <= 1 -> narrow p -> wide p) -> largest narrow <= largest wide.
Proof.
  intros Hwider.
  apply largest_le; [apply largest_range |].
  intros p Hp Hpasses.
  apply le_largest; auto.
Qed.

#[global] Opaque largest.
