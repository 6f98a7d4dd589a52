//! Gaffke's bound and its p-value, over the last axis of a C-contiguous array of losses.

use iclbound::certificates::Side;
use iclbound::{Argument, Domain, gaffke, parallel};
use numpy::{PyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::certificates::side;
use crate::interrupt::{PATIENCE, detach, supervise};
use crate::value_error;

type Array<'py> = PyReadonlyArrayDyn<'py, f64>;
type Vector<'py> = Bound<'py, PyArray1<f64>>;
type OnSample = fn(&[f64], f64, Side, &dyn Fn() -> bool) -> iclbound::Result<f64>;

/// Does `work` on each sample, with the one value of `argument` or with the sample's own.
fn each_sample<'py>(
    losses: &Array<'py>,
    (argument, values): (Argument, &Array<'py>),
    upward: bool,
    work: OnSample,
) -> PyResult<Vector<'py>> {
    let (py, shape) = (losses.py(), losses.shape());
    let Some(&n @ 1..) = shape.last() else {
        return Err(PyValueError::new_err("losses must have at least one loss on its last axis"));
    };
    let count = losses.len() / n;
    if !losses.is_c_contiguous() || ![1, count].contains(&values.len()) {
        return Err(PyValueError::new_err("give row-major losses, and one value or one a sample"));
    }
    let (cells, given) = (losses.as_slice()?, values.as_slice()?);
    let given_shape = values.shape();
    let check = || {
        Domain::UNIT.named("losses").check_all(cells, shape)?;
        argument.check_all(given, given_shape)
    };
    detach(py, check).map_err(value_error)?;

    let nanoseconds = count.saturating_mul(gaffke::nanoseconds(n));
    let run = |stop: &(dyn Fn() -> bool + Sync)| {
        parallel::map(count, nanoseconds, |row| match stop() {
            true => Ok(f64::NAN),
            false => work(&cells[row * n..][..n], given[row % given.len()], side(upward), stop),
        })
    };
    let is_quick = (nanoseconds as u128) < PATIENCE.as_nanos();
    let results = if is_quick { detach(py, || run(&|| false)) } else { supervise(py, run)? };
    let results = results.into_iter().collect::<Result<_, _>>().map_err(value_error)?;
    Ok(PyArray1::from_vec(py, results))
}

/// Each sample's bound, in one flat array.
#[pyfunction]
fn bounds<'py>(losses: Array<'py>, delta: Array<'py>, upward: bool) -> PyResult<Vector<'py>> {
    each_sample(&losses, (Domain::OPEN_UNIT.named("delta"), &delta), upward, gaffke::bound)
}

/// Each sample's p-value for "the true risk is at least ``risk``" or, if not ``upward``, "at most".
#[pyfunction]
fn p_values<'py>(losses: Array<'py>, risk: Array<'py>, upward: bool) -> PyResult<Vector<'py>> {
    each_sample(&losses, (Domain::UNIT.named("risk"), &risk), upward, gaffke::p_value)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MOST_LOSSES", gaffke::MOST_LOSSES)?;
    module.add("LEAST_DELTA", gaffke::LEAST_DELTA)?;
    module.add_function(wrap_pyfunction!(bounds, module)?)?;
    module.add_function(wrap_pyfunction!(p_values, module)?)
}
