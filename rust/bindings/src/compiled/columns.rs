//! Evaluates a formula on another program's memory, whatever its strides and its kinds of number.

use std::array::from_fn;
use std::ops::Range;

use half::{bf16, f16};
use iclbound::{BLOCK, Formula, Operand};

use super::at_point;
use super::exceptions::quietly;

/// Points copied at a time: enough to repay a call to the core, and too few for it to start threads.
const BATCH: usize = 8 * BLOCK;

/// A batch is padded to a multiple of this, since a vector costs less than a scalar remainder.
const LANES: usize = 8;

/// How a number is stored.
#[derive(Clone, Copy)]
pub enum Precision {
    F64,
    F32,
    F16,
    Bf16,
    I64,
    I32,
    U64,
    U32,
}

/// Numbers that lie `step` bytes apart. A step of zero repeats one number.
#[derive(Clone, Copy)]
pub struct Column {
    data: *mut u8,
    step: isize,
    precision: Precision,
}

// SAFETY: reading and writing are unsafe, and their callers keep threads to separate rows.
unsafe impl Sync for Column {}

/// The `$float` nearest to `$value` on its `$side`. The next float is the next bit pattern.
macro_rules! rounded {
    ($float:ty, $nearest:expr, $value:expr, $side:expr) => {{
        let nearest: $float = $nearest;
        let is_unsafe = ($value - f64::from(nearest)) * $side > 0.0;
        let step = i8::from(is_unsafe) * if $side > 0.0 { 1 } else { -1 };
        <$float>::from_bits(nearest.to_bits().wrapping_add_signed(step.into()))
    }};
}

impl Column {
    pub fn new(data: *mut u8, step: isize, precision: Precision) -> Self {
        Self { data, step, precision }
    }

    /// # Safety
    /// The column must have the rows from `start` on, one for each of `values`.
    unsafe fn read(self, start: usize, values: &mut [f64]) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.precision {
                Precision::F64 => self.read_as(start, values, |x: f64| x),
                Precision::F32 => self.read_as(start, values, |x: f32| x.into()),
                Precision::F16 => self.read_as(start, values, |x: f16| x.into()),
                Precision::Bf16 => self.read_as(start, values, |x: bf16| x.into()),
                Precision::I64 => self.read_as(start, values, |x: i64| x as f64),
                Precision::I32 => self.read_as(start, values, |x: i32| x.into()),
                Precision::U64 => self.read_as(start, values, |x: u64| x as f64),
                Precision::U32 => self.read_as(start, values, |x: u32| x.into()),
            }
        }
    }

    /// Stores non-negative `values`, rounded up if `side` is 1, down if -1 and to nearest if 0.
    ///
    /// # Safety
    /// The column must have the rows from `start` on, which no other thread may be using.
    pub unsafe fn write(self, start: usize, values: &[f64], side: f64) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.precision {
                Precision::F64 => self.write_as(start, values, |x| x),
                Precision::F32 => self.write_as(start, values, |x| rounded!(f32, x as _, x, side)),
                Precision::F16 => {
                    self.write_as(start, values, |x| rounded!(f16, f16::from_f64(x), x, side));
                }
                Precision::Bf16 => {
                    self.write_as(start, values, |x| rounded!(bf16, bf16::from_f64(x), x, side));
                }
                _ => unreachable!("a result is a float"),
            }
        }
    }

    unsafe fn read_as<T>(self, start: usize, values: &mut [f64], widen: impl Fn(T) -> f64) {
        // SAFETY: as for `read`.
        self.each_row(start, values, |row: *mut T, value| {
            *value = widen(unsafe { row.read_unaligned() });
        });
    }

    unsafe fn write_as<T>(self, start: usize, values: &[f64], narrow: impl Fn(f64) -> T) {
        // SAFETY: as for `write`.
        self.each_row(start, values, |row: *mut T, value| unsafe {
            row.write_unaligned(narrow(*value));
        });
    }

    #[inline(always)]
    fn each_row<T, Item>(
        self,
        start: usize,
        items: impl IntoIterator<Item = Item>,
        work: impl Fn(*mut T, Item),
    ) {
        let first = self.data.wrapping_offset(self.step * start as isize).cast::<T>();
        let items = items.into_iter().enumerate();
        // The same loop twice, since only a step that is known when compiling is vectorised.
        if self.step == size_of::<T>() as isize {
            items.for_each(|(i, item)| work(first.wrapping_add(i), item));
        } else {
            items.for_each(|(i, item)| {
                work(first.wrapping_byte_offset(self.step * i as isize), item)
            });
        }
    }
}

/// Evaluates `rows` of the `inputs`, and hands each batch of results to `store` with its first row.
/// A batch is read whole before it is stored, so results may replace an input.
///
/// # Safety
/// Each input must have these rows.
pub unsafe fn evaluate_columns<const N: usize, F: Formula<N>>(
    inputs: [Column; N],
    rows: Range<usize>,
    store: &mut dyn FnMut(usize, &[f64]),
) {
    // SAFETY: the caller's promise.
    quietly(|| unsafe { in_batches(inputs, rows, evaluate_batch::<N, F>, store) });
}

/// Kept apart from the formula, so that it is compiled once for each number of arguments.
///
/// # Safety
/// Each input must have these rows.
#[inline(never)]
unsafe fn in_batches<const N: usize>(
    inputs: [Column; N],
    rows: Range<usize>,
    evaluate: fn([&[f64]; N], &mut [f64]),
    store: &mut dyn FnMut(usize, &[f64]),
) {
    let room = rows.len().min(BATCH).next_multiple_of(LANES);
    let mut memory = vec![0.0; (N + 1) * room];
    let (results, copies) = memory.split_at_mut(room);
    for start in rows.clone().step_by(BATCH) {
        let length = BATCH.min(rows.end - start);
        let padded = if length == 1 { 1 } else { length.next_multiple_of(LANES) };
        let mut copies = copies.chunks_mut(room);
        let columns = from_fn(|which| {
            // The first is always copied whole: it tells the core how many points there are.
            let is_constant = which > 0 && inputs[which].step == 0;
            let (length, padded) = if is_constant { (1, 1) } else { (length, padded) };
            let copy = &mut copies.next().expect("one for each input")[..padded];
            let (given, padding) = copy.split_at_mut(length);
            // SAFETY: the caller's promise.
            unsafe { inputs[which].read(start, given) };
            padding.fill(given[length - 1]);
            &*copy
        });
        evaluate(columns, &mut results[..padded]);
        store(start, &results[..length]);
    }
}

/// Each column has one value, or one for each result.
fn evaluate_batch<const N: usize, F: Formula<N>>(columns: [&[f64]; N], results: &mut [f64]) {
    if results.len() == 1 || F::evaluate_many(columns.map(Operand::flat), results).is_err() {
        for (row, result) in results.iter_mut().enumerate() {
            *result = at_point::<N, F>(|| columns.map(|column| column[row % column.len()]));
        }
    }
}
