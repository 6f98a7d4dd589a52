//! Delimited text. Quotes are as in RFC 4180, but spaces may stand around them.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::columns::{Column, Columns, Table};
use super::numbers::{Spellings, each, leading_number};
use super::push;
use super::texts::stripped;

/// A line number and its cells.
type Row<'py> = (usize, Vec<Bound<'py, PyString>>);

/// The values of cells such as `True` and `"0"`, by their bytes, which fit in one word.
struct ShortCells([(u64, f64); 256]);

impl ShortCells {
    fn new() -> Self {
        // No short cell fills its word.
        Self([(u64::MAX, 0.0); 256])
    }

    /// The bytes before the next separator or control character, and how many, if under eight.
    #[inline(always)]
    fn key(text: &[u8], separator: u8) -> Option<(u64, usize)> {
        let word = u64::from_le_bytes(*text.first_chunk()?);
        // The lowest mark is right; a borrow can only spoil those above it.
        let below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word & each(0x80);
        let marks = below(word ^ each(separator), 1) | below(word, b' ');
        let length = marks.trailing_zeros() as usize / 8;
        (length < 8).then(|| (word & ((1 << (8 * length)) - 1), length))
    }

    #[inline(always)]
    fn slot(&mut self, key: u64) -> &mut (u64, f64) {
        &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize]
    }
}

#[derive(Clone, Copy)]
struct Reader<'text> {
    rest: &'text [u8],
    separator: u8,
    line: usize,
}

