//! Inner functions, for the tests that tie them to the rounding proofs.

use iclbound::{Argument, Domain, Formula, bounds, float};
use pyo3::prelude::*;

/// ln x.
#[pyfunction]
fn ln(x: f64) -> f64 {
    float::ln(x)
}

/// ln(x 2^shift).
#[pyfunction]
fn ln_scaled(x: f64, shift: i32) -> f64 {
    float::ln_scaled(x, shift.into())
}

/// ln(1 + x), which the derivatives also take of whole arrays.
struct LnOnePlus;

impl Formula<1> for LnOnePlus {
    const ARGUMENTS: [Argument; 1] =
        [Domain::range((-1f64).next_up(), 1.0 / f64::MIN_POSITIVE, "in (-1, 2^1022]").named("x")];

    #[inline(always)]
    fn kernel([x]: [f64; 1]) -> f64 {
        float::ln_1p(x)
    }
}

/// exp x.
#[pyfunction]
fn exp(x: f64) -> f64 {
    float::exp(x)
}

/// exp x - 1.
#[pyfunction]
fn exp_m1(x: f64) -> f64 {
    float::exp_m1(x)
}

/// The kl inverse after any guess and step: NaN if the check fails.
#[pyfunction]
fn kl_attempt(upper: bool, q: f64, c: f64, guess: f64, w: f64) -> f64 {
    bounds::kl_attempt(upper, [q, c, guess, w])
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(ln, module)?)?;
    module.add_function(wrap_pyfunction!(ln_scaled, module)?)?;
    formulas! { module; ln_1p: LnOnePlus(x); }
    module.add_function(wrap_pyfunction!(exp, module)?)?;
    module.add_function(wrap_pyfunction!(exp_m1, module)?)?;
    module.add_function(wrap_pyfunction!(kl_attempt, module)?)
}
