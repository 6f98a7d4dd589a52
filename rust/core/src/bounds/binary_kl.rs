//! The KL divergence between two coins.

use std::hint::select_unpredictable as select;

use crate::float::deviance;
use crate::{Argument, Domain, Formula};

/// `q ln(q / p) + (1 - q) ln((1 - q) / (1 - p))`, which is no bound and is not rounded to a side.
pub struct BinaryKl;

impl Formula<2> for BinaryKl {
    const ARGUMENTS: [Argument; 2] = [Domain::UNIT.named("q"), Domain::UNIT.named("p")];
    const NANOSECONDS: usize = 2;

    /// Adding p - q to one term and taking it from the other leaves two deviances, neither
    /// negative, so nothing cancels: 41u.
    #[inline(always)]
    fn kernel([q, p]: [f64; 2]) -> f64 {
        let gap = p - q;
        let divergence = deviance(q, p, gap) + deviance(1.0 - q, 1.0 - p, -gap);
        let divergence = select((p == 0.0) | (p == 1.0), f64::INFINITY, divergence);
        select(gap == 0.0, 0.0, divergence)
    }
}
