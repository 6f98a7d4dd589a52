(** Risks of a randomised predictor, and the argument that every PAC-Bayes bound shares. *)

From Iclbound Require Export Probability.Iid Probability.Posterior Formulas.PacBayes.

(** The mean loss on a fresh example of a hypothesis drawn from [Q]. *)
Definition risk {H X} (data : distribution X) (loss : H -> X -> R) (Q : distribution H) : R :=
  E[ h <- Q | expect data (loss h) ].

Definition empirical_risk {H X} (loss : H -> X -> R) (Q : distribution H) (sample : list X) : R :=
  E[ h <- Q | average (loss h) sample ].

Definition mean_variance {H X} (data : distribution X) (loss : H -> X -> R) (Q : distribution H) :=
  E[ h <- Q | variance data (loss h) ].

(** Markov's inequality under the prior, then Donsker-Varadhan to reach every posterior. *)
Theorem pac_bayes {S H} (D : distribution S) (prior : distribution H) score moment delta :
  0 < delta -> (forall h, E[ s <- D | exp (score h s) ] <= moment) ->
  Pr[ s <- D | exists Q : posterior prior,
        KL Q + ln (1 / delta) + ln moment <= E[ h <- Q | score h s ] ] <= delta.
Proof.
  intros Hdelta Hmoment.
  eapply probability_within.
  - apply (exponential_markov D (fun s => ln E[ h <- prior | exp (score h s) ]) moment _ Hdelta).
    rewrite (expect_ext D _ (fun s => E[ h <- prior | exp (score h s) ]))
      by (intros; apply exp_ln, expect_exp_pos).
    rewrite expect_swap.
    apply expect_at_most.
    auto.
  - intros s _ [Q Hlarge].
    pose proof (donsker_varadhan Q (fun h => score h s)).
    lra.
Qed.

Lemma above_capped value bound : value <= 1 -> value > Rmin 1 bound -> value > bound.
Proof.
  unfold Rmin.
  destruct Rle_dec; lra.
Qed.

Section Risks.
Context {H X : Type} (data : distribution X) (loss : H -> X -> R).

Lemma risk_range Q : (forall h x, 0 <= loss h x <= 1) -> 0 <= risk data loss Q <= 1.
Proof.
  intros Hloss.
  apply expect_range.
  intros h.
  now apply expect_range.
Qed.

Lemma empirical_risk_range Q sample :
  (forall h x, 0 <= loss h x <= 1) -> 0 <= empirical_risk loss Q sample <= 1.
Proof.
  intros Hloss.
  apply expect_range.
  intros h.
  now apply average_range.
Qed.

(** The form used at a temperature [t] fixed before the data. *)
Lemma pac_bayes_tempered (prior : distribution H) (offset : H -> R) t n delta :
  (0 < n)%nat -> 0 < delta ->
  (forall h, E[ x <- data | exp (- t * loss h x) ] <= exp (- offset h)) ->
  Pr[ sample <- iid data n | exists Q : posterior prior,
        (KL Q + ln (1 / delta)) / INR n <= expect Q offset - t * empirical_risk loss Q sample ]
    <= delta.
Proof.
  intros Hn%lt_0_INR Hdelta Hmoment.
  eapply probability_within.
  - apply (pac_bayes _ prior (fun h => sum_of (fun x => offset h + - t * loss h x)) 1 _ Hdelta).
    intros h.
    apply iid_moment.
    rewrite (expect_ext _ _ _ (fun x => exp_plus _ _)), expect_scale.
    rewrite <- exp_0, <- (Rplus_opp_r (offset h)), exp_plus.
    apply Rmult_le_compat_l; [left; apply exp_pos | apply Hmoment].
  - intros sample Hlength%iid_length [Q Hlarge].
    exists Q.
    rewrite (expect_ext Q _ (fun h => (offset h - t * average (loss h) sample) * INR n)).
    + rewrite expect_scale_right, expect_minus, expect_scale, ln_1, Rplus_0_r.
      now apply div_le_iff.
    + intros h.
      unfold average.
      rewrite sum_of_affine, Hlength.
      field.
      lra.
Qed.

End Risks.
