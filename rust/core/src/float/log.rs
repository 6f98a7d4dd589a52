//! Natural logarithms.
//!
//! Write x = 2^k (1 + f), with 1 + f in [sqrt(1/2), sqrt 2], and s = f / (2 + f). Then
//! ln(1 + f) = 2 atanh s = f - s (f - z P(z)), where z = s^2 and P is `ATANH_TAIL`. The leading f
//! is exact and the rest is at most 0.2 of the result, so its roundings (3.3u) and P's own error
//! (0.3u) cost 0.8u, and the last operation 1u. Adding k ln 2 costs 1u, and 0.7u for the constant
//! since |k ln 2| is at most twice the result: 3.5u in all.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::polynomial;

/// (2 atanh s - 2s) / s^3 in z = s^2, on [0, 0.02944], within 2^-50.9 relative.
pub(super) const ATANH_TAIL: [f64; 7] = [
    0.666666666666667,
    0.39999999999899827,
    0.28571428625939216,
    0.22222211134087158,
    0.18182889402938512,
    0.15331708423710738,
    0.14616639771414683,
];

const ONE: u64 = 1f64.to_bits();
const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// (x 2^-k, k, 2^k as bits), given the bits of a float whose exponent is k.
#[inline(always)]
fn remove_power(x: f64, bits: u64) -> (f64, f64, u64) {
    let biased = bits >> 52;
    let power = biased << 52;
    // AVX2 cannot convert 64-bit integers, so the exponent is planted in a float's mantissa.
    let exponent = f64::from_bits(biased | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    (f64::from_bits(x.to_bits().wrapping_add(ONE).wrapping_sub(power)), exponent, power)
}

/// (m, k, 2^k as bits) with x = m 2^k and m in [sqrt(1/2), sqrt 2), for a positive normal x.
#[inline(always)]
fn split_normal(x: f64) -> (f64, f64, u64) {
    remove_power(x, x.to_bits().wrapping_add(ONE - FRAC_1_SQRT_2.to_bits()))
}

/// (y, k) with x = y 2^k and y within a factor sqrt 2 of `target`, for a normal x / target.
#[inline(always)]
pub(super) fn scale_towards(x: f64, target: f64) -> (f64, f64) {
    let least = target * FRAC_1_SQRT_2;
    let (scaled, k, _) =
        remove_power(x, x.to_bits().wrapping_add(ONE).wrapping_sub(least.to_bits()));
    (scaled, k)
}

/// (m, k) with x = m 2^k exactly and m in [sqrt(1/2), sqrt 2), for a positive finite x.
#[inline(always)]
pub fn split(x: f64) -> (f64, f64) {
    let subnormal = x < f64::MIN_POSITIVE;
    let (mantissa, exponent, _) = split_normal(if subnormal { x * TWO_TO_52 } else { x });
    (mantissa, if subnormal { exponent - 52.0 } else { exponent })
}

/// [`split`] for x under 1, which can be made normal without a test.
#[inline(always)]
pub fn split_small(x: f64) -> (f64, f64) {
    let (mantissa, exponent, _) = split_normal(x * TWO_TO_52);
    (mantissa, exponent - 52.0)
}

/// A logarithm up to its division. A loop that stops here lets more iterations overlap.
#[derive(Clone, Copy)]
pub struct Reduced {
    fraction: f64,
    s: f64,
    exponent: f64,
}

impl Reduced {
    #[inline(always)]
    fn new(fraction: f64, exponent: f64) -> Self {
        Self { fraction, s: fraction / (2.0 + fraction), exponent }
    }

    /// x 2^shift, for a positive normal x and a whole `shift`.
    #[inline(always)]
    pub fn scaled(x: f64, shift: f64) -> Self {
        let (mantissa, exponent, _) = split_normal(x);
        Self::new(mantissa - 1.0, exponent + shift)
    }

    /// 1 + x, for [`ln_1p`].
    #[inline(always)]
    pub fn one_plus(x: f64) -> Self {
        let (_, exponent, power) = split_normal(1.0 + x);
        let scale = f64::from_bits((2 * ONE).wrapping_sub(power));
        Self::new(x.mul_add(scale, scale - 1.0), exponent)
    }

    /// Keeps each field in a column of its own, so that loops over `index` need no shuffles.
    #[inline(always)]
    pub fn store<const N: usize>(self, columns: &mut [[f64; N]; 3], index: usize) {
        (columns[0][index], columns[1][index]) = (self.fraction, self.s);
        columns[2][index] = self.exponent;
    }

    #[inline(always)]
    pub fn load<const N: usize>(columns: &[[f64; N]; 3], index: usize) -> Self {
        Self { fraction: columns[0][index], s: columns[1][index], exponent: columns[2][index] }
    }

    /// ln(2^exponent (1 + fraction)).
    #[inline(always)]
    pub fn ln(self) -> f64 {
        let Self { fraction, s, exponent } = self;
        let z = s * s;
        let correction = z.mul_add(-polynomial(z, ATANH_TAIL), fraction);
        exponent.mul_add(LN_2, (-s).mul_add(correction, fraction))
    }
}

/// ln(x 2^shift) within 4u, for a positive normal x and a whole `shift`.
#[inline(always)]
pub fn ln_scaled(x: f64, shift: f64) -> f64 {
    Reduced::scaled(x, shift).ln()
}

/// ln x within 4u, for x in [0, inf].
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (mantissa, exponent) = split(x);
    let value = Reduced::new(mantissa - 1.0, exponent).ln();
    let value = if x < f64::INFINITY { value } else { x };
    if x == 0.0 { f64::NEG_INFINITY } else { value }
}

/// ln(a / b) within 4u of itself plus u, for positive finite a and b, whose ratio may overflow.
#[inline(always)]
pub fn ln_ratio(a: f64, b: f64) -> f64 {
    let ((a_mantissa, a_exponent), (b_mantissa, b_exponent)) = (split(a), split(b));
    ln_scaled(a_mantissa / b_mantissa, a_exponent - b_exponent)
}

/// ln(1 + x) within 5u, for x in (-1, 2^1022].
///
/// The fraction is x itself when k = 0. Otherwise it is rounded once, which moves a result of at
/// least 0.34 by at most 0.42u.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    Reduced::one_plus(x).ln()
}
