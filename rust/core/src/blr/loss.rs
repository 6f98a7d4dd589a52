//! The expected clipped loss of a Gaussian residual.

use crate::float::{max, min};
use crate::{Argument, BLOCK, Domain, Formula, Scratch};

/// G(mean, variance) = E min(r^2, 1) for r ~ N(mean, variance), within 1e-14 of itself.
pub struct ExpectedLoss;

/// 1 / sqrt(2 pi).
const PEAK_DENSITY: f64 = 0.3989422804014327;

/// The closed form's rounding error grows with the variance; above this a series takes over.
const WIDE: f64 = 4.0;

/// A tail beyond this many standard deviations changes no digit of the result.
const FAR: f64 = 9.0;

/// P(Z > z) = exp(-z^2 / 2) t p(t) with t = 4 / (4 + z), for z in [0, 9].
/// From simulators.sollya; the probability is within 3.7e-17.
const TAIL: [f64; 14] = [
    0.0997626750281907,
    0.09916095181228038,
    0.09910590965850591,
    0.04773564424174181,
    0.19801636746477488,
    -0.34652620380973514,
    0.8554033807011091,
    -1.3126905317891258,
    1.5424308618830493,
    -1.309283316192039,
    0.7455639297230603,
    -0.27007724718481235,
    0.05668674229473035,
    -0.0052891638317305745,
];

/// 2^x for |x| <= 1/2. From simulators.sollya; relative error 5.7e-18.
const POWER_OF_TWO: [f64; 12] = [
    1.0,
    std::f64::consts::LN_2,
    0.24022650695910133,
    0.05550410866482228,
    0.009618129107593491,
    0.001333355814637615,
    0.00015403530457778098,
    1.5252733810369278e-05,
    1.3215434993444437e-06,
    1.0178084635189649e-07,
    7.0738274691139236e-09,
    4.450286591180108e-10,
];

impl Formula<2> for ExpectedLoss {
    const ARGUMENTS: [Argument; 2] =
        [Domain::FINITE.named("mean"), Domain::NON_NEGATIVE.named("variance")];
    const NANOSECONDS: usize = 2;

    #[inline(always)]
    fn kernel([mean, variance]: [f64; 2]) -> f64 {
        let mut out = [0.0];
        Losses::new().fill(&[mean], &[variance], &mut out);
        out[0]
    }

    #[inline(always)]
    fn block([means, variances]: [&[f64]; 2], out: &mut [f64], _: &mut Scratch) {
        Losses::new().fill(means, variances, out);
    }
}

/// Scratch for the passes of [`ExpectedLoss`]. They are short so that several vectors are in the
/// pipeline at once.
#[repr(align(64))]
pub(super) struct Losses([[f64; BLOCK]; 6]);

