//! The counts of [`super::searches`], without a loop, so that arrays of them are vectorised.
//!
//! Each guesses in plain floats, and then tests the guess and the count before it. NaN means that
//! the tests did not confirm it.

use std::f64::consts::LN_2;
use std::hint::select_unpredictable as select;

use super::ball::Ball;
use super::real::{Real, complexity};
use super::searches::{descent, earliest_crossover, lag, saving};
use crate::Domain;
use crate::float::{ln, ln_scaled, max};

#[inline(always)]
fn confirmed(count: f64, holds: bool) -> f64 {
    select(holds & (count <= Domain::LARGEST_COUNT), count, f64::NAN)
}

#[inline(always)]
pub(super) fn crossover([risk, ambiguity, delta]: [f64; 3]) -> f64 {
    let (budget, mut k) = (ambiguity - ln(delta), earliest_crossover(ambiguity));
    // With its logarithm made linear at the last k, the crossing is a quadratic's root in sqrt(k).
    // Where there is none, this is Newton's method for the turn.
    for _ in 0..4 {
        let constant = ln_scaled(k, 0.0).mul_add(0.5, budget + (LN_2 - 1.0));
        let linear = (0.5 * budget).sqrt() - 2.0 / k.sqrt();
        let discriminant = linear.mul_add(linear, -8.0 * risk * constant);
        let root = 4.0 * constant / (linear + max(discriminant, 0.0).sqrt());
        let turn = constant.mul_add(2.0, -1.0) / max(risk - 1.0 / k, 0.5 * risk);
        k = max(select(discriminant >= 0.0, root * root, turn), 1.0);
    }
    let start = earliest_crossover(ambiguity);
    let (k, terms) = (max(k.ceil(), start), [Ball::from(risk), ambiguity.into(), delta.into()]);
    let (here, before) = (lag(terms, k), k - 1.0);
    let first = (k == start)
        | lag(terms, before).surely_not_negative() & descent(terms, before).surely_not_negative();
    let never = here.surely_not_negative() & descent(terms, k).surely_negative();
    let k = confirmed(k, first & (never | here.surely_negative()));
    select(never, k * f64::INFINITY, k)
}

#[inline(always)]
pub(super) fn best_split([ambiguity, gain, k, delta]: [f64; 4]) -> f64 {
    let past = (ambiguity / gain).floor() + 1.0;
    let terms = [Ball::from(ambiguity), gain.into(), k.into(), delta.into()];
    let left = |k1: f64| terms[0].minus_product(k1.into(), gain.into());
    let (trend, saving) = (left(k) - terms[3].ln(), saving(terms, past));
    let holds = trend.surely_negative()
        & left(past).surely_negative()
        & left(past - 1.0).surely_not_negative()
        & (saving.surely_negative() | saving.surely_not_negative());
    let best = confirmed(select(saving.surely_negative(), past - 1.0, past), holds);
    select(trend.surely_not_negative(), 0.0, best)
}

/// k - 8 C / epsilon is convex and negative at 1, so it changes its sign once.
#[inline(always)]
pub(super) fn implicit_fast_rate([ambiguity, epsilon, delta]: [f64; 3]) -> f64 {
    let (budget, scale) = (ambiguity - ln(delta) + LN_2, 8.0 / epsilon);
    let mut k = scale * (budget + 2.0);
    for _ in 0..3 {
        k = scale * k * ln_scaled(k, 0.0).mul_add(0.5, budget - 0.5) / scale.mul_add(-0.5, k);
    }
    let k = k.ceil();
    let here = shortfall([ambiguity, epsilon, delta], k);
    let earlier = shortfall([ambiguity, epsilon, delta], k - 1.0);
    confirmed(k, here.surely_negative() & earlier.surely_not_negative())
}

#[inline(always)]
fn shortfall([ambiguity, epsilon, delta]: [f64; 3], k: f64) -> Ball {
    let complexity = complexity(Ball::from(ambiguity), k.into(), delta.into());
    complexity.times(8.0).minus_product(k.into(), epsilon.into())
}
