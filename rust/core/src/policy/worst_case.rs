//! The most that a policy within a KL radius of the optimal one can lose.
//!
//! With K(t) = ln E exp(t x) for the centred reward x under the optimal policy, Donsker and
//! Varadhan's inequality bounds the rise of the mean reward by (radius + K(t)) / t for every t > 0.
//! So the search for t decides only how tight the result is.

use pulp::Simd;

use super::batch::{Group, each};
use super::fault::Fault;
use super::optimal::{Optimiser, ShortOptima};
use super::pair::MASKED;
use super::real::{change_and_remainder, weight};
use super::row::Row;
use super::vector::{Doubles, Kernel, LANES, Number, Vector, total};
use super::{Beta, spread_rows};
use crate::float::{exp, ln, ln_1p};

/// Covers the rounding of the sums, which have positive terms.
const MARGIN: f64 = 1.0 + 1e-12;
/// Log-weights above this are shifted down.
const LARGEST_LOG_WEIGHT: f64 = 100.0;
/// Bisection alone needs fewer steps than this.
const MOST_STEPS: usize = 200;

/// Bounds that hold for every teacher with KL(teacher || optimal) at most a radius.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorstCase {
    /// On the optimal policy's mean reward less the teacher's. Some teacher attains it.
    pub reward_gap: f64,
    /// On KL(teacher || current) - KL(optimal || current).
    pub kl_excess: f64,
}

/// Bounds each row's reward gap and KL excess within its radius of the optimal policy.
///
/// # Errors
///
/// As [`optimal`](super::optimal), and if a radius is negative or NaN.
///
/// # Panics
///
/// If an input has fewer rows than `out`.
pub fn worst_case(
    current: &[Row],
    reward: &[Row],
    beta: Beta,
    radius: &[f64],
    out: &mut [WorstCase],
) -> Result<(), Fault> {
    let actions = current.first().map_or(0, |row| row.actions());
    spread_rows(out, 1, 16 * actions, |first_row, out| {
        let (mut alone, mut together) = (Rewards::<1>::default(), Rewards::<LANES>::default());
        let mut short = ShortOptima::default();
        for (start, out) in (first_row..).step_by(LANES).zip(out.chunks_mut(LANES)) {
            let rows = start..start + out.len();
            let solved = short.solve(&current[rows.clone()], &reward[rows.clone()], actions, beta);
            let mut shifts = [[0.0; LANES]; 2];
            if solved.contains(&true) {
                together.log_probability.clone_from(&short.log);
                together.centred.clone_from(&short.reward);
                Centre(&mut together).launch();
                let radius = each(|lane| if solved[lane] { radius[start + lane] } else { 0.0 });
                shifts = Shifts { rewards: &together, radius }.launch();
            }
            for (lane, (row, slot)) in rows.zip(out).enumerate() {
                let radius = radius[row];
                if radius.is_nan() || radius < 0.0 {
                    let problem = format!("is {radius:?}, but must be in [0, inf]");
                    return Err(Fault::new("radius", None, problem).after(row));
                }
                let [mut fall, mut rise] = [shifts[0][lane], shifts[1][lane]];
                if !solved[lane] {
                    alone
                        .load(current[row], reward[row], beta)
                        .map_err(|fault| fault.after(row))?;
                    [[fall], [rise]] = Shifts { rewards: &alone, radius: [radius] }.launch();
                }
                let kl_excess =
                    if rise == 0.0 { radius } else { (radius + rise / beta.value()).next_up() };
                *slot = WorstCase { reward_gap: fall, kl_excess };
            }
        }
        Ok(())
    })
}

/// The distribution of the reward under `ROWS` optimal policies: either one, whose actions fill the
/// lanes and are padded to whole groups, or one in each lane.
#[derive(Default)]
pub(super) struct Rewards<const ROWS: usize = 1> {
    optimiser: Optimiser,
    pub log_probability: Vec<[f64; LANES]>,
    pub probability: Vec<[f64; LANES]>,
    /// Reward less its mean; 0 for a masked action.
    pub centred: Vec<[f64; LANES]>,
}

