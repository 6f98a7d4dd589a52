//! An Excel workbook's sheets as CSV, a line for each row.

use std::io::{Cursor, Write};

use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxError};
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat};

use super::reserve;

fn damaged(error: XlsxError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Writes rows that are each as wide as the widest so far: a workbook stores no empty cells.
#[derive(Default)]
struct Writer {
    text: Vec<u8>,
    row: usize,
    column: usize,
    last_column: usize,
}

impl Writer {
    fn separate(&mut self, column: usize) -> PyResult<()> {
        reserve(&mut self.text, column - self.column + 1)?;
        self.text.resize(self.text.len() + column - self.column, b',');
        (self.column, self.last_column) = (column, self.last_column.max(column));
        Ok(())
    }

    fn end_row(&mut self) -> PyResult<()> {
        self.separate(self.last_column)?;
        self.text.push(b'\n');
        (self.row, self.column) = (self.row + 1, 0);
        Ok(())
    }

    fn quoted(&mut self, text: &str) -> PyResult<()> {
        // Within quotes, CR reads as a line break but does not count as a line.
        let text = text.replace('"', "\"\"").replace("\r\n", "\r").replace('\n', "\r");
        reserve(&mut self.text, text.len() + 2)?;
        Ok(write!(self.text, "\"{text}\"")?)
    }

    fn cell(&mut self, py: Python, value: &DataRef) -> PyResult<()> {
        reserve(&mut self.text, 64)?;
        match value {
            DataRef::Empty => {}
            DataRef::Int(whole) => write!(self.text, "{whole}")?,
            DataRef::Float(number) if *number == (*number as i64) as f64 => {
                write!(self.text, "{}", *number as i64)?;
            }
            DataRef::Float(number) if number.abs() >= 1e-4 => write!(self.text, "{number:?}")?,
            // A learning rate names its column as Python prints it.
            DataRef::Float(number) => write!(self.text, "{}", PyFloat::new(py, *number))?,
            DataRef::Bool(flag) => self.text.write_all(if *flag { b"True" } else { b"False" })?,
            DataRef::SharedString(text) => self.quoted(text)?,
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                self.quoted(text)?;
            }
            DataRef::DateTime(moment) => {
                let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
                if !(0.0..1.0).contains(&moment.as_f64()) {
                    write!(self.text, "{year}-{month:02}-{day:02} ")?;
                }
                write!(self.text, "{hour:02}:{minute:02}:{second:02}")?;
                if milli > 0 {
                    write!(self.text, ".{milli:03}000")?;
                }
            }
            DataRef::Error(error) => write!(self.text, "{error}")?,
        }
        Ok(())
    }
}

fn csv_of<'py>(
    py: Python<'py>,
    book: &mut Xlsx<Cursor<&[u8]>>,
    title: &str,
    (most_cells, most_bytes): (usize, usize),
) -> PyResult<Bound<'py, PyBytes>> {
    let mut cells = book.worksheet_cells_reader(title).map_err(damaged)?;
    let mut writer = Writer::default();
    let mut previous = None;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        // An empty cell widens no row, but its own row may be an example that has no results.
        let is_empty = matches!(cell.get_value(), DataRef::Empty);
        if previous.replace((row, column)) >= Some((row, column)) {
            return Err(PyValueError::new_err("its cells are out of order"));
        }
        let widest = if is_empty { writer.last_column } else { column.max(writer.last_column) };
        let size = (row + 1).saturating_mul(widest + 1);
        if size > most_cells || writer.text.len() > most_bytes {
            return Err(PyOverflowError::new_err(()));
        }
        while writer.row < row {
            py.check_signals()?;
            writer.end_row()?;
        }
        if !is_empty {
            writer.separate(column)?;
            writer.cell(py, cell.get_value())?;
        }
    }
    writer.end_row()?;
    PyBytes::new_with(py, writer.text.len(), |bytes| {
        bytes.copy_from_slice(&writer.text);
        Ok(())
    })
}

/// Each worksheet's title and text. Given a title, the other sheets are left empty.
///
/// `limits` are on a sheet's cells and on the bytes of its text.
#[pyfunction]
#[pyo3(signature = (data, only, limits, /))]
pub fn worksheets<'py>(
    py: Python<'py>,
    data: &[u8],
    only: Option<&str>,
    limits: (usize, usize),
) -> PyResult<Vec<(String, Bound<'py, PyBytes>)>> {
    let mut book = Xlsx::new(Cursor::new(data)).map_err(damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let titles: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    let read = |title: String| {
        let text = match only {
            Some(only) if only != title => PyBytes::new(py, b""),
            _ => csv_of(py, &mut book, &title, limits)?,
        };
        Ok((title, text))
    };
    titles.into_iter().map(read).collect()
}
