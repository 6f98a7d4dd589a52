//! A checked function of `N` floats, evaluated at one point or over broadcast arrays.

use std::array::from_fn;
use std::sync::Mutex;

use crate::error::subscript;
use crate::float::{Aligned, dispatch, prefetch};
use crate::{Argument, Error, Operand, Result, broadcast_shape, parallel};

/// The most points that [`Formula::block`] is given: its scratch arrays stay in the first cache.
pub const BLOCK: usize = 128;

/// A full block of one argument, or of results.
pub type Block = [f64; BLOCK];

/// Where a block keeps values from one pass to the next. Clearing it for each would cost a tenth.
#[repr(C, align(64))]
pub struct Scratch {
    pub(crate) doubles: [Block; 7],
    pub(crate) singles: [[f32; BLOCK]; 6],
}

impl Default for Scratch {
    #[inline(always)]
    fn default() -> Self {
        Self { doubles: [[0.0; BLOCK]; 7], singles: [[0.0; BLOCK]; 6] }
    }
}

/// A function of `N` floats. Implement [`Self::kernel`]; call [`Self::evaluate`] or
/// [`Self::evaluate_many`].
pub trait Formula<const N: usize> {
    /// The arguments, in order.
    const ARGUMENTS: [Argument; N];

    /// Roughly what one point costs, which decides when threads pay.
    const NANOSECONDS: usize = 1;

    /// The value at arguments within their domains, or NaN to pass them to [`Self::fallback`].
    /// Mark it `#[inline(always)]`; without branches, it is vectorised.
    fn kernel(arguments: [f64; N]) -> f64;

    /// The rare points that the kernel declined: slow cases, and arguments that are refused
    /// together although each is within its domain.
    fn fallback(arguments: [f64; N]) -> Result<f64> {
        Err(Error::new(format!("the formula has no value at {arguments:?}")))
    }

    /// The kernel over columns as long as `out`. A long kernel is faster as several short passes,
    /// which must give the same bits.
    #[inline(always)]
    fn block(columns: [&[f64]; N], out: &mut [f64], _scratch: &mut Scratch) {
        let done = fill_groups::<N, 32, Self>(columns, out, 0);
        let done = fill_groups::<N, 8, Self>(columns, out, done);
        fill_groups::<N, 1, Self>(columns, out, done);
    }

    /// For a kernel so short that the checks would be much of its time: a full block, computed while
    /// it is checked. If this returns false, the block is checked and computed in turn.
    #[inline(always)]
    fn screened_block(_columns: [&Block; N], _out: &mut Block, _scratch: &mut Scratch) -> bool {
        false
    }

    /// The value at one point.
    ///
    /// # Errors
    /// If an argument is NaN or outside its domain.
    #[inline]
    fn evaluate(arguments: [f64; N]) -> Result<f64> {
        dispatch(
            #[inline(always)]
            || {
                for (argument, value) in (const { &Self::ARGUMENTS }).iter().zip(arguments) {
                    argument.check(value)?;
                }
                let value = Self::kernel(arguments);
                if value.is_nan() { Self::fallback(arguments) } else { Ok(value) }
            },
        )
    }

    /// The values over arrays, broadcast as in NumPy, in row-major order.
    ///
    /// # Errors
    /// If the shapes do not fit each other or `out`, or an element is NaN or outside its domain.
    fn evaluate_many(operands: [Operand; N], out: &mut [f64]) -> Result<()> {
        Self::evaluate_until(operands, out, &|| false)
    }

