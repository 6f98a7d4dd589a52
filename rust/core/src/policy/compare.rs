//! Chooses the passes that a pair of policies needs, and turns their sums into results.
//!
//! Each pass takes a segment of the row, and the KL's chain rule joins the segments. Most take one
//! pass. If the sums cancel, it is repeated with the two policies scaled to equal mass, where they
//! cannot. If `f32` lanes overflow, it is repeated in `f64`.

use super::logits::suit_narrow_lanes;
use super::pair::{Inputs, Pair, Peaks};
use super::pass::{Pass, Totals, WINDOW};
use super::row::MASKED;
use super::sums::{LARGEST_LOG_RATIO, Sums};
use super::weights::constants;
use crate::float::vector::Precision;
use crate::float::{dispatch, exp, ln};

/// `f32` lanes raise a smaller weight to exp(-60), which adds that times ln(p / q) to the KL.
/// A row with a larger log-ratio than this is redone in `f64`.
const STEEPEST_NARROW_DROP: f64 = 1e10;
/// The search for the best action rounds. If a log-weight exceeds this, or a mass is below the
/// next, it was too far off.
const LARGEST_LOG_WEIGHT: f64 = 40.0;
const LEAST_MASS: f64 = 1e-3;
/// One repeat is nearly always enough.
const MOST_REPEATS: usize = 3;

/// What the passes must get right.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// KL(first || second).
    Kl,
    /// KL(second || first), for a pair with a tilt.
    ReverseKl,
    TotalVariation,
}

/// A comparison of p with q, on some or all of the actions.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    actions: usize,
    pub peaks: Peaks,
    /// ln of p's mass, with its logits relative to their peak; -inf if it masks every action.
    pub log_p: f64,
    /// The same for q.
    pub log_q: f64,
    /// `log_q - log_p`, with a small error even where it is small.
    pub log_ratio: f64,
    /// The mass of the second policy before its tilt, relative to its peak.
    pub untilted: f64,
    /// The KL or the total variation, as the goal was.
    pub distance: f64,
    /// The distance has the promised accuracy if it is at least this.
    least_accurate: f64,
    /// The mean reward under p, relative to `peaks.tilted_reward`.
    pub p_reward: f64,
    /// The mean reward under q, likewise.
    pub q_reward: f64,
    /// `q_reward - p_reward`, with a small error even where it is small.
    pub reward_gap: f64,
}

impl Comparison {
    fn is_accurate(&self) -> bool {
        self.distance >= self.least_accurate
    }
}

/// Working memory for comparing pairs.
#[derive(Default)]
pub(super) struct Comparer {
    narrow: Inputs<f32>,
    wide: Inputs<f64>,
    segments: Vec<Comparison>,
}

impl Comparer {
    /// Gives `None` if the pair describes no policies.
    pub fn compare(&mut self, pair: Pair, goal: Goal) -> Option<Comparison> {
        self.segments.clear();
        let mut start = 0;
        while start < pair.actions() {
            let found = self.segment(pair.slice(start..pair.actions()), goal, None)?;
            start += found.actions;
            self.segments.push(found);
        }
        // Cancellation in one segment is often small against the whole row's KL.
        let mut whole = self.joined(pair, goal)?;
        if goal == Goal::TotalVariation && self.segments.len() > 1 {
            // It has no chain rule, so the segments serve only to find the masses.
            whole.least_accurate = f64::NAN;
            self.segments.splice(.., [whole]);
        }
        for _ in 0..MOST_REPEATS {
            if whole.is_accurate() {
                break;
            }
            let mut start = 0;
            for index in 0..self.segments.len() {
                let earlier = self.segments[index];
                if !earlier.is_accurate() {
                    let part = pair.slice(start..start + earlier.actions);
                    self.segments[index] = self.segment(part, goal, Some(&earlier))?;
                }
                start += earlier.actions;
            }
            whole = self.joined(pair, goal)?;
        }
        Some(whole)
    }

    fn joined(&self, pair: Pair, goal: Goal) -> Option<Comparison> {
        let whole = match self.segments[..] {
            [] => return None,
            [only] => only,
            _ => dispatch(
                #[inline(always)]
                || join(&self.segments, pair.scale(), goal == Goal::ReverseKl),
            ),
        };
        (whole.log_p > MASKED && whole.log_q > MASKED).then_some(whole)
    }

    /// Compares the actions up to where the pass ends, or else repeats `earlier` with equal masses.
    fn segment(
        &mut self,
        pair: Pair,
        goal: Goal,
        earlier: Option<&Comparison>,
    ) -> Option<Comparison> {
        let narrow = pair.is_narrow().then(|| compare_in(pair, goal, earlier, &mut self.narrow));
        narrow.flatten().or_else(|| compare_in(pair, goal, earlier, &mut self.wide))
    }
}

