//! Takes a formula through whole arrays: pieces for threads, and blocks within a piece.

use std::array::from_fn;
use std::sync::Mutex;

use super::{BLOCK, Block, Formula, Scratch, any_declined, groups};
use crate::error::subscript;
use crate::float::Aligned;
use crate::{Error, Operand, Result, parallel};

/// Does `work(start, part of out)` on threads until told to stop, and returns the earliest failure.
pub(super) fn in_pieces(
    out: &mut [f64],
    nanoseconds_each: usize,
    stop: &(dyn Fn() -> bool + Sync),
    work: &(impl Fn(usize, &mut [f64]) -> Result<()> + Sync),
) -> Result<()> {
    // Slow points gain nothing from whole blocks, which would only put off the next chance to stop.
    let piece = (parallel::PIECE_NANOSECONDS / nanoseconds_each).max(1);
    let piece = if piece < BLOCK { piece } else { piece.next_multiple_of(BLOCK) };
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

#[inline(always)]
pub(super) fn evaluate_piece<const N: usize, F: Formula<N> + ?Sized>(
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

fn located(error: Error, position: usize, shape: &[usize]) -> Error {
    match shape {
        [] => error,
        _ => Error::new(format!("at index {}: {error}", subscript(position, shape))),
    }
}
