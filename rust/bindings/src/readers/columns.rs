//! Gathers cells into columns: of numbers where every cell spells one, and otherwise of text.

use std::ops::ControlFlow;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;

use super::numbers::Spellings;
use super::texts::{Texts, stripped};
use super::{push, reserve};

/// Most columns of text show themselves within these rows, so starting again then costs little.
const TRIAL_ROWS: usize = 20;

/// Each column, as an array or as distinct texts with an array of positions, and each row's line.
pub type Columns<'py> = (Vec<Bound<'py, PyAny>>, Bound<'py, PyArray1<usize>>);

pub enum Column {
    /// Only 0 and 1 so far.
    Bits(Vec<u8>),
    Numbers(Vec<f64>),
    Texts(Texts),
    /// Taken for numbers until it showed text, so it must be read again. Holds its length.
    Misread(usize),
}

impl Column {
    pub fn new(as_text: bool) -> Self {
        if as_text { Self::Texts(Texts::default()) } else { Self::Bits(Vec::new()) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Bits(bits) => bits.len(),
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.len(),
            Self::Misread(length) => *length,
        }
    }

    #[inline(always)]
    pub fn holds_numbers(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Numbers(_))
    }

    /// Adds to a column that holds numbers.
    #[inline(always)]
    pub fn push_number(&mut self, value: f64) -> PyResult<()> {
        let bit = u8::from(value > 0.5);
        match self {
            Self::Numbers(numbers) => push(numbers, value),
            Self::Bits(bits) if value.to_bits() == f64::from(bit).to_bits() => push(bits, bit),
            _ => self.widen(value),
        }
    }

    #[cold]
    fn widen(&mut self, value: f64) -> PyResult<()> {
        let Self::Bits(bits) = self else { unreachable!("text is given no numbers") };
        let mut numbers = Vec::new();
        reserve(&mut numbers, bits.len() + 1)?;
        numbers.extend(bits.iter().copied().map(f64::from).chain([value]));
        *self = Self::Numbers(numbers);
        Ok(())
    }

    #[inline]
    pub fn push_text(&mut self, text: &[u8], spellings: &mut Spellings) -> PyResult<()> {
        let text = stripped(text);
        match self {
            Self::Texts(texts) => texts.push(text)?,
            Self::Misread(length) => *length += 1,
            _ => match spellings.value(text)? {
                Some(value) => self.push_number(value)?,
                None => *self = Self::Misread(self.len() + 1),
            },
        }
        Ok(())
    }

    /// The last cell, if it is a number.
    pub fn last_number(&self) -> Option<f64> {
        match self {
            Self::Bits(bits) => bits.last().copied().map(f64::from),
            Self::Numbers(numbers) => numbers.last().copied(),
            _ => None,
        }
    }

    /// Adds empty cells until the column is `length` long.
    #[inline]
    pub fn pad(&mut self, length: usize, spellings: &mut Spellings) -> PyResult<()> {
        (self.len()..length).try_for_each(|_| self.push_text(b"", spellings))
    }

    fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        Ok(match self {
            Self::Bits(bits) => bits.into_pyarray(py).into_any(),
            // Among nothing but 0 and 1, a zero's sign is dropped.
            Self::Numbers(numbers) if numbers.iter().all(|&value| value == 0.0 || value == 1.0) => {
                PyArray1::from_iter(py, numbers.iter().map(|&value| value as u8)).into_any()
            }
            Self::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
            Self::Texts(texts) => texts.into_column(py)?,
            Self::Misread(_) => unreachable!("a misread column is read again"),
        })
    }
}

pub struct Table<'py> {
    pub columns: Vec<Column>,
    pub lines: Vec<usize>,
    pub spellings: Spellings<'py>,
    most_cells: usize,
    cells_unchecked: usize,
}

impl<'py> Table<'py> {
    /// Calls `read` until no column that it took for numbers turns out to hold text.
    pub fn read(
        as_text: Vec<bool>,
        spell: Bound<'py, PyAny>,
        most_cells: usize,
        mut read: impl FnMut(&mut Self) -> PyResult<()>,
    ) -> PyResult<Columns<'py>> {
        let py = spell.py();
        let mut table = Self {
            columns: as_text.into_iter().map(Column::new).collect(),
            lines: Vec::new(),
            spellings: Spellings::new(spell),
            most_cells,
            cells_unchecked: 0,
        };
        read(&mut table)?;
        while table.is_misread() {
            table.lines.clear();
            for column in &mut table.columns {
                *column = Column::new(!column.holds_numbers());
            }
            read(&mut table)?;
        }
        for column in &mut table.columns {
            column.pad(table.lines.len(), &mut table.spellings)?;
        }
        let columns = table.columns.into_iter().map(|column| column.into_python(py));
        Ok((columns.collect::<PyResult<_>>()?, table.lines.into_pyarray(py)))
    }

    fn is_misread(&self) -> bool {
        self.columns.iter().any(|column| matches!(column, Column::Misread(_)))
    }

    /// Refuses to grow past the limit.
    #[inline]
    pub fn check_size(&self) -> PyResult<()> {
        if self.lines.len() * self.columns.len() > self.most_cells {
            return Err(PyOverflowError::new_err(()));
        }
        Ok(())
    }

    /// Records a row's line, and says whether it is worth reading on.
    #[inline]
    pub fn end_row(&mut self, line: usize) -> PyResult<ControlFlow<()>> {
        push(&mut self.lines, line)?;
        self.check_size()?;
        self.cells_unchecked += 1 + self.columns.len();
        if self.cells_unchecked > 1 << 16 {
            self.cells_unchecked = 0;
            self.spellings.spell.py().check_signals()?;
        }
        let again = self.lines.len() == TRIAL_ROWS && self.is_misread();
        Ok(if again { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
