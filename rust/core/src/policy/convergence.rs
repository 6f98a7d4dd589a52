//! A teacher that sees more and more of an expert's demonstrations.
//!
//! The reward is theta . features, beta is 1, and the expert is the optimal policy. A trial's
//! demonstrations are one sequence, of which each size takes a prefix.

use super::batch::{Experiment, Group, Policies, Problems, TRIALS, each};
use super::map_teacher::{Family, Fit};
use crate::random::Random;

/// Demonstrations that are drawn at a time.
const DRAWS: usize = 64;

/// The convergence experiment, with a prior of mean zero.
#[derive(Clone, Copy, Debug)]
pub struct Convergence<'a> {
    /// Each action's finite features, one action after another.
    pub features: &'a [f64],
    /// The true parameter, with an entry for each feature.
    pub theta: &'a [f64],
    /// The prior's precision, above 0.
    pub precision: f64,
    /// Rising numbers of demonstrations.
    pub sizes: &'a [u64],
    /// Whether to use the most probable theta, in place of the paper's mean feature.
    pub repaired: bool,
    /// The key of the random numbers.
    pub seed: u64,
}

impl Convergence<'_> {
    /// For each size: the reward gap, KL excess and variational
    /// gap. They are NaN where the repaired teacher's fit does not converge, and mean nothing if
    /// `stop`, which is called often, returns true.
    pub fn simulate(&self, first_trial: u64, stop: &(dyn Fn() -> bool + Sync), out: &mut [Group]) {
        let half_square = |row: &[f64]| 0.5 * row.iter().map(|x| x * x).sum::<f64>();
        let spread: Vec<f64> = self.features.chunks(self.theta.len()).map(half_square).collect();
        let current: Vec<f64> = spread.iter().map(|spread| spread / self.precision).collect();
        let prior_mean = vec![0.0; self.theta.len()];
        let Self { features, precision, .. } = *self;
        let family = Family { current: &current, features, prior_mean: &prior_mean, precision };
        let mut problems = Problems::new(current.len());
        problems.current.set(|action| [current[action]; TRIALS]);
        for (action, reward) in problems.reward.iter_mut().enumerate() {
            *reward = [family.logits::<1>(action, 0.0, self.theta.as_chunks().0)[0]; TRIALS];
        }
        problems.solve(1.0);
        let expert = Sampler::new(problems.optimal.probability.iter().map(|group| group[0]));
        Prepared { settings: *self, family, spread: &spread, problems, expert, stop }
            .run(first_trial, out);
    }
}

/// Inverts a distribution function, starting from a table so that a draw takes constant time.
struct Sampler {
    cumulative: Vec<f64>,
    /// The first action whose cumulative probability exceeds index / length.
    guide: Vec<usize>,
}

impl Sampler {
    fn new(probabilities: impl Iterator<Item = f64>) -> Self {
        let mut total = 0.0;
        let mut cumulative: Vec<f64> = probabilities
            .map(|probability| {
                total += probability;
                total
            })
            .collect();
        cumulative.iter_mut().for_each(|sum| *sum /= total);
        let cells = (4 * cumulative.len()).max(1024).next_power_of_two();
        let first = |cell| cumulative.partition_point(|&sum| sum <= cell as f64 / cells as f64);
        Self { guide: (0..cells).map(first).collect(), cumulative }
    }

    #[inline(always)]
    fn action(&self, uniform: f64) -> usize {
        let mut action = self.guide[(uniform * self.guide.len() as f64) as usize];
        while self.cumulative[action] <= uniform {
            action += 1;
        }
        action
    }
}

struct Prepared<'a> {
    settings: Convergence<'a>,
    family: Family<'a>,
    /// |features|² / 2 for each action.
    spread: &'a [f64],
    problems: Problems,
    expert: Sampler,
    stop: &'a (dyn Fn() -> bool + Sync),
}

struct Scratch {
    counts: Vec<Group>,
    mean_feature: Vec<Group>,
    fit: Fit<TRIALS>,
}

impl Prepared<'_> {
    #[inline(always)]
    fn demonstrate(&self, first_trial: u64, [from, to]: [u64; 2], counts: &mut [Group]) {
        let mut uniforms = [[0.0; TRIALS]; DRAWS];
        for start in (from..to).step_by(DRAWS).take_while(|_| !(self.stop)()) {
            let uniforms = &mut uniforms[..(DRAWS as u64).min(to - start) as usize];
            Random::new(self.settings.seed).uniforms(first_trial, start, uniforms);
            for group in &*uniforms {
                for (lane, &uniform) in group.iter().enumerate() {
                    counts[self.expert.action(uniform)][lane] += 1.0;
                }
            }
        }
    }

    /// The paper's teacher, at the posterior mean that it states.
    #[inline(always)]
    fn printed_teacher(&self, mean_feature: &mut [Group], n: f64, teacher: &mut Policies) {
        let precision = self.settings.precision + n;
        mean_feature.as_flattened_mut().iter_mut().for_each(|mean| *mean *= n / precision);
        teacher.set(
            #[inline(always)]
            |action| self.family.logits(action, self.spread[action] / precision, mean_feature),
        );
    }
}

impl Experiment for Prepared<'_> {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        Scratch {
            counts: vec![[0.0; TRIALS]; self.spread.len()],
            mean_feature: vec![[0.0; TRIALS]; self.settings.theta.len()],
            fit: Fit::new(&self.family),
        }
    }

    fn width(&self) -> usize {
        3 * self.settings.sizes.len()
    }

    fn cost(&self) -> usize {
        let draws = self.settings.sizes.last().map_or(0, |&n| n as usize);
        let per_action = if self.settings.repaired { 4 * self.settings.theta.len() } else { 1 };
        2 * draws + per_action * self.width() * self.spread.len()
    }

    #[inline(always)]
    fn run_group(&self, first_trial: u64, scratch: &mut Scratch, out: &mut [Group]) {
        let Scratch { counts, mean_feature, fit } = scratch;
        counts.fill([0.0; TRIALS]);
        fit.restart(&self.family);
        let mut seen = 0;
        for (&size, out) in self.settings.sizes.iter().zip(out.as_chunks_mut::<3>().0) {
            self.demonstrate(first_trial, [seen, size], counts);
            seen = size;
            let n = size as f64;
            mean_feature.fill([0.0; TRIALS]);
            for (action, count) in counts.iter().enumerate() {
                for (sum, &feature) in mean_feature.iter_mut().zip(self.family.features_of(action))
                {
                    *sum = each(|lane| count[lane].mul_add(feature, sum[lane]));
                }
            }
            mean_feature.as_flattened_mut().iter_mut().for_each(|sum| *sum /= n);
            let mut converged = [true; TRIALS];
            if self.settings.repaired {
                converged = fit.solve(&self.family, mean_feature, n, self.stop);
            } else {
                self.printed_teacher(mean_feature, n, &mut fit.policy);
            }
            for (to, gap) in out.iter_mut().zip(self.problems.gaps(&fit.policy)) {
                *to = each(|lane| if converged[lane] { gap[lane] } else { f64::NAN });
            }
        }
    }
}
