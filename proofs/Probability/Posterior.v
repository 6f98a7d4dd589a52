(** Posteriors, their divergence from the prior, and the Donsker-Varadhan inequality. *)

From Iclbound Require Export Probability.Distribution.

(** A posterior is given by its density against the prior. That covers every distribution whose
    divergence from the prior is finite. *)
Record posterior {H} (prior : distribution H) := {
  density : H -> R;
  density_nonneg : forall h, 0 <= density h;
  density_total : expect prior density = 1
}.
Arguments density {H prior}.
Arguments density_nonneg {H prior}.
Arguments density_total {H prior}.

Section Posterior.
Context {H : Type} {prior : distribution H} (Q : posterior prior).

Definition reweighted_atoms : list (R * H) :=
  map (fun atom => (fst atom * density Q (snd atom), snd atom)) (atoms prior).

Lemma reweighted_nonneg atom : In atom reweighted_atoms -> 0 <= fst atom.
Proof.
  intros (original & <- & Hin)%in_map_iff.
  apply Rmult_le_pos; [now apply (weights_nonneg prior) | apply density_nonneg].
Qed.

Lemma reweighted_total : sum_of fst reweighted_atoms = 1.
Proof.
  unfold reweighted_atoms.
  rewrite sum_of_map.
  apply (density_total Q).
Qed.

Definition law : distribution H :=
  {| atoms := reweighted_atoms;
     weights_nonneg := reweighted_nonneg;
     weights_total := reweighted_total |}.

End Posterior.

Coercion law : posterior >-> distribution.

(** KL(Q || prior). *)
Definition KL {H} {prior : distribution H} (Q : posterior prior) : R :=
  E[ h <- Q | ln (density Q h) ].

Section Divergence.
Context {H : Type} {prior : distribution H} (Q : posterior prior).

Lemma expect_posterior f : expect Q f = E[ h <- prior | density Q h * f h ].
Proof.
  unfold expect.
  simpl.
  unfold reweighted_atoms.
  rewrite sum_of_map.
  apply sum_of_ext.
  intros atom _.
  simpl.
  ring.
Qed.

Theorem donsker_varadhan f : expect Q f <= KL Q + ln E[ h <- prior | exp (f h) ].
Proof.
  pose proof (expect_exp_pos prior f) as Hmoment.
  set (moment := E[ h <- prior | exp (f h) ]) in *.
  unfold KL.
  rewrite !expect_posterior.
  apply Rle_trans with E[ h <- prior |
    density Q h * ln (density Q h) + (ln moment - 1) * density Q h + / moment * exp (f h) ].
  - apply expect_le.
    intros h.
    pose proof (young (density Q h) (f h - ln moment) (density_nonneg Q h)) as Hyoung.
    rewrite exp_minus, exp_ln in Hyoung; lra.
  - rewrite !expect_plus, !expect_scale, density_total.
    fold moment.
    rewrite Rinv_l; lra.
Qed.

Lemma KL_nonneg : 0 <= KL Q.
Proof.
  pose proof (donsker_varadhan (fun _ => 0)) as Hbound.
  rewrite !expect_const, ln_exp in Hbound.
  lra.
Qed.

End Divergence.

(** The prior, as a posterior that has learnt nothing. *)
Definition unchanged {H} (prior : distribution H) : posterior prior :=
  {| density := fun _ => 1;
     density_nonneg := fun _ => Rle_0_1;
     density_total := expect_const prior 1 |}.

Lemma expect_unchanged {H} (prior : distribution H) f : expect (unchanged prior) f = expect prior f.
Proof.
  rewrite expect_posterior.
  apply expect_ext.
  intros h.
  simpl.
  ring.
Qed.

Lemma KL_unchanged {H} (prior : distribution H) : KL (unchanged prior) = 0.
Proof.
  unfold KL.
  cbn [density unchanged].
  now rewrite expect_const, ln_1.
Qed.
