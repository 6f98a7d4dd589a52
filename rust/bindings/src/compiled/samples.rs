//! The C functions that take a whole vector and give one number.

use std::slice::from_raw_parts;

use iclbound::bounds::GaussianKlTerm;
use iclbound::certificates::Side;
use iclbound::float::sum_rows_up;
use iclbound::{Domain, Formula, Operand, gaffke};
use pyo3::prelude::*;

use super::exceptions::quietly;
use super::{export_to_c, export_to_xla, xla};

/// # Safety
/// `losses` must lead to `count` doubles.
unsafe extern "C" fn gaffke_bound<const UPPER: bool>(
    losses: *const f64,
    count: isize,
    delta: f64,
) -> f64 {
    let Ok(count @ 1..) = usize::try_from(count) else { return f64::NAN };
    // SAFETY: the caller's promise.
    let losses = unsafe { from_raw_parts(losses, count) };
    let bound = || {
        Domain::UNIT.named("losses").check_all(losses, &[count])?;
        Domain::OPEN_UNIT.named("delta").check(delta)?;
        gaffke::bound(losses, delta, if UPPER { Side::Upper } else { Side::Lower }, &|| false)
    };
    quietly(bound).unwrap_or(f64::NAN)
}

/// # Safety
/// Each pointer must lead to `count` doubles.
unsafe extern "C" fn gaussian_kl(
    mean: *const f64,
    var: *const f64,
    prior_mean: *const f64,
    prior_var: *const f64,
    count: isize,
) -> f64 {
    let count = match count {
        ..0 => return f64::NAN,
        0 => return 0.0,
        _ => count as usize,
    };
    // SAFETY: the caller's promise.
    let vectors = [mean, var, prior_mean, prior_var].map(|x| unsafe { from_raw_parts(x, count) });
    let (mut terms, mut total) = (vec![0.0; count], [f64::NAN]);
    quietly(|| {
        if GaussianKlTerm::evaluate_many(vectors.map(Operand::flat), &mut terms).is_ok() {
            sum_rows_up(&terms, &mut total);
        }
    });
    total[0]
}

pub fn export_sample_functions(module: &Bound<PyModule>) -> PyResult<()> {
    let of_losses = "double (double const *, Py_ssize_t, double)";
    export_to_c(module, "gaffke_upper", of_losses, gaffke_bound::<true> as _)?;
    export_to_c(module, "gaffke_lower", of_losses, gaffke_bound::<false> as _)?;
    let of_gaussians = format!("double ({}Py_ssize_t)", "double const *, ".repeat(4));
    export_to_c(module, "gaussian_kl", &of_gaussians, gaussian_kl as _)?;
    export_to_xla(module, "gaussian_kl", xla::summed::<4, GaussianKlTerm> as _)
}
