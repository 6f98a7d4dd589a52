//! A checked function of `N` floats, evaluated at one point or over broadcast arrays.

mod arrays;
mod block;

use arrays::{evaluate_piece, in_pieces};
use block::fill_groups;
pub use block::{BLOCK, Block, Scratch};
pub(crate) use block::{any_declined, each_index, fetch_ahead, groups, row};

use crate::float::dispatch;
use crate::{Argument, Error, Operand, Result, broadcast_shape};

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

    /// For a kernel so short that the checks would be much of its time: a full block, computed
    /// while it is checked. If this returns false, the block is checked and computed in turn.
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
