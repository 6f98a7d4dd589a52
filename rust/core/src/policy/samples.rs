//! The decomposition of whole rollouts, estimated from a sample of them.
//!
//! Weighted by importance, the rollouts are a finite problem of their own. An estimate's error is
//! about the sum of its influences over the rollouts, which gives its standard error.

use pulp::Simd;

use super::pair::MASKED;
use super::real::{change_and_remainder, weight};
use super::sums::LARGEST_LOG_RATIO;
use super::vector::{Doubles, Kernel, LANES, Number, Vector, total};
use super::{Beta, spread_rows};
use crate::float::ln;

/// The five fields of a [`Decomposition`](super::Decomposition), their standard errors, the
/// effective number of rollouts, and ln of how much likelier the other policy makes the sample.
pub type Estimates = [f64; 12];

/// Rollouts for several prompts, one prompt after another.
#[derive(Clone, Copy, Debug)]
pub struct Rollouts<'a> {
    /// Each one's finite log-probability under the policy that drew it.
    pub sampler: &'a [f64],
    /// The same under the other policy, where it may be -inf.
    pub other: &'a [f64],
    /// Each one's reward. It and its ratio to beta are within 1e299 of 0.
    pub reward: &'a [f64],
    /// Whether the sampler is the teacher, and not the current policy.
    pub from_teacher: bool,
}

impl Rollouts<'_> {
    /// Fills in each prompt's estimates. The last is NaN or +inf if a value is out of range, or if
    /// the other policy can draw no rollout.
    ///
    /// # Panics
    ///
    /// If the inputs are shorter than `sampler`.
    pub fn decompose(self, beta: Beta, out: &mut [Estimates]) {
        let count = self.sampler.len() / out.len().max(1);
        let done = spread_rows(out, 1, 100 + 6 * count, |first, out| {
            for (prompt, slot) in (first..).zip(out) {
                let [sampler, other, reward] =
                    [self.sampler, self.other, self.reward].map(|x| &x[prompt * count..][..count]);
                *slot = Prompt(Self { sampler, other, reward, ..self }, beta).launch();
            }
            Ok(())
        });
        debug_assert!(done.is_ok());
    }

    /// Folds `step` over the rollouts, in each lane.
    #[inline(always)]
    fn fold<S: Simd, const N: usize>(
        &self,
        simd: S,
        start: f64,
        step: impl Fn([Doubles<S>; N], Rollout<Doubles<S>>) -> [Doubles<S>; N],
    ) -> [[f64; LANES]; N] {
        let (samplers, others, rewards) =
            (self.sampler.as_chunks(), self.other.as_chunks(), self.reward.as_chunks());
        let whole = samplers.0.len();
        let mut last = [[0.0; LANES], [MASKED; LANES], [0.0; LANES], [MASKED; LANES]];
        for (lane, &sampler) in samplers.1.iter().enumerate() {
            (last[0][lane], last[1][lane]) = (sampler, others.1[lane]);
            (last[2][lane], last[3][lane]) = (rewards.1[lane], 0.0);
        }
        let mut lanes = [[0.0; LANES]; N];
        for part in 0..Doubles::<S>::PARTS {
            let mut state = [Doubles::splat(simd, start); N];
            for index in 0..self.sampler.len().div_ceil(LANES) {
                let [sampler, other, reward, present] = if index < whole {
                    [&samplers.0[index], &others.0[index], &rewards.0[index], &[0.0; LANES]]
                } else {
                    last.each_ref()
                };
                let other = Doubles::load(simd, other, part) - Doubles::load(simd, sampler, part);
                let (reward, present) =
                    (Doubles::load(simd, reward, part), Doubles::load(simd, present, part));
                let (teacher, current) =
                    if self.from_teacher { (present, other) } else { (other, present) };
                let finite = Doubles::load(simd, sampler, part) * reward.constant(0.0);
                let present = present + finite;
                state = step(state, Rollout { teacher, current, other, present, reward });
            }
            for index in 0..N {
                state[index].store(&mut lanes[index], part);
            }
        }
        lanes
    }
}

/// A rollout's reward, and the logarithms of its importance weights.
struct Rollout<N> {
    teacher: N,
    current: N,
    /// Of the policy that did not draw it.
    other: N,
    /// 0, or -inf in a spare lane; NaN if the sampler's log-probability is not finite.
    present: N,
    reward: N,
}

struct Prompt<'a>(Rollouts<'a>, Beta);

