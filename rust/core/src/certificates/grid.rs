//! The risk at which the mean wealth over a fixed grid of bets reaches a threshold.
//!
//! With log-wealths S_k, the bound is the risk r at which the convex, rising function
//! g(r) = ln sum_k exp(S_k - n ln(1 - c_k r)) equals the level ln K + KL + ln(1 / delta). A risk is
//! returned only after a lower bound on g has reached the level there, so Newton's method need not
//! be trusted.

use std::array::from_fn;

use super::confidence_cost;
use crate::float::{U, add_up, deflate, dispatch, exp, exp_m1, inflate, ln, ln_1p, max, min};
use crate::{Domain, Error, Result};

/// How many bounds are found side by side. None depends on its neighbours.
pub(super) const LANES: usize = 32;
pub(super) type Lanes = [f64; LANES];

const MOST_BETS: usize = 64;
const MOST_STEPS: usize = 50;

/// A bet of at most 0.998 keeps the error of ln(1 - c x) within 86u: the product's rounding is
/// magnified at most 81 times.
const BET: Domain = Domain::range(1e-100, 0.998, "in [1e-100, 0.998]");
/// That error with room for a few more roundings.
pub(super) const SLACK: f64 = 128.0;

const LOG_WEALTH: Domain = Domain::range(-1e20, 0.0, "in [-1e20, 0]");

pub(super) struct Grid {
    pub bets: Vec<f64>,
    /// At least ln K + ln(1 / delta).
    level: f64,
}

impl Grid {
    pub fn new(bets: &[f64], delta: f64) -> Result<Self> {
        if !(1..=MOST_BETS).contains(&bets.len()) {
            return Err(Error::new(format!("there must be from 1 to {MOST_BETS} bets")));
        }
        BET.named("bets").check_all(bets, &[bets.len()])?;
        let level = add_up(confidence_cost(delta)?, inflate(ln(bets.len() as f64), 6.0));
        Ok(Self { bets: bets.to_vec(), level })
    }

    /// One bound: see [`Self::uppers`].
    pub fn upper(&self, log_wealth: &[f64], n: f64, kl: f64) -> f64 {
        let lanes: Vec<[f64; 1]> = log_wealth.iter().map(|&log| [log]).collect();
        self.uppers(&lanes, &[n], &[kl])[0]
    }

    /// A bound for each of `kls`. `log_wealth` has a row for each bet and a column for each bound.
    pub fn each(&self, log_wealth: &[f64], n: f64, kls: &[f64]) -> Result<Vec<f64>> {
        if log_wealth.len() != self.bets.len() * kls.len() {
            return Err(Error::new("each candidate needs a log-wealth for each bet"));
        }
        LOG_WEALTH.named("log_wealth").check_all(log_wealth, &[log_wealth.len()])?;
        let (n, mut each) = (Domain::SIZE.named("n").check(n)?, Vec::with_capacity(kls.len()));
        for start in (0..kls.len()).step_by(LANES) {
            let lanes = |row: &[f64]| -> Lanes { from_fn(|i| row[(start + i).min(row.len() - 1)]) };
            let logs: Vec<Lanes> = log_wealth.chunks(kls.len()).map(lanes).collect();
            let uppers = self.uppers(&logs, &[n; LANES], &lanes(kls));
            each.extend(&uppers[..LANES.min(kls.len() - start)]);
        }
        Ok(each)
    }

    /// Whether the bound without a KL is at most `risk`. Mostly one evaluation of g rules that out.
    pub fn is_within(&self, log_wealth: &[f64], n: f64, risk: f64) -> bool {
        let lanes: Vec<[f64; 1]> = log_wealth.iter().map(|&log| [log]).collect();
        let ([value], _) = dispatch(
            #[inline(always)]
            || self.evaluate(&lanes, &[n], &[risk], &mut lanes.clone()),
        );
        // The margin is far above the error of g, whose terms are at most 7n.
        let is_near = value >= self.level - 1e-10 * n || risk >= 1.0;
        is_near && self.upper(log_wealth, n, 0.0) <= risk
    }

