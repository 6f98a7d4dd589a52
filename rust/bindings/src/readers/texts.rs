//! Columns of text, kept as their distinct texts and the one that each row has.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::{push, reserve};

/// Texts that are longer on average, such as transcripts, become strings only when asked for.
const LONG_TEXT: usize = 100;

/// `text` as Python's `str.strip` leaves it.
#[inline]
pub fn stripped(text: &[u8]) -> &[u8] {
    if [text.first(), text.last()].into_iter().flatten().all(u8::is_ascii_graphic) {
        return text;
    }
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\x1c'..='\x1f');
    str::from_utf8(text).map_or(text, |text| text.trim_matches(is_space).as_bytes())
}

/// Texts, end to end.
#[derive(Default)]
#[pyclass(frozen, sequence, module = "iclbound._core.readers")]
pub struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let start = if index == 0 { 0 } else { *self.ends.get(index - 1)? };
        Some(&self.bytes[start..*self.ends.get(index)?])
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) -> PyResult<()> {
        reserve(&mut self.bytes, text.len())?;
        self.bytes.extend_from_slice(text);
        push(&mut self.ends, self.bytes.len())
    }

    /// Whether the first texts' hashes all differ: sorting them is quicker than filling a table.
    fn surely_distinct(&self, count: usize) -> PyResult<bool> {
        let (hasher, mut hashes) = (RandomState::default(), Vec::new());
        self.iter().take(count).try_for_each(|text| push(&mut hashes, hasher.hash_one(text)))?;
        hashes.sort_unstable();
        Ok(hashes.is_sorted_by(|a, b| a < b))
    }

    /// The distinct texts in order of appearance, and which one each text is.
    fn numbered(self) -> PyResult<(Self, Vec<u32>)> {
        let (count, mut codes) = (self.ends.len(), Vec::new());
        reserve(&mut codes, count)?;
        if self.surely_distinct(count / 16)? && self.surely_distinct(count)? {
            codes.extend(0..count as u32);
            return Ok((self, codes));
        }
        let mut labels = Labels::default();
        for text in self.iter() {
            codes.push(labels.code(text)? as u32);
        }
        Ok((labels.texts, codes))
    }

    /// A sequence of the distinct texts, and an array of positions in it.
    pub fn into_column(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let (labels, codes) = self.numbered()?;
        let labels = if labels.bytes.len() > LONG_TEXT * labels.len() {
            labels.into_bound_py_any(py)?
        } else {
            labels.to_list(py)?.into_any()
        };
        (labels, codes.into_pyarray(py)).into_bound_py_any(py)
    }

    pub fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let list = PyList::empty(py);
        self.iter().try_for_each(|text| list.append(PyString::from_bytes(py, text)?))?;
        Ok(list)
    }
}

#[pymethods]
impl Texts {
    fn __len__(&self) -> usize {
        self.len()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyString>> {
        PyString::from_bytes(py, self.get(index).ok_or_else(|| PyIndexError::new_err(index))?)
    }
}

/// Distinct texts, numbered in order of appearance.
#[derive(Default)]
pub struct Labels {
    pub texts: Texts,
    table: HashTable<u32>,
    hasher: RandomState,
    /// The number after the one last asked for: texts tend to recur in the same order.
    next: usize,
}

impl Labels {
    #[inline]
    pub fn code(&mut self, text: &[u8]) -> PyResult<usize> {
        let expected = self.texts.get(self.next) == Some(text);
        let code = if expected { self.next } else { self.look_up(text)? };
        self.next = code + 1;
        Ok(code)
    }

    fn look_up(&mut self, text: &[u8]) -> PyResult<usize> {
        let label = |code: &u32| self.texts.get(*code as usize).unwrap_or_default();
        let hash = self.hasher.hash_one(text);
        if let Some(&code) = self.table.find(hash, |code| label(code) == text) {
            return Ok(code as usize);
        }
        let (code, rehash) = (self.table.len(), |code: &u32| self.hasher.hash_one(label(code)));
        self.table.try_reserve(1, rehash).map_err(|_| PyMemoryError::new_err(()))?;
        self.table.insert_unique(hash, code as u32, rehash);
        self.texts.push(text).map(|()| code)
    }
}

/// Numbers the stripped texts of an Arrow array, which lie between its offsets.
#[pyfunction]
#[pyo3(signature = (bytes, offsets, /))]
pub fn arrow_texts<'py>(
    bytes: PyReadonlyArray1<'py, u8>,
    offsets: PyReadonlyArray1<'py, usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, bytes, mut texts) = (bytes.py(), bytes.as_slice()?, Texts::default());
    for ends in offsets.as_slice()?.windows(2) {
        let text = bytes.get(ends[0]..ends[1]).ok_or_else(|| PyIndexError::new_err("offset"))?;
        texts.push(stripped(text))?;
    }
    texts.into_column(py)
}
