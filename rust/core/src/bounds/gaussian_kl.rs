//! The KL divergence between Gaussians with diagonal covariance.

use std::hint::select_unpredictable;

use crate::float::{inflate, max, min, moderate_ratio_deviance, ratio_deviance};
use crate::{Argument, Domain, Formula, Result};

/// One coordinate's share, rounded up; [`crate::float::sum_rows_up`] adds them.
pub struct GaussianKlTerm;

impl Formula<4> for GaussianKlTerm {
    const ARGUMENTS: [Argument; 4] = [
        Domain::FINITE.named("mean"),
        Domain::POSITIVE.named("var"),
        Domain::FINITE.named("prior_mean"),
        Domain::POSITIVE.named("prior_var"),
    ];
    const NANOSECONDS: usize = 2;

    /// A moderate variance cannot make a step underflow unless the result does too.
    #[inline(always)]
    fn kernel([mean, var, prior_mean, prior_var]: [f64; 4]) -> f64 {
        let difference = mean - prior_mean;
        let shift = 0.5 * (difference / prior_var) * difference;
        let term = term_up(moderate_ratio_deviance(prior_var, var), shift, difference);
        let moderate = (min(var, prior_var) >= 1e-150) & (max(var, prior_var) <= 1e150);
        select_unpredictable(moderate & (term < f64::INFINITY), term, f64::NAN)
    }

    fn fallback([mean, var, prior_mean, prior_var]: [f64; 4]) -> Result<f64> {
        let (difference, spread) = (mean - prior_mean, prior_var.sqrt());
        let distance = difference / spread;
        let term = term_up(ratio_deviance(prior_var, var), 0.5 * distance * distance, difference);
        if term < f64::INFINITY {
            return Ok(term);
        }
        // A step overflowed, though half of it may not. The sum is then so large that it does not
        // matter how the halves round if they are tiny, nor that the logarithm is all but lost.
        let half = (0.5 * mean - 0.5 * prior_mean) / spread;
        Ok(inflate((2.0 * half).mul_add(half, 0.5 * var / prior_var), 32.0))
    }
}

/// The variances' part is within 28u and the means' within 7u; their sum makes 29u. Only the means'
/// part can underflow, and then it is raised to a normal number.
#[inline(always)]
fn term_up(deviance: f64, shift: f64, difference: f64) -> f64 {
    let floor = select_unpredictable(difference == 0.0, 0.0, f64::MIN_POSITIVE);
    inflate(deviance.mul_add(0.5, max(shift, floor)), 32.0)
}