impl Losses {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[0.0; BLOCK]; 6])
    }

    /// [`ExpectedLoss`] on slices at least as long as `out`, unchecked. Call it inside `dispatch`.
    #[inline(always)]
    pub fn fill(&mut self, means: &[f64], variances: &[f64], out: &mut [f64]) {
        for (number, out) in out.chunks_mut(BLOCK).enumerate() {
            let span = number * BLOCK..number * BLOCK + out.len();
            let (means, variances) = (&means[span.clone()], &variances[span]);
            let wide = variances.iter().map(|&variance| u64::from(variance > WIDE)).sum::<u64>();
            if wide < out.len() as u64 {
                self.closed_form(means, variances, out);
            }
            if wide > 0 {
                self.series(means, variances, out);
            }
        }
    }

    /// The unclipped loss (or 1, where the mean is clipped), corrected by the two tails.
    #[inline(always)]
    fn closed_form(&mut self, means: &[f64], variances: &[f64], out: &mut [f64]) {
        let length = out.len();
        let (means, variances) = (&means[..length], &variances[..length]);
        let [spread, near, far, near_bell, far_bell, shared] = &mut self.0;
        let (spread, near, far) = (&mut spread[..length], &mut near[..length], &mut far[..length]);
        let (near_bell, far_bell) = (&mut near_bell[..length], &mut far_bell[..length]);
        let shared = &mut shared[..length];
        for i in 0..length {
            let size = min(means[i].abs(), 100.0);
            spread[i] = variances[i].sqrt();
            let scale = max(spread[i], 1e-100).recip();
            near[i] = min((1.0 - size).abs() * scale, FAR);
            far[i] = min((1.0 + size) * scale, FAR);
        }
        for i in 0..length {
            (near_bell[i], far_bell[i]) = (bell(near[i]), bell(far[i]));
            shared[i] = 4.0 / ((4.0 + near[i]) * (4.0 + far[i]));
        }
        for i in 0..length {
            let (t_near, t_far) = (shared[i] * (4.0 + far[i]), shared[i] * (4.0 + near[i]));
            near[i] = near_bell[i] * t_near * by_halves(t_near, TAIL);
            far[i] = far_bell[i] * t_far * by_halves(t_far, TAIL);
        }
        for i in 0..length {
            let size = min(means[i].abs(), 100.0);
            let square = size.mul_add(size, variances[i]);
            let (base, tails) =
                if size <= 1.0 { (square, far[i] + near[i]) } else { (1.0, far[i] - near[i]) };
            let edges = (1.0 + size).mul_add(near_bell[i], (1.0 - size) * far_bell[i]);
            let excess = (square - 1.0).mul_add(tails, spread[i] * PEAK_DENSITY * edges);
            out[i] = min(base - excess, 1.0);
        }
    }

    /// Where the variance is wide: 1 less the integral of (1 - r^2) times the density over [-1, 1],
    /// by the density's Hermite series about 0.
    #[inline(always)]
    fn series(&mut self, means: &[f64], variances: &[f64], out: &mut [f64]) {
        let length = out.len();
        let (means, variances) = (&means[..length], &variances[..length]);
        let [precision, slope, density, even, odd, total] = &mut self.0;
        let (precision, slope) = (&mut precision[..length], &mut slope[..length]);
        let (density, total) = (&mut density[..length], &mut total[..length]);
        // He_j(z) precision^(j/2) / j! for j = 2n and 2n + 1.
        let (even, odd) = (&mut even[..length], &mut odd[..length]);
        for i in 0..length {
            precision[i] = max(variances[i], WIDE).recip();
            let scale = precision[i].sqrt();
            let z = min(means[i].abs() * scale, FAR);
            (slope[i], density[i]) = (z * scale, PEAK_DENSITY * scale * bell(z));
            (even[i], odd[i], total[i]) = (1.0, slope[i], 4.0 / 3.0);
        }
        for n in 1..11 {
            let j = f64::from(2 * n);
            let (to_even, to_odd) = (j.recip(), (j + 1.0).recip());
            let weight = 4.0 / ((j + 1.0) * (j + 3.0));
            for i in 0..length {
                even[i] = slope[i].mul_add(odd[i], -precision[i] * even[i]) * to_even;
                odd[i] = slope[i].mul_add(even[i], -precision[i] * odd[i]) * to_odd;
                total[i] = even[i].mul_add(weight, total[i]);
            }
        }
        for i in 0..length {
            let wide = (-density[i]).mul_add(total[i], 1.0);
            out[i] = if variances[i] > WIDE { wide } else { out[i] };
        }
    }
}

/// exp(-z^2 / 2) for z in [0, `FAR`), and 0 at `FAR`. That range needs no special cases.
#[inline(always)]
fn bell(z: f64) -> f64 {
    // Adding 1.5 * 2^52 leaves the nearest whole number in the last bits.
    const ROUNDER: f64 = 6755399441055744.0;
    let power = z * z * (-0.5 * std::f64::consts::LOG2_E);
    let whole = power + ROUNDER;
    let mantissa = by_halves(power - (whole - ROUNDER), POWER_OF_TWO);
    let value = f64::from_bits(mantissa.to_bits().wrapping_add(whole.to_bits() << 52));
    if z < FAR { value } else { 0.0 }
}

/// A polynomial of an even number of terms, as two Horner chains of half the length.
#[inline(always)]
fn by_halves<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let (square, mut even, mut odd) = (x * x, coefficients[N - 2], coefficients[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even.mul_add(square, coefficients[2 * pair]);
        odd = odd.mul_add(square, coefficients[2 * pair + 1]);
    }
    odd.mul_add(x, even)
}
