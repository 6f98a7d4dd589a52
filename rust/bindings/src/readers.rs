//! Files' bytes as text, and text as columns. What a column or a row means is decided in Python.
//!
//! A `ValueError` about a place starts with its line number, for the caller to put after the file's
//! name. An `OverflowError` says that the caller's limit on the size was passed.

mod columns;
mod csv;
mod json;
mod numbers;
mod texts;
mod xlsx;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// The detector is slow, so it is shown only this much on either side of the first non-ASCII byte.
const EVIDENCE_BYTES: usize = 1 << 12;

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

/// The text of `data` in UTF-8, as the other functions take it, and the name of its encoding.
///
/// Gives `None` if the text is not valid in that encoding.
#[pyfunction]
#[pyo3(signature = (data, /))]
fn decoded<'py>(data: &Bound<'py, PyBytes>) -> Option<(Bound<'py, PyBytes>, &'static str)> {
    let (py, bytes) = (data.py(), data.as_bytes());
    let ascii = Encoding::ascii_valid_up_to(bytes);
    let end = bytes.len().min(ascii + EVIDENCE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[ascii.saturating_sub(EVIDENCE_BYTES)..end], end == bytes.len());
    let (text, encoding, malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    let unchanged = std::ptr::eq(text.as_bytes(), bytes);
    let text = if unchanged { data.clone() } else { PyBytes::new(py, text.as_bytes()) };
    (!malformed).then_some((text, encoding.name()))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(decoded, module)?)?;
    module.add_function(wrap_pyfunction!(csv::csv_columns, module)?)?;
    module.add_function(wrap_pyfunction!(csv::csv_head, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_columns, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_outline, module)?)?;
    module.add_function(wrap_pyfunction!(json::json_values, module)?)?;
    module.add_function(wrap_pyfunction!(texts::arrow_texts, module)?)?;
    module.add_function(wrap_pyfunction!(xlsx::worksheets, module)?)
}
