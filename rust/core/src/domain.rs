//! The values that an argument may take.

use crate::error::subscript;
use crate::float::dispatch;
use crate::{Error, Result};

/// A closed range of floats. An open end is written as its neighbouring float.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    /// The least value accepted.
    pub least: f64,
    /// The greatest value accepted.
    pub greatest: f64,
    /// Whether only whole numbers are accepted.
    pub whole: bool,
    /// What completes the sentence "it must be ...".
    pub description: &'static str,
}

impl Domain {
    /// Counts stop here so that they, their doubles and their neighbours are exact floats.
    pub const LARGEST_COUNT: f64 = 1e15;

    /// A risk or a probability.
    pub const UNIT: Self = Self::range(0.0, 1.0, "in [0, 1]");
    /// A failure probability.
    pub const OPEN_UNIT: Self = Self::range(0f64.next_up(), 1f64.next_down(), "in (0, 1)");
    /// A divergence, which may be infinite.
    pub const DIVERGENCE: Self = Self::range(0.0, f64::INFINITY, "in [0, inf]");
    /// Zero or more, and finite.
    pub const NON_NEGATIVE: Self = Self::range(0.0, f64::MAX, "in [0, inf)");
    /// More than zero, and finite.
    pub const POSITIVE: Self = Self::range(0f64.next_up(), f64::MAX, "in (0, inf)");
    /// Any finite number.
    pub const FINITE: Self = Self::range(f64::MIN, f64::MAX, "finite");
    /// A count that may be zero.
    pub const COUNT: Self = Self::counts(0.0, "a whole number in [0, 1e15]");
    /// A count of one or more.
    pub const SIZE: Self = Self::counts(1.0, "a whole number in [1, 1e15]");

    /// The floats from `least` to `greatest`.
    pub const fn range(least: f64, greatest: f64, description: &'static str) -> Self {
        Self { least, greatest, whole: false, description }
    }

    /// The whole numbers from `least` to [`Self::LARGEST_COUNT`].
    pub const fn counts(least: f64, description: &'static str) -> Self {
        Self { least, greatest: Self::LARGEST_COUNT, whole: true, description }
    }

    /// An argument of this name that takes these values.
    pub const fn named(self, name: &'static str) -> Argument {
        Argument { name, domain: self }
    }

    /// Whether all of `values` are accepted.
    #[inline(always)]
    pub fn contains_all(&self, values: &[f64]) -> bool {
        let mut screen = Screen::default();
        let signed = self.least < 0.0;
        if !signed {
            for &value in values {
                screen.add(self, value);
            }
        }
        let mut accepted = true;
        if signed || !screen.passed() {
            for &value in values {
                accepted &= self.contains(value);
            }
        }
        accepted
    }

    /// Whether `value` is accepted, without a branch. NaN never is.
    #[inline(always)]
    pub fn contains(&self, value: f64) -> bool {
        (value >= self.least) & (value <= self.greatest) & (!self.whole | (value.trunc() == value))
    }
}

/// A check that is cheap enough to share a loop with the arithmetic.
///
/// It passes no bad value. It may stop a good one that is negative, -0 included.
#[derive(Clone, Copy, Default)]
pub(crate) struct Screen {
    signs: u64,
    fractions: u64,
}

impl Screen {
    /// Non-negative floats are ordered as their bits, and integer sums vectorise better than
    /// comparisons.
    #[inline(always)]
    pub fn add(&mut self, domain: &Domain, value: f64) {
        let (bits, greatest) = (value.to_bits(), domain.greatest.to_bits());
        let least = if domain.least > 0.0 { domain.least.to_bits() } else { 0 };
        self.signs |= bits.wrapping_sub(least) | greatest.wrapping_sub(bits) | greatest & 1 << 63;
        self.fractions |= if domain.whole { bits ^ value.trunc().to_bits() } else { 0 };
    }

    #[inline(always)]
    pub fn add_row<const N: usize>(&mut self, arguments: &[Argument; N], row: [f64; N]) {
        for which in 0..N {
            self.add(&arguments[which].domain, row[which]);
        }
    }

    #[inline(always)]
    pub fn passed(self) -> bool {
        self.signs >> 63 | self.fractions == 0
    }
}

/// A named argument.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// The name that users know it by.
    pub name: &'static str,
    /// The values that it may take.
    pub domain: Domain,
}

impl Argument {
    /// Returns `value`, or refuses it by name.
    #[inline(always)]
    pub fn check(&self, value: f64) -> Result<f64> {
        if self.domain.contains(value) { Ok(value) } else { Err(self.refusal("", value)) }
    }

    /// Refuses the first bad element of a row-major array, by name and index.
    pub fn check_all(&self, values: &[f64], shape: &[usize]) -> Result<()> {
        let accepted = dispatch(
            #[inline(always)]
            || self.domain.contains_all(values),
        );
        if accepted {
            return Ok(());
        }
        match values.iter().position(|&value| !self.domain.contains(value)) {
            Some(position) => Err(self.refusal(&subscript(position, shape), values[position])),
            None => Ok(()),
        }
    }

    #[cold]
    fn refusal(&self, place: &str, value: f64) -> Error {
        Error::new(format!(
            "{}{place} is {value:?}, but must be {}",
            self.name, self.domain.description
        ))
    }
}
