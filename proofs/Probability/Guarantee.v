(** The form of every certificate's theorem. *)

From Iclbound Require Export Probability.Events.

(** [unlucky] has probability at most [delta], and on every other sample the [claims] are true.

    A method defines [unlucky] from its plan alone, which is fixed before the data. So whatever
    certificates one might have made from that plan, they are all right or the sample is unlucky. *)
Definition guarantee {S} (D : distribution S) (unlucky : S -> Prop) delta (claims : S -> Prop) :=
  probability D unlucky <= delta /\ forall sample, ~ unlucky sample -> claims sample.

(** [result] is distributed as [D] when the whole experiment is distributed as [world]. *)
Definition has_law {W S} (world : distribution W) (result : W -> S) (D : distribution S) : Prop :=
  forall event, Pr[ w <- world | event (result w) ] = probability D event.

(** What a plan fixes, such as its prompts, may itself be drawn first. *)
Theorem guarantee_after {P S} (first : distribution P) (D : distribution S) unlucky delta claims :
  (forall drawn, guarantee D (unlucky drawn) delta (claims drawn)) ->
  guarantee (joint first (fun _ => D)) (fun both => unlucky (fst both) (snd both)) delta
    (fun both => claims (fst both) (snd both)).
Proof.
  intros Heach.
  split.
  - rewrite probability_joint.
    apply expect_at_most.
    intros drawn _.
    apply (Heach drawn).
  - intros [drawn sample].
    apply (Heach drawn).
Qed.

(** Certificates of any two kinds may share a [delta], however they depend on each other. *)
Theorem guarantees_together {S} (D : distribution S) unlucky unlucky' delta delta' claims claims' :
  guarantee D unlucky delta claims -> guarantee D unlucky' delta' claims' ->
  guarantee D (fun s => unlucky s \/ unlucky' s) (delta + delta') (fun s => claims s /\ claims' s).
Proof.
  intros [Hrare Hclaims] [Hrare' Hclaims'].
  split; [now apply union_bound |].
  split; auto.
Qed.
