//! The counts that have no closed form. `None` means that the arithmetic was too narrow.

use super::real::{Real, complexity, fast_bound, root_bound};
use crate::Domain;

/// The least whole float from `start` at which `holds` is true, given that it stays true.
#[inline(always)]
fn least(start: f64, holds: impl Fn(f64) -> Option<bool>) -> Option<f64> {
    let (mut below, mut step) = (start - 1.0, 1.0);
    while !holds(below + step)? {
        (below, step) = (below + step, 2.0 * step);
    }
    let mut above = below + step;
    loop {
        let middle = below.midpoint(above).floor();
        if middle <= below || middle >= above {
            return Some(above);
        }
        *(if holds(middle)? { &mut above } else { &mut below }) = middle;
    }
}

#[inline(always)]
fn decided(count: f64) -> Option<f64> {
    (!count.is_nan()).then_some(count)
}

/// Theorem 14 less Theorem 2.
#[inline(always)]
pub(super) fn lag<R: Real>([risk, ambiguity, delta]: [R; 3], k: f64) -> R {
    fast_bound(risk.clone(), ambiguity.clone(), R::from(k), delta.clone())
        - root_bound(risk, ambiguity, R::from(k), delta)
}

/// Negative once sqrt(k) times [`lag`] has begun to rise.
#[inline(always)]
pub(super) fn descent<R: Real>([risk, ambiguity, delta]: [R; 3], k: f64) -> R {
    complexity(ambiguity, R::from(k), delta) - R::from(1.0) - (risk * R::from(k)).times(0.5)
}

/// Below this, Theorem 14 cannot win: that needs k > 8 C^2 / (A + L) > 8A + 22.
#[inline(always)]
pub(super) fn earliest_crossover(ambiguity: f64) -> f64 {
    ambiguity.mul_add(8.0, 21.0).floor()
}

/// The first k at which Theorem 14 is below Theorem 2, or infinity.
///
/// sqrt(k) times the difference falls and then rises, so the search stops at a crossing or a turn.
#[inline(always)]
pub(super) fn crossover<R: Real>(risk: R, ambiguity: R, delta: R) -> Option<f64> {
    let start = earliest_crossover(decided(ambiguity.clone().rounded())?);
    let terms = [risk, ambiguity, delta];
    let beats = |k: f64| lag(terms.clone(), k).below_zero();
    let k = least(start, |k| Some(beats(k)? || descent(terms.clone(), k).below_zero()?))?;
    Some(if beats(k)? { k } else { f64::INFINITY })
}

/// Negative if the last k1 that leaves some KL is better than the next, which is `past`.
#[inline(always)]
pub(super) fn saving<R: Real>([ambiguity, gain, k, delta]: [R; 4], past: f64) -> R {
    ambiguity.minus_product(R::from(past - 1.0), gain) * (k - R::from(past)) + delta.ln()
}

/// The k1 < k that minimises `(max(A - k1 gain, 0) + L) / (k - k1)`.
///
/// Up to A / gain this falls if A + L < k gain and rises otherwise; after it, it rises.
#[inline(always)]
pub(super) fn best_split<R: Real>(ambiguity: R, gain: R, k: R, delta: R) -> Option<f64> {
    let left = |k1: R| ambiguity.clone().minus_product(k1, gain.clone());
    if !(left(k.clone()) - delta.clone().ln()).below_zero()? {
        return Some(0.0);
    }
    let past = least(1.0, |k1| left(R::from(k1)).below_zero())?;
    let saving = saving([ambiguity, gain, k, delta], past);
    Some(if saving.below_zero()? { past - 1.0 } else { past })
}

/// The least k with k >= 8 C / epsilon. C rises with k, so the iteration never passes it.
#[inline(always)]
pub(super) fn implicit_fast_rate<R: Real>(ambiguity: R, epsilon: R, delta: R) -> Option<f64> {
    let mut k = 1.0;
    loop {
        let complexity = complexity(ambiguity.clone(), R::from(k), delta.clone());
        let needed = decided((complexity.times(8.0) / epsilon.clone()).ceil())?;
        if needed <= k || needed > Domain::LARGEST_COUNT {
            return Some(needed);
        }
        k = needed;
    }
}