/// Gives `None` for bad input, and where these lanes are too narrow.
fn compare_in<F: Precision>(
    pair: Pair,
    goal: Goal,
    earlier: Option<&Comparison>,
    inputs: &mut Inputs<F>,
) -> Option<Comparison> {
    let (reversed, window) = (goal == Goal::ReverseKl, pair.slice(0..pair.actions().min(WINDOW)));
    let (peaks, shift) = match earlier {
        Some(found) => (found.peaks, if reversed { -found.log_ratio } else { found.log_ratio }),
        None => (window.peaks(inputs), 0.0),
    };
    if F::NARROW && !suit_narrow_lanes(&peaks.finite(), pair.scale()) {
        return None;
    }
    // Without a peak, later logits would have nothing to be relative to.
    let pair = if peaks.first == MASKED || peaks.second == MASKED { window } else { pair };
    let pass = Pass { pair, peaks: peaks.finite(), shift, reversed, may_stop: earlier.is_none() };
    let Totals { mut sums, actions, steepest_drop, highest } = pass.run(inputs);
    let finite = (sums.p + sums.q + sums.p_reward + sums.q_reward + sums.untilted).is_finite();
    let suspect = steepest_drop > STEEPEST_NARROW_DROP && goal != Goal::TotalVariation;
    if !finite || highest > LARGEST_LOG_WEIGHT || (F::NARROW && suspect) {
        return None;
    }
    let (first, second) =
        if reversed { (&mut sums.q, &mut sums.p) } else { (&mut sums.p, &mut sums.q) };
    for (mass, peak) in [(first, peaks.first), (second, peaks.second)] {
        if peak == MASKED {
            // `f32` weights never quite vanish.
            *mass = 0.0;
        } else if *mass < LEAST_MASS {
            return None;
        }
    }
    Some(dispatch(
        #[inline(always)]
        || assess::<F>(&sums, actions, peaks, shift, goal),
    ))
}

/// The results of a pass.
#[inline(always)]
fn assess<F: Precision>(
    sums: &Sums,
    actions: usize,
    peaks: Peaks,
    shift: f64,
    goal: Goal,
) -> Comparison {
    let (p_shift, q_shift) = if goal == Goal::ReverseKl { (shift, 0.0) } else { (0.0, shift) };
    let mean = |sum: f64, mass: f64| if mass > 0.0 { sum / mass } else { 0.0 };
    let (p_reward, q_reward) = (mean(sums.p_reward, sums.p), mean(sums.q_reward, sums.q));
    let (log_p, log_q) = (ln(sums.p) + p_shift, ln(sums.q) + q_shift);
    let (mut log_ratio, mut reward_gap) = (log_q - log_p, q_reward - p_reward);
    let (mut distance, mut least_accurate) = (if sums.p > 0.0 { f64::INFINITY } else { 0.0 }, 0.0);
    if sums.p > 0.0 && sums.q > 0.0 {
        let imbalance = sums.log_mass_ratio();
        (log_ratio, reward_gap) = (imbalance + (q_shift - p_shift), sums.reward_gap());
        if goal == Goal::TotalVariation {
            distance = (sums.distance / (sums.p + sums.q)).min(1.0);
            least_accurate = imbalance.abs() * if F::NARROW { 2.5e5 } else { 1e12 };
        } else {
            let (kl, terms) = sums.kl(imbalance);
            (distance, least_accurate) = (kl, terms / constants::<F>().cancellation);
        }
    }
    let untilted = sums.untilted;
    Comparison {
        actions,
        peaks,
        log_p,
        log_q,
        log_ratio,
        untilted,
        distance,
        least_accurate,
        p_reward,
        q_reward,
        reward_gap,
    }
}

/// Treats each segment as one action, and adds the mean of the KLs and reward gaps within them.
#[inline(always)]
fn join(segments: &[Comparison], scale: f64, reversed: bool) -> Comparison {
    let mut peaks = segments[0].peaks;
    for Comparison { peaks: own, .. } in segments {
        (peaks.first, peaks.second) = (peaks.first.max(own.first), peaks.second.max(own.second));
        if peaks.tilted_logit == MASKED || own.tilted_above(&peaks, scale) > 0.0 {
            (peaks.tilted_logit, peaks.tilted_reward) = (own.tilted_logit, own.tilted_reward);
        }
    }
    let finite = peaks.finite();
    let offsets = |segment: &Comparison| {
        let (first, second) =
            (segment.peaks.first - finite.first, segment.peaks.tilted_above(&finite, scale));
        if reversed { (second, first) } else { (first, second) }
    };
    let (actions, mut shift) = (segments.iter().map(|segment| segment.actions).sum(), 0.0);
    let mut whole = segments[0];
    // The first round finds the shift that balances the masses, as in a repeated pass.
    for _ in 0..2 {
        let (mut sums, mut inner_kl, mut inner_gap, mut inner_least) =
            (Sums::default(), 0.0, 0.0, 0.0);
        for segment in segments {
            let (p_offset, q_offset) = offsets(segment);
            let (p, q) = (exp(p_offset + segment.log_p), exp(q_offset + segment.log_q - shift));
            let y = (q_offset - p_offset) + (segment.log_ratio - shift);
            // Where p has no mass, q's mean reward serves for both.
            let (own, gap) = if p > 0.0 {
                (segment.p_reward, segment.reward_gap)
            } else {
                (segment.q_reward, 0.0)
            };
            sums.add(
                p,
                q,
                y.min(LARGEST_LOG_RATIO),
                Some(segment.peaks.tilted_reward - peaks.tilted_reward + own),
            );
            sums.untilted += exp(segment.peaks.second - finite.second) * segment.untilted;
            inner_kl +=
                if segment.distance.is_finite() { p * segment.distance } else { f64::INFINITY };
            inner_gap += q * gap;
            inner_least += p * segment.least_accurate;
        }
        whole = assess::<f64>(&sums, actions, peaks, shift, Goal::Kl);
        whole.distance += inner_kl / sums.p;
        whole.least_accurate += inner_least / sums.p;
        whole.q_reward += inner_gap / sums.q;
        whole.reward_gap += inner_gap / sums.q;
        if !whole.log_ratio.is_finite() {
            break;
        }
        shift = whole.log_ratio;
    }
    whole
}
