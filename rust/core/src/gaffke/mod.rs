//! Gaffke's bound on the mean of independent losses in [0, 1].
//!
//! Add one more loss of 1 to the sample, and average all n + 1 with weights drawn uniformly from
//! the simplex. The chance that this average exceeds u is a p-value for "the true mean is at least
//! u", and the upper bound is the u at which it falls to delta. The lower bound mirrors it.
//!
//! The search for u need not be trusted: it returns only a u at which the walk, an upper bound on
//! the p-value, is at most delta. See `proofs/Float/Certificates/GaffkeBound.v`.
//!
//! ```
//! use iclbound::certificates::Side;
//! use iclbound::gaffke;
//!
//! let bound = gaffke::bound(&[0.1, 0.2, 0.2, 0.5, 0.9], 0.05, Side::Upper, &|| false)?;
//! assert!(0.716_91 < bound && bound < 0.716_93);
//! # Ok::<(), iclbound::Error>(())
//! ```

mod guess;
mod walk;

use guess::{Guess, guess};
#[cfg(test)]
pub(crate) use walk::trace;
use walk::walk;

use crate::certificates::{Side, betting, check_losses, checked_binomial};
use crate::float::{add_up, exp, inflate, ln, max, min};
use crate::{Domain, Result};

/// With more losses than this, the betting bound stands in: the walk's time grows as n^1.5.
pub const MOST_LOSSES: usize = 2_000_000;

/// With a smaller delta the betting bound stands in too: the walk would underflow.
pub const LEAST_DELTA: f64 = 1e-250;

/// Up to this many losses a walk takes microseconds, so the search goes on to eight digits.
const FEW_LOSSES: usize = 256;
const MOST_WALKS: usize = 200;

/// A rough guess at the time that [`bound`] takes on `n` losses.
pub fn nanoseconds(n: usize) -> usize {
    10_000 + n * (50 + n.min(MOST_LOSSES).isqrt())
}

/// The bound that the true risk passes with probability at most `delta`.
///
/// It is on the safe side of Gaffke's bound, and within 1e-4 of that bound's distance from the
/// mean, up to [`MOST_LOSSES`] and for delta from [`LEAST_DELTA`] to 0.999. The order of the losses
/// does not matter. If `stop` returns true the result comes soon, and is safe but loose.
///
/// # Errors
/// If there are no losses, one is outside [0, 1], or `delta` is outside (0, 1).
pub fn bound(losses: &[f64], delta: f64, side: Side, stop: &dyn Fn() -> bool) -> Result<f64> {
    check_losses(losses)?;
    Domain::OPEN_UNIT.named("delta").check(delta)?;
    if losses.iter().all(|&loss| loss == 0.0 || loss == 1.0) {
        let errors = losses.iter().filter(|&&loss| loss == 1.0).count() as i64;
        return Ok(checked_binomial(&[errors], losses.len() as f64, delta, side)?[0]);
    }
    let sample = Sample::new(losses, side);
    if losses.len() > MOST_LOSSES || delta < LEAST_DELTA {
        return Ok(betting(&sample.losses(), delta, 0.0, side)?.risk);
    }
    Ok(sample.least_rejected_mean(delta, stop).abs())
}

/// An upper bound on the p-value of "the true risk is at least `risk`", or for [`Side::Lower`] of
/// "it is at most `risk`".
///
/// It is within 1e-5 of itself, up to [`MOST_LOSSES`] and down to [`LEAST_DELTA`].
///
/// # Errors
/// If there are no losses, or one of them or `risk` is outside [0, 1].
pub fn p_value(losses: &[f64], risk: f64, side: Side, stop: &dyn Fn() -> bool) -> Result<f64> {
    check_losses(losses)?;
    Domain::UNIT.named("risk").check(risk)?;
    let sample = Sample::new(losses, side);
    let sorted = sample.losses();
    if losses.len() > MOST_LOSSES {
        return betting_p_value(&sorted, risk, side, stop);
    }
    // A small p-value needs a wide band. Betting shows cheaply that it is below most levels, and a
    // narrow band shows whether it is below the next.
    let lower = |level: f64| max(level * level, LEAST_DELTA);
    let mut level = 1e-3;
    while betting_rules_out(&sorted, risk, level, side)? {
        if level == LEAST_DELTA {
            return Ok(level);
        }
        level = lower(level);
    }
    let mean = if side == Side::Upper { risk } else { -risk };
    loop {
        let found = sample.p_value(mean, 4e-6 * level, stop);
        if found >= level || level == LEAST_DELTA {
            return Ok(found);
        }
        level = lower(level);
    }
}

