(** The binary KL as the supremum of its tangent planes, and what follows from that. *)

From Iclbound Require Export Probability.Calculus Formulas.Kl.

Definition kl_tangent (q p a b : R) : R := q * a + (1 - q) * b + 1 - p * exp a - (1 - p) * exp b.

(** "kl(q, p) <= c", in a form that is linear in [q] and [p] and has no special cases. *)
Definition kl_within (q p c : R) : Prop := forall a b, kl_tangent q p a b <= c.

Lemma kl_tangent_same p a b : 0 <= p <= 1 -> kl_tangent p p a b <= 0.
Proof.
  intros Hp.
  pose proof (exp_ineq1_le a) as Ha.
  pose proof (exp_ineq1_le b) as Hb.
  unfold kl_tangent.
  nra.
Qed.

Lemma kl_term_tangent q p a : 0 <= q -> 0 < p -> q * a + q - p * exp a <= q * (ln q - ln p).
Proof.
  intros Hq Hp.
  pose proof (young q (a + ln p) Hq) as Hyoung.
  rewrite exp_plus, exp_ln in Hyoung; lra.
Qed.

Lemma kl_term_approached q p slack :
  0 <= q -> 0 < p -> 0 < slack -> exists a, q * (ln q - ln p) <= q * a + q - p * exp a + slack.
Proof.
  intros [Hq | <-] Hp Hslack.
  - exists (ln q - ln p).
    rewrite exp_minus, !exp_ln by assumption.
    replace (p * (q / p)) with q by (field; lra).
    lra.
  - exists (ln slack - ln p).
    rewrite exp_minus, !exp_ln by assumption.
    replace (p * (slack / p)) with slack by (field; lra).
    lra.
Qed.

Lemma kl_tangent_le q p a b : 0 <= q <= 1 -> kl_finite q p -> kl_tangent q p a b <= binary_kl q p.
Proof.
  intros Hq [Hp | ->].
  - pose proof (kl_term_tangent q p a) as Hheads.
    pose proof (kl_term_tangent (1 - q) (1 - p) b) as Htails.
    unfold kl_tangent, binary_kl.
    lra.
  - rewrite binary_kl_same.
    now apply kl_tangent_same.
Qed.

Lemma kl_within_nonneg q p c : kl_within q p c -> 0 <= c.
Proof.
  intros Hwithin.
  specialize (Hwithin 0 0).
  unfold kl_tangent in Hwithin.
  rewrite exp_0 in Hwithin.
  lra.
Qed.

Lemma kl_within_flip q p c : kl_within q p c -> kl_within (1 - q) (1 - p) c.
Proof.
  intros Hwithin a b.
  specialize (Hwithin b a).
  unfold kl_tangent in *.
  lra.
Qed.

Lemma kl_within_zero q c : 0 <= q -> kl_within q 0 c -> q = 0.
Proof.
  intros [Hq | Hq] Hwithin; [| auto].
  specialize (Hwithin ((c + 1) / q) 0).
  unfold kl_tangent in Hwithin.
  replace (q * ((c + 1) / q)) with (c + 1) in Hwithin by (field; lra).
  rewrite exp_0 in Hwithin.
  lra.
Qed.

Lemma kl_within_finite q p c : 0 <= q <= 1 -> 0 <= p <= 1 -> kl_within q p c -> kl_finite q p.
Proof.
  intros Hq Hp Hwithin.
  unfold kl_finite.
  destruct (Req_dec p 0) as [-> | Hnot_zero]; [apply kl_within_zero in Hwithin; lra |].
  destruct (Req_dec p 1) as [-> | Hnot_one]; [| lra].
  apply kl_within_flip in Hwithin.
  replace (1 - 1) with 0 in Hwithin by ring.
  apply kl_within_zero in Hwithin; lra.
Qed.

Theorem kl_within_iff q p c :
  0 <= q <= 1 -> 0 <= p <= 1 -> (kl_within q p c <-> kl_finite q p /\ binary_kl q p <= c).
Proof.
  intros Hq Hp.
  split.
  - intros Hwithin.
    pose proof (kl_within_finite q p c Hq Hp Hwithin) as Hfinite.
    split; [assumption |].
    destruct Hfinite as [Hinside | ->].
    + apply Rnot_lt_le.
      intros Hbeyond.
      set (slack := (binary_kl q p - c) / 4).
      destruct (kl_term_approached q p slack) as [a Ha]; try (unfold slack; lra).
      destruct (kl_term_approached (1 - q) (1 - p) slack) as [b Hb]; try (unfold slack; lra).
      specialize (Hwithin a b).
      unfold slack, kl_tangent, binary_kl in *.
      lra.
    + rewrite binary_kl_same.
      now apply kl_within_nonneg in Hwithin.
  - intros [Hfinite Hkl] a b.
    apply Rle_trans with (2 := Hkl).
    now apply kl_tangent_le.
Qed.

