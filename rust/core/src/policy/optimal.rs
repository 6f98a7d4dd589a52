//! The policy that maximises reward - beta KL(policy || current): current * exp(reward / beta).

use pulp::Simd;

use super::batch::{Group, TRIALS, each};
use super::fault::{Fault, check_length};
use super::pair::{Inputs, MASKED, Pair, Peaks, Tilt};
use super::real::weight;
use super::row::{BLOCK, Row};
use super::vector::{Doubles, Kernel, LANES, Number, Vector, total};
use super::{Beta, spread_rows};
use crate::float::{dispatch, ln_1p};

/// With more actions than this, a row is quicker alone than in one lane.
const MOST_SHORT_ACTIONS: usize = 64;
/// Up to this size, logits and rewards over beta cannot round each other away.
const LARGEST_SHORT_LOGIT: f64 = 1e13;

/// Writes the optimal policy's log-probabilities for each row, one row after another.
///
/// # Errors
///
/// If a logit is NaN or +inf, a row masks every action, a reward is not finite, or the rows differ
/// in length.
///
/// # Panics
///
/// If `out` is longer than the rows together.
pub fn optimal(current: &[Row], reward: &[Row], beta: Beta, out: &mut [f64]) -> Result<(), Fault> {
    let Some(actions) = current.first().map(|row| row.actions()) else { return Ok(()) };
    if actions == 0 {
        return Optimiser::default().solve(current[0], reward[0], beta, out).map(|_| ());
    }
    spread_rows(out, actions, actions, |first_row, out| {
        let (mut optimiser, mut short) = (Optimiser::default(), ShortOptima::default());
        for (start, out) in (first_row..).step_by(TRIALS).zip(out.chunks_mut(TRIALS * actions)) {
            let rows = start..start + out.len() / actions;
            let solved = short.solve(&current[rows.clone()], &reward[rows.clone()], actions, beta);
            for ((row, out), solved) in rows.zip(out.chunks_exact_mut(actions)).zip(solved) {
                if solved {
                    out.iter_mut().zip(&short.log).for_each(|(slot, log)| *slot = log[row - start]);
                } else {
                    let found = optimiser.solve(current[row], reward[row], beta, out);
                    found.map_err(|fault| fault.after(row))?;
                }
            }
        }
        Ok(())
    })
}

/// The optimal policies of short rows, with a row in each lane.
#[derive(Default)]
pub(super) struct ShortOptima {
    pub log: Vec<Group>,
    /// Less the reward of the likeliest action.
    pub reward: Vec<Group>,
}

impl ShortOptima {
    /// Says which rows it solved. The others are long, invalid or huge, and need an `Optimiser`.
    pub fn solve(
        &mut self,
        current: &[Row],
        reward: &[Row],
        actions: usize,
        beta: Beta,
    ) -> [bool; TRIALS] {
        let mut solved = [false; TRIALS];
        if actions > MOST_SHORT_ACTIONS {
            return solved;
        }
        self.log.resize(actions, [0.0; TRIALS]);
        self.reward.resize(actions, [0.0; TRIALS]);
        for (lane, (&current, &reward)) in current.iter().zip(reward).enumerate() {
            solved[lane] = current.actions() == actions && reward.actions() == actions;
            fill_lane(current, lane, &mut self.log);
            fill_lane(reward, lane, &mut self.reward);
        }
        let sizes = dispatch(
            #[inline(always)]
            || self.normalise(beta.inverse()),
        );
        std::array::from_fn(|lane| solved[lane] && sizes[lane] <= LARGEST_SHORT_LOGIT)
    }

    /// Returns the summed sizes of each row's inputs, which is NaN or infinite for a bad row.
    #[inline(always)]
    fn normalise(&mut self, scale: f64) -> Group {
        let (mut best, [mut peak, mut centre, mut size]) = ([MASKED; TRIALS], [[0.0; TRIALS]; 3]);
        for (logit, reward) in self.log.iter().zip(&self.reward) {
            let tilted: Group = each(|lane| reward[lane].mul_add(scale, logit[lane]));
            peak = each(|lane| best[lane].if_below(tilted[lane], logit[lane], peak[lane]));
            centre = each(|lane| best[lane].if_below(tilted[lane], reward[lane], centre[lane]));
            best = each(|lane| tilted[lane].larger(best[lane]));
            let own: Group = each(|i| if logit[i] == MASKED { 0.0 } else { logit[i].abs() });
            size = each(|i| reward[i].abs().mul_add(scale.max(1.0), own[i] + size[i]));
        }
        // One weight of exactly 1 is left out, so that a probability near 1 keeps its digits.
        let (mut ones, mut rest) = ([-1.0; TRIALS], [0.0; TRIALS]);
        for (log, reward) in self.log.iter_mut().zip(&mut self.reward) {
            for lane in 0..TRIALS {
                reward[lane] -= centre[lane];
                log[lane] = reward[lane].mul_add(scale, log[lane] - peak[lane]);
                let (weight, is_one) = (weight(log[lane]), log[lane] == 0.0);
                ones[lane] += if is_one { 1.0 } else { 0.0 };
                rest[lane] += if is_one { 0.0 } else { weight };
            }
        }
        for lane in 0..TRIALS {
            rest[lane] = ln_1p(ones[lane] + rest[lane]);
        }
        for log in &mut self.log {
            *log = each(|lane| log[lane] - rest[lane]);
        }
        each(|lane| if best[lane] > MASKED { size[lane] } else { f64::NAN })
    }
}

