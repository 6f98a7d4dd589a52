//! Limited-memory BFGS on `map_teacher`'s objective.
//!
//! A step reads the features once, where a step of Newton's method costs d such passes. It settles
//! any fit that is not badly conditioned, and leaves the others a good start.

use std::collections::VecDeque;

use pulp::Simd;

use super::features::{BLOCK, Block, padded};
use super::map_teacher::Family;
use super::pair::MASKED;
use super::vector::{Kernel, LANES};
use crate::float::{exp, ln};

/// The steps that are remembered.
const MEMORY: usize = 16;
/// Unless each step after the first few shrinks |gradient|² this much, Newton's method is quicker.
const LEAST_PROGRESS: f64 = 0.5;
/// |gradient|² / ridge bounds the squared Newton decrement, since the ridge bounds the Hessian.
const CONVERGED: f64 = 1e-19;

/// The objective at one theta.
struct Point {
    theta: Vec<f64>,
    value: f64,
    rounding: f64,
    gradient: Vec<f64>,
}

/// A step that was taken, the change of the gradient, and their product.
struct Curvature {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

/// The objective of a family, given the mean feature of the demonstrations.
pub(super) struct Objective<'a> {
    pub family: &'a Family<'a>,
    pub observed: &'a [f64],
    pub ridge: f64,
    pub stop: &'a dyn Fn() -> bool,
}

impl Kernel for Objective<'_> {
    /// The teacher's log-probabilities, or else the best theta found.
    type Output = Result<Vec<f64>, Vec<f64>>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let mut logits = vec![0.0; self.family.current.len()];
        let (mut here, _) = self.evaluate(simd, self.family.prior_mean.to_vec(), &mut logits);
        let mut direction = here.gradient.clone();
        let mut length = dot(&direction, &direction).sqrt().max(1.0).recip();
        let mut history = VecDeque::new();
        let (grace, mut allowed) = (6 + direction.len() / 16, dot(&direction, &direction));
        for steps in 0.. {
            let mut theta = here.theta.clone();
            add_multiple(&mut theta, -length, &direction);
            let (next, log_total) = self.evaluate(simd, theta, &mut logits);
            if dot(&next.gradient, &next.gradient) <= CONVERGED * self.ridge {
                logits.iter_mut().for_each(|logit| *logit -= log_total);
                return Ok(logits);
            }
            allowed *= if steps < grace { 1.0 } else { LEAST_PROGRESS };
            if (steps > grace && dot(&here.gradient, &here.gradient) >= allowed) || (self.stop)() {
                break;
            }
            let wanted = here.value - 1e-4 * length * dot(&direction, &here.gradient);
            if next.value > wanted + next.rounding || next.value.is_nan() {
                length *= 0.25;
                continue;
            }
            let (mut step, mut change) = (next.theta.clone(), next.gradient.clone());
            add_multiple(&mut step, -1.0, &here.theta);
            add_multiple(&mut change, -1.0, &here.gradient);
            let product = dot(&step, &change);
            here = next;
            // Strict convexity makes it positive, until rounding takes over.
            if product <= 0.0 {
                break;
            }
            history.truncate(MEMORY - 1);
            history.push_front(Curvature { step, change, product });
            (direction, length) = (inverse_hessian_times(&history, here.gradient.clone()), 1.0);
        }
        Err(here.theta)
    }
}

impl Objective<'_> {
    /// Fills in the logits at `theta`, and also returns the logarithm of their normaliser.
    #[inline(always)]
    fn evaluate<S: Simd>(&self, simd: S, theta: Vec<f64>, logits: &mut [f64]) -> (Point, f64) {
        let Family { current, features, prior_mean, .. } = *self.family;
        let (dimension, factors) = (theta.len(), padded(&theta));
        let mut sums = vec![[0.0; LANES]; factors.len()];
        let (mut peak, mut totals) = (f64::MIN, [0.0; BLOCK]);
        for (index, (current, logits)) in
            current.chunks(BLOCK).zip(logits.chunks_mut(BLOCK)).enumerate()
        {
            let (mut weights, mut spare) = ([MASKED; BLOCK], Vec::new());
            let block = Block::new(features, dimension, index, &mut spare);
            for ((weight, base), product) in
                weights.iter_mut().zip(current).zip(block.products(simd, &factors))
            {
                *weight = base + product;
            }
            logits.copy_from_slice(&weights[..logits.len()]);
            let top = weights.iter().fold(peak, |top, &logit| top.max(logit));
            if top > peak {
                let shrink = exp(peak - top);
                totals.iter_mut().chain(sums.as_flattened_mut()).for_each(|sum| *sum *= shrink);
                peak = top;
            }
            for (weight, total) in weights.iter_mut().zip(&mut totals) {
                *weight = exp(*weight - peak);
                *total += *weight;
            }
            block.add_rows(simd, &weights, &mut sums);
        }
        let mut gradient = sums.as_flattened()[..dimension].to_vec();
        let total: f64 = totals.iter().sum();
        let log_total = peak + ln(total);
        let (mut value, mut size) = (log_total, 1.0 + log_total.abs());
        for index in 0..dimension {
            let (offset, fit) =
                (theta[index] - prior_mean[index], theta[index] * self.observed[index]);
            let penalty = 0.5 * self.ridge * offset * offset;
            (value, size) = (value + penalty - fit, size + penalty + fit.abs());
            gradient[index] =
                offset.mul_add(self.ridge, gradient[index] / total - self.observed[index]);
        }
        (Point { theta, value, rounding: 1e-14 * size, gradient }, log_total)
    }
}

/// The two-loop recursion, on a history that begins with the latest step.
#[inline(always)]
fn inverse_hessian_times(history: &VecDeque<Curvature>, mut vector: Vec<f64>) -> Vec<f64> {
    let mut shares = [0.0; MEMORY];
    for (share, pair) in shares.iter_mut().zip(history) {
        *share = dot(&pair.step, &vector) / pair.product;
        add_multiple(&mut vector, -*share, &pair.change);
    }
    let scale = history[0].product / dot(&history[0].change, &history[0].change);
    vector.iter_mut().for_each(|entry| *entry *= scale);
    for (share, pair) in shares.iter().zip(history).rev() {
        let factor = share - dot(&pair.change, &vector) / pair.product;
        add_multiple(&mut vector, factor, &pair.step);
    }
    vector
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, &b)| a.mul_add(b, sum))
}

#[inline(always)]
fn add_multiple(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = term.mul_add(factor, *sum);
    }
}
