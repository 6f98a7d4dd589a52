//! The numbers that cells spell.

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::push;
use super::texts::Labels;

/// A word with this byte in each place.
pub const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The number that `text` starts with, and its length. A comma may be its decimal mark.
#[inline(always)]
pub fn leading_number(text: &[u8], comma: bool) -> Option<(f64, usize)> {
    match text {
        [b'0'..=b'9', b'.', ..] => short_decimal(text).or_else(|| any_number(text)),
        [b'0'..=b'9', b',', ..] if comma => short_decimal(text).or_else(|| with_comma(text)),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] if comma => with_comma(text),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => any_number(text),
        _ => None,
    }
}

/// A digit, a mark and up to seven decimals: a quotient of exact numbers, so rounded correctly.
#[inline(always)]
fn short_decimal(text: &[u8]) -> Option<(f64, usize)> {
    // Going by the word avoids a branch on the number of decimals, which cannot be predicted.
    let word = u64::from_le_bytes(*text[2..].first_chunk()?) ^ each(b'0');
    let not_digits = (word.wrapping_add(each(0x76)) | word) & each(0x80);
    let count = not_digits.trailing_zeros() as usize / 8;
    if count == 8 || text[2 + count].eq_ignore_ascii_case(&b'e') {
        return None;
    }
    let digits = (word & ((1 << (8 * count)) - 1)) << 8 | u64::from(text[0] - b'0');
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = (fours as u32) * 10_000 + (fours >> 32) as u32;
    Some((f64::from(eight) / 1e7, 2 + count))
}

#[inline(never)]
fn any_number(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(text).ok()
}

#[inline(never)]
fn with_comma(text: &[u8]) -> Option<(f64, usize)> {
    let mark = 1 + text[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if text.get(mark) != Some(&b',') {
        return any_number(text);
    }
    let mut copy = [0; 32];
    let length = text.len().min(copy.len());
    copy[..length].copy_from_slice(&text[..length]);
    *copy.get_mut(mark)? = b'.';
    any_number(&copy)
}

/// The values of cells that are not plain numbers. Python is asked once for each spelling.
pub struct Spellings<'py> {
    pub spell: Bound<'py, PyAny>,
    known: Labels,
    values: Vec<Option<f64>>,
    scratch: Vec<u8>,
}

impl<'py> Spellings<'py> {
    pub fn new(spell: Bound<'py, PyAny>) -> Self {
        Self { spell, known: Labels::default(), values: Vec::new(), scratch: Vec::new() }
    }

    #[inline]
    pub fn value(&mut self, text: &[u8]) -> PyResult<Option<f64>> {
        let mut number = text;
        if let Some(percent) = text.strip_suffix(b"%") {
            // Moving the exponent is exact, where dividing by 100 would round twice.
            self.scratch.clear();
            self.scratch.extend(percent.trim_ascii_end().iter().chain(b"e-2"));
            number = &self.scratch;
        }
        if let Some((value, length)) = leading_number(number, true)
            && length == number.len()
        {
            return Ok(Some(value));
        }
        let code = self.known.code(text)?;
        if code == self.values.len() {
            let value =
                self.spell.call1((PyString::from_bytes(self.spell.py(), text)?,))?.extract()?;
            push(&mut self.values, value)?;
        }
        Ok(self.values[code])
    }
}
