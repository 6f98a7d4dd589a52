//! Rows of text cells, which `csv-core` splits from delimited text, taken a column at a time.

use std::hash::Hash;

use csv_core::{ReadRecordResult, ReaderBuilder};
use foldhash::HashMap;
use memchr::{memchr_iter, memchr3};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyOverflowError};
use pyo3::prelude::*;
use pyo3::types::PyList;

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
type Rows<'py> = PyReadonlyArray1<'py, i64>;

#[pyclass(frozen, module = "iclbound._core.grid")]
struct Grid {
    /// The cells, end to end.
    text: String,
    /// Where each cell starts in `text`, and where the last ends.
    cells: Vec<u32>,
    /// Where each row starts in `cells`, and where the last ends.
    rows: Vec<u32>,
    /// The line on which each row starts, and the line after the last.
    lines: Vec<u32>,
    /// The first line with a cell that opens with a quotation mark and does not end with one.
    #[pyo3(get)]
    stray_quote: Option<usize>,
    /// The rows of several lines whose first line, and most others, could each be a whole row.
    #[pyo3(get)]
    rows_of_whole_lines: Vec<usize>,
}

impl Grid {
    fn width(&self, row: usize) -> usize {
        (self.rows[row + 1] - self.rows[row]) as usize
    }

    /// A cell past the end of its row is empty.
    fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let at = self.rows[row] as usize + column;
        &self.text[self.cells[at] as usize..self.cells[at + 1] as usize]
    }

    fn checked<'a>(&self, rows: &'a [i64]) -> PyResult<impl ExactSizeIterator<Item = usize> + 'a> {
        if rows.iter().any(|&row| row as usize >= self.__len__()) {
            return Err(PyIndexError::new_err("no such row"));
        }
        Ok(rows.iter().map(|&row| row as usize))
    }
}

#[pymethods]
impl Grid {
    /// Splits UTF-8. An empty line is a row with no cells, and spaces before a cell are skipped.
    /// Raises `OverflowError` as soon as the table is too large.
    #[new]
    fn new(input: &[u8], separator: u8, most_columns: usize, most_cells: usize) -> PyResult<Self> {
        let mut reader = ReaderBuilder::new().delimiter(separator).build();
        let mut output = with_room_for(input.len() + 1)?;
        output.resize(input.len() + 1, 0);
        let (mut cells, mut rows, mut lines) = (vec![0], vec![0], vec![1]);
        let (mut read, mut written, mut line, mut ends) = (0, 0, 1, [0; 256]);
        let (mut stray_quote, mut rows_of_whole_lines) = (None, Vec::new());
        let spaces = |from: usize| input[from..].iter().take_while(|&&b| b == b' ').count();
        while read < input.len() {
            read += spaces(read);
            let (row_read, row_written, row_line, first_cell) = (read, written, line, cells.len());
            // Quotation marks and aligned columns need a look at each cell, which is slower.
            let stop = memchr3(b'"', b'\n', b'\r', &input[read..]).map(|at| input[read + at]);
            let cells_at_once =
                if separator == b' ' || stop == Some(b'"') { 1 } else { ends.len() };
            let mut row_ended = matches!(input.get(read), None | Some(b'\n' | b'\r'));
            read += usize::from(row_ended && read < input.len());
            while !row_ended && cells.len() - first_cell <= most_columns {
                read += spaces(read);
                let (start, mut found) = (read, 0);
                while found == 0 && !row_ended {
                    let room = &mut ends[..cells_at_once];
                    let (state, taken, copied, count) =
                        reader.read_record(&input[read..], &mut output[written..], room);
                    (read, written, found) = (read + taken, written + copied, count);
                    row_ended = matches!(state, ReadRecordResult::Record | ReadRecordResult::End);
                }
                if let [b'"', rest @ ..] = &input[start..read] {
                    let rest = rest.strip_suffix(&[separator]).unwrap_or(rest).trim_ascii_end();
                    stray_quote = stray_quote.or((!rest.ends_with(b"\"")).then_some(line));
                    line += line_breaks(rest);
                }
                ends[..found].iter().try_for_each(|end| push(&mut cells, row_written + end))?;
            }
            let width = cells.len() - first_cell;
            if width > most_columns || cells.len().max(line) > most_cells + 1 {
                return Err(PyOverflowError::new_err("too large a table"));
            }
            if line > row_line && has_whole_lines(&input[row_read..read], separator, width) {
                rows_of_whole_lines.push(rows.len() - 1);
            }
            read += usize::from(input[read - 1..].starts_with(b"\r\n"));
            line += 1;
            push(&mut rows, cells.len() - 1)?;
            push(&mut lines, line)?;
        }
        output.truncate(written);
        let text = String::from_utf8(output)?;
        Ok(Self { text, cells, rows, lines, stray_quote, rows_of_whole_lines })
    }

