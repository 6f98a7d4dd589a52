//! A float with a running bound on its error. No operation branches, so loops are vectorised.
//!
//! The bounds take no account of underflow: callers keep to arguments of moderate size. Their own
//! roundings are covered by `SLACK`.

use std::f64::consts::LN_2;
use std::hint::select_unpredictable as select;
use std::ops::{Add, Div, Mul, Sub};

use super::real::Real;
use crate::Domain;
use crate::float::{self, U, max};

const SLACK: f64 = 1.001;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    value: f64,
    /// `None` for an argument or a constant. The compiler knows which, and drops its terms.
    error: Option<f64>,
}

/// At least 1 / x, and at most 9/8 of it where that is normal, without a division: between powers
/// of two it is the chord of a convex curve.
#[inline(always)]
fn reciprocal_up(x: f64) -> f64 {
    max(f64::from_bits((2 * 1f64.to_bits()).wrapping_sub(x.to_bits())), f64::MIN_POSITIVE)
}

#[inline(always)]
fn plus(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a + b),
        (only, None) | (None, only) => only,
    }
}

#[inline(always)]
fn scaled(error: Option<f64>, factor: f64) -> Option<f64> {
    Some(error? * factor)
}

impl Ball {
    /// The result of an operation that adds `units` of u to the error that it inherits.
    #[inline(always)]
    fn after(value: f64, inherited: Option<f64>, units: f64) -> Self {
        let error = match inherited {
            Some(inherited) => value.abs().mul_add(units * U, inherited),
            None => value.abs() * (units * U),
        };
        Self { value, error: Some(error) }
    }

    #[inline(always)]
    fn radius(self) -> f64 {
        self.error.unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn surely_negative(self) -> bool {
        self.value < -SLACK * self.radius()
    }

    #[inline(always)]
    pub fn surely_not_negative(self) -> bool {
        self.value >= SLACK * self.radius()
    }

    /// An upper bound on the reciprocal, or NaN unless the number is safely positive.
    #[inline(always)]
    fn steepness(self) -> f64 {
        let positive = self.value > 2.0 * self.radius();
        select(positive, reciprocal_up(self.value - self.radius()), f64::NAN)
    }

    #[inline(always)]
    fn product_error(self, other: Self) -> Option<f64> {
        let size = match self.error {
            Some(error) => self.value.abs() + error,
            None => self.value.abs(),
        };
        plus(scaled(other.error, size), scaled(self.error, other.value.abs()))
    }
}

impl From<f64> for Ball {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self { value, error: None }
    }
}

impl Add for Ball {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::after(self.value + other.value, plus(self.error, other.error), 1.0)
    }
}

impl Sub for Ball {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + Self { value: -other.value, ..other }
    }
}

impl Mul for Ball {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::after(self.value * other.value, self.product_error(other), 1.0)
    }
}

impl Div for Ball {
    type Output = Self;
    /// An exact divisor is positive by its domain.
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        let inherited = plus(self.error, scaled(other.error, value.abs()));
        Self::after(value, scaled(inherited, other.steepness()), 1.0)
    }
}

impl Real for Ball {
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        let (value, error) = (self.value * factor, scaled(self.error, factor.abs()));
        let is_power_of_two = factor.to_bits() << 12 == 0;
        if is_power_of_two { Self { value, error } } else { Self::after(value, error, 1.0) }
    }

    #[inline(always)]
    fn minus_product(self, a: Self, b: Self) -> Self {
        let value = (-a.value).mul_add(b.value, self.value);
        Self::after(value, plus(self.error, a.product_error(b)), 1.0)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        let value = self.value.sqrt();
        Self::after(value, scaled(self.error, reciprocal_up(value.abs())), 1.0)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        Self::after(float::ln(self.value), scaled(self.error, self.steepness()), 4.0)
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        let steepness = (Self::from(1.0) + self).steepness();
        Self::after(float::ln_1p(self.value), scaled(self.error, steepness), 5.0)
    }

    #[inline(always)]
    fn ln_2() -> Self {
        Self::after(LN_2, None, 0.5)
    }

    #[inline(always)]
    fn positive_part(self) -> Self {
        Self {
            value: max(0.0, self.value),
            error: Some(select(self.surely_negative(), 0.0, self.radius())),
        }
    }

    #[inline(always)]
    fn below_zero(self) -> Option<bool> {
        let negative = self.surely_negative();
        (negative || self.surely_not_negative()).then_some(negative)
    }

    #[inline(always)]
    fn ceil(self) -> f64 {
        let reach = SLACK * Self::after(self.value, self.error, 2.0).radius();
        let (low, high) = ((self.value - reach).ceil(), (self.value + reach).ceil());
        select((low == high) & (high <= Domain::LARGEST_COUNT), high, f64::NAN)
    }

    #[inline(always)]
    fn rounded(self) -> f64 {
        let accurate = (SLACK * self.radius() <= 1e-14 * self.value.abs()) & self.value.is_finite();
        select(accurate, self.value, f64::NAN)
    }
}