Lemma kl_within_upper q p c :
  0 <= q <= 1 -> 0 <= p <= 1 -> kl_within q p c -> p <= kl_inv_upper q c.
Proof.
  intros Hq Hp Hwithin.
  apply le_largest; [assumption |].
  now apply kl_within_iff.
Qed.

Lemma kl_inv_upper_at_most q c u :
  0 <= q <= 1 -> 0 <= u -> (forall p, 0 <= p <= 1 -> kl_within q p c -> p <= u) ->
  kl_inv_upper q c <= u.
Proof.
  intros Hq Hu Hall.
  apply largest_le; [assumption |].
  intros p Hp Hkl.
  apply Hall; [| apply kl_within_iff]; assumption.
Qed.

Lemma kl_inv_upper_monotone q q' c c' :
  0 <= q <= q' -> q' <= 1 -> c <= c' -> kl_inv_upper q c <= kl_inv_upper q' c'.
Proof.
  intros Hq Hq' Hc.
  apply Rle_trans with (2 := kl_inv_upper_budget_le q' c c' Hc).
  apply kl_inv_upper_at_most; [lra | apply kl_inv_upper_range |].
  intros p Hp Hwithin.
  pose proof (kl_within_nonneg _ _ _ Hwithin) as Hnonneg.
  destruct (Rle_lt_dec p q') as [Hbelow | Habove].
  - apply Rle_trans with (1 := Hbelow), kl_inv_upper_above; lra.
  - apply kl_within_upper; try lra.
    intros a b.
    specialize (Hwithin a b).
    pose proof (kl_tangent_same p a b Hp) as Hsame.
    unfold kl_tangent in *.
    destruct (Rle_lt_dec a b); nra.
Qed.

Lemma binary_kl_convex x y t p :
  0 <= x <= 1 -> 0 <= y <= 1 -> 0 <= t <= 1 -> 0 < p < 1 ->
  binary_kl ((1 - t) * x + t * y) p <= (1 - t) * binary_kl x p + t * binary_kl y p.
Proof.
  intros Hx Hy Ht Hp.
  apply kl_within_iff; [nra | lra |].
  intros a b.
  replace (kl_tangent _ p a b) with ((1 - t) * kl_tangent x p a b + t * kl_tangent y p a b)
    by (unfold kl_tangent; ring).
  apply Rplus_le_compat; apply Rmult_le_compat_l; try lra; apply kl_tangent_le; auto; now left.
Qed.

Lemma kl_within_pinsker q p c : 0 <= p <= 1 -> kl_within q p c -> 2 * (q - p) ^ 2 <= c.
Proof.
  intros Hp Hwithin.
  set (t := 4 * (q - p)).
  set (shift := p * t + t * t / 8).
  specialize (Hwithin (t + - shift) (- shift)).
  unfold kl_tangent in Hwithin.
  assert (Hmoment : exp (- shift) * (1 - p + p * exp t) <= exp (- shift) * exp shift).
  { apply Rmult_le_compat_l; [left; apply exp_pos | now apply coin_moment]. }
  rewrite <- exp_plus, Rplus_opp_l, exp_0 in Hmoment.
  rewrite exp_plus in Hwithin.
  set (scale := exp (- shift)) in *.
  set (tilt := exp t) in *.
  unfold shift, t in Hwithin.
  lra.
Qed.

Theorem binary_pinsker q p : 0 <= q <= 1 -> kl_finite q p -> 2 * (q - p) ^ 2 <= binary_kl q p.
Proof.
  intros Hq Hfinite.
  apply kl_within_pinsker.
  - destruct Hfinite; lra.
  - intros a b.
    now apply kl_tangent_le.
Qed.

(** * Two closed forms above the inverse *)

Lemma kl_inv_upper_le_sqrt q c : 0 <= q <= 1 -> kl_inv_upper q c <= q + sqrt (c / 2).
Proof.
  intros Hq.
  apply kl_inv_upper_at_most; [assumption | pose proof (sqrt_pos (c / 2)); lra |].
  intros p Hp Hsquare%kl_within_pinsker; [| assumption].
  enough (p - q <= sqrt (c / 2)) by lra.
  apply le_sqrt.
  lra.
Qed.

Lemma kl_inv_upper_le_linear q c lambda :
  0 <= q <= 1 -> 0 <= c -> 0 < lambda < 2 ->
  kl_inv_upper q c <= (lambda * q + c) / (lambda * (1 - lambda / 2)).
Proof.
  intros Hq Hc Hlambda.
  apply kl_inv_upper_at_most; [assumption | apply div_nonneg; nra |].
  intros p Hp Hwithin.
  specialize (Hwithin (- lambda) 0).
  unfold kl_tangent in Hwithin.
  rewrite exp_0 in Hwithin.
  assert (Hexp : exp (- lambda) <= 1 - lambda + lambda * lambda / 2).
  { eapply Rle_trans; [apply exp_le_quadratic with (limit := 0); lra | right; field]. }
  apply le_div_iff; nra.
Qed.