/// K(t), and its first two derivatives.
struct Cumulants<const ROWS: usize> {
    value: Group<ROWS>,
    mean: Group<ROWS>,
    variance: Group<ROWS>,
}

impl Rewards {
    pub fn load(&mut self, current: Row, reward: Row, beta: Beta) -> Result<(), Fault> {
        let actions = current.actions();
        for (values, padding) in [(&mut self.log_probability, MASKED), (&mut self.centred, 0.0)] {
            values.clear();
            values.resize(actions.div_ceil(LANES), [padding; LANES]);
        }
        let logs = &mut self.log_probability.as_flattened_mut()[..actions];
        let pivot = self.optimiser.solve(current, reward, beta, logs)?;
        for (action, slot) in self.centred.as_flattened_mut()[..actions].iter_mut().enumerate() {
            *slot = reward.get(action) - pivot;
        }
        Centre(self).launch();
        Ok(())
    }
}

/// Each row's value, in the lanes of one part that belong to that row.
#[inline(always)]
fn spread<S: Simd, const ROWS: usize>(simd: S, values: Group<ROWS>, part: usize) -> Doubles<S> {
    Doubles::load(simd, &each(|lane| values[lane % ROWS]), part)
}

impl<const ROWS: usize> Rewards<ROWS> {
    /// The most that the mean of `sign` * reward can rise within the radius.
    ///
    /// No row's steps depend on another's: a row that has finished only stops recording them.
    #[inline(always)]
    fn largest_shift<S: Simd>(&self, simd: S, sign: f64, radius: Group<ROWS>) -> Group<ROWS> {
        let highest = self.largest(simd, false, [sign; ROWS]);
        let extreme = each::<ROWS>(|i| if radius[i] > 0.0 { highest[i].max(0.0) } else { 0.0 });
        // In these units the extreme reward is 1.
        let unit = each::<ROWS>(|i| sign / extreme[i].max(f64::MIN_POSITIVE));
        let (log_mass, variance) =
            self.extreme_mass_and_variance(simd, each(|i| sign * extreme[i]), unit);
        let mut open = each::<ROWS>(|i| f64::from(extreme[i] > 0.0 && radius[i] < -log_mass[i]));
        // By Hoeffding's lemma the best t is above `low`.
        let depth = self.largest(simd, false, each(|i| -unit[i]));
        let mut low =
            each::<ROWS>(|i| (radius[i].sqrt() / (1.0 + depth[i])).max(f64::MIN_POSITIVE));
        let guess = each::<ROWS>(|i| (2.0 * radius[i] / variance[i]).sqrt());
        let mut tilts =
            each::<ROWS>(|i| guess[i].min(radius[i].sqrt().max(1.0) - log_mass[i]).max(low[i]));
        let (mut high, mut best) = ([f64::INFINITY; ROWS], [1.0; ROWS]);
        for _ in 0..MOST_STEPS {
            if open == [0.0; ROWS] {
                break;
            }
            let Cumulants { value, mean, variance } =
                self.cumulants(simd, each(|i| tilts[i] * unit[i]), unit);
            for i in 0..ROWS {
                let t = tilts[i];
                let bound = (radius[i] + value[i]) / t;
                best[i] = if (open[i] > 0.0) & (bound < best[i]) { bound } else { best[i] };
                // The policy tilted by t has this KL; the best t makes it the radius.
                let reached = t.mul_add(mean[i], -value[i]).larger(0.0);
                low[i] = reached.if_below(radius[i], t, low[i]);
                high[i] = reached.if_below(radius[i], high[i], t);
                let step = ln(radius[i] / reached) * reached / (t * t * variance[i]);
                let gain = ((bound - mean[i]) * step).abs();
                let settled = (gain < 1e-13 * bound) | (high[i] < low[i] * (1.0 + 1e-14));
                open[i] = if settled { 0.0 } else { open[i] };
                let (newton, bracketed) = (t * exp(step.clamp(-3.0, 3.0)), high[i] < f64::INFINITY);
                let bisected = if bracketed { low[i].sqrt() * high[i].sqrt() } else { 16.0 * t };
                let inside =
                    (low[i] < newton) & (newton < high[i]) & !(bracketed & (step.abs() > 3.0));
                tilts[i] = if inside { newton } else { bisected };
            }
        }
        each(|i| best[i] * extreme[i] * MARGIN)
    }

