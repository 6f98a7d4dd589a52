(** Priors of any kind, continuous ones included, known only by their integral.

    Every finite [distribution] gives one, as does every probability measure (Lebesgue.v). *)

From Coq Require Import FunctionalExtensionality.
From Iclbound Require Export Probability.Events Probability.Posterior.

(** What the theorems use of an integral. [tame] stands for bounded and measurable. *)
Record integral (H : Type) := {
  integrable : (H -> R) -> Prop;
  tame : (H -> R) -> Prop;
  integrate : (H -> R) -> R;

  integrate_const a : integrable (fun _ => a) /\ integrate (fun _ => a) = a;
  integrate_linear a f g :
    integrable f -> integrable g ->
    integrable (fun h => a * f h + g h) /\
    integrate (fun h => a * f h + g h) = a * integrate f + integrate g;
  integrate_le f g :
    integrable f -> integrable g -> (forall h, f h <= g h) -> integrate f <= integrate g;

  tame_const a : tame (fun _ => a);
  tame_plus f g : tame f -> tame g -> tame (fun h => f h + g h);
  tame_times f g : tame f -> tame g -> tame (fun h => f h * g h);
  tame_exp f : tame f -> tame (fun h => exp (f h));
  tame_weighted q f : integrable q -> tame f -> integrable (fun h => q h * f h)
}.
Arguments integrable {H}.
Arguments tame {H}.
Arguments integrate {H}.

Definition has_integral {H} (prior : integral H) (f : H -> R) (value : R) : Prop :=
  integrable prior f /\ integrate prior f = value.

(** A density against the prior. That covers every distribution whose divergence is finite. *)
Record any_posterior {H} (prior : integral H) := {
  ratio : H -> R;
  ratio_nonneg h : 0 <= ratio h;
  ratio_total : has_integral prior ratio 1;
  divergence_finite : integrable prior (fun h => ratio h * ln (ratio h))
}.
Arguments ratio {H prior}.

Definition mean_under {H} {prior : integral H} (Q : any_posterior prior) (f : H -> R) : R :=
  integrate prior (fun h => ratio Q h * f h).

(** KL(Q || prior). *)
Definition any_KL {H} {prior : integral H} (Q : any_posterior prior) : R :=
  mean_under Q (fun h => ln (ratio Q h)).

Section Integral.
Context {H : Type} (prior : integral H).
Implicit Types f g : H -> R.

Lemma has_integral_ext f g a b :
  has_integral prior f a -> (forall h, f h = g h) -> a = b -> has_integral prior g b.
Proof. now intros Hf <-%functional_extensionality <-. Qed.

Lemma has_integral_linear c f g a b :
  has_integral prior f a -> has_integral prior g b ->
  has_integral prior (fun h => c * f h + g h) (c * a + b).
Proof.
  intros [Hf <-] [Hg <-].
  now apply integrate_linear.
Qed.

Lemma has_integral_le f g a b :
  has_integral prior f a -> has_integral prior g b -> (forall h, f h <= g h) -> a <= b.
Proof.
  intros [Hf <-] [Hg <-].
  now apply integrate_le.
Qed.

Lemma tame_ext f g : tame prior f -> (forall h, f h = g h) -> tame prior g.
Proof. now intros Hf <-%functional_extensionality. Qed.

Lemma tame_minus f g : tame prior f -> tame prior g -> tame prior (fun h => f h - g h).
Proof.
  intros Hf Hg.
  apply tame_ext with (fun h => f h + -1 * g h); [| intros; ring].
  auto using tame_plus, tame_times, tame_const.
Qed.

Lemma tame_sum {I} (f : H -> I -> R) items :
  (forall i, tame prior (fun h => f h i)) -> tame prior (fun h => sum_of (f h) items).
Proof. induction items; simpl; auto using tame_plus, tame_const. Qed.

Lemma tame_expect {X} (D : distribution X) (f : H -> X -> R) :
  (forall x, tame prior (fun h => f h x)) -> tame prior (fun h => expect D (f h)).
