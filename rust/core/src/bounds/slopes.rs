//! Derivatives of the bounds, by implicit differentiation at the bound's own value.
//!
//! Each bound is a function of the risk and of a complexity c = (kl + a constant) / n. These
//! formulas take the risk and the bound, and give the derivative in the risk (`BY_RISK`) or in c.
//! They serve optimisers, so they are always finite and are not rounded to a side. A bound that is
//! cut off at 0 or 1 has slope zero.

use super::RISK;
use crate::float::{exp_m1, ln_1p, max, min};
use crate::{Argument, Domain, Formula};

const BOUND: Argument = Domain::UNIT.named("bound");

/// A slope that is infinite, at a risk of 0 or 1 or at c = 0, is taken this share inside.
const CLAMP: f64 = 1e-12;

/// Leaves room in single precision for the sums and products of a backward pass.
const STEEPEST: f64 = 1e20;

/// Either kl inverse, and so Maurer's bounds.
pub struct InverseSlope<const BY_RISK: bool>;

/// McAllester's bound.
pub struct McAllesterSlope<const BY_RISK: bool>;

/// The PAC-Bayes-lambda bound.
pub struct LambdaSlope<const BY_RISK: bool>;

/// Catoni's bound.
pub struct CatoniSlope<const BY_RISK: bool>;

#[inline(always)]
fn unless_cut_off(bound: f64, slope: f64) -> f64 {
    if (bound == 0.0) | (bound == 1.0) { 0.0 } else { min(slope, STEEPEST) }
}

impl<const BY_RISK: bool> Formula<2> for InverseSlope<BY_RISK> {
    const ARGUMENTS: [Argument; 2] = [RISK, BOUND];

    /// From kl(q, p) = c: |dp/dc| = p (1 - p) / |p - q|, and dp/dq is that times the distance
    /// between their log-odds. The lower inverse falls with c; this gives the size of that slope.
    #[inline(always)]
    fn kernel([q, p]: [f64; 2]) -> f64 {
        let (low, high, spread) = (min(q, p), max(q, p), p * (1.0 - p));
        let floor = max(CLAMP * spread, f64::MIN_POSITIVE);
        let gap = max(high - low, floor);
        let log_odds = ln_1p(gap / max(low * (1.0 - high), floor));
        unless_cut_off(p, spread / gap * if BY_RISK { log_odds } else { 1.0 })
    }
}

impl<const BY_RISK: bool> Formula<2> for McAllesterSlope<BY_RISK> {
    const ARGUMENTS: [Argument; 2] = [RISK, BOUND];

    /// From (p - risk)^2 = c / 2.
    #[inline(always)]
    fn kernel([risk, p]: [f64; 2]) -> f64 {
        unless_cut_off(p, if BY_RISK { 1.0 } else { 0.25 / (p - risk) })
    }
}

impl<const BY_RISK: bool> Formula<2> for LambdaSlope<BY_RISK> {
    const ARGUMENTS: [Argument; 2] = [RISK, BOUND];

    /// From (p - risk)^2 = 2 p c.
    #[inline(always)]
    fn kernel([risk, p]: [f64; 2]) -> f64 {
        unless_cut_off(p, 2.0 * p / (p + risk) * if BY_RISK { 1.0 } else { p / (p - risk) })
    }
}

impl<const BY_RISK: bool> Formula<2> for CatoniSlope<BY_RISK> {
    const ARGUMENTS: [Argument; 2] = [Domain::POSITIVE.named("temperature"), BOUND];

    /// From 1 - p (1 - exp(-temperature)) = exp(-temperature risk - c).
    #[inline(always)]
    fn kernel([temperature, p]: [f64; 2]) -> f64 {
        let by_complexity = -1.0 / exp_m1(-temperature) - p;
        unless_cut_off(p, by_complexity * if BY_RISK { temperature } else { 1.0 })
    }
}
