//! How often k demonstrations leave the risk above a target, at a cost that does not grow with k.
//!
//! The posterior mean's error is N(0, Sigma), and Sigma's law is unchanged by a rotation. So the
//! error's squared length is distributed as chi2(d) Sigma_11. Eliminating the inputs' rows and
//! columns in turn makes prior_var / Sigma_11 a continued fraction of independent terms:
//!
//! ```text
//! 1 + rho chi2(k) / (1 + rho chi2(d - 1) / (1 + rho chi2(k - 1) / (1 + rho chi2(d - 2) / ...
//! ```

use std::ops::Range;

use super::{ExpectedLoss, Model};
use crate::float::dispatch;
use crate::random::Random;
use crate::{Domain, Formula, Result, Scratch, parallel};

const LANES: usize = 64;

/// Counts the trials whose posterior mean has a population risk above a target.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    model: Model,
    k: u64,
    target: f64,
    random: Random,
    /// The pairs of terms that are kept. Dropping the rest can only raise the risk.
    depth: u64,
}

impl Shortfall {
    /// The count after `k` demonstrations. Different streams give independent counts.
    ///
    /// # Errors
    /// If `target` is outside (0, 1).
    pub fn new(model: Model, k: u64, target: f64, random: Random) -> Result<Self> {
        let target = Domain::OPEN_UNIT.named("target").check(target)?;
        let whole = Self { model, k, target, random, depth: k.min(model.d as u64) };
        let typical = |depth: u64| {
            let levels = (0..depth.min(whole.depth)).rev();
            levels.fold(1.0, |tail, level| whole.fold(whole.degrees(level), tail))
        };
        let mut depth = 2;
        while typical(depth) < typical(2 * depth) * (1.0 - 1e-6) {
            depth *= 2;
        }
        Ok(Self { depth: (2 * depth).min(whole.depth), ..whole })
    }

    /// Roughly how long one trial takes.
    pub fn nanoseconds(&self) -> f64 {
        10.0 * (self.depth + 1) as f64
    }

    /// How many of `trials` fall short.
    pub fn count(&self, trials: Range<u64>) -> u64 {
        let count = trials.end.saturating_sub(trials.start);
        let nanoseconds = (count as f64 * self.nanoseconds()) as usize;
        let counts = parallel::map(count.div_ceil(LANES as u64) as usize, nanoseconds, |group| {
            let first = trials.start + (group * LANES) as u64;
            let risks = (first..trials.end).zip(self.risks(first));
            risks.filter(|&(_, risk)| risk > self.target).count() as u64
        });
        counts.iter().sum()
    }

    fn degrees(&self, level: u64) -> [f64; 2] {
        [(self.k - level) as f64, (self.model.d as u64 - 1 - level) as f64]
    }

    fn fold(&self, [row, column]: [f64; 2], tail: f64) -> f64 {
        let rho = self.model.prior_var / self.model.noise_var;
        1.0 + rho * row * tail / (tail + rho * column)
    }

    fn risks(&self, first_trial: u64) -> [f64; LANES] {
        let mut fractions = [1.0; LANES];
        for level in (0..self.depth).rev() {
            let mut terms = self.degrees(level).map(|degrees| [degrees; LANES]);
            self.random.chi_squares(first_trial, 1 + 2 * level, &mut terms);
            for (i, fraction) in fractions.iter_mut().enumerate() {
                *fraction = self.fold([terms[0][i], terms[1][i]], *fraction);
            }
        }
        let mut variances = [[self.model.d as f64; LANES]];
        self.random.chi_squares(first_trial, 0, &mut variances);
        for (variance, fraction) in variances[0].iter_mut().zip(fractions) {
            *variance = self.model.noise_var + self.model.prior_var * *variance / fraction;
        }
        let mut risks = [0.0; LANES];
        dispatch(
            #[inline(always)]
            || {
                ExpectedLoss::block(
                    [&[0.0; LANES], &variances[0]],
                    &mut risks,
                    &mut Scratch::default(),
                )
            },
        );
        risks
    }
}
