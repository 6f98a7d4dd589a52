//! JSON and JSON Lines, as columns or as Python values without the fields that are not wanted.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use memchr::memchr_iter;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyUnicodeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};

use super::columns::{Column, Columns, Table};
use super::push;
use super::texts::Labels;

const DEEPEST: usize = 200;
/// Objects inside more than this many others are cells, and name no columns.
const DEEPEST_NAME: usize = 8;

enum Fault {
    Syntax(JiterError),
    /// What is wrong at the parser's position, to follow the number of its line.
    Here(String),
    Python(PyErr),
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

type Parsed<T> = Result<T, Fault>;

fn given_twice(key: &Bound<PyAny>) -> Fault {
    Fault::Here(format!(": the key {:.80} is given twice", format!("{key:?}")))
}

fn too_deep() -> Fault {
    Fault::Here(" is nested too deeply".into())
}

struct Parser<'text, 'py> {
    py: Python<'py>,
    text: &'text [u8],
    jiter: Jiter<'text>,
    /// Whether decimals are kept as they are printed.
    digits: bool,
    /// A position, and its line.
    counted: (usize, usize),
}

impl<'text, 'py> Parser<'text, 'py> {
    /// Runs `parse` on text that starts on `line`.
    ///
    /// Half of a surrogate pair raises `UnicodeError`, which the caller can mend.
    fn run<T>(
        py: Python<'py>,
        (text, line): (&'text [u8], usize),
        digits: bool,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> PyResult<T> {
        use JsonErrorType::*;
        let jiter = Jiter::new(text).with_allow_inf_nan();
        let mut parser = Self { py, text, jiter, digits, counted: (0, line) };
        parse(&mut parser).map_err(|fault| match fault {
            Fault::Python(error) => error,
            Fault::Here(problem) => PyValueError::new_err(format!("{}{problem}", parser.line())),
            Fault::Syntax(JiterError { error_type, index }) => {
                let line = line - 1 + parser.jiter.error_position(index).line;
                let message = format!("{line} is not valid JSON: {error_type}");
                match error_type {
                    JiterErrorType::JsonError(
                        LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape,
                    ) => PyUnicodeError::new_err(message),
                    _ => PyValueError::new_err(message),
                }
            }
        })
    }

    fn line(&mut self) -> usize {
        let (start, line) = self.counted;
        let end = self.jiter.current_index().min(self.text.len());
        self.counted = (end, line + memchr_iter(b'\n', &self.text[start..end]).count());
        self.counted.1
    }

    /// Moves to the next of the file's top-level values.
    fn next_document(&mut self) -> Option<Peek> {
        self.jiter.peek().ok()
    }

    fn number(&mut self, peek: Peek) -> Parsed<Bound<'py, PyAny>> {
        let (py, bytes) = (self.py, self.jiter.known_number_bytes(peek)?);
        let printed = str::from_utf8(bytes).unwrap_or_default();
        Ok(if let Ok(whole) = printed.parse::<i64>() {
            whole.into_bound_py_any(py)?
        } else if bytes[1..].iter().all(u8::is_ascii_digit) && bytes.len() < 300 {
            py.get_type::<PyInt>().call1((printed,))?
        } else if self.digits && peek != Peek::NaN {
            printed.into_bound_py_any(py)?
        } else {
            PyFloat::new(py, printed.parse().unwrap_or(f64::NAN)).into_any()
        })
    }

    fn value(&mut self, peek: Peek, fields: &Fields, depth: usize) -> Parsed<Bound<'py, PyAny>> {
        let py = self.py;
        Ok(match peek {
            _ if depth > DEEPEST => return Err(too_deep()),
            Peek::Null => self.jiter.known_null().map(|()| py.None().into_bound(py))?,
            Peek::True | Peek::False => self.jiter.known_bool(peek)?.into_bound_py_any(py)?,
            Peek::String => {
                PyString::from_bytes(py, self.jiter.known_str()?.as_bytes())?.into_any()
            }
            Peek::Array => {
                let list = PyList::empty(py);
                let mut next = self.jiter.known_array()?;
                while let Some(peek) = next {
                    if matches!(fields, Fields::Outline) && !list.is_empty() {
                        self.jiter.known_skip(peek)?;
                    } else {
                        list.append(self.value(peek, fields, depth + 1)?)?;
                    }
                    if matches!(fields, Fields::Outline) && depth == 0 {
                        break;
                    }
                    next = self.jiter.array_step()?;
                }
                list.into_any()
            }
            Peek::Object => self.object(fields, depth)?.into_any(),
            _ => self.number(peek)?,
        })
    }