impl Kernel for Prompt<'_> {
    type Output = Estimates;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Estimates {
        let (rollouts, beta, scale) = (self.0, self.1.value(), self.1.inverse());
        let (count, zero) = (rollouts.sampler.len() as f64, Doubles::splat(simd, 0.0));
        let masked = zero.constant(MASKED);
        let [best_rewards, teacher_peaks, other_peaks] = rollouts.fold(
            simd,
            MASKED,
            #[inline(always)]
            |[reward, teacher, other], it| {
                let allowed = masked.if_below(it.current, it.reward, masked);
                [allowed.larger(reward), it.teacher.larger(teacher), it.other.larger(other)]
            },
        );
        // Relative to the best reward, a small beta magnifies no rounding.
        let (best, teacher_peak) = (largest(best_rewards), largest(teacher_peaks));
        let [optimal_peaks] = rollouts.fold(
            simd,
            MASKED,
            #[inline(always)]
            |[peak], it| [tilted(&it, best, scale).larger(peak)],
        );
        let optimal_peak = largest(optimal_peaks);
        let sums = rollouts.fold(
            simd,
            0.0,
            #[inline(always)]
            |sums: [_; 6], it| {
                let t = weight(it.teacher - zero.constant(teacher_peak));
                let w = weight(tilted(&it, best, scale) - zero.constant(optimal_peak));
                let (x, ratio) = (
                    it.reward - zero.constant(best),
                    zero.if_below(t, it.teacher - it.current, zero),
                );
                let in_range = it.reward * zero.constant(1e9 * scale.max(1.0)) * zero;
                let evidence = it.present.if_below(zero, zero, it.other + it.present) + in_range;
                add(sums, [t, w, t * x, w * x, t * ratio, evidence])
            },
        );
        let [t, w, t_reward, w_reward, ratio, evidence] = totals(sums);
        let (t_reward, w_reward, mean_ratio) = (t_reward / t, w_reward / w, ratio / t);
        let (log_t, log_w) = (teacher_peak + ln(t), optimal_peak + ln(w));
        let sums = rollouts.fold(
            simd,
            0.0,
            #[inline(always)]
            |sums: [_; 8], it| {
                let log_teacher = it.teacher - zero.constant(log_t);
                let log_optimal = tilted(&it, best, scale) - zero.constant(log_w);
                let (t, w) = (weight(log_teacher), weight(log_optimal));
                let y = (log_optimal - log_teacher).smaller(zero.constant(LARGEST_LOG_RATIO));
                let even = it.present.if_below(zero, zero, zero.constant(count.recip()));
                let (beta, scale) = (zero.constant(beta), zero.constant(scale));
                let x = it.reward - zero.constant(best);
                let excess = it.teacher - it.current - zero.constant(mean_ratio);
                let on_reward = t * (x - zero.constant(t_reward));
                let on_gain = on_reward - beta * zero.if_below(t, t * excess, zero);
                let on_reward_gap = w * (x - zero.constant(w_reward)) - on_reward;
                let on_gap = w - t - on_gain * scale;
                let (on_objective, on_optimum) = (on_gain + beta * (t - even), beta * (w - even));
                let on_excess = on_gap - on_reward_gap * scale;
                let mut terms =
                    [on_reward_gap, on_excess, on_gap, on_objective, on_optimum, t, w, zero];
                for term in &mut terms {
                    *term = *term * *term;
                }
                terms[7] = change_and_remainder(t, w, y).1;
                add(sums, terms)
            },
        );
        let [mut errors @ .., t_squares, w_squares, variational_gap] = totals(sums);
        for error in &mut errors {
            let variance = *error * (count / (count - 1.0));
            *error = if variance.is_nan() { f64::INFINITY } else { variance.sqrt() };
        }
        let (teacher_kl, log_count) = (mean_ratio - log_t, ln(count));
        let mut estimates = [0.0; 12];
        estimates[..5].copy_from_slice(&[
            w_reward - t_reward,
            teacher_kl - w_reward.mul_add(scale, -log_w),
            variational_gap,
            best + t_reward - beta * (teacher_kl + log_count),
            best + beta * (log_w - log_count),
        ]);
        estimates[5..10].copy_from_slice(&errors);
        estimates[10] = t_squares.max(w_squares).recip();
        estimates[11] = if largest(other_peaks) > MASKED { evidence } else { f64::NAN };
        estimates
    }
}

/// The logarithm of a rollout's weight under the optimal policy, up to a constant.
#[inline(always)]
fn tilted<N: Number>(rollout: &Rollout<N>, best: f64, scale: f64) -> N {
    let Rollout { reward, current, .. } = *rollout;
    let relative = (reward - reward.constant(best)).smaller(reward.constant(0.0));
    relative.fused(reward.constant(scale), current)
}

#[inline(always)]
fn add<T: Number, const N: usize>(mut sums: [T; N], terms: [T; N]) -> [T; N] {
    for index in 0..N {
        sums[index] = sums[index] + terms[index];
    }
    sums
}

#[inline(always)]
fn totals<const N: usize>(lanes: [[f64; LANES]; N]) -> [f64; N] {
    let mut sums = [0.0; N];
    for index in 0..N {
        sums[index] = total(lanes[index]);
    }
    sums
}

#[inline(always)]
fn largest(mut lanes: [f64; LANES]) -> f64 {
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = lanes[lane].larger(lanes[lane + width]);
        }
    }
    lanes[0]
}
