//! Bounds from whole samples. A block is a row-major matrix with a row for each candidate.
//!
//! Results as large as a block go into the caller's array, because NumPy can raise MemoryError
//! where a failed allocation here would abort.

use iclbound::certificates::{self, Side};
use iclbound::parallel;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2};
use numpy::{PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::interrupt::detach;
use crate::subnormals::with_subnormals;
use crate::value_error;

type Block<'py> = PyReadonlyArray2<'py, f64>;
type Out<'py> = PyReadwriteArray2<'py, f64>;
type Vector<'py> = Bound<'py, PyArray1<f64>>;

pub(crate) fn side(upward: bool) -> Side {
    if upward { Side::Upper } else { Side::Lower }
}

/// A block's cells, and the length of its rows.
fn cells<'a>(block: &'a Block) -> PyResult<(&'a [f64], usize)> {
    if !block.is_c_contiguous() || block.shape()[1] == 0 {
        return Err(PyValueError::new_err("a block must be row-major, with no empty rows"));
    }
    Ok((block.as_slice()?, block.shape()[1]))
}

/// Does `work` on each row without the GIL, at about `nanoseconds` for a cell.
fn each_row<Output: Send>(
    block: &Block,
    nanoseconds: usize,
    work: impl Fn(&[f64]) -> iclbound::Result<Output> + Sync,
) -> PyResult<Vec<Output>> {
    let (cells, length) = cells(block)?;
    let on_row = |row: usize| work(&cells[row * length..][..length]);
    let run = || parallel::map(cells.len() / length, cells.len() * nanoseconds, on_row);
    detach(block.py(), run).into_iter().collect::<Result<_, _>>().map_err(value_error)
}

/// Has `work` fill each row of `out` from that of `block`, without the GIL.
fn fill_rows(
    block: &Block,
    out: &mut Out,
    work: impl Fn(&[f64], &mut [f64]) -> iclbound::Result<()> + Sync,
) -> PyResult<()> {
    let ((from, length), width) = (cells(block)?, cells(out)?.1);
    let mut rows = from.chunks(length).zip(out.as_slice_mut()?.chunks_mut(width));
    detach(block.py(), || rows.try_for_each(|(row, out)| work(row, out))).map_err(value_error)
}

/// 1 - value, rounded one way.
#[pyfunction]
fn complement(value: f64, upward: bool) -> f64 {
    with_subnormals(|| certificates::complement(value, side(upward)))
}

/// The largest float that is at most delta / parts.
#[pyfunction]
fn share_of(delta: f64, parts: u128) -> PyResult<f64> {
    with_subnormals(|| certificates::share_of(delta, parts)).map_err(value_error)
}

/// Fill ``out`` with (cell - best) / (worst - best), rounded one way.
#[pyfunction]
fn scaled_losses(cells: Block, best: f64, worst: f64, upward: bool, mut out: Out) -> PyResult<()> {
    fill_rows(&cells, &mut out, |row, out| {
        certificates::scaled_losses(row, best, worst, side(upward), out)
    })
}

/// Fill ``out`` with each group's mean loss, rounded one way.
#[pyfunction]
fn group_means(
    block: Block,
    groups: PyReadonlyArray1<i64>,
    sizes: PyReadonlyArray1<i64>,
    upward: bool,
    mut out: Out,
) -> PyResult<()> {
    let (groups, sizes) = (groups.as_slice()?, sizes.as_slice()?);
    fill_rows(&block, &mut out, |row, out| {
        certificates::group_means(row, groups, sizes, side(upward), out)
    })
}

/// Fill ``out`` with (loss - baseline + 1) / 2, rounded one way.
#[pyfunction]
fn paired_losses(
    block: Block,
    baseline: PyReadonlyArray1<f64>,
    upward: bool,
    mut out: Out,
) -> PyResult<()> {
    let baseline = baseline.as_slice()?;
    fill_rows(&block, &mut out, |row, out| {
        certificates::paired_losses(row, baseline, side(upward), out);
        Ok(())
    })
}

/// 2 paired - 1, rounded one way.
#[pyfunction]
fn difference(paired: f64, upward: bool) -> f64 {
    with_subnormals(|| certificates::difference(paired, side(upward)))
}

/// The binomial bound for each count of errors, confirmed by the proved check.
#[pyfunction]
fn checked_binomial(
    errors: PyReadonlyArray1<i64>,
    n: f64,
    delta: f64,
    upward: bool,
) -> PyResult<Vec<f64>> {
    let (py, errors) = (errors.py(), errors.as_array().to_vec());
    detach(py, || certificates::checked_binomial(&errors, n, delta, side(upward)))
        .map_err(value_error)
}

/// Whether the proved check accepts ``risk`` as a binomial bound.
#[pyfunction]
fn confirms_binomial(errors: i64, n: f64, delta: f64, risk: f64, upward: bool) -> bool {
    with_subnormals(|| certificates::confirms_binomial(errors as f64, n, delta, risk, side(upward)))
}