    /// Holds cells that are split already, a row to a line.
    #[staticmethod]
    fn of(table: Vec<Vec<String>>) -> PyResult<Self> {
        let (mut text, mut cells, mut rows) = (String::new(), vec![0], vec![0]);
        for row in &table {
            for cell in row {
                text.push_str(cell);
                push(&mut cells, text.len())?;
            }
            push(&mut rows, cells.len() - 1)?;
        }
        let lines = (1..=rows.len() as u32).collect();
        Ok(Self { text, cells, rows, lines, stray_quote: None, rows_of_whole_lines: Vec::new() })
    }

    fn __len__(&self) -> usize {
        self.rows.len() - 1
    }

    /// One row's cells, without the spaces around them.
    fn row(&self, row: usize) -> PyResult<Vec<&str>> {
        if row >= self.__len__() {
            return Err(PyIndexError::new_err("no such row"));
        }
        Ok((0..self.width(row)).map(|column| self.cell(row, column).trim()).collect())
    }

    /// The line on which each row starts, and the line after the last.
    fn lines<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, u32>> {
        vector(py, self.lines.iter().copied())
    }

    /// How many cells each row has, and how many without the blank ones at its end.
    fn widths<'py>(&self, py: Python<'py>) -> PyResult<(Vector<'py, u32>, Vector<'py, u32>)> {
        let rows = 0..self.__len__();
        let used = rows.clone().map(|row| {
            let last = (0..self.width(row)).rfind(|&at| !self.cell(row, at).trim().is_empty());
            last.map_or(0, |column| column as u32 + 1)
        });
        Ok((vector(py, rows.map(|row| self.width(row) as u32))?, vector(py, used)?))
    }

    /// A column's cells, without the spaces around them.
    fn texts<'py>(&self, column: usize, rows: Rows<'py>) -> PyResult<Bound<'py, PyList>> {
        let cells = self.checked(rows.as_slice()?)?.map(|row| self.cell(row, column).trim());
        PyList::new(rows.py(), cells)
    }

    /// Numbers a column's distinct texts in order of appearance.
    fn groups<'py>(&self, column: usize, rows: Rows<'py>) -> PyResult<Vector<'py, i64>> {
        let cells = self.checked(rows.as_slice()?)?.map(|row| self.cell(row, column).trim());
        numbered(rows.py(), cells)
    }

    /// The first `width` columns as numbers, with `None` for one that holds other text. `value`
    /// reads any cell that is not a plain number, once for each spelling.
    fn numbers<'py>(
        &self,
        width: usize,
        rows: Rows<'py>,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<Vec<Option<Vector<'py, f64>>>> {
        let rows = self.checked(rows.as_slice()?)?;
        let columns = (0..width).map(|_| with_room_for(rows.len()).map(Some));
        let mut columns = columns.collect::<PyResult<Vec<_>>>()?;
        let mut known = HashMap::default();
        for row in rows {
            if row % 1024 == 0 {
                value.py().check_signals()?;
            }
            for (at, column) in columns.iter_mut().enumerate() {
                let Some(numbers) = column else { continue };
                let cell = self.cell(row, at).trim_ascii_start();
                if let Some(number) = plain(cell).or_else(|| known.get(cell).copied()) {
                    numbers.push(number);
                } else if let Some(number) = value.call1((cell,))?.extract()? {
                    known.try_reserve(1).map_err(no_memory)?;
                    known.insert(cell, number);
                    numbers.push(number);
                } else {
                    *column = None;
                }
            }
        }
        let arrays = columns.into_iter().map(|each| Some(PyArray1::from_vec(value.py(), each?)));
        Ok(arrays.collect())
    }
}