Proof.
  intros Hf.
  apply tame_sum.
  auto using tame_times, tame_const.
Qed.

Lemma tame_average {X} (f : H -> X -> R) items :
  (forall x, tame prior (fun h => f h x)) -> tame prior (fun h => average (f h) items).
Proof.
  intros Hf.
  apply tame_times; [now apply tame_sum | apply tame_const].
Qed.

Lemma tame_variance {X} (D : distribution X) (f : H -> X -> R) :
  (forall x, tame prior (fun h => f h x)) -> tame prior (fun h => variance D (f h)).
Proof.
  intros Hf.
  apply tame_expect.
  simpl.
  auto 6 using tame_times, tame_minus, tame_const, tame_expect.
Qed.

Lemma tame_integral f : tame prior f -> has_integral prior f (integrate prior f).
Proof.
  intros Hf.
  split; [| reflexivity].
  replace f with (fun h => 1 * f h) by (apply functional_extensionality; intros; ring).
  apply tame_weighted; [apply integrate_const | assumption].
Qed.

(** Markov's inequality after Fubini's theorem, which for finitely many outcomes is linearity.
    Only a function below [F] is integrated, so [F] itself need not be measurable. *)
Lemma integral_markov {S} (D : distribution S) (F : H -> S -> R) (A : S -> Prop) level moment :
  (forall h s, 0 <= F h s) -> (forall h, expect D (F h) <= moment) ->
  (forall s, possible D s -> A s ->
     exists g a, has_integral prior g a /\ level <= a /\ forall h, g h <= F h s) ->
  level * probability D A <= moment.
Proof.
  intros HF Hmoment Hlarge.
  assert (Hsum : forall some, incl some (atoms D) -> exists g a,
    has_integral prior g a /\ level * sum_of (fun s => fst s * indicator (A (snd s))) some <= a /\
    forall h, g h <= sum_of (fun s => fst s * F h (snd s)) some).
  { induction some as [| [weight s] rest IH]; simpl.
    - exists (fun _ => 0), 0.
      split; [apply integrate_const | split; intros; lra].
    - intros [Hin (g & a & Hg & Ha & Hbelow)%IH]%incl_cons_inv.
      pose proof (weights_nonneg D _ Hin) as Hweight.
      simpl in Hweight.
      destruct (classic (0 < weight /\ A s)) as [[Hpos HA] | Hnot].
      + destruct (Hlarge s) as (f & b & Hf & Hb & Hunder); [now exists weight | assumption |].
        exists (fun h => weight * f h + g h), (weight * b + a).
        rewrite indicator_true by assumption.
        split; [now apply has_integral_linear | split; [nra |]].
        intros h.
        apply Rplus_le_compat; [now apply Rmult_le_compat_l | apply Hbelow].
      + exists g, a.
        split; [assumption | split].
        * destruct Hweight as [Hpos | <-]; [rewrite indicator_false by tauto |]; lra.
        * intros h.
          specialize (Hbelow h).
          specialize (HF h s).
          nra. }
  destruct (Hsum _ (incl_refl _)) as (g & a & Hg & Ha & Hbelow).
  apply Rle_trans with (1 := Ha), (has_integral_le _ _ _ _ Hg (integrate_const _ prior moment)).
  intros h.
  apply Rle_trans with (1 := Hbelow h), Hmoment.
Qed.

End Integral.

#[export] Hint Resolve tame_const tame_plus tame_minus tame_times tame_exp : tame.
#[export] Hint Resolve tame_expect tame_average tame_variance : tame.

Section Posterior.
Context {H : Type} {prior : integral H} (Q : any_posterior prior).
Implicit Types f g : H -> R.

Lemma mean_under_exists f :
  tame prior f -> has_integral prior (fun h => ratio Q h * f h) (mean_under Q f).
Proof.
  intros Hf.
  split; [apply tame_weighted; [apply ratio_total | assumption] | reflexivity].