    /// The largest `tilt` * reward, plus the log-probability if `with_log`.
    #[inline(always)]
    fn largest<S: Simd>(&self, simd: S, with_log: bool, tilt: Group<ROWS>) -> Group<ROWS> {
        let (mut lanes, mut overall) = ([0.0; LANES], Doubles::splat(simd, MASKED));
        for part in 0..Doubles::<S>::PARTS {
            let (mut best, tilt) = (Doubles::splat(simd, MASKED), spread(simd, tilt, part));
            for (logs, rewards) in self.log_probability.iter().zip(&self.centred) {
                let log =
                    if with_log { Doubles::load(simd, logs, part) } else { best.constant(0.0) };
                best = Doubles::load(simd, rewards, part).fused(tilt, log).larger(best);
            }
            best.store(&mut lanes, part);
            overall = best.larger(overall);
        }
        if ROWS == 1 { [overall.largest(); ROWS] } else { each(|row| lanes[row]) }
    }

    /// Sums `terms(log-probability, probability, centred reward, the row's settings)` over the
    /// actions.
    #[inline(always)]
    fn sums<S: Simd, const N: usize>(
        &self,
        simd: S,
        settings: [Group<ROWS>; N],
        terms: impl Fn(Doubles<S>, Doubles<S>, Doubles<S>, [Doubles<S>; N]) -> [Doubles<S>; 3],
    ) -> [Group<ROWS>; 3] {
        let mut lanes = [[0.0; LANES]; 3];
        for part in 0..Doubles::<S>::PARTS {
            let (mut sums, mut own) =
                ([Doubles::splat(simd, 0.0); 3], [Doubles::splat(simd, 0.0); N]);
            for (own, &setting) in own.iter_mut().zip(&settings) {
                *own = spread(simd, setting, part);
            }
            for ((logs, weights), rewards) in
                self.log_probability.iter().zip(&self.probability).zip(&self.centred)
            {
                let (log, x) =
                    (Doubles::load(simd, logs, part), Doubles::load(simd, rewards, part));
                let [a, b, c] = terms(log, Doubles::load(simd, weights, part), x, own);
                sums = [sums[0] + a, sums[1] + b, sums[2] + c];
            }
            for (sum, lanes) in sums.into_iter().zip(&mut lanes) {
                sum.store(lanes, part);
            }
        }
        let mut sums = [[0.0; ROWS]; 3];
        for (sum, lanes) in sums.iter_mut().zip(lanes) {
            *sum = if ROWS == 1 { [total(lanes); ROWS] } else { each(|row| lanes[row]) };
        }
        sums
    }

    /// The log-probability of the reward `extreme`, and the variance of `unit` * reward.
    #[inline(always)]
    fn extreme_mass_and_variance<S: Simd>(
        &self,
        simd: S,
        extreme: Group<ROWS>,
        unit: Group<ROWS>,
    ) -> (Group<ROWS>, Group<ROWS>) {
        let zero = Doubles::splat(simd, 0.0);
        let [mass, others, variance] = self.sums(
            simd,
            [extreme, unit],
            #[inline(always)]
            |_, p, x, [extreme, unit]| {
                let (apart, scaled) = ((x - extreme).magnitude(), x * unit);
                [zero.if_below(apart, zero, p), zero.if_below(apart, p, zero), p * scaled * scaled]
            },
        );
        let mut log_mass = [0.0; ROWS];
        for row in 0..ROWS {
            log_mass[row] = others[row].if_below(0.5, ln_1p(-others[row]), ln(mass[row]));
        }
        for row in (0..ROWS).filter(|&row| mass[row] <= 1e-290 && extreme[row] != 0.0) {
            log_mass[row] = self.tiny_log_mass(row, extreme[row]);
        }
        (log_mass, variance)
    }