/// The least delta, within 1e-6 of itself, at which the betting bound rules out `risk`.
fn betting_p_value(losses: &[f64], risk: f64, side: Side, stop: &dyn Fn() -> bool) -> Result<f64> {
    let (mut low, mut high) = (LEAST_DELTA, 1.0);
    while high > low * (1.0 + 1e-6) && !stop() {
        let delta = exp((ln(low) + ln(high)) / 2.0);
        *(if betting_rules_out(losses, risk, delta, side)? { &mut high } else { &mut low }) = delta;
    }
    Ok(high)
}

fn betting_rules_out(losses: &[f64], risk: f64, delta: f64, side: Side) -> Result<bool> {
    let limit = betting(losses, delta, 0.0, side)?.risk;
    Ok(if side == Side::Upper { limit < risk } else { limit > risk })
}

/// Values whose mean is to be bounded from above: the losses, or for a lower bound their negatives.
struct Sample {
    /// In rising order.
    values: Vec<f64>,
    /// The greatest value possible, where the extra point stands.
    top: f64,
}

impl Sample {
    fn new(losses: &[f64], side: Side) -> Self {
        // Non-negative floats are ordered as their bits, which sort faster.
        let mut values: Vec<f64> = losses.iter().map(|loss| loss.abs()).collect();
        values.sort_unstable_by_key(|value| value.to_bits());
        if side == Side::Upper {
            return Self { values, top: 1.0 };
        }
        Self { values: values.iter().rev().map(|value| -value).collect(), top: 0.0 }
    }

    fn losses(&self) -> Vec<f64> {
        self.values.iter().map(|value| value.abs()).collect()
    }

    /// An upper bound on the p-value at `mean`, too large by at most `slack` apart from rounding.
    fn p_value(&self, mean: f64, slack: f64, stop: &dyn Fn() -> bool) -> f64 {
        let below = self.values.partition_point(|&value| value < mean);
        let not_above = self.values.partition_point(|&value| value <= mean);
        let extra = (self.top > mean).then_some(&self.top);
        let excess = |&value: &f64| add_up(value, -mean).abs();
        let ups: Vec<f64> = self.values[not_above..].iter().chain(extra).map(excess).collect();
        let downs: Vec<f64> = self.values[..below].iter().map(excess).collect();
        // With no value below `mean` there is no evidence against it, even where it is `top`.
        if downs.is_empty() {
            return 1.0;
        }
        let steps = (ups.len() + downs.len()) as f64;
        let chance = walk(&ups, &downs, slack / (2.0 * steps), stop);
        // Room for Coq's checker, which rounds in its own way, to confirm the result.
        min(inflate(chance, 64.0 * steps), 1.0)
    }

    /// The secant method on the p-value's log odds, inside a bracket whose upper end is safe.
    fn least_rejected_mean(&self, delta: f64, stop: &dyn Fn() -> bool) -> f64 {
        let (mut low, mut high) = (self.values[0], self.top);
        if low == high {
            return high;
        }
        let centre = self.values.iter().sum::<f64>() / self.values.len() as f64;
        let precision = if self.values.len() <= FEW_LOSSES { 1e-8 } else { 5e-5 };
        let tolerance = |mean: f64| precision * min((mean - centre).abs(), self.top - mean);
        let Guess { mean: mut root, mut scale } = guess(&self.values, self.top, delta);
        let mut last = (f64::NAN, f64::NAN);
        for _ in 0..MOST_WALKS {
            // Aim a little beyond the root, so that a good guess needs only one walk.
            let mut mean = root + tolerance(root) / 2.0;
            if !(low < mean && mean < high) {
                mean = between(low, high, mean);
            }
            if mean == low || mean == high || stop() {
                break;
            }
            let tolerance = tolerance(mean);
            let slack = delta * (1.0 - delta) * max(min(tolerance / scale, 1.0), 1e-12) / 4.0;
            let found = self.p_value(mean, slack, stop);
            *(if found <= delta { &mut high } else { &mut low }) = mean;

            let excess = log_odds(found) - log_odds(delta);
            let secant = (mean - last.0) / (last.1 - excess);
            if secant > 0.0 && secant.is_finite() {
                scale = secant;
            }
            (root, last) = (mean + scale * excess, (mean, excess));
            if high - low <= tolerance || (found <= delta && mean - root <= tolerance) {
                break;
            }
        }
        high
    }
}

/// A point inside the bracket, in place of `wanted`: the next float if it was at an end.
fn between(low: f64, high: f64, wanted: f64) -> f64 {
    if wanted == high {
        high.next_down()
    } else if wanted == low {
        low.next_up()
    } else {
        low.midpoint(high)
    }
}

fn log_odds(p: f64) -> f64 {
    if 0.0 < p && p < 1.0 { ln(p / (1.0 - p)) } else { f64::NAN }
}