/// At least kl_inv_upper(errors / total, ln(1 / delta) / n).
#[pyfunction]
fn chernoff(errors: f64, total: f64, n: f64, delta: f64) -> PyResult<f64> {
    certificates::chernoff(errors, total, n, delta).map_err(value_error)
}

/// Each row's mean, betting bound and bet, at the level delta exp(-kl).
#[pyfunction]
#[pyo3(signature = (block, delta, upward, kl=0.0))]
fn betting(block: Block, delta: f64, upward: bool, kl: f64) -> PyResult<Vec<(f64, f64, f64)>> {
    each_row(&block, 2, |row| {
        let found = certificates::betting(row, delta, kl, side(upward))?;
        Ok((found.mean, found.risk, found.bet))
    })
}

/// Lower bounds on the log-wealth at each bet, for one row after another.
#[pyfunction]
fn log_wealth<'py>(block: Block<'py>, bets: Vec<f64>) -> PyResult<Vector<'py>> {
    let rows = each_row(&block, bets.len(), |row| certificates::log_wealth(row, &bets))?;
    Ok(PyArray1::from_vec(block.py(), rows.concat()))
}

/// The same from counts of errors, with a row for each bet.
#[pyfunction]
fn counted_log_wealth<'py>(
    errors: PyReadonlyArray1<'py, i64>,
    bets: Vec<f64>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (py, errors) = (errors.py(), errors.as_array().to_vec());
    let logs = certificates::counted_log_wealth(&errors, &bets).map_err(value_error)?;
    PyArray1::from_vec(py, logs).reshape([bets.len(), errors.len()])
}

/// The best mixture's bound, its KL and its weights, and each candidate's own bound.
#[pyfunction]
fn best_mixture<'py>(
    log_wealth: Block<'py>,
    prior: PyReadonlyArray1<f64>,
    bets: Vec<f64>,
    n: f64,
    delta: f64,
) -> PyResult<(f64, f64, Vector<'py>, Vec<f64>)> {
    let (py, logs, prior) = (log_wealth.py(), cells(&log_wealth)?.0, prior.as_slice()?);
    let found = detach(py, || certificates::best_mixture(logs, prior, &bets, n, delta));
    let found = found.map_err(value_error)?;
    Ok((found.upper, found.kl, PyArray1::from_vec(py, found.weights), found.each))
}

/// A bound that holds after every loss at once.
#[pyclass(module = "iclbound._core.certificates")]
struct Sequence(certificates::Sequence);

#[pymethods]
impl Sequence {
    #[new]
    fn new(bets: Vec<f64>, delta: f64) -> PyResult<Self> {
        with_subnormals(|| certificates::Sequence::new(&bets, delta)).map(Self).map_err(value_error)
    }

    /// Take one more loss, and say whether the bound is now at most ``target``.
    fn reaches(&mut self, loss: f64, target: f64) -> PyResult<bool> {
        with_subnormals(|| self.0.reaches(loss, target)).map_err(value_error)
    }

    /// The bounds of other sequences of ``n`` steps, from a row of log-wealths for each bet.
    fn last_bounds(&self, log_wealth: Block, n: f64) -> PyResult<Vec<f64>> {
        let (logs, count) = cells(&log_wealth)?;
        detach(log_wealth.py(), || self.0.last_bounds(logs, count, n)).map_err(value_error)
    }

    /// Take more losses, and give the bound after each.
    fn path<'py>(&mut self, losses: PyReadonlyArray1<'py, f64>) -> PyResult<Vector<'py>> {
        let (py, losses) = (losses.py(), losses.as_slice()?);
        let path = detach(py, || self.0.path(losses)).map_err(value_error)?;
        Ok(PyArray1::from_vec(py, path))
    }
}

/// The chance that `n` paired 0/1 results pass a gate.
#[pyfunction]
fn gate_power(py: Python, n: u64, lost: f64, gained: f64, margin: f64, delta: f64) -> f64 {
    detach(py, || iclbound::planning::gate_power(n, lost, gained, margin, delta))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(complement, module)?)?;
    module.add_function(wrap_pyfunction!(share_of, module)?)?;
    module.add_function(wrap_pyfunction!(scaled_losses, module)?)?;
    module.add_function(wrap_pyfunction!(group_means, module)?)?;
    module.add_function(wrap_pyfunction!(paired_losses, module)?)?;
    module.add_function(wrap_pyfunction!(difference, module)?)?;
    module.add_function(wrap_pyfunction!(checked_binomial, module)?)?;
    module.add_function(wrap_pyfunction!(confirms_binomial, module)?)?;
    module.add_function(wrap_pyfunction!(betting, module)?)?;
    module.add_function(wrap_pyfunction!(log_wealth, module)?)?;
    module.add_function(wrap_pyfunction!(counted_log_wealth, module)?)?;
    module.add_function(wrap_pyfunction!(chernoff, module)?)?;
    module.add_function(wrap_pyfunction!(best_mixture, module)?)?;
    module.add_function(wrap_pyfunction!(gate_power, module)?)?;
    module.add_class::<Sequence>()
}