    fn object(&mut self, fields: &Fields, depth: usize) -> Parsed<Bound<'py, PyDict>> {
        self.py.check_signals()?;
        let object = PyDict::new(self.py);
        let mut next = self.jiter.known_object()?;
        while let Some(key) = next {
            if let (known, Some(inner)) = fields.under(key) {
                let made = || PyString::from_bytes(self.py, key.as_bytes());
                let key = known.map_or_else(made, |known| Ok(known.bind(self.py).clone()))?;
                let before = object.len();
                let peek = self.jiter.peek()?;
                object.set_item(&key, self.value(peek, inner, depth + 1)?)?;
                if object.len() == before {
                    return Err(given_twice(&key));
                }
            } else {
                self.jiter.next_skip()?;
            }
            next = self.jiter.next_key()?;
        }
        Ok(object)
    }
}

/// The parts of a value to keep. What is said of a list holds for each of its items.
enum Fields {
    All,
    /// Everything, but only the first item of each list.
    Outline,
    /// What to keep under some keys, and under the others.
    Named(Vec<(String, Py<PyString>, Option<Fields>)>, Option<Box<Fields>>),
}

impl Fields {
    fn from_python(fields: &Bound<PyAny>) -> PyResult<Option<Self>> {
        let Ok(named) = fields.cast::<PyDict>() else {
            return Ok(fields.is_truthy()?.then_some(Self::All));
        };
        let (mut keys, mut others) = (Vec::new(), None);
        for (key, inner) in named {
            match (key.extract::<String>()?, Self::from_python(&inner)?) {
                (name, inner) if name == "*" => others = inner.map(Box::new),
                (name, inner) => keys.push((name, key.cast_into()?.unbind(), inner)),
            }
        }
        Ok(Some(Self::Named(keys, others)))
    }

    /// Python's string for a key, if there is one to share, and what to keep under it.
    fn under(&self, key: &str) -> (Option<&Py<PyString>>, Option<&Self>) {
        let Self::Named(keys, others) = self else { return (None, Some(self)) };
        let found = keys.iter().find(|(name, ..)| name == key);
        found.map_or((None, others.as_deref()), |(_, known, inner)| (Some(known), inner.as_ref()))
    }
}

/// The first top-level value with one item of each list, and whether another follows an object.
#[pyfunction]
#[pyo3(signature = (text, digits, /))]
pub fn json_outline<'py>(
    py: Python<'py>,
    text: &[u8],
    digits: bool,
) -> PyResult<(Bound<'py, PyAny>, bool)> {
    Parser::run(py, (text, 1), digits, |parser| {
        let peek = parser.jiter.peek()?;
        let outline = parser.value(peek, &Fields::Outline, 0)?;
        Ok((outline, peek == Peek::Object && parser.next_document().is_some()))
    })
}

/// Gives one value at a time: a list of them all would keep the garbage collector busy.
#[pyclass(module = "iclbound._core.readers")]
pub struct JsonValues {
    text: Py<PyBytes>,
    fields: Fields,
    digits: bool,
    position: usize,
    line: usize,
}

#[pymethods]
impl JsonValues {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<(usize, Bound<'py, PyAny>)>> {
        let rest = &self.text.as_bytes(py)[self.position..];
        Parser::run(py, (rest, self.line), self.digits, |parser| {
            let Some(peek) = parser.next_document() else { return Ok(None) };
            let found = (parser.line(), parser.value(peek, &self.fields, 0)?);
            self.position += parser.jiter.current_index();
            self.line = parser.line();
            Ok(Some(found))
        })
    }
}

/// Each top-level value, with its line.
///
/// `fields` maps keys to `True`, `False` or such a mapping, and its key `*` stands for all others.
#[pyfunction]
#[pyo3(signature = (text, fields, digits, /))]
pub fn json_values(text: Py<PyBytes>, fields: &Bound<PyAny>, digits: bool) -> PyResult<JsonValues> {
    let fields = Fields::from_python(fields)?.unwrap_or(Fields::Named(Vec::new(), None));
    Ok(JsonValues { text, fields, digits, position: 0, line: 1 })
}

/// Makes a row of each object, with a column for each key and nested keys as "outer.inner".
struct Rows<'py> {
    names: Labels,
    is_key: Bound<'py, PyAny>,
    respell: Bound<'py, PyAny>,
    keys: Vec<bool>,
    name: Vec<u8>,
}

