//! Products with one problem's matrix of features, with a row's columns in the SIMD lanes.
//!
//! A row is read in whole groups of lanes, so its last group runs on into the next row. Those extra
//! values are finite: they meet zeros, or go into sums that nobody reads.

use pulp::Simd;

use super::vector::{Doubles, Kernel, LANES, Number, Vector, total};

/// Actions whose features stay in the cache between their uses.
pub(super) const BLOCK: usize = 32;

type Lanes = [f64; LANES];

/// The features of up to `BLOCK` successive actions.
pub(super) struct Block<'a> {
    values: &'a [f64],
    dimension: usize,
    actions: usize,
}

/// `vector`, filled up with zeros to whole groups.
pub(super) fn padded(vector: &[f64]) -> Vec<Lanes> {
    let mut groups = vec![[0.0; LANES]; vector.len().div_ceil(LANES)];
    groups.as_flattened_mut()[..vector.len()].copy_from_slice(vector);
    groups
}

impl<'a> Block<'a> {
    /// Block number `index`. The last ones are copied to `spare`, where they have room to run on.
    #[inline(always)]
    pub fn new(
        features: &'a [f64],
        dimension: usize,
        index: usize,
        spare: &'a mut Vec<f64>,
    ) -> Self {
        let rest = &features[index * BLOCK * dimension..];
        let mut values = rest;
        if rest.len() < BLOCK * dimension + LANES {
            *spare = [rest, &[0.0; LANES]].concat();
            values = spare;
        }
        Self { values, dimension, actions: BLOCK.min(rest.len() / dimension) }
    }

    #[inline(always)]
    fn row(&self, action: usize) -> &[Lanes] {
        self.values[action * self.dimension..].as_chunks().0
    }

    /// Each action's features times `theta`.
    #[inline(always)]
    pub fn products<S: Simd>(&self, simd: S, theta: &[Lanes]) -> [f64; BLOCK] {
        let mut lanes = [[0.0; LANES]; BLOCK];
        for (action, lanes) in lanes.iter_mut().enumerate().take(self.actions) {
            for part in 0..Doubles::<S>::PARTS {
                let mut sum = Doubles::splat(simd, 0.0);
                for (theta, x) in theta.iter().zip(self.row(action)) {
                    sum = Doubles::load(simd, x, part).fused(Doubles::load(simd, theta, part), sum);
                }
                sum.store(lanes, part);
            }
        }
        let mut products = [0.0; BLOCK];
        for action in 0..BLOCK {
            products[action] = total(lanes[action]);
        }
        products
    }

    /// Adds the weighted sum of the rows to `sums`.
    #[inline(always)]
    pub fn add_rows<S: Simd>(&self, simd: S, weights: &[f64; BLOCK], sums: &mut [Lanes]) {
        for (group, sums) in sums.iter_mut().enumerate() {
            for part in 0..Doubles::<S>::PARTS {
                let mut sum = Doubles::splat(simd, 0.0);
                for (action, &weight) in weights[..self.actions].iter().enumerate() {
                    let x = Doubles::load(simd, &self.row(action)[group], part);
                    sum = x.fused(x.constant(weight), sum);
                }
                (sum + Doubles::load(simd, sums, part)).store(sums, part);
            }
        }
    }
}

/// Fills the lower triangle of `matrix` with the features' covariance under `probability`.
pub(super) struct Covariance<'a> {
    pub features: &'a [f64],
    pub probability: &'a [f64],
    pub mean: &'a [f64],
    pub matrix: &'a mut [f64],
    pub stop: &'a dyn Fn() -> bool,
}

impl Kernel for Covariance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        /// Rows of the matrix that are summed together, in registers.
        const ROWS: usize = 8;
        let (dimension, mean) = (self.mean.len(), padded(self.mean));
        let groups = mean.len();
        let mut sums = vec![[[0.0; LANES]; ROWS]; groups * groups * LANES / ROWS];
        let mut scaled = vec![[[0.0; LANES]; BLOCK]; groups];
        for (index, weights) in self.probability.chunks(BLOCK).enumerate() {
            if (self.stop)() {
                return;
            }
            let mut spare = Vec::new();
            let block = Block::new(self.features, dimension, index, &mut spare);
            for (action, weight) in weights.iter().enumerate() {
                let root = Doubles::splat(simd, weight.sqrt());
                for ((to, x), mean) in scaled.iter_mut().zip(block.row(action)).zip(&mean) {
                    for part in 0..Doubles::<S>::PARTS {
                        let centred =
                            Doubles::load(simd, x, part) - Doubles::load(simd, mean, part);
                        (centred * root).store(&mut to[action], part);
                    }
                }
            }
            for (first, tiles) in (0..dimension).step_by(ROWS).zip(sums.chunks_mut(groups)) {
                let (left, half) = (&scaled[first / LANES][..weights.len()], first % LANES / ROWS);
                for (tile, right) in tiles.iter_mut().zip(&scaled[..=first / LANES]) {
                    for part in 0..Doubles::<S>::PARTS {
                        let mut sum = [Doubles::splat(simd, 0.0); ROWS];
                        for (left, right) in left.iter().zip(right) {
                            let (left, x) = (
                                &left.as_chunks::<ROWS>().0[half],
                                Doubles::load(simd, right, part),
                            );
                            for row in 0..ROWS {
                                sum[row] = x.fused(x.constant(left[row]), sum[row]);
                            }
                        }
                        for row in 0..ROWS {
                            (sum[row] + Doubles::load(simd, &tile[row], part))
                                .store(&mut tile[row], part);
                        }
                    }
                }
            }
        }
        for (row, entries) in self.matrix.chunks_mut(dimension).enumerate() {
            for (column, entry) in entries[..=row].iter_mut().enumerate() {
                *entry = sums[row / ROWS * groups + column / LANES][row % ROWS][column % LANES];
            }
        }
    }
}
