(** Expressions and comparisons as data, with their meanings and their evaluation. *)

From Iclbound Require Export Checker.Loops.

Inductive term :=
  | Exact (x : number)
  | Whole (z : Z)
  | Count (n : N)
  | Opposite (a : term) | Root (a : term) | Ln (a : term) | Exp (a : term)
  | Plus (a b : term) | Minus (a b : term) | Times (a b : term) | Over (a b : term)
  | Min (a b : term) | Max (a b : term)
  | Power (a : term) (n : N)
  | Tail (errors n : N) (p : term)
  | Product (offset slope : term) (runs : sample).

Fixpoint value (t : term) : R :=
  match t with
  | Exact x => real x
  | Whole z => IZR z
  | Count n => INR (N.to_nat n)
  | Opposite a => - value a
  | Root a => sqrt (value a)
  | Ln a => ln (value a)
  | Exp a => exp (value a)
  | Plus a b => value a + value b
  | Minus a b => value a - value b
  | Times a b => value a * value b
  | Over a b => value a / value b
  | Min a b => Rmin (value a) (value b)
  | Max a b => Rmax (value a) (value b)
  | Power a n => value a ^ N.to_nat n
  | Tail errors n p => binomial_cdf (N.to_nat errors) (N.to_nat n) (value p)
  | Product offset slope runs => product_of (fun x => value offset + value slope * x) (losses runs)
  end.

Inductive criterion :=
  | Known (fact : bool)
  | Le (a b : term) | Lt (a b : term)
  | And (c d : criterion) | Or (c d : criterion).

Fixpoint holds (c : criterion) : Prop :=
  match c with
  | Known fact => fact = true
  | Le a b => value a <= value b
  | Lt a b => value a < value b
  | And c d => holds c /\ holds d
  | Or c d => holds c \/ holds d
  end.

Section Evaluation.
Variable bits : F.precision.

Fixpoint enclose (t : term) : I.type :=
  match t with
  | Exact x => point x
  | Whole z => whole bits z
  | Count n => whole bits (Z.of_N n)
  | Opposite a => I.neg (enclose a)
  | Root a => I.sqrt bits (enclose a)
  | Ln a => logarithm bits (enclose a)
  | Exp a => exponential bits (enclose a)
  | Plus a b => plus bits (enclose a) (enclose b)
  | Minus a b => minus bits (enclose a) (enclose b)
  | Times a b => times bits (enclose a) (enclose b)
  | Over a b => over bits (enclose a) (enclose b)
  | Min a b => minimum bits (enclose a) (enclose b)
  | Max a b => maximum bits (enclose a) (enclose b)
  | Power a n => power bits (enclose a) n
  | Tail errors n p => tail bits errors n (enclose p)
  | Product offset slope runs => product bits (enclose offset) (enclose slope) runs
  end.

Lemma enclose_sound t : encloses (enclose t) (value t).
Proof.
  induction t; cbn [enclose value]; rewrite ?INR_count;
    auto using tail_encloses, product_encloses with enclosure.
Qed.

(** Written with [match], so that the second part is evaluated only when it matters. *)
Fixpoint decide (c : criterion) : verdict :=
  match c with
  | Known fact => if fact then Proved else Refuted
  | Le a b => nonnegative (minus bits (enclose b) (enclose a))
  | Lt a b => strictly_positive (minus bits (enclose b) (enclose a))
  | And c d => match decide c with Proved => decide d | other => other end
  | Or c d =>
      match decide c with
      | Proved => Proved
      | Refuted => decide d
      | Undecided => match decide d with Proved => Proved | _ => Undecided end
      end
  end.

Lemma decide_sound c : decide c = Proved -> holds c.
Proof.
  induction c as [fact | a b | a b | c IHc d IHd | c IHc d IHd]; cbn [decide holds].
  - now destruct fact.
  - apply minus_sound; apply enclose_sound.
  - intros Hsign.
    apply Rminus_gt, strictly_positive_sound with (2 := Hsign).
    apply minus_encloses; apply enclose_sound.
  - destruct (decide c); auto; discriminate.
  - destruct (decide c), (decide d); auto.
Qed.

End Evaluation.

(** * Writing terms *)

Declare Scope term_scope.
Delimit Scope term_scope with term.
Bind Scope term_scope with term criterion.
Notation "0" := (Whole 0) : term_scope.
Notation "1" := (Whole 1) : term_scope.
Notation "2" := (Whole 2) : term_scope.
Notation "- a" := (Opposite a) : term_scope.
Infix "+" := Plus : term_scope.
Infix "-" := Minus : term_scope.
Infix "*" := Times : term_scope.
Infix "/" := Over : term_scope.
Infix "<=" := Le : term_scope.
Infix "<" := Lt : term_scope.
Infix "/\" := And : term_scope.
Infix "\/" := Or : term_scope.

Definition every {X} (test : X -> criterion) (items : list X) : criterion :=
  fold_right (fun x => And (test x)) (Known true) items.

Lemma every_holds {X} test (items : list X) :
  holds (every test items) -> forall x, In x items -> holds (test x).
Proof.
  induction items as [| y rest IH]; simpl; [easy |].
  intros [Hy Hrest] x [<- | Hx]; auto.
Qed.

Definition sum_term {X} (f : X -> term) (items : list X) : term :=
  fold_right (fun x => Plus (f x)) 0%term items.

Lemma value_sum {X} f (items : list X) :
  value (sum_term f items) = sum_of (fun x => value (f x)) items.
Proof. induction items as [| x rest IH]; simpl; congruence. Qed.

(** The term whose [value] is [x], which may call any definition made of these operations. It is
    not trusted: the kernel compares that value with [x]. *)
Ltac reify_term x :=
  let unary build a := (let a := reify_term a in constr:(build a)) in
  let binary build a b := (let a := reify_term a in let b := reify_term b in constr:(build a b)) in
  let count n := lazymatch n with N.to_nat ?k => k | _ => eval compute in (N.of_nat n) end in
  lazymatch x with
  | value ?t => t
  | real ?y => constr:(Exact y)
  | IZR ?z => constr:(Whole z)
  | INR ?n => let n := count n in constr:(Count n)
  | - ?a => unary Opposite a
  | sqrt ?a => unary Root a
  | ln ?a => unary Ln a
  | exp ?a => unary Exp a
  | ?a + ?b => binary Plus a b
  | ?a - ?b => binary Minus a b
  | ?a * ?b => binary Times a b
  | ?a / ?b => binary Over a b
  | Rmin ?a ?b => binary Min a b
  | Rmax ?a ?b => binary Max a b
  | ?a ^ ?n => let a := reify_term a in let n := count n in constr:(Power a n)
  | _ =>
      let unfolded := eval cbv - [value real binary64 dyadic IZR INR N.to_nat Ropp sqrt ln exp
                                  Rplus Rminus Rmult Rdiv Rmin Rmax pow] in x in
      lazymatch unfolded with
      | x => fail "the checker cannot evaluate" x
      | _ => reify_term unfolded
      end
  end.

Notation "'reified' x" := ltac:(let t := reify_term x in exact t) (at level 10, only parsing).
