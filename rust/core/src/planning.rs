//! The chance that a gate on paired 0/1 results is passed, by exact sums.
//!
//! Each example is lost, tied or gained, and the gate is Gaffke's test on those three values. A
//! plan is no certificate, so nothing here rounds to a side.

/// Outcomes less likely than this, beside the likeliest, are left out of a sum.
const NEGLIGIBLE: f64 = 1e-14;

/// The chance that `n` examples show a candidate to be at most `margin` worse than its baseline, if
/// each is `lost` and `gained` with these probabilities. `margin` lies in (-1, 1).
pub fn gate_power(n: u64, lost: f64, gained: f64, margin: f64, delta: f64) -> f64 {
    let losses = Counts::binomial(n, lost);
    let (mut power, mut gains_needed) = (0.0, 0);
    for (losing, chance) in (losses.first..=n).zip(&losses.masses) {
        let others = n - losing;
        let fails = |gains| p_value(losing, others - gains, gains, margin) > delta;
        // Another loss never lowers the gains that are needed, so the search goes on from there.
        let mut step = 1;
        while gains_needed <= others && fails(gains_needed) {
            let leap = gains_needed + 2 * step;
            step = if leap <= others && fails(leap) { 2 * step } else { 1 };
            gains_needed += step;
        }
        let gains = Counts::binomial(others, gained / (1.0 - lost));
        power += chance * (1.0 - gains.below(gains_needed));
    }
    power
}

/// Gaffke's p-value for "the candidate is worse by at least `margin`".
///
/// It is the chance that one weighted sum of exponentials outlasts another. While `r` exponentials
/// of one size run out, the number of another size that do is negative binomial.
fn p_value(lost: u64, tied: u64, gained: u64, margin: f64) -> f64 {
    let during_ties = Counts::negative_binomial(tied, margin.abs());
    if margin >= 0.0 {
        during_ties.sum_below(&Counts::negative_binomial(gained, (1.0 + margin) / 2.0), lost + 1)
    } else {
        let during_losses = Counts::negative_binomial(lost + 1, (1.0 - margin) / 2.0);
        1.0 - during_ties.sum_below(&during_losses, gained)
    }
}

/// The distribution of a count, from its `first` likely value on.
struct Counts {
    first: u64,
    masses: Vec<f64>,
}

impl Counts {
    fn binomial(n: u64, p: f64) -> Self {
        let n = n as f64;
        if p >= 1.0 {
            return Self { first: n as u64, masses: vec![1.0] };
        }
        Self::around((n * p) as u64, |k| (n - k) / (k + 1.0) * p / (1.0 - p))
    }

    /// The successes, each of probability `p`, before the last of `failures`.
    fn negative_binomial(failures: u64, p: f64) -> Self {
        let r = failures as f64;
        Self::around((r * p / (1.0 - p)) as u64, |k| (k + r) / (k + 1.0) * p)
    }

    /// Works outwards from a likely value, given the `ratio` of each mass to the one before.
    fn around(centre: u64, ratio: impl Fn(f64) -> f64) -> Self {
        let (mut first, mut masses) = (centre, vec![1.0]);
        while first > 0 && masses[masses.len() - 1] > NEGLIGIBLE {
            first -= 1;
            masses.push(masses[masses.len() - 1] / ratio(first as f64));
        }
        masses.reverse();
        while masses[masses.len() - 1] > NEGLIGIBLE {
            let last = masses.len() - 1;
            masses.push(masses[last] * ratio((first + last as u64) as f64));
        }
        let total: f64 = masses.iter().sum();
        Self { first, masses: masses.iter().map(|mass| mass / total).collect() }
    }

    fn below(&self, limit: u64) -> f64 {
        self.masses.iter().take(limit.saturating_sub(self.first) as usize).sum()
    }

    /// The chance that this count and an independent one add up to less than `limit`.
    fn sum_below(&self, other: &Self, limit: u64) -> f64 {
        let room = limit.saturating_sub(self.first + other.first) as usize;
        let (mut total, mut others_below, mut taken) = (0.0, 0.0, 0);
        for (index, mass) in self.masses.iter().enumerate().take(room).rev() {
            let fitting = other.masses.len().min(room - index);
            others_below += other.masses[taken..fitting].iter().sum::<f64>();
            taken = fitting;
            total += mass * others_below;
        }
        total
    }
}
