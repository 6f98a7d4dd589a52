//! The logarithm of a bettor's wealth, sum ln(1 + b x), with one logarithm for eight losses.
//!
//! For eight factors f = 1 + b x, keep both their product P and its excess p = P - 1, which grows
//! by P b x at each step. Each step rounds f and the product, so P is within 16u. The terms of p
//! share a sign and each carries at most 16 roundings, so p is within 16u however small it is.
//! Then ln P for P < 1/2, or else ln(1 + p), magnifies that error by at most 1 / ln 2 and adds
//! 5u: 29u. The logarithms share a sign too. At most 32 are added plainly and the rest with
//! compensation, twice: 29u + 31u + 4u = 64u in all.
//!
//! No product overflows or underflows while every factor lies in [2^-53, 2^120]. An underflow of
//! b x loses at most 2^-1074 a loss, which callers' slack on ln(1 / delta) >= 2^-53 covers.

use super::check_losses;
use crate::float::{dispatch, inflate, ln, ln_1p, sum};
use crate::{Domain, Result};

/// Twice the relative error of [`Wealth::log`], in u, which leaves callers room for their own.
pub(super) const SLACK: f64 = 128.0;

const DEPTH: usize = 8;
const WIDTH: usize = 64;
const TILE: usize = DEPTH * WIDTH;
const TILES_ADDED_PLAINLY: usize = 32;

/// Sums over the losses, where v = b x / (1 + b x). Only `log` has an error bound.
pub(super) struct Wealth {
    /// The sum of ln(1 + b x).
    pub log: f64,
    /// The sum of v.
    pub first: f64,
    /// The sum of v squared.
    pub second: f64,
}

/// For each bet, a lower bound on the sum of ln(1 - bet x), within 200u and with 60u to spare.
///
/// # Errors
/// If a loss is outside [0, 1] or a bet is outside (0, 1).
pub fn log_wealth(losses: &[f64], bets: &[f64]) -> Result<Vec<f64>> {
    check_losses(losses)?;
    Domain::OPEN_UNIT.named("bets").check_all(bets, &[bets.len()])?;
    Ok(bets.iter().map(|bet| inflate(wealth::<false>(losses, -bet).log, SLACK)).collect())
}

/// The sums at the signed bet b. Without `SLOPES`, only the logarithms are added.
pub(super) fn wealth<const SLOPES: bool>(losses: &[f64], bet: f64) -> Wealth {
    let (mut logs, mut first, mut second) = (Vec::new(), 0.0, 0.0);
    dispatch(
        #[inline(always)]
        || {
            for run in losses.chunks(TILE * TILES_ADDED_PLAINLY) {
                let mut totals = [[0.0; WIDTH]; 3];
                let (tiles, remainder) = run.as_chunks::<TILE>();
                // A loss of zero leaves the wealth as it is.
                let mut padded = [0.0; TILE];
                padded[..remainder.len()].copy_from_slice(remainder);
                for tile in tiles.iter().chain((!remainder.is_empty()).then_some(&padded)) {
                    add_tile::<SLOPES>(tile, bet, &mut totals);
                }
                logs.push(sum(&totals[0]));
                if SLOPES {
                    first += sum(&totals[1]);
                    second += sum(&totals[2]);
                }
            }
        },
    );
    Wealth { log: sum(&logs).copysign(bet), first: first.copysign(bet), second }
}

/// Adds the sizes of the three terms, lane by lane.
#[inline(always)]
fn add_tile<const SLOPES: bool>(tile: &[f64; TILE], bet: f64, totals: &mut [[f64; WIDTH]; 3]) {
    let (mut products, mut excesses) = ([0.0; WIDTH], [0.0; WIDTH]);
    for lane in 0..WIDTH {
        // `singles` and `pairs` are P times the sum of v, and of its products two at a time.
        let (mut product, mut excess, mut singles, mut pairs) = (1.0, 0.0, 0.0, 0.0);
        for row in 0..DEPTH {
            let loss = tile[row * WIDTH + lane];
            let (gain, factor) = (bet * loss, bet.mul_add(loss, 1.0));
            let change = product * gain;
            pairs = factor.mul_add(pairs, singles * gain);
            singles = factor.mul_add(singles, change);
            excess += change;
            product *= factor;
        }
        if SLOPES {
            let inverse = 1.0 / product;
            let first = singles * inverse;
            totals[1][lane] += first.abs();
            totals[2][lane] += first.mul_add(first, -2.0 * pairs * inverse);
        }
        (products[lane], excesses[lane]) = (product, excess);
    }
    if products.iter().fold(true, |all, &product| all & (product >= 0.5)) {
        for lane in 0..WIDTH {
            totals[0][lane] += ln_1p(excesses[lane]).abs();
        }
    } else {
        for lane in 0..WIDTH {
            let (small, large) = (ln(products[lane]), ln_1p(excesses[lane]));
            totals[0][lane] += if products[lane] < 0.5 { small } else { large }.abs();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_match_their_definitions() {
        let losses: Vec<f64> = (0..20_011).map(|i| f64::from(i % 97) / 96.0).collect();
        for bet in [-0.999, -0.3, -1e-9, 1e-9, 2.0, 1e12] {
            let total = |term: fn(f64) -> f64| losses.iter().map(|x| term(bet * x)).sum::<f64>();
            let found = wealth::<true>(&losses, bet);
            let ratios = [
                found.log / total(f64::ln_1p),
                found.first / total(|y| y / (1.0 + y)),
                found.second / total(|y| (y / (1.0 + y)).powi(2)),
            ];
            assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-11), "{bet}: {ratios:?}");
        }
    }
}
