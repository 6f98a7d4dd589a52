(** A mixture of finitely many candidates, given by its weights. *)

From Iclbound Require Export Bounds.Mixture Formulas.Weights.

Definition categorical count w (Hw : weights count w) : distribution nat.
Proof.
  refine {| atoms := map (fun i => (w i, i)) (seq 0 count) |}.
  - abstract (intros atom (i & <- & _)%in_map_iff; apply Hw).
  - abstract (rewrite sum_of_map; apply Hw).
Defined.

Lemma expect_categorical count w Hw f :
  expect (categorical count w Hw) f = total count (fun i => w i * f i).
Proof.
  unfold expect.
  simpl.
  now rewrite sum_of_map.
Qed.

(** Densities lose nothing: all weights that the prior supports make a posterior. *)
Lemma weights_posterior count prior (Hprior : weights count prior) w :
  weights count w -> (forall i, prior i = 0 -> w i = 0) ->
  exists Q : posterior (categorical count prior Hprior),
    KL Q = weights_kl count w prior /\ forall f, expect Q f = total count (fun i => w i * f i).
Proof.
  intros [Hnonneg Htotal] Hsupport.
  assert (Hratio : forall i, 0 <= w i / prior i /\ prior i * (w i / prior i) = w i).
  { intros i.
    destruct (proj1 Hprior i) as [Hpos | Hzero].
    - split; [now apply div_nonneg | field; lra].
    - rewrite Hsupport by auto.
      lra. }
  assert (Hone : E[ i <- categorical count prior Hprior | w i / prior i ] = 1).
  { rewrite expect_categorical, <- Htotal.
    apply sum_of_ext.
    intros i _.
    apply Hratio. }
  set (Q := {| density_nonneg := fun i => proj1 (Hratio i); density_total := Hone |}).
  assert (Hexpect : forall f, expect Q f = total count (fun i => w i * f i)).
  { intros f.
    rewrite expect_posterior, expect_categorical.
    apply sum_of_ext.
    intros i _.
    simpl.
    now rewrite <- Rmult_assoc, (proj2 (Hratio i)). }
  exists Q.
  split; [apply Hexpect | assumption].
Qed.

Theorem weighted_mixture_bound {X} data (loss : nat -> X -> R) count prior bets n delta :
  (forall i x, 0 <= loss i x <= 1) -> weights count prior ->
  (forall bet, In bet bets -> 0 < bet < 1) -> bets <> [] -> (0 < n)%nat -> 0 < delta ->
  Pr[ sample <- iid data n | exists w kl,
        weights count w /\ (forall i, prior i = 0 -> w i = 0) /\ weights_kl count w prior <= kl /\
        total count (fun i => w i * expect data (loss i)) >
        betting_mixture bets
          (fun bet => total count (fun i => w i * log_wealth bet (map (loss i) sample)))
          kl n delta ] <= delta.
Proof.
  intros Hloss Hprior Hbets Hsome Hn Hdelta.
  eapply probability_within.
  - rewrite iid_adapted.
    now apply (mixture_bound _ (categorical count prior Hprior) (fun i _ => loss i) bets).
  - intros sample <-%iid_length (w & kl & Hw & Hsupport & Hkl & Hmiss).
    destruct (weights_posterior count prior Hprior w Hw Hsupport) as (Q & HQ & Hexpect).
    assert (Hsample : sample <> []) by (intros ->; simpl in Hn; lia).
    exists (length sample), Q, kl.
    cbv zeta.
    rewrite firstn_all.
    split; [lra |].
    rewrite (expect_ext Q _ _ (fun i => running_risk_iid data (loss i) sample Hsample)), Hexpect.
    apply Rle_lt_trans with (2 := Hmiss), betting_mixture_monotone; auto; [lra |].
    intros bet _.
    rewrite Hexpect.
    apply sum_of_le.
    intros i _.
    rewrite observed_losses_iid.
    lra.
Qed.