    /// Bounds in [0, 1], from upper bounds on KL and lower bounds, with 2u to spare, on the
    /// log-wealth at each bet. An infinite KL gives 1.
    pub fn uppers<const N: usize>(
        &self,
        log_wealth: &[[f64; N]],
        n: &[f64; N],
        kl: &[f64; N],
    ) -> [f64; N] {
        let level: [f64; N] = from_fn(|lane| inflate(self.level + kl[lane], 4.0));
        let mut exponents = log_wealth.to_vec();
        dispatch(
            #[inline(always)]
            || {
                let mut risk = self.starts(log_wealth, n, &level);
                let (mut safe, mut searching) = ([1.0; N], [true; N]);
                for _ in 0..MOST_STEPS {
                    let (value, slope) = self.evaluate(log_wealth, n, &risk, &mut exponents);
                    for lane in 0..N {
                        let (here, reached) = (risk[lane], value[lane] >= level[lane]);
                        let step = (value[lane] - level[lane]) / slope[lane];
                        safe[lane] = if reached & searching[lane] { here } else { safe[lane] };
                        searching[lane] &=
                            if reached { step > 2048.0 * U * here } else { here < 1.0 };
                        // Aim just above the root, past the noise in g.
                        risk[lane] = max(min(inflate(here - step, 512.0), 1.0), 0.0);
                    }
                    if !searching.contains(&true) {
                        break;
                    }
                }
                safe
            },
        )
    }

    /// The risks at which one bet alone reaches the level.
    #[inline(always)]
    fn starts<const N: usize>(
        &self,
        log_wealth: &[[f64; N]],
        n: &[f64; N],
        level: &[f64; N],
    ) -> [f64; N] {
        let mut risk = [1.0; N];
        for (bet, logs) in self.bets.iter().zip(log_wealth) {
            for lane in 0..N {
                risk[lane] = min(-exp_m1((logs[lane] - level[lane]) / n[lane]) / bet, risk[lane]);
            }
        }
        risk
    }

    /// Lower bounds on g, and its slopes.
    ///
    /// Each exponent is a lower bound. After the largest is taken out, the sum is in [1, K] and
    /// within 5K u: each term errs by at most u/e for its subtraction, 3u for `exp` and u for its
    /// addition. The logarithm adds 4u ln K, and the last two additions u of their results.
    #[inline(always)]
    fn evaluate<const N: usize>(
        &self,
        log_wealth: &[[f64; N]],
        n: &[f64; N],
        risk: &[f64; N],
        exponents: &mut [[f64; N]],
    ) -> ([f64; N], [f64; N]) {
        let mut top = [f64::NEG_INFINITY; N];
        for ((&bet, logs), out) in self.bets.iter().zip(log_wealth).zip(&mut *exponents) {
            let mut found = *logs;
            for lane in 0..N {
                found[lane] = exponent(found[lane], bet, n[lane], risk[lane]);
                top[lane] = max(found[lane], top[lane]);
            }
            *out = found;
        }
        let (mut value, mut slope) = ([0.0; N], [0.0; N]);
        for (bet, found) in self.bets.iter().zip(&*exponents) {
            for lane in 0..N {
                // The floor avoids slow subnormal numbers, and adds far less than the slack.
                let term = exp(max(found[lane] - top[lane], -200.0));
                value[lane] += term;
                slope[lane] += term * bet / bet.mul_add(-risk[lane], 1.0);
            }
        }
        for lane in 0..N {
            let error = 12.0 * U * (self.bets.len() as f64 + top[lane].abs());
            slope[lane] *= n[lane] / value[lane];
            value[lane] = top[lane] + ln(value[lane]) - error;
        }
        (value, slope)
    }
}

/// A lower bound on S - n ln(1 - c r). The slack in the two terms covers their sum's rounding.
#[inline(always)]
pub(super) fn exponent(log_wealth: f64, bet: f64, n: f64, risk: f64) -> f64 {
    deflate(n, SLACK).mul_add(-ln_1p(-bet * risk), log_wealth)
}
