(** Bounds on every candidate that a prior weighs, however many there are and however the listed
    ones were found. Candidate [h] gets the share [delta * P h]. *)

From Iclbound Require Export Certificates.Shared.Estimator.

Record plan := { n : N; delta : number }.

(** Each finding comes with the logarithm of its candidate's weight. *)
Record certificate (E : Type) := { planned :> plan; uppers : list (number * finding E) }.
Arguments planned {E}.
Arguments uppers {E}.

(** The weights of any distinct candidates add up to at most 1. *)
Definition is_prior {H} (weight : H -> R) : Prop :=
  forall listed, NoDup listed -> sum_of weight listed <= 1.

(** Finitely many samples need only finitely many witnesses. *)
Lemma finitely_many_witnesses {S H} (A : H -> S -> Prop) (samples : list S) :
  exists listed, NoDup listed /\
    forall s, In s samples -> (exists h, A h s) -> exists h, In h listed /\ A h s.
Proof.
  induction samples as [| first rest (listed & Hdistinct & IH)].
  - now exists []; split; [constructor |].
  - destruct (classic (exists h, ~ In h listed /\ A h first)) as [(h & Hnew & Hh) | Hnone].
    + exists (h :: listed).
      split; [now constructor |].
      intros s [<- | Hs] Hsome; [now exists h; split; [left |] |].
      destruct (IH s Hs Hsome) as (other & Hin & Hother).
      now exists other; split; [right |].
    + exists listed.
      split; [assumption |].
      intros s [<- | Hs] [h Hh]; [| eauto].
      destruct (classic (In h listed)); [eauto | contradict Hnone; eauto].
Qed.

Theorem union_bound_prior {S H} (D : distribution S) (A : H -> S -> Prop) weight total :
  0 <= total -> is_prior weight -> (forall h, probability D (A h) <= total * weight h) ->
  Pr[ s <- D | exists h, A h s ] <= total.
Proof.
  intros Htotal Hprior Hrare.
  destruct (finitely_many_witnesses A (map snd (atoms D))) as (listed & Hdistinct & Hwitness).
  apply Rle_trans with (sum_of (fun h => total * weight h) listed).
  - apply probability_within with (1 := union_bound_list D A _ listed (fun h _ => Hrare h)).
    intros s (mass & _ & Hatom).
    apply Hwitness, (in_map snd _ _ Hatom).
  - rewrite sum_of_scale.
    specialize (Hprior listed Hdistinct).
    nra.
Qed.

Section Weighted.
Context {E : Type} (method : estimator E).

Definition condition (c : certificate E) : Prop :=
  clause "shares" (0 < real (delta c)) /\
  clause "prior" (value (sum_term (fun one => Exp (Exact (fst one))) (uppers c)) <= 1) /\
  clause "uppers"
    (Forall (fun one => supports method Upper (n c) (real (delta c) * exp (real (fst one)))
                          (seen (snd one)) (real (claimed (snd one))))
       (uppers c)).

Section Experiment.
Context {H X : Type} (data : distribution X) (loss : H -> X -> R) (weight : H -> R).

Definition unlucky (p : plan) (sample : list X) : Prop :=
  exists h, misses method data Upper (real (delta p) * weight h) (loss h) sample.

Definition claims (c : certificate E) (sample : list X) : Prop :=
  forall h log_weight f, In (log_weight, f) (uppers c) -> weight h = exp (real log_weight) ->
  length sample = N.to_nat (n c) -> shows method Upper (seen f) (map (loss h) sample) ->
  expect data (loss h) <= real (claimed f).

End Experiment.

(** The first part says that one prior can give all the listed weights, as [claims] supposes. *)
Definition statement (c : certificate E) : Prop :=
  sum_of (fun one => exp (real (fst one))) (uppers c) <= 1 /\
  forall H X (data : distribution X) (loss : H -> X -> R) weight,
  (forall h x, admits method (loss h x)) -> (forall h, 0 <= weight h) -> is_prior weight ->
  guarantee (iid data (N.to_nat (n c))) (unlucky data loss weight c) (real (delta c))
    (claims data loss weight c).

Lemma weighted_sound c : condition c -> statement c.
Proof.
  intros (Hdelta & Hlisted & Huppers).
  unfold clause in Hdelta, Hlisted.
  rewrite value_sum in Hlisted.
  split; [exact Hlisted |].
  intros H X data loss weight Hloss Hweight Hprior.
  split.
  - apply union_bound_prior with weight; [lra | assumption |].
    intros h.
    apply misses_rarely; [trivial |].
    apply Rmult_le_pos; [lra | trivial].
  - intros sample Hlucky h log_weight f Hin Hweighs Hlength Hshows.
    apply Forall_forall with (2 := Hin) in Huppers.
    apply (supported_bound method data (loss h) (Hloss h) Upper) with (5 := Huppers) (2 := Hlength).
    + contradict Hlucky.
      exists h.
      now rewrite Hweighs.
    + assumption.
    + apply Rmult_lt_0_compat; [assumption | apply exp_pos].
Qed.

End Weighted.
