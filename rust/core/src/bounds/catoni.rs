//! Catoni's bound at a temperature fixed before the data.

use super::complexity::closed_form;
use super::{DELTA, KL, N, RISK, risk_up};
use crate::float::exp_m1;
use crate::{Argument, Domain, Formula};

/// `(1 - exp(-temperature risk - (kl + ln(1 / delta)) / n)) / (1 - exp(-temperature))`.
pub struct Catoni;

impl Formula<5> for Catoni {
    const ARGUMENTS: [Argument; 5] = [RISK, KL, N, DELTA, Domain::POSITIVE.named("temperature")];
    const NANOSECONDS: usize = 2;

    closed_form!(
        [risk, kl, n, delta, temperature] =>
        bound(Plain(kl, n, delta), [risk, temperature])
    );
}

/// The exponent is within 8u, and 1 - exp(-x) is concave so does not magnify that. Each exponential
/// adds 4u and the quotient 1u: 17u.
#[inline(always)]
fn bound(c: f64, [risk, temperature]: [f64; 2]) -> f64 {
    risk_up(exp_m1(-temperature.mul_add(risk, c)) / exp_m1(-temperature), 20.0)
}
