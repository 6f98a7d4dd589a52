//! Bounds that use every loss of a sample, and the safe arithmetic that makes the losses.
//!
//! A bettor who stakes c on each loss x being small multiplies their wealth by 1 - c x. These
//! bounds are the risks that such wealth rules out. Bets and weights come from optimisers that need
//! not be trusted: any choice gives a valid bound, and only the last evaluation is rounded safely.
//! Its steps are generic in [`Number`](crate::float::Number), and proved in `proofs/Float`.
//!
//! Losses must lie in [0, 1]; a sample is not empty. Errors are counted in u = 2^-53.
//!
//! ```
//! use iclbound::certificates::{Side, betting};
//!
//! let bound = betting(&[0.25; 40], 0.05, 0.0, Side::Upper)?;
//! assert!(0.25 < bound.risk && bound.risk < 0.305);
//! # Ok::<(), iclbound::Error>(())
//! ```

mod allowance;
mod betting;
mod binomial;
mod chernoff;
mod grid;
mod losses;
mod mixture;
mod sequence;
mod share;
mod wealth;

pub use betting::{Betting, betting};
pub use binomial::{checked_binomial, confirms_binomial};
pub use chernoff::chernoff;
pub use losses::{Side, complement, difference, group_means, paired_losses, scaled_losses};
pub use mixture::{Mixture, best_mixture};
pub use sequence::Sequence;
pub use share::share_of;
pub use wealth::{counted_log_wealth, log_wealth};

use crate::float::dispatch;
use crate::{Domain, Error, Result};

pub(crate) fn check_losses(losses: &[f64]) -> Result<()> {
    if losses.is_empty() {
        return Err(Error::new("there are no losses"));
    }
    let all_valid = dispatch(
        #[inline(always)]
        || losses.iter().fold(true, |valid, &loss| valid & Domain::UNIT.contains(loss)),
    );
    if all_valid { Ok(()) } else { Domain::UNIT.named("losses").check_all(losses, &[losses.len()]) }
}

/// Runs the kernels that make losses and shares, for the model.
#[cfg(test)]
pub(crate) fn trace_losses<T: crate::float::Number>(x: T) {
    losses::trace(x);
    share::share(x, x);
}

/// Runs the kernels that make bounds, for the model.
#[cfg(test)]
pub(crate) fn trace_bounds<T: crate::float::Number>(x: T) {
    chernoff::arguments(x, x, x, x);
    binomial::trace(x);
    wealth::trace(x);
    betting::trace(x);
    grid::trace(x);
    sequence::trace(x);
    mixture::trace(x);
}
