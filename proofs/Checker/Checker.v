(** The checker: claims about the formulas as data, a function that decides them by interval
    arithmetic, and the theorem that what it accepts is true. *)

From Iclbound Require Export Checker.Path Checker.Counts Formulas.PacBayes.
From Iclbound Require Formulas.Icl Formulas.Teacher.

(** [via], [bet] and [turn] are hints: a bad one loses a proof, and never changes a meaning. *)
Inductive quantity :=
  | Closed (t : term)
  | Complement (x : quantity)
  | Centred (x : quantity)
  | KlInverse (q c : term)
  | Chained (q inner outer via : term)
  | BinomialUpper (errors n : N) (delta : term)
  | BinomialLower (errors n : N) (delta : term)
  | BettingUpper (runs : sample) (delta bet : term)
  | BettingLower (runs : sample) (delta bet : term)
  | Single (bets : list number) (runs : sample) (kl delta : term)
  | Weighted (bets : list number) (count : N) (w : list number) (table : list sample)
      (kl : term) (n : N) (delta : term).

Fixpoint exact_value (x : quantity) : R :=
  match x with
  | Closed t => value t
  | Complement x => 1 - exact_value x
  | Centred x => 2 * exact_value x - 1
  | KlInverse q c => kl_inv_upper (value q) (value c)
  | Chained q inner outer _ => kl_inv_upper (kl_inv_upper (value q) (value inner)) (value outer)
  | BinomialUpper errors n delta => binomial_upper (N.to_nat errors) (N.to_nat n) (value delta)
  | BinomialLower errors n delta => binomial_lower (N.to_nat errors) (N.to_nat n) (value delta)
  | BettingUpper runs delta _ => betting (losses runs) (value delta)
  | BettingLower runs delta _ => betting_lower (losses runs) (value delta)
  | Single bets runs kl delta =>
      betting_mixture (map real bets) (fun bet => log_wealth bet (losses runs))
        (value kl) (length (losses runs)) (value delta)
  | Weighted bets count w table kl n delta =>
      betting_mixture (map real bets) (weighted_growth count w table)
        (value kl) (N.to_nat n) (value delta)
  end.

Inductive claim :=
  | AtMost (x : quantity) (u : term)
  | AtLeast (x : quantity) (u : term)
  | Admissible (count : N) (w masses : list number) (mass kl : term)
  | CoversPath (bets : list number) (steps : list (number * number)) (delta : term)
  | LeastCount (threshold : term) (k : Z)
  | Implicit (ambiguity epsilon delta : term) (k : Z)
  | Crossover (risk ambiguity delta : term) (k : Z)
  | NoCrossover (risk ambiguity delta : term) (turn : Z)
  | BestSplit (ambiguity gain : term) (k : Z) (delta : term) (k1 : Z).

Definition meaning (c : claim) : Prop :=
  match c with
  | AtMost x u => exact_value x <= value u
  | AtLeast x u => value u <= exact_value x
  | Admissible count w masses mass kl =>
      admissible (N.to_nat count) (entry w) (shares_of masses (value mass)) (value kl)
  | CoversPath bets steps delta => covers_path (map real bets) steps (value delta)
  | LeastCount threshold k => Icl.least_count (value threshold) = k
  | Implicit ambiguity epsilon delta k =>
      Icl.implicit_fast_rate_sample_complexity (value ambiguity) (value epsilon) (value delta) k
  | Crossover risk ambiguity delta k => Icl.crossover (value risk) (value ambiguity) (value delta) k
  | NoCrossover risk ambiguity delta _ =>
      forall k, ~ Icl.crossover (value risk) (value ambiguity) (value delta) k
  | BestSplit ambiguity gain k delta k1 =>
      Icl.best_split (value ambiguity) (value gain) k (value delta) k1
  end.

(** * Deciding *)

Fixpoint place (x : quantity) : placing :=
  match x with
  | Closed t => closed t
  | Complement x => complement (place x)
  | Centred x => centred (place x)
  | KlInverse q c => kl_inverse q c
  | Chained q inner outer via => chained q inner outer via
  | BinomialUpper errors n delta => binomial_root errors n delta
  | BinomialLower errors n delta => complement (binomial_root (n - errors) n delta)
  | BettingUpper runs delta bet => wager 0 1 runs delta bet
  | BettingLower runs delta bet => complement (wager 1 (- (1)) runs delta bet)
  | Single bets runs kl delta => single bets runs kl delta
  | Weighted bets count w table kl n delta => weighted bets count w table kl n delta
  end.

Lemma place_sound x : places (place x) (exact_value x).
Proof.
  induction x; cbn [place exact_value].
  - apply closed_places.
  - now apply complement_places.
  - now apply centred_places.
  - apply kl_inverse_places.
  - apply chained_places.
  - apply binomial_root_places.
  - apply complement_places.
    rewrite <- Nnat.N2Nat.inj_sub.
    apply binomial_root_places.
  - apply wager_upper_places.
  - apply wager_lower_places.
  - apply single_places.
  - apply weighted_places.
Qed.

Definition check_at (precision : positive) (c : claim) : verdict :=
  let bits := F.PtoP precision in
  match c with
  | AtMost x u => decide bits (at_most (place x) u)
  | AtLeast x u => decide bits (at_least (place x) u)
  | Admissible count w masses mass kl => decide bits (admissible_test count w masses mass kl)
  | CoversPath bets steps delta => decide_path bits bets delta steps
  | LeastCount threshold k => decide bits (ceiling_test threshold k)
  | Implicit ambiguity epsilon delta k => decide bits (implicit_test ambiguity epsilon delta k)
  | Crossover risk ambiguity delta k => decide bits (crossover_test risk ambiguity delta k)
  | NoCrossover risk ambiguity delta turn =>
      decide bits (no_crossover_test risk ambiguity delta turn)
  | BestSplit ambiguity gain k delta k1 => decide bits (split_test ambiguity gain k delta k1)
  end.

Lemma check_at_sound precision c : check_at precision c = Proved -> meaning c.
Proof.
  destruct c; cbn [check_at meaning]; intros Hcheck; try apply decide_sound in Hcheck.
  - now apply place_sound.
  - now apply place_sound.
  - now apply admissible_sound.
  - apply decide_path_sound with (1 := Hcheck).
  - now apply ceiling_sound.
  - now apply implicit_sound.
  - now apply crossover_sound.
  - apply no_crossover_sound with (1 := Hcheck).
  - now apply split_sound.
Qed.

(** Tries more bits until one precision decides. The last can add any two floats exactly. *)
Definition check (c : claim) : verdict :=
  fold_right
    (fun precision more _ => match check_at precision c with Undecided => more tt | v => v end)
    (fun _ : unit => Undecided) [120; 360; 1200; 2400]%positive tt.

Theorem checker_sound c : check c = Proved -> meaning c.
Proof.
  unfold check.
  generalize [120; 360; 1200; 2400]%positive as precisions.
  induction precisions as [| precision more IH]; cbn [fold_right]; [discriminate |].
  destruct (check_at precision c) eqn:Hcheck; [eauto using check_at_sound | discriminate | trivial].
Qed.