/// Reads a finite number that starts with a digit or a minus, and has a decimal point or comma.
fn plain(cell: &str) -> Option<f64> {
    let number: f64 = match cell.as_bytes() {
        [digit @ b'0'..=b'9'] => f64::from(digit - b'0'),
        bytes @ [b'0'..=b'9' | b'-', ..] => match bytes.iter().take(4).position(|&b| b == b',') {
            None => cell.parse().ok()?,
            Some(comma) => {
                let mut buffer = [0; 32];
                let respelled = buffer.get_mut(..bytes.len())?;
                respelled.copy_from_slice(bytes);
                respelled[comma] = b'.';
                std::str::from_utf8(respelled).ok()?.parse().ok()?
            }
        },
        _ => return None,
    };
    number.is_finite().then_some(number)
}

/// Numbers the distinct keys in order of appearance.
#[pyfunction]
fn groups<'py>(keys: PyReadonlyArray1<'py, i64>) -> PyResult<Vector<'py, i64>> {
    numbered(keys.py(), keys.as_slice()?.iter().copied())
}

fn numbered<K: Hash + Eq>(
    py: Python<'_>,
    keys: impl ExactSizeIterator<Item = K>,
) -> PyResult<Vector<'_, i64>> {
    const OPENING: usize = 1000;
    let (rows, mut seen) = (keys.len(), HashMap::default());
    let mut numbers = with_room_for(rows)?;
    for key in keys {
        // Keys that open with no repeat are mostly ids, and growing would hash each again.
        let are_ids = numbers.len() == OPENING && seen.len() == OPENING;
        seen.try_reserve(if are_ids { rows - OPENING } else { 1 }).map_err(no_memory)?;
        let next = seen.len() as i64;
        numbers.push(*seen.entry(key).or_insert(next));
    }
    Ok(PyArray1::from_vec(py, numbers))
}

/// Counts LF, CR and CRLF.
fn line_breaks(text: &[u8]) -> usize {
    // Most quoted cells are too short to repay a vector search.
    if text.len() < 16 && !text.iter().any(|b| b"\n\r".contains(b)) {
        return 0;
    }
    let lone_returns = memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', text).count() + lone_returns.count()
}

/// Says whether the first line, and most lines, have the separators of a row of `width` cells.
fn has_whole_lines(row: &[u8], separator: u8, width: usize) -> bool {
    let lines = row.split(|&b| b == b'\n' || b == b'\r').filter(|line| !line.is_empty());
    let mut are_whole = lines.map(|line| memchr_iter(separator, line).count() + 1 == width);
    are_whole.next() == Some(true) && {
        let (whole, all) = are_whole.fold((1, 1), |(w, n), is| (w + usize::from(is), n + 1));
        whole > 1 && 2 * whole > all
    }
}

// A failed allocation would abort the interpreter, so those that grow with the file are fallible.

fn no_memory<E>(_: E) -> PyErr {
    PyMemoryError::new_err("the table does not fit in memory")
}

fn with_room_for<T>(count: usize) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(no_memory)?;
    Ok(items)
}

#[inline]
fn push(offsets: &mut Vec<u32>, offset: usize) -> PyResult<()> {
    offsets.try_reserve(1).map_err(no_memory)?;
    offsets.push(u32::try_from(offset).map_err(|_| PyOverflowError::new_err("too much text"))?);
    Ok(())
}

fn vector(py: Python<'_>, items: impl ExactSizeIterator<Item = u32>) -> PyResult<Vector<'_, u32>> {
    let mut all = with_room_for(items.len())?;
    all.extend(items);
    Ok(PyArray1::from_vec(py, all))
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(groups, module)?)?;
    module.add_class::<Grid>()
}
