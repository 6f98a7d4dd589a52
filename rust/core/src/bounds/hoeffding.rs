//! Hoeffding's inequality, for one predictor and for all posteriors within a KL budget.

use super::complexity::closed_form;
use super::{BUDGET, DELTA, N, RISK, risk_up};
use crate::{Argument, BLOCK, Block, Formula, Scratch};

/// `risk + sqrt(ln(1 / delta) / 2n)`, for one fixed predictor.
pub struct Hoeffding;

/// `risk + sqrt((budget + ln(1 / delta)) / 2n)`, for every posterior whose KL is within a budget
/// fixed before the data.
pub struct KlBudget;

impl Formula<3> for Hoeffding {
    const ARGUMENTS: [Argument; 3] = [RISK, N, DELTA];

    #[inline(always)]
    fn kernel([risk, n, delta]: [f64; 3]) -> f64 {
        KlBudget::kernel([risk, 0.0, n, delta])
    }

    #[inline(always)]
    fn screened_block(
        [risk, n, delta]: [&Block; 3],
        out: &mut Block,
        scratch: &mut Scratch,
    ) -> bool {
        KlBudget::screened_block([risk, &[0.0; BLOCK], n, delta], out, scratch)
    }
}

impl Formula<4> for KlBudget {
    const ARGUMENTS: [Argument; 4] = [RISK, BUDGET, N, DELTA];

    closed_form!([risk, budget, n, delta] => bound(Plain(budget, n, delta), [risk]));
}

/// The root halves the complexity's 7u; it and the sum round once each: 5.5u.
#[inline(always)]
fn bound(c: f64, [risk]: [f64; 1]) -> f64 {
    risk_up(risk + (0.5 * c).sqrt(), 8.0)
}