#[inline(always)]
fn fill_lane(row: Row, lane: usize, groups: &mut [Group]) {
    let slots = groups.iter_mut().map(|group| &mut group[lane]);
    match row {
        Row::F64(values) => slots.zip(values).for_each(|(slot, &value)| *slot = value),
        Row::F32(values) => slots.zip(values).for_each(|(slot, &value)| *slot = value.into()),
        _ => slots.zip(0..row.actions()).for_each(|(slot, action)| *slot = row.get(action)),
    }
}

/// Working memory for finding optimal policies.
#[derive(Default)]
pub(super) struct Optimiser {
    inputs: Inputs<f64>,
}

impl Optimiser {
    /// Fills `out` with log-probabilities, and returns the reward of the likeliest action.
    pub fn solve(
        &mut self,
        current: Row,
        reward: Row,
        beta: Beta,
        out: &mut [f64],
    ) -> Result<f64, Fault> {
        let tilt = Tilt { reward, scale: beta.inverse() };
        let pair = Pair { first: current, second: current, tilt: Some(tilt) };
        check_length("current", current, out.len())?;
        pair.check_lengths("current")?;
        let peaks = pair.peaks(&mut self.inputs);
        let valid = Normalise { current, tilt, peaks, inputs: &mut self.inputs, out }.launch();
        if valid { Ok(peaks.tilted_reward) } else { Err(pair.fault(["current"; 2])) }
    }
}

struct Normalise<'a> {
    current: Row<'a>,
    tilt: Tilt<'a>,
    peaks: Peaks,
    inputs: &'a mut Inputs<f64>,
    out: &'a mut [f64],
}

impl Kernel for Normalise<'_> {
    /// Whether the input described a policy.
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> bool {
        let Self { current, tilt, peaks, inputs: Inputs { first: logs, second, reward, .. }, out } =
            self;
        let (zero, mut highest) = (Doubles::splat(simd, 0.0), Doubles::splat(simd, MASKED));
        let (peak, centre) =
            (zero.constant(peaks.tilted_logit), zero.constant(peaks.tilted_reward));
        let (scale, tiny) = (zero.constant(tilt.scale), zero.constant(f64::MIN_POSITIVE));
        // Weights of exactly 1 are counted apart, so that a probability near 1 keeps its digits.
        let [mut ones, mut rest] = [[0.0; LANES]; 2];
        for (block, out) in out.chunks_mut(BLOCK).enumerate() {
            let logits = current.block(block * BLOCK, MASKED, second);
            let rewards = tilt.reward.block(block * BLOCK, 0.0, reward);
            for part in 0..Doubles::<S>::PARTS {
                let (mut count, mut sum) = (Doubles::load(simd, &ones, part), zero);
                for ((logits, rewards), logs) in
                    logits.iter().zip(rewards).zip(logs.0.as_chunks_mut().0)
                {
                    let reward = Doubles::load(simd, rewards, part) - centre;
                    let log = reward.fused(scale, Doubles::load(simd, logits, part) - peak);
                    log.store(logs, part);
                    highest = log.larger(highest);
                    count = count + log.magnitude().if_below(tiny, zero.constant(1.0), zero);
                    // 0 * reward is NaN if the reward is infinite.
                    sum =
                        sum + reward.fused(zero, log.magnitude().if_below(tiny, zero, weight(log)));
                }
                count.store(&mut ones, part);
                (sum + Doubles::load(simd, &rest, part)).store(&mut rest, part);
            }
            out.copy_from_slice(&logs.0[..out.len()]);
        }
        let (ones, rest) = (total(ones), total(rest));
        let log_total = ln_1p(ones - 1.0 + rest);
        out.iter_mut().for_each(|log_weight| *log_weight -= log_total);
        ones >= 1.0 && rest.is_finite() && highest.largest() < 100.0
    }
}
