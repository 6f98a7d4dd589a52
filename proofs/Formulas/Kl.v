(** The KL divergence between two coins, its inverses, and the Gaussian KL. *)

From Iclbound Require Export Probability.Sums Formulas.Largest.

(** Coq's [ln 0] is 0. That makes [0 ln 0] right, so this is the divergence wherever
    [kl_finite q p] holds. Elsewhere the divergence is infinite and this value means nothing. *)
Definition binary_kl (q p : R) : R :=
  q * (ln q - ln p) + (1 - q) * (ln (1 - q) - ln (1 - p)).

Definition kl_finite (q p : R) : Prop := 0 < p < 1 \/ p = q.

Definition kl_inv_upper (q c : R) : R := largest (fun p => kl_finite q p /\ binary_kl q p <= c).

Definition kl_inv_lower (q c : R) : R := 1 - kl_inv_upper (1 - q) c.

(** One coordinate of KL(N(mean, var) || N(prior_mean, prior_var)), for positive variances. *)
Definition gaussian_kl_term (mean var prior_mean prior_var : R) : R :=
  ((var + (mean - prior_mean) ^ 2) / prior_var - 1 - ln (var / prior_var)) / 2.

Definition gaussian_kl (coordinates : list (R * R * R * R)) : R :=
  sum_of (fun '(mean, var, prior_mean, prior_var) => gaussian_kl_term mean var prior_mean prior_var)
    coordinates.

Lemma binary_kl_same q : binary_kl q q = 0.
Proof.
  unfold binary_kl.
  ring.
Qed.

Lemma binary_kl_increasing q u p :
  q <= u -> 0 < u < p -> p < 1 -> binary_kl q u < binary_kl q p.
Proof.
  intros Hq Hu Hp.
  assert (Hheads : u * (ln p - ln u) < p - u) by (apply ln_tangent_strict; lra).
  assert (Htails : (1 - u) * (ln (1 - p) - ln (1 - u)) < (1 - p) - (1 - u))
    by (apply ln_tangent_strict; lra).
  assert (Hup : ln u < ln p) by (apply ln_increasing; lra).
  assert (Hdown : ln (1 - p) < ln (1 - u)) by (apply ln_increasing; lra).
  assert (Hodds : 0 <= (u - q) * (ln p - ln u + (ln (1 - u) - ln (1 - p))))
    by (apply Rmult_le_pos; lra).
  unfold binary_kl.
  lra.
Qed.

Lemma kl_inv_upper_range q c : 0 <= kl_inv_upper q c <= 1.
Proof. apply largest_range. Qed.

(** * One evaluation of [binary_kl] places a number on either side of an inverse *)

Lemma kl_inv_upper_le q c u : q <= u -> 0 < u < 1 -> c <= binary_kl q u -> kl_inv_upper q c <= u.
Proof.
  intros Hq Hu Hc.
  apply largest_le; [lra |].
  intros p _ [[Hp | ->] Hkl]; [| assumption].
  apply Rnot_lt_le.
  intros Hbeyond.
  assert (binary_kl q u < binary_kl q p) by (apply binary_kl_increasing; lra).
  lra.
Qed.

Lemma le_kl_inv_upper q c u : 0 < u < 1 -> binary_kl q u <= c -> u <= kl_inv_upper q c.
Proof.
  intros Hu Hc.
  apply le_largest; [lra |].
  split; [now left | assumption].
Qed.

Lemma kl_inv_upper_above q c : 0 <= q <= 1 -> 0 <= c -> q <= kl_inv_upper q c.
Proof.
  intros Hq Hc.
  apply le_largest; [assumption |].
  rewrite binary_kl_same.
  split; [now right | assumption].
Qed.

Lemma kl_inv_upper_zero_budget q : 0 <= q <= 1 -> kl_inv_upper q 0 = q.
Proof.
  intros Hq.
  apply Rle_antisym; [| apply kl_inv_upper_above; lra].
  apply largest_le; [lra |].
  intros p _ [[Hp | ->] Hkl]; [| lra].
  apply Rnot_lt_le.
  intros Hbeyond.
  destruct (Req_dec q 0) as [-> | Hpositive].
  - assert (Hlog : ln (1 - p) <= 1 - p - 1) by (apply ln_le_minus_one; lra).
    unfold binary_kl in Hkl.
    rewrite Rminus_0_r, ln_1 in Hkl.
    lra.
  - assert (Hgrows : binary_kl q q < binary_kl q p) by (apply binary_kl_increasing; lra).
    rewrite binary_kl_same in Hgrows.
    lra.
Qed.

Lemma kl_inv_upper_budget_le q c c' : c <= c' -> kl_inv_upper q c <= kl_inv_upper q c'.
Proof.
  intros Hc.
  apply largest_monotone.
  intros p _ [Hfinite Hkl].
  split; [assumption | lra].
Qed.

Lemma kl_inv_lower_range q c : 0 <= kl_inv_lower q c <= 1.
Proof.
  pose proof (kl_inv_upper_range (1 - q) c).
  unfold kl_inv_lower.
  lra.
Qed.

Lemma kl_inv_lower_zero_budget q : 0 <= q <= 1 -> kl_inv_lower q 0 = q.
Proof.
  intros Hq.
  unfold kl_inv_lower.
  rewrite kl_inv_upper_zero_budget; lra.
Qed.