Qed.

Lemma mean_under_const a : mean_under Q (fun _ => a) = a.
Proof.
  pose proof (has_integral_linear _ a _ _ _ _ (ratio_total _ Q) (integrate_const _ prior 0)) as Ha.
  apply (has_integral_ext _ _ (fun h => ratio Q h * a) _ a Ha); intros; ring.
Qed.

Lemma mean_under_linear a f g :
  tame prior f -> tame prior g ->
  mean_under Q (fun h => a * f h + g h) = a * mean_under Q f + mean_under Q g.
Proof.
  intros Hf%mean_under_exists Hg%mean_under_exists.
  apply (has_integral_ext _ _ (fun h => ratio Q h * (a * f h + g h)) _ _
           (has_integral_linear _ a _ _ _ _ Hf Hg)); intros; ring.
Qed.

Lemma mean_under_le f g :
  tame prior f -> tame prior g -> (forall h, f h <= g h) -> mean_under Q f <= mean_under Q g.
Proof.
  intros Hf%mean_under_exists Hg%mean_under_exists Hle.
  apply (has_integral_le _ _ _ _ _ Hf Hg).
  auto using Rmult_le_compat_l, ratio_nonneg.
Qed.

Lemma mean_under_range f : tame prior f -> (forall h, 0 <= f h <= 1) -> 0 <= mean_under Q f <= 1.
Proof.
  intros Hf Hrange.
  rewrite <- (mean_under_const 0), <- (mean_under_const 1).
  split; apply mean_under_le; auto with tame; apply Hrange.
Qed.

Theorem any_donsker_varadhan f :
  tame prior f -> exp (mean_under Q f - any_KL Q) <= integrate prior (fun h => exp (f h)).
Proof.
  intros Hf.
  set (gain := mean_under Q f - any_KL Q).
  pose proof (exp_pos gain) as Hpos.
  assert (Hkl : has_integral prior _ (any_KL Q)) by exact (conj (divergence_finite _ Q) eq_refl).
  assert (Hyoung : mean_under Q f <=
    / exp gain * integrate prior (fun h => exp (f h)) + ((gain - 1) * 1 + any_KL Q)).
  { eapply has_integral_le; [now apply mean_under_exists | |].
    - apply has_integral_linear; [now apply tame_integral, tame_exp |].
      apply has_integral_linear; [apply (ratio_total _ Q) | exact Hkl].
    - intros h.
      pose proof (young (ratio Q h) (f h - gain) (ratio_nonneg _ Q h)) as Hpoint.
      rewrite exp_minus in Hpoint.
      lra. }
  rewrite <- (Rmult_1_l (exp gain)).
  apply le_div_iff; [assumption |].
  unfold gain in *.
  lra.
Qed.

Lemma any_KL_nonneg : 0 <= any_KL Q.
Proof.
  pose proof (any_donsker_varadhan _ (tame_const _ prior 0)) as Hbound.
  rewrite mean_under_const, (proj2 (integrate_const _ prior _)) in Hbound.
  apply Rnot_lt_le.
  intros Hnegative.
  apply (Rle_not_lt _ _ Hbound), exp_increasing.
  lra.
Qed.

End Posterior.

(** * Finite priors *)

Definition finite_integral {H} (D : distribution H) : integral H.
Proof.
  refine {| integrable _ := True; tame _ := True; integrate := expect D |}; trivial.
  - abstract (auto using expect_const).
  - abstract (intros; now rewrite expect_plus, expect_scale).
  - abstract (auto using expect_le).
Defined.

Definition finite_posterior {H} {prior : distribution H} (Q : posterior prior) :=
  Build_any_posterior H (finite_integral prior) (density Q) (density_nonneg Q)
    (conj I (density_total Q)) I.

Lemma mean_under_finite {H} {prior : distribution H} (Q : posterior prior) f :
  mean_under (finite_posterior Q) f = expect Q f.
Proof. symmetry. apply expect_posterior. Qed.