impl Rows<'_> {
    /// Says whether it read to the end.
    fn all(&mut self, parser: &mut Parser, table: &mut Table, listed: bool) -> Parsed<bool> {
        let mut next = if listed { parser.jiter.next_array()? } else { parser.next_document() };
        while let Some(peek) = next {
            let number = if listed { table.lines.len() + 1 } else { parser.line() };
            self.name.clear();
            match peek {
                Peek::Array => return Err(not_an_object()),
                Peek::Object => self.object(parser, table, 0)?,
                _ => {
                    self.name.extend(b"value");
                    self.cell(parser, table, peek)?;
                }
            }
            if table.end_row(number)?.is_break() {
                return Ok(false);
            }
            next = if listed { parser.jiter.array_step()? } else { parser.next_document() };
        }
        Ok(true)
    }

    fn object(&mut self, parser: &mut Parser, table: &mut Table, depth: usize) -> Parsed<()> {
        let prefix = self.name.len();
        let mut next = parser.jiter.known_object()?;
        while let Some(key) = next {
            self.name.truncate(prefix);
            self.name.extend_from_slice(key.as_bytes());
            let peek = parser.jiter.peek()?;
            if peek == Peek::Object && depth < DEEPEST_NAME {
                self.name.push(b'.');
                self.object(parser, table, depth + 1)?;
            } else {
                self.cell(parser, table, peek)?;
            }
            next = parser.jiter.next_key()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn cell(&mut self, parser: &mut Parser, table: &mut Table, peek: Peek) -> Parsed<()> {
        let code = self.names.code(&self.name)?;
        if code == table.columns.len() {
            let as_text =
                self.is_key.call1((PyString::from_bytes(parser.py, &self.name)?,))?.is_truthy()?;
            push(&mut table.columns, Column::new(as_text))?;
            push(&mut self.keys, as_text)?;
            table.check_size()?;
        }
        let (column, spellings) = (&mut table.columns[code], &mut table.spellings);
        if column.len() > table.lines.len() {
            return Err(given_twice(PyString::from_bytes(parser.py, &self.name)?.as_any()));
        }
        column.pad(table.lines.len(), spellings)?;
        let (start, jiter) = (parser.jiter.current_index(), &mut parser.jiter);
        match peek {
            Peek::String => column.push_text(jiter.known_str()?.as_bytes(), spellings)?,
            Peek::True | Peek::False if column.holds_numbers() => {
                column.push_number(f64::from(jiter.known_bool(peek)?))?;
            }
            _ if peek.is_num() && column.holds_numbers() => {
                column.push_number(jiter.known_float(peek)?)?;
            }
            _ => {
                jiter.known_skip(peek)?;
                let respelled: String;
                let text = match jiter.slice_to_current(start) {
                    b"null" | b"NaN" => b"",
                    b"true" => b"True".as_slice(),
                    b"false" => b"False",
                    printed if parser.digits || printed.iter().all(u8::is_ascii_digit) => printed,
                    printed if self.keys[code] => {
                        respelled = self.respell.call1((printed,))?.extract()?;
                        respelled.as_bytes()
                    }
                    printed => printed.strip_suffix(b".0").unwrap_or(printed),
                };
                column.push_text(text, spellings)?;
            }
        }
        Ok(())
    }
}

fn not_an_object() -> Fault {
    Fault::Here(r#" has a list where a row should be an object like {"a": 1}"#.into())
}

/// The names and columns of a table, whose rows are the top-level values if `path` is `None`.
///
/// Otherwise they are the items of the list under those keys, and are counted in place of lines.
/// `is_key` says by its name whether a column is text even if it spells numbers. In such a column
/// `respell` gives one spelling to the JSON of equal values, such as 2.5 and 2.50.
#[pyfunction]
#[pyo3(signature = (text, path, is_key, respell, spell, digits, most_cells, /))]
pub fn json_columns<'py>(
    text: &[u8],
    path: Option<Vec<String>>,
    is_key: Bound<'py, PyAny>,
    respell: Bound<'py, PyAny>,
    spell: Bound<'py, PyAny>,
    digits: bool,
    most_cells: usize,
) -> PyResult<(Bound<'py, PyList>, Columns<'py>)> {
    let py = spell.py();
    let mut rows =
        Rows { names: Labels::default(), is_key, respell, keys: Vec::new(), name: Vec::new() };
    let columns = Table::read(Vec::new(), spell, most_cells, |table| {
        Parser::run(py, (text, 1), digits, |parser| {
            for wanted in path.iter().flatten() {
                let mut key = parser.jiter.next_object()?;
                while key.is_some_and(|key| key != wanted) {
                    parser.jiter.next_skip()?;
                    key = parser.jiter.next_key()?;
                }
            }
            let finished = rows.all(parser, table, path.is_some())?;
            let is_whole_file = path.as_ref().is_some_and(Vec::is_empty);
            if finished && is_whole_file && parser.next_document().is_some() {
                Err(not_an_object())
            } else {
                Ok(())
            }
        })
    })?;
    Ok((rows.names.texts.to_list(py)?, columns))
}
