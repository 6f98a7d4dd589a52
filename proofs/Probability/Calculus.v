(** The two inequalities about [exp] that need derivatives. *)

From Iclbound Require Export Probability.RealFacts.

(** Finds the derivative by the usual rules, and leaves their side conditions. *)
Local Ltac differentiate :=
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun x => @?f x + @?g x) _ _ =>
      eapply (derivable_pt_lim_plus f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x - @?g x) _ _ =>
      eapply (derivable_pt_lim_minus f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x * @?g x) _ _ =>
      eapply (derivable_pt_lim_mult f g); differentiate
  | |- derivable_pt_lim (fun x => @?f x / @?g x) _ _ =>
      eapply (derivable_pt_lim_div f g); [differentiate | differentiate |]
  | |- derivable_pt_lim (fun x => exp x) _ _ => apply derivable_pt_lim_exp
  | |- derivable_pt_lim (fun x => ln (@?f x)) _ _ =>
      eapply (derivable_pt_lim_comp f ln); [differentiate | apply derivable_pt_lim_ln]
  end.

Lemma derivative_equal f x slope slope' :
  derivable_pt_lim f x slope -> slope = slope' -> derivable_pt_lim f x slope'.
Proof. now intros Hslope <-. Qed.

Lemma mean_value f f' x :
  (forall y, derivable_pt_lim f y (f' y)) -> exists c, 0 <= c * x /\ f x = f 0 + f' c * x.
Proof.
  intros Hderivative.
  destruct (Rtotal_order x 0) as [Hx | [-> | Hx]].
  - destruct (MVT_cor2 f f' x 0) as (c & Hslope & Hc); auto.
    exists c.
    split; nra.
  - exists 0.
    split; lra.
  - destruct (MVT_cor2 f f' 0 x) as (c & Hslope & Hc); auto.
    exists c.
    split; nra.
Qed.

Lemma convex_flat_at_zero f f' f'' x :
  (forall y, derivable_pt_lim f y (f' y)) -> (forall y, derivable_pt_lim f' y (f'' y)) ->
  (forall y, 0 <= f'' y) -> f 0 = 0 -> f' 0 = 0 -> 0 <= f x.
Proof.
  intros Hfirst Hsecond Hconvex Hvalue Hflat.
  destruct (mean_value f f' x Hfirst) as (c & Hsign & ->).
  destruct (mean_value f' f'' c Hsecond) as (d & _ & ->).
  rewrite Hvalue, Hflat.
  specialize (Hconvex d).
  nra.
Qed.

(** Hoeffding's lemma for a coin. *)
Lemma coin_moment p t : 0 <= p <= 1 -> 1 - p + p * exp t <= exp (p * t + t * t / 8).
Proof.
  intros Hp.
  assert (Hpos : forall x, 0 < 1 - p + p * exp x) by (intros x; pose proof (exp_pos x); nra).
  rewrite <- (exp_ln _ (Hpos t)).
  apply exp_le.
  enough (0 <= p * t + t * t / 8 - ln (1 - p + p * exp t)) by lra.
  apply convex_flat_at_zero
    with (f := fun x => p * x + x * x / 8 - ln (1 - p + p * exp x))
         (f' := fun x => p + x / 4 - p * exp x / (1 - p + p * exp x))
         (f'' := fun x => (p * exp x / (1 - p + p * exp x) - 1 / 2) ^ 2).
  - intros y.
    specialize (Hpos y).
    eapply derivative_equal; [differentiate; lra | unfold Rsqr; field; lra].
  - intros y.
    specialize (Hpos y).
    eapply derivative_equal; [differentiate; lra | unfold Rsqr; field; lra].
  - intros y.
    apply pow2_ge_0.
  - rewrite exp_0.
    replace (1 - p + p * 1) with 1 by ring.
    rewrite ln_1.
    lra.
  - rewrite exp_0.
    field.
    lra.
Qed.

Lemma exp_le_quadratic x limit :
  x <= limit -> limit < 3 -> exp x <= 1 + x + x * x / (2 * (1 - limit / 3)).
Proof.
  intros Hx Hlimit.
  assert (Hpade : 0 <= 6 + 4 * x + x * x - (6 - 2 * x) * exp x).
  { apply convex_flat_at_zero
      with (f := fun x => 6 + 4 * x + x * x - (6 - 2 * x) * exp x)
           (f' := fun x => 4 + 2 * x - (4 - 2 * x) * exp x)
           (f'' := fun x => 2 - (2 - 2 * x) * exp x).
    - intros y.
      eapply derivative_equal; [differentiate | cbv beta; ring].
    - intros y.
      eapply derivative_equal; [differentiate | cbv beta; ring].
    - intros y.
      pose proof (exp_tangent y 0) as Htangent.
      rewrite exp_0 in Htangent.
      lra.
    - rewrite exp_0.
      ring.
    - rewrite exp_0.
      ring. }
  enough (exp x - 1 - x <= x * x / (2 * (1 - limit / 3))) by lra.
  pose proof (exp_ineq1_le x) as Hline.
  apply le_div_iff; nra.
Qed.
