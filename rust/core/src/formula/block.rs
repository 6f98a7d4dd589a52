//! Blocks of points, and loops over them that the compiler vectorises.

use std::ptr::slice_from_raw_parts;

use super::Formula;
use crate::float::prefetch;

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

/// Whole groups from `start` on, returning where they end. A loop of a fixed length has no bounds
/// checks, which would leave its end to scalar code.
#[inline(always)]
pub(super) fn fill_groups<const N: usize, const GROUP: usize, F: Formula<N> + ?Sized>(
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
pub(crate) fn any_declined(results: &[f64]) -> bool {
    let mut declined = false;
    for result in results {
        declined |= result.is_nan();
    }
    declined
}

/// Memory would otherwise stand idle while a block is computed, and be waited for afterwards.
#[inline(always)]
pub(crate) fn fetch_ahead(values: *const [f64]) {
    const AHEAD: usize = 256;
    for line in 0..values.len() / 8 {
        prefetch(values.cast::<f64>().wrapping_add(AHEAD + 8 * line));
    }
}

/// Does `work` at each index of a block, and meanwhile fetches ahead in `columns`. All at once, the
/// requests would fill the processor's queue and stall it.
#[inline(always)]
pub(crate) fn each_index<const N: usize>(columns: [*const f64; N], mut work: impl FnMut(usize)) {
    const GROUP: usize = 32;
    for group in 0..BLOCK / GROUP {
        for column in columns {
            fetch_ahead(slice_from_raw_parts(column.wrapping_add(group * GROUP), GROUP));
        }
        for index in group * GROUP..(group + 1) * GROUP {
            work(index);
        }
    }
}
