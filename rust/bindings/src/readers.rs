//! Text and workbooks as columns. What a column or a row means is decided in Python.
//!
//! A `ValueError` about a place starts with its line number, for the caller to put after the file's
//! name. An `OverflowError` says that the caller's limit on the size was passed.

mod columns;
mod csv;
mod json;
mod numbers;
mod texts;
mod xlsx;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Makes room, so that a full memory raises an error and does not abort the process.
#[inline(always)]
fn reserve<T>(items: &mut Vec<T>, more: usize) -> PyResult<()> {
    items.try_reserve(more).map_err(|_| PyMemoryError::new_err(()))
}

#[inline(always)]
fn push<T>(items: &mut Vec<T>, item: T) -> PyResult<()> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(csv::csv_columns, module)?)?;
    module.add_function(wrap_pyfunction!(csv::csv_head, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_columns, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_outline, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_values, module)?)?;
    module.add_function(wrap_pyfunction!(texts::arrow_texts, module)?)?;
    module.add_function(wrap_pyfunction!(xlsx::worksheets, module)?)
}