impl<'text> Reader<'text> {
    /// Steps over the end of a cell, `length` bytes on, and says whether the row goes on.
    ///
    /// Does nothing, and gives `None`, if no cell ends there.
    #[inline(always)]
    fn end_cell(&mut self, length: usize) -> Option<bool> {
        match &self.rest[length..] {
            [byte, rest @ ..] if *byte == self.separator => {
                self.rest = rest;
                Some(true)
            }
            [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] | rest @ [] => {
                (self.rest, self.line) = (rest, self.line + 1);
                Some(false)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let [b' ', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }

    /// Steps over a line that has no cells, if one comes next.
    #[inline(always)]
    fn empty_line(&mut self) -> bool {
        matches!(self.rest, [b'\n' | b'\r', ..]) && self.end_cell(0).is_some()
    }

    /// The next cell, and whether its row goes on.
    #[inline(always)]
    fn cell(&mut self) -> PyResult<(Cow<'text, [u8]>, bool)> {
        self.skip_spaces();
        if self.rest.first() == Some(&b'"') {
            return self.quoted_cell();
        }
        let length = memchr3(self.separator, b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        Ok((self.rest[..length].into(), self.end_cell(length) == Some(true)))
    }

    fn quoted_cell(&mut self) -> PyResult<(Cow<'text, [u8]>, bool)> {
        let (text, line) = (&self.rest[1..], self.line);
        let invalid = || {
            PyValueError::new_err(format!(
                "{line} is not valid CSV; look for a quotation mark that is not closed or not \
                 doubled"
            ))
        };
        let (mut cell, mut start) = (Cow::from(&text[..0]), 0);
        let end = loop {
            let at = start + memchr(b'"', &text[start..]).ok_or_else(invalid)?;
            if text.get(at + 1) != Some(&b'"') {
                break at;
            }
            // Text that quotes something is mostly long.
            cell.to_mut().reserve(at - start + 1024);
            cell.to_mut().extend_from_slice(&text[start..=at]);
            start = at + 2;
        };
        if start == 0 {
            cell = text[..end].into();
        } else {
            cell.to_mut().extend_from_slice(&text[start..end]);
        }
        if memchr2(b'\n', b'\r', &cell).is_some() {
            // CR alone counts as no line, which a worksheet's row numbers rely on.
            self.line += memchr_iter(b'\n', &cell).count();
            if memchr(b'\r', &cell).is_some() {
                let text = String::from_utf8_lossy(&cell).replace("\r\n", "\n").replace('\r', "\n");
                cell = text.into_bytes().into();
            }
        }
        self.rest = &text[end + 1..];
        if self.separator != b' ' {
            self.skip_spaces();
        }
        Ok((cell, self.end_cell(0).ok_or_else(invalid)?))
    }

    /// Steps over the row's remaining cells. Returns their number, and whether all were empty.
    fn finish_row(&mut self) -> PyResult<(usize, bool)> {
        let (mut cells, mut empty, mut more) = (0, true, true);
        while more {
            let cell;
            (cell, more) = self.cell()?;
            (cells, empty) = (cells + 1, empty && stripped(&cell).is_empty());
        }
        Ok((cells, empty))
    }

    /// Steps over a row of empty cells, if one comes next, and returns their number.
    #[inline(always)]
    fn blank_row(&mut self) -> PyResult<Option<usize>> {
        if matches!(self.rest, [byte, ..] | [b'"', byte, ..] if byte.is_ascii_alphanumeric()) {
            return Ok(None);
        }
        let (mut ahead, mut cells, mut more) = (*self, 0, true);
        while more {
            let cell;
            (cell, more) = ahead.cell()?;
            if !stripped(&cell).is_empty() {
                return Ok(None);
            }
            cells += 1;
        }
        *self = ahead;
        Ok(Some(cells))
    }

    /// Adds a cell to a column of numbers if that is quick, and says whether its row goes on.
    #[inline(always)]
    fn number(&mut self, column: &mut Column, short: &mut ShortCells) -> PyResult<Option<bool>> {
        if let Column::Bits(bits) = column
            && let Some(&digit @ (b'0' | b'1')) = self.rest.first()
            && let Some(more) = self.end_cell(1)
        {
            return push(bits, digit - b'0').map(|()| Some(more));
        }
        if !column.holds_numbers() {
            return Ok(None);
        }
        if let Some((value, length)) = leading_number(self.rest, self.separator != b',')
            && let Some(more) = self.end_cell(length)
        {
            return column.push_number(value).map(|()| Some(more));
        }
        if let Some((key, length)) = ShortCells::key(self.rest, self.separator)
            && let &mut (known, value) = short.slot(key)
            && known == key
            && (length > 0 || self.separator != b' ')
            && let Some(more) = self.end_cell(length)
        {
            return column.push_number(value).map(|()| Some(more));
        }
        Ok(None)
    }

    /// Adds any cell, and says whether its row goes on.
    #[inline(never)]
    fn any_cell(
        &mut self,
        column: &mut Column,
        spellings: &mut Spellings,
        short: &mut ShortCells,
    ) -> PyResult<bool> {
        let start = self.rest;
        let (cell, more) = self.cell()?;
        column.push_text(&cell, spellings)?;
        if let Some(value) = column.last_number()
            && let Some((key, length)) = ShortCells::key(start, self.separator)
            && start.len() - self.rest.len() == length + 1
        {
            *short.slot(key) = (key, value);
        }
        Ok(more)
    }

    /// Adds one row. Only empty cells may follow the last column, and `required` must be there.
    #[inline(always)]
    fn row(&mut self, table: &mut Table, required: usize, short: &mut ShortCells) -> PyResult<()> {
        let (line, width) = (self.line, table.columns.len());
        // A copy stays in registers, which the calls that take `self` would prevent.
        let mut quick = *self;
        let (mut cells, mut more) = (0, true);
        while more && let Some(column) = table.columns.get_mut(cells) {
            more = if let Some(more) = quick.number(column, short)? {
                more
            } else {
                *self = quick;
                let more = self.any_cell(column, &mut table.spellings, short)?;
                quick = *self;
                more
            };
            cells += 1;
        }
        *self = quick;
        let (extra, empty) = if more { self.finish_row()? } else { (0, true) };
        if !empty || cells < required {
            let plural = |count| if count == 1 { "" } else { "s" };
            let cells = cells + extra;
            return Err(PyValueError::new_err(format!(
                "{line} has {cells} cell{}, but the table has {width} column{}; look for a \
                 missing or unquoted separator",
                plural(cells),
                plural(width)
            )));
        }
        let absent = &mut table.columns[cells..];
        absent.iter_mut().try_for_each(|column| column.push_text(b"", &mut table.spellings))
    }
}

/// The first rows, each with its line and its stripped cells. An empty line has no cells.
///
/// Stops after `most_rows`, or with the row that passes `most_cells`.
#[pyfunction]
#[pyo3(signature = (text, separator, most_rows, most_cells, /))]
pub fn csv_head<'py>(
    py: Python<'py>,
    text: &[u8],
    separator: u8,
    most_rows: usize,
    most_cells: usize,
) -> PyResult<Vec<Row<'py>>> {
    let mut reader = Reader { rest: text, separator, line: 1 };
    let (mut rows, mut count) = (Vec::new(), 0);
    while !reader.rest.is_empty() && rows.len() < most_rows && count <= most_cells {
        let (line, mut cells) = (reader.line, Vec::new());
        let mut more = !reader.empty_line();
        while more {
            let cell;
            (cell, more) = reader.cell()?;
            push(&mut cells, PyString::from_bytes(py, stripped(&cell))?)?;
            if cells.len() > most_cells {
                return Err(PyValueError::new_err(format!(
                    "{line} has more than {most_cells} cells, the limit for one row"
                )));
            }
        }
        count += cells.len();
        rows.push((line, cells));
    }
    Ok(rows)
}

/// The columns below the first `skip` rows, and the lines of the rows that have only separators.
///
/// `spell` gives the value of a cell that is not a plain number, or `None` if it is text.
#[pyfunction]
#[pyo3(signature = (text, separator, skip, required, as_text, spell, most_cells, /))]
pub fn csv_columns<'py>(
    text: &[u8],
    separator: u8,
    skip: usize,
    required: usize,
    as_text: Vec<bool>,
    spell: Bound<'py, PyAny>,
    most_cells: usize,
) -> PyResult<(Columns<'py>, Vec<usize>)> {
    let mut start = Reader { rest: text, separator, line: 1 };
    (0..skip).try_for_each(|_| start.finish_row().map(drop))?;
    let single = as_text.len() == 1;
    let (mut blank_lines, mut short) = (Vec::new(), ShortCells::new());
    let columns = Table::read(as_text, spell, most_cells, |table| {
        let mut reader = start;
        blank_lines.clear();
        while !reader.rest.is_empty() {
            let first = reader.line;
            while reader.empty_line() {}
            let line = reader.line;
            if reader.rest.is_empty() {
                break;
            }
            if single && !table.lines.is_empty() {
                // Between the cells of a single column, an empty line is an empty cell.
                for empty in first..line {
                    table.columns[0].push_text(b"", &mut table.spellings)?;
                    let _ = table.end_row(empty)?;
                }
            }
            match if single { None } else { reader.blank_row()? } {
                Some(1) => {}
                Some(_) => push(&mut blank_lines, line)?,
                None => {
                    reader.row(table, required, &mut short)?;
                    if table.end_row(line)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    })?;
    Ok((columns, blank_lines))
}
