//! Bernstein's inequality, for all posteriors within a KL budget and a variance.

use super::complexity::closed_form;
use super::{BUDGET, DELTA, N, RISK, risk_up};
use crate::{Argument, Domain, Formula};

/// `risk + sqrt(2 variance c) + c / 3`, where `c = (budget + ln(1 / delta)) / n`.
pub struct Bernstein;

impl Formula<5> for Bernstein {
    const ARGUMENTS: [Argument; 5] =
        [RISK, Domain::NON_NEGATIVE.named("variance"), BUDGET, N, DELTA];

    closed_form!(
        [risk, variance, budget, n, delta] =>
        bound(Plain(budget, n, delta), [risk, variance])
    );
}

/// With c within 7u, the first sum is within 6u and c / 3 within 8u; the last sum makes 9u. If the
/// product underflows, the root is off by 2^-537 at most, which is nothing beside c.
#[inline(always)]
fn bound(c: f64, [risk, variance]: [f64; 2]) -> f64 {
    risk_up((risk + (variance * (2.0 * c)).sqrt()) + c / 3.0, 12.0)
}
