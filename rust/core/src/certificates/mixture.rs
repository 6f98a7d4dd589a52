//! The betting mixture for a distribution over candidates, and the search for the best one.
//!
//! At a fixed risk, the best weights for given shares of the bets are a Gibbs distribution, and the
//! best shares for given weights are a softmax. Alternating between them never raises the bound.

use super::grid::{Grid, exponent};
use crate::float::{U, add_up, deflate, dispatch, exp, inflate, ln, max, sum};
use crate::{Domain, Result};

const MOST_ROUNDS: usize = 200;
/// Weights are multiples of this, so that they can sum to exactly 1.
const QUANTUM: f64 = 2.0 * U;

/// The chosen weights with their bound, and each candidate's own bound. All hold at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The bound on the risk of drawing a candidate by `weights`.
    pub upper: f64,
    /// At least KL(weights || prior).
    pub kl: f64,
    /// The probability of each candidate. They sum to exactly 1.
    pub weights: Vec<f64>,
    /// The bound with all the weight on each candidate in turn.
    pub each: Vec<f64>,
}

/// Chooses weights for the candidates from their [`log_wealth`](super::log_wealth), a row for each
/// bet. `prior` is divided by its sum. It and the bets must be fixed before the `n` examples.
///
/// # Errors
/// If the lengths disagree or a number is out of range.
pub fn best_mixture(
    log_wealth: &[f64],
    prior: &[f64],
    bets: &[f64],
    n: f64,
    delta: f64,
) -> Result<Mixture> {
    let problem = Problem { log_wealth, costs: costs(prior)?, grid: Grid::new(bets, delta)?, n };
    let each = problem.grid.each(log_wealth, n, &problem.costs)?;

    let allowed = (0..each.len()).filter(|&index| prior[index] > 0.0);
    let winner = allowed.min_by(|&a, &b| each[a].total_cmp(&each[b])).expect("the prior has mass");
    let starts = (0..bets.len()).map(|bet| problem.gibbs(&one_hot(bet, bets.len())));
    let starts = starts.chain([one_hot(winner, each.len())]).map(|start| problem.evaluate(start));
    let start = starts.min_by(|a, b| a.upper.total_cmp(&b.upper)).expect("there is a start");
    let best = problem.refine(start);
    Ok(Mixture { upper: best.upper, kl: best.kl, weights: best.weights, each })
}

/// At least -ln of each candidate's prior probability.
fn costs(prior: &[f64]) -> Result<Vec<f64>> {
    Domain::NON_NEGATIVE.named("prior").check_all(prior, &[prior.len()])?;
    let log_total = ln(Domain::POSITIVE.named("the sum of prior").check(sum(prior))?);
    let mut costs = prior.to_vec();
    dispatch(
        #[inline(always)]
        || {
            // The sum errs by 2u, each logarithm by 4u of itself and the difference by u of itself.
            for cost in &mut costs {
                let log = ln(*cost);
                *cost = (log_total - log) + 8.0 * U * (1.0 + log_total.abs() + log.abs());
            }
        },
    );
    Ok(costs)
}

struct Problem<'a> {
    log_wealth: &'a [f64],
    costs: Vec<f64>,
    grid: Grid,
    n: f64,
}

struct Posterior {
    weights: Vec<f64>,
    log_wealth: Vec<f64>,
    kl: f64,
    upper: f64,
}

impl Problem<'_> {
    /// The bound for weights that sum to exactly 1.
    ///
    /// Each of the sums has terms of one sign, and errs by at most 2u more than they do.
    fn evaluate(&self, weights: Vec<f64>) -> Posterior {
        let (mut terms, mut log_wealth) = (weights.clone(), Vec::new());
        let kl = dispatch(
            #[inline(always)]
            || {
                for logs in self.log_wealth.chunks(weights.len()) {
                    log_wealth.push(-inflate(mean(&weights, logs, |log| -log, &mut terms), 6.0));
                }
                let cost = mean(&weights, &self.costs, |cost| cost, &mut terms);
                let entropy = -mean(&weights, &weights, ln, &mut terms);
                add_up(inflate(cost, 6.0), -deflate(entropy, 10.0))
            },
        );
        Posterior { upper: self.grid.upper(&log_wealth, self.n, kl), weights, log_wealth, kl }
    }

    fn refine(&self, mut best: Posterior) -> Posterior {
        for _ in 0..MOST_ROUNDS {
            let terms = best.log_wealth.iter().zip(&self.grid.bets);
            let mut shares: Vec<f64> =
                terms.map(|(&log, &bet)| exponent(log, bet, self.n, best.upper)).collect();
            softmax(&mut shares);
            let next = self.evaluate(self.gibbs(&shares));
            if next.upper >= best.upper * (1.0 - 1e-12) {
                break;
            }
            best = next;
        }
        best
    }

    /// The best weights when the bets have these shares.
    fn gibbs(&self, shares: &[f64]) -> Vec<f64> {
        let mut weights: Vec<f64> = self.costs.iter().map(|cost| -cost).collect();
        let total = dispatch(
            #[inline(always)]
            || {
                for (logs, share) in self.log_wealth.chunks(weights.len()).zip(shares) {
                    for (weight, log) in weights.iter_mut().zip(logs) {
                        *weight += share * log;
                    }
                }
                softmax(&mut weights);
                for weight in &mut weights {
                    *weight = (*weight / QUANTUM).floor() * QUANTUM;
                }
                sum(&weights)
            },
        );
        // Sums of multiples of the quantum are exact below 2.
        let top = largest(&weights);
        *weights.iter_mut().find(|weight| **weight == top).expect("one is largest") += 1.0 - total;
        weights
    }
}

/// The mean of `term`, whose values share a sign and may be infinite where the weight is zero.
#[inline(always)]
fn mean(weights: &[f64], values: &[f64], term: impl Fn(f64) -> f64, terms: &mut [f64]) -> f64 {
    for ((out, &weight), &value) in terms.iter_mut().zip(weights).zip(values) {
        let product = weight * term(value);
        *out = if weight > 0.0 { product } else { 0.0 };
    }
    sum(terms)
}

#[inline(always)]
fn softmax(logits: &mut [f64]) {
    let top = largest(logits);
    for logit in &mut *logits {
        // The floor avoids slow subnormal numbers, and is far below the quantum.
        *logit = exp(max(*logit - top, -200.0));
    }
    let scale = 1.0 / sum(logits);
    for weight in logits {
        *weight *= scale;
    }
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let (blocks, remainder) = values.as_chunks::<16>();
    let mut tops = [f64::NEG_INFINITY; 16];
    for block in blocks {
        tops = std::array::from_fn(|lane| max(block[lane], tops[lane]));
    }
    tops.iter().chain(remainder).copied().fold(f64::NEG_INFINITY, max)
}

fn one_hot(index: usize, length: usize) -> Vec<f64> {
    (0..length).map(|other| f64::from(other == index)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_candidates_cost_nothing_and_excluded_ones_get_no_weight() {
        let bets = [0.5, 0.2];
        let one = best_mixture(&[-10.0, -4.0], &[1.0], &bets, 100.0, 0.05).unwrap();
        let table = [-10.0, -10.0, -10.0, 0.0, -4.0, -4.0, -4.0, 0.0];
        let many = best_mixture(&table, &[2.0, 2.0, 2.0, 0.0], &bets, 100.0, 0.05).unwrap();
        assert!((many.upper - one.upper).abs() < 1e-12 && many.upper < many.each[0]);
        assert_eq!(
            (many.weights.iter().sum::<f64>(), many.weights[3], many.each[3]),
            (1.0, 0.0, 1.0)
        );
    }
}