    /// The log-probability of the reward `extreme`, where the probability underflows.
    #[cold]
    fn tiny_log_mass(&self, row: usize, extreme: f64) -> f64 {
        let actions = self.log_probability.as_flattened().iter().zip(self.centred.as_flattened());
        let own = actions.skip(row).step_by(ROWS);
        let logs = own.filter(|&(_, &x)| x == extreme).map(|(&log, _)| log);
        let top = logs.clone().fold(MASKED, f64::max);
        top + ln(logs.map(|log| exp(log - top)).sum())
    }

    /// The cumulants at `tilt` * reward, with derivatives in `unit` * reward.
    #[inline(always)]
    fn cumulants<S: Simd>(&self, simd: S, tilt: Group<ROWS>, unit: Group<ROWS>) -> Cumulants<ROWS> {
        // No reward exceeds 1 / unit, so a small tilt needs no search.
        let large = each::<ROWS>(|i| f64::from(tilt[i] / unit[i] > LARGEST_LOG_WEIGHT));
        let (mut shift, mut scale) = ([0.0; ROWS], [1.0; ROWS]);
        if large != [0.0; ROWS] {
            let peak = self.largest(simd, true, tilt);
            for i in 0..ROWS {
                shift[i] = LARGEST_LOG_WEIGHT.if_below(large[i] * peak[i], peak[i], 0.0);
                scale[i] = exp(-shift[i]);
            }
        }
        let [remainder, change, square] = self.sums(
            simd,
            [tilt, unit, shift, scale],
            #[inline(always)]
            |log, p, x, [tilt, unit, shift, scale]| {
                let (tilted, scaled) = (weight(x.fused(tilt, log) - shift), x * unit);
                let (change, remainder) = change_and_remainder(p * scale, tilted, x * tilt);
                [remainder, change * scaled, tilted * scaled * scaled]
            },
        );
        let [mut value, mut mean, mut variance] = [[0.0; ROWS]; 3];
        for i in 0..ROWS {
            let total = scale[i] + remainder[i];
            // Where it is shifted, the total is at least 1 but for rounding.
            value[i] = shift[i] + ln_1p(remainder[i] - (1.0 - scale[i]));
            mean[i] = change[i] / total;
            variance[i] = mean[i].mul_add(-mean[i], square[i] / total).larger(0.0);
        }
        Cumulants { value, mean, variance }
    }
}

/// Fills in the probabilities, and takes the mean off the rewards.
struct Centre<'a, const ROWS: usize>(&'a mut Rewards<ROWS>);

impl<const ROWS: usize> Kernel for Centre<'_, ROWS> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(rewards) = self;
        rewards.probability.resize(rewards.log_probability.len(), [0.0; LANES]);
        let logs = rewards.log_probability.as_flattened();
        for (probability, &log) in rewards.probability.as_flattened_mut().iter_mut().zip(logs) {
            *probability = weight(log);
        }
        let [mean, ..] = rewards.sums(
            simd,
            [],
            #[inline(always)]
            |_, p, x, []| [p * x; 3],
        );
        for (reward, log) in rewards.centred.iter_mut().zip(&rewards.log_probability) {
            *reward = each(|i| if log[i] == MASKED { 0.0 } else { reward[i] - mean[i % ROWS] });
        }
    }
}

/// How far the mean reward can fall, and how far it can rise.
struct Shifts<'a, const ROWS: usize> {
    rewards: &'a Rewards<ROWS>,
    radius: Group<ROWS>,
}

impl<const ROWS: usize> Kernel for Shifts<'_, ROWS> {
    type Output = [Group<ROWS>; 2];

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let mut shifts = [[0.0; ROWS]; 2];
        for (shift, sign) in shifts.iter_mut().zip([-1.0, 1.0]) {
            *shift = self.rewards.largest_shift(simd, sign, self.radius);
        }
        shifts
    }
}
