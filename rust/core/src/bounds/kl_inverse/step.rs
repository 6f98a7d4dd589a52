//! The last step of the kl inverse, and the check that makes it safe.
//!
//! Take any anchor p on the wanted side of q, at a distance `gap`, and move it away from q by
//! w p (1 - p), to y. Since ln(1 + x) <= x - x^2/2 + x^3/3,
//!
//! ```text
//! kl(q, y) >= kl(q, p) + w gap + w^2 (gap^2 + q (1 - q)) (1/2 - |w|/3).
//! ```
//!
//! If the right side is at least c, then y is past the root. kl(q, p) is a difference of two
//! terms, within 10u and 8u, and the last two terms are within 2u and 9u; so the check allows 12u
//! of their four sizes together, and 2^-1066 for underflow. Each of the first two is at most
//! gap / (1 - p) for an upper inverse, so the allowance moves y by at most 24u p; for a lower
//! inverse, by 24u q. The margin and the last rounding add 8u.

use crate::float::{Reduced, U, deflate, inflate, max, min};

const ALLOWANCE: f64 = 12.0 * U;
const UNDERFLOW: f64 = f64::from_bits(1 << 8);

/// How far past its aim a step goes, relative to p, so that the check passes.
const MARGIN: f64 = 4.0 * U;

/// The check needs a small w, which an anchor nearer to 1 than this cannot offer.
const NEARLY_ONE: f64 = 1.0 - 32.0 * U;

/// A point p strictly between q and the end of [0, 1], where kl(q, p) = gained - lost.
#[derive(Clone, Copy)]
pub struct Anchor<const UPPER: bool> {
    pub q: f64,
    pub p: f64,
    pub gained: f64,
    pub lost: f64,
}

impl<const UPPER: bool> Anchor<UPPER> {
    /// The bound that always holds.
    pub const TRIVIAL: f64 = if UPPER { 1.0 } else { 0.0 };

    #[inline(always)]
    pub fn new(q: f64, guess: f64) -> Self {
        let p = Self::place(q, guess);
        let [gained, lost] = Self::ratios(q, p);
        Self::weigh(q, p, [Reduced::one_plus(gained), Reduced::one_plus(lost)])
    }

    /// The guess, moved strictly between q and the end.
    #[inline(always)]
    pub fn place(q: f64, guess: f64) -> f64 {
        if UPPER {
            min(max(max(guess, inflate(q, 2.0)), 2.0 * f64::MIN_POSITIVE), NEARLY_ONE)
        } else {
            max(min(min(guess, deflate(q, 2.0)), NEARLY_ONE), f64::MIN_POSITIVE)
        }
    }

    /// The probabilities, under q, of the outcomes that shrink and grow on the way to p.
    #[inline(always)]
    fn weights(q: f64) -> [f64; 2] {
        let (shrinking, growing) = if UPPER { (1.0 - q, q) } else { (q, 1.0 - q) };
        // What is lost rises with this probability, so a floor on it is safe.
        [shrinking, max(growing, f64::MIN_POSITIVE)]
    }

    /// For each of those outcomes, the larger of its two probabilities over the smaller, less 1.
    #[inline(always)]
    pub fn ratios(q: f64, p: f64) -> [f64; 2] {
        let (gap, shrunk) = (Self::outwards(p - q), if UPPER { 1.0 - p } else { p });
        [gap / shrunk, gap / Self::weights(q)[1]]
    }

    #[inline(always)]
    pub fn weigh(q: f64, p: f64, [gained, lost]: [Reduced; 2]) -> Self {
        let [shrinking, growing] = Self::weights(q);
        Self { q, p, gained: shrinking * gained.ln(), lost: growing * lost.ln() }
    }

    #[inline(always)]
    fn outwards(change: f64) -> f64 {
        if UPPER { change } else { -change }
    }

    #[inline(always)]
    fn gap(self) -> f64 {
        Self::outwards(self.p - self.q)
    }

    #[inline(always)]
    fn curvature(self) -> f64 {
        self.gap().mul_add(self.gap(), self.q * (1.0 - self.q))
    }

    #[inline(always)]
    pub fn divergence(self) -> f64 {
        self.gained - self.lost
    }

    /// The w at which the quadratic model reaches c and the allowance.
    #[inline(always)]
    pub fn aim(self, c: f64) -> f64 {
        let deficit = (self.gained + self.lost).mul_add(ALLOWANCE, c - self.divergence());
        // A subnormal gap may overflow here, and then the check fails.
        let per_gap = 1.0 / self.gap();
        let (newton, bend) = (deficit * per_gap, self.curvature() * per_gap);
        newton / (0.5 * max(bend.mul_add(2.0 * newton, 1.0), 0.0).sqrt() + 0.5)
    }

    /// A safe bound from the step w, or NaN if the check fails.
    #[inline(always)]
    pub fn checked(self, w: f64, c: f64) -> f64 {
        let (gap, spread) = (self.gap(), self.p * (1.0 - self.p));
        let linear = w * gap;
        let quadratic = w * w * self.curvature() * w.abs().mul_add(-1.0 / 3.0, 0.5);
        let surplus = (self.divergence() - c) + (linear + quadratic);
        let size = (self.gained + self.lost) + (linear.abs() + quadratic);
        let on_its_side = (gap > 0.0) & (w.abs() <= 0.25) & (w * spread >= -0.5 * gap);
        // The move is under p / 4 and within 2u, so with the last rounding y is within 2u.
        let y = Self::outwards(w).mul_add(spread, self.p);
        let y = if UPPER { min(inflate(y, 4.0), 1.0) } else { deflate(y, 4.0) };
        let safe = on_its_side & (surplus - size * ALLOWANCE >= UNDERFLOW);
        if safe { y } else { f64::NAN }
    }

    #[inline(always)]
    fn margin(self) -> f64 {
        MARGIN / (1.0 - self.p)
    }

    /// A safe and tight bound from the step w that [`Self::aim`] gave, or NaN.
    #[inline(always)]
    pub fn finish(self, w: f64, c: f64) -> f64 {
        let margin = self.margin();
        let model_is_exact = (w * w * w).abs() * self.curvature() <= margin * self.gap();
        let bound = if model_is_exact { self.checked(w + margin, c) } else { f64::NAN };
        self.with_ends(bound, c)
    }

    /// A safe bound, which is tight if the anchor is near the root and nothing underflows.
    #[inline(always)]
    pub fn finish_safely(self, c: f64) -> f64 {
        let (w, mut margin) = (self.aim(c), self.margin());
        while margin < 1.0 {
            let bound = self.checked(max(w, -0.125) + margin, c);
            if !bound.is_nan() {
                return self.with_ends(bound, c);
            }
            margin *= 2.0;
        }
        Self::TRIVIAL
    }

    /// `bound`, unless the answer is plain.
    #[inline(always)]
    fn with_ends(self, bound: f64, c: f64) -> f64 {
        let at_the_end = if UPPER {
            (self.p == NEARLY_ONE) & ((self.q >= NEARLY_ONE) | (self.divergence() <= c))
        } else {
            // Then the root is under q exp(-710), which is subnormal.
            c >= 710.0 * self.q
        };
        let bound = if at_the_end { Self::TRIVIAL } else { bound };
        if c == 0.0 { self.q } else { bound }
    }
}