    /// [`Self::evaluate_many`], for work that may have to be given up.
    ///
    /// # Errors
    /// Also if `stop`, which every thread calls often, returns true.
    fn evaluate_until(
        operands: [Operand; N],
        out: &mut [f64],
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<()> {
        let shape = broadcast_shape(&Self::ARGUMENTS.map(|argument| argument.name), &operands)?;
        if out.len() != shape.iter().product() {
            return Err(Error::new(format!("{} results do not fill shape {shape:?}", out.len())));
        }
        let work = |start: usize, out: &mut [f64]| {
            dispatch(
                #[inline(always)]
                || evaluate_piece::<N, Self>(&operands, &shape, start, out),
            )
        };
        let empty = out.is_empty();
        let outcome = if empty { Ok(()) } else { in_pieces(out, Self::NANOSECONDS, stop, &work) };
        if stop() {
            return Err(Error::new("the work was stopped"));
        }
        if outcome.is_err() || empty {
            for (argument, operand) in Self::ARGUMENTS.iter().zip(&operands) {
                argument.check_all(operand.values, &operand.shape)?;
            }
        }
        outcome
    }
}

/// Does `work(start, part of out)` on threads until told to stop, and returns the earliest failure.
fn in_pieces(
    out: &mut [f64],
    nanoseconds_each: usize,
    stop: &(dyn Fn() -> bool + Sync),
    work: &(impl Fn(usize, &mut [f64]) -> Result<()> + Sync),
) -> Result<()> {
    let piece = (parallel::PIECE_NANOSECONDS / nanoseconds_each).max(1).next_multiple_of(BLOCK);
    if out.len() <= piece {
        return work(0, out);
    }
    let nanoseconds = out.len().saturating_mul(nanoseconds_each);
    let earliest = Mutex::new(None::<(usize, Error)>);
    let failure = || earliest.lock().expect("nothing panics under this lock");
    // Pieces are handed out in order, so none after a failure can hold an earlier one.
    let pieces = (out.chunks_mut(piece).enumerate())
        .map_while(|piece| (failure().is_none() && !stop()).then_some(piece));
    parallel::for_each(pieces, nanoseconds, |(number, out)| {
        if let Err(error) = work(number * piece, out) {
            let mut failure = failure();
            if failure.as_ref().is_none_or(|(other, _)| number < *other) {
                *failure = Some((number, error));
            }
        }
    });
    failure().take().map_or(Ok(()), |(_, error)| Err(error))
}

/// Whole groups from `start` on, returning where they end. A loop of a fixed length has no bounds
/// checks, which would leave its end to scalar code.
#[inline(always)]
fn fill_groups<const N: usize, const GROUP: usize, F: Formula<N> + ?Sized>(
    columns: [&[f64]; N],
    out: &mut [f64],
    mut start: usize,
) -> usize {
    while let Some(results) = out[start..].first_chunk_mut::<GROUP>() {
        let group = groups::<N, GROUP>(columns, start);
        for (index, result) in results.iter_mut().enumerate() {
            *result = F::kernel(row(group, index));
        }
        start += GROUP;
    }
    start
}

/// `GROUP` values of each column. Here and in [`row`], array adapters are not reliably inlined.
#[inline(always)]
pub(crate) fn groups<const N: usize, const GROUP: usize>(
    columns: [&[f64]; N],
    start: usize,
) -> [&[f64; GROUP]; N] {
    let mut groups = [&[0.0; GROUP]; N];
    for which in 0..N {
        groups[which] = columns[which][start..].first_chunk().expect("as long as the results");
    }
    groups
}

#[inline(always)]
pub(crate) fn row<const N: usize, const GROUP: usize>(
    columns: [&[f64; GROUP]; N],
    index: usize,
) -> [f64; N] {
    let mut row = [0.0; N];
    for which in 0..N {
        row[which] = columns[which][index];
    }
    row
}

#[inline(always)]
fn evaluate_piece<const N: usize, F: Formula<N> + ?Sized>(
    operands: &[Operand; N],
    shape: &[usize],
    mut start: usize,
    out: &mut [f64],
) -> Result<()> {
    let total: usize = shape.iter().product();
    let mut buffers: Aligned<[Block; N]> =
        Aligned(from_fn(|which| [operands[which].values[0]; BLOCK]));
    let mut scratch = Scratch::default();
    for out in out.chunks_mut(BLOCK) {
        let length = out.len();
        let mut columns: [&[f64]; N] = [&[]; N];
        for (which, buffer) in buffers.0.iter_mut().enumerate() {
            let (operand, buffer) = (&operands[which], &mut buffer[..length]);
            if 1 < operand.values.len() && operand.values.len() < total {
                operand.gather(shape, start, buffer);
            }
            let whole = operand.values.len() == total;
            columns[which] = if whole { &operand.values[start..][..length] } else { buffer };
        }
        let done = match out.first_chunk_mut() {
            Some(full) => F::screened_block(groups(columns, 0), full, &mut scratch),
            None => false,
        };
        if !done {
            evaluate_in_steps::<N, F>(operands, columns, shape, start, out, &mut scratch)?;
        }
        start += length;
    }
    Ok(())
}

#[inline(always)]
fn evaluate_in_steps<const N: usize, F: Formula<N> + ?Sized>(
    operands: &[Operand; N],
    columns: [&[f64]; N],
    shape: &[usize],
    start: usize,
    out: &mut [f64],
    scratch: &mut Scratch,
) -> Result<()> {
    for which in 0..N {
        let values = operands[which].values;
        let fresh = if values.len() == 1 { values } else { columns[which] };
        if !const { &F::ARGUMENTS }[which].domain.contains_all(fresh) {
            // The caller looks for the bad element, and reports this only if it is gone.
            return Err(Error::new("an argument changed while it was being read"));
        }
    }
    F::block(columns, out, scratch);
    if any_declined(out) {
        for (index, value) in out.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            *value = F::fallback(columns.map(|column| column[index]))
                .map_err(|error| located(error, start + index, shape))?;
        }
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn any_declined(results: &[f64]) -> bool {
    let mut declined = false;
    for result in results {
        declined |= result.is_nan();
    }
    declined
}

/// Memory would otherwise stand idle while a block is computed, and be waited for afterwards.
#[inline(always)]
pub(crate) fn fetch_ahead(block: &[f64]) {
    const AHEAD: usize = 256;
    for line in 0..block.len() / 8 {
        prefetch(block.as_ptr().wrapping_add(AHEAD + 8 * line));
    }
}

fn located(error: Error, position: usize, shape: &[usize]) -> Error {
    match shape {
        [] => error,
        _ => Error::new(format!("at index {}: {error}", subscript(position, shape))),
    }
}
