//! The kl inverse's inner values, unchecked, for comparison with their model in Coq.

use super::step::Anchor;
use super::{bisect, first_guess};

/// Where the kernel and the fallback each start: their guess, and the step that they aim from it.
pub fn attempts<const UPPER: bool>(q: f64, c: f64) -> [(f64, f64); 2] {
    [first_guess::<UPPER>(q, c), bisect::<UPPER>(q, c)]
        .map(|guess| (guess, Anchor::<UPPER>::new(q, guess).aim(c)))
}

/// The anchor's p, gained and lost, and then the bound from the step w: NaN if the check fails.
pub fn checked<const UPPER: bool>(q: f64, c: f64, guess: f64, w: f64) -> [f64; 4] {
    let anchor = Anchor::<UPPER>::new(q, guess);
    [anchor.p, anchor.gained, anchor.lost, anchor.checked(w, c)]
}
