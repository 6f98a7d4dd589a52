//! The complexity terms that the bounds share. None is below 2^-104, so none underflows.

use super::{DELTA, KL, N};
use crate::domain::Screen;
use crate::float::{Reduced, split_small};
use crate::formula::{each_index, row};
use crate::{Argument, BLOCK, Block, Scratch};

/// `(kl + ln(m / delta)) / n`, for one of three m. Beside the logarithm's error, it has three
/// roundings: 1 / n, a product and a fused sum.
#[derive(Clone, Copy)]
pub enum Complexity {
    /// m = 1; within 7u.
    Plain,
    /// m = 2 sqrt(n); within 10u. The logarithm is -ln(delta^2 / 4n) / 2. Its argument's 3u are at
    /// most 2.2u of a logarithm beyond ln 4, which has 4u of its own.
    Maurer,
    /// m = 1/2 + sqrt(2n + 1/4); within 12u. 2n + 1/4 is exact. The argument's 3u are at most 4.4u
    /// of a logarithm beyond ln 2, which has 4u of its own.
    Sharp,
}

impl Complexity {
    /// 1 / n, and the argument of the logarithm.
    #[inline(always)]
    fn start(self, n: f64, delta: f64) -> (f64, Reduced) {
        let slope = 1.0 / n;
        // Delta's exponent is kept apart, so that no argument overflows or underflows.
        let (mantissa, exponent) = split_small(delta);
        let (x, shift) = match self {
            Self::Plain => (mantissa, exponent),
            Self::Maurer => (mantissa * mantissa * slope, exponent.mul_add(2.0, -2.0)),
            Self::Sharp => ((0.5 + n.mul_add(2.0, 0.25).sqrt()) / mantissa, -exponent),
        };
        (slope, Reduced::scaled(x, shift))
    }

    #[inline(always)]
    fn finish(self, kl: f64, (slope, argument): (f64, Reduced)) -> f64 {
        let power = match self {
            Self::Plain => -1.0,
            Self::Maurer => -0.5,
            Self::Sharp => 1.0,
        };
        kl.mul_add(slope, power * argument.ln() * slope)
    }

    #[inline(always)]
    pub fn at(self, kl: f64, n: f64, delta: f64) -> f64 {
        self.finish(kl, self.start(n, delta))
    }

    /// Fills `out` with `bound` of each complexity and of its row of the `rest` of the arguments.
    /// Returns whether all of them passed a [`Screen`].
    #[inline(always)]
    pub fn block<const R: usize>(
        self,
        [kl, n, delta]: [&Block; 3],
        (names, rest): (&[Argument; R], [&Block; R]),
        out: &mut Block,
        scratch: &mut Scratch,
        bound: impl Fn(f64, [f64; R]) -> f64,
    ) -> bool {
        let mut screen = Screen::default();
        let later = [kl.as_ptr(), rest.first().unwrap_or(&kl).as_ptr(), out.as_ptr()];
        if is_constant(n) && is_constant(delta) {
            screen.add_row(&[N, DELTA], [n[0], delta[0]]);
            let start = self.start(n[0], delta[0]);
            each_index(
                later,
                #[inline(always)]
                |i| {
                    screen.add(&KL.domain, kl[i]);
                    screen.add_row(names, row(rest, i));
                    out[i] = bound(self.finish(kl[i], start), row(rest, i));
                },
            );
        } else {
            let [slopes, arguments @ .., _, _, _] = &mut scratch.doubles;
            each_index(
                [n.as_ptr(), delta.as_ptr()],
                #[inline(always)]
                |i| {
                    screen.add_row(&[N, DELTA], [n[i], delta[i]]);
                    let (slope, argument) = self.start(n[i], delta[i]);
                    slopes[i] = slope;
                    argument.store(arguments, i);
                },
            );
            each_index(
                later,
                #[inline(always)]
                |i| {
                    screen.add(&KL.domain, kl[i]);
                    screen.add_row(names, row(rest, i));
                    let complexity = self.finish(kl[i], (slopes[i], Reduced::load(arguments, i)));
                    out[i] = bound(complexity, row(rest, i));
                },
            );
        }
        screen.passed()
    }
}

/// The kernel and the block of a formula that is `bound` of a complexity and of the arguments that
/// it has besides.
macro_rules! closed_form {
    ([$($argument:ident),+] => $bound:ident($kind:ident($($term:ident),+), [$($rest:ident),+])) => {
        #[inline(always)]
        fn kernel([$($argument),+]: [f64; [$(stringify!($argument)),+].len()]) -> f64 {
            $bound(super::complexity::Complexity::$kind.at($($term),+), [$($rest),+])
        }

        #[inline(always)]
        fn screened_block(
            [$($argument),+]: [&$crate::Block; [$(stringify!($argument)),+].len()],
            out: &mut $crate::Block,
            scratch: &mut $crate::Scratch,
        ) -> bool {
            #[allow(unused_variables)]
            let names = const {
                let [$($argument),+] = Self::ARGUMENTS;
                [$($rest),+]
            };
            super::complexity::Complexity::$kind.block(
                [$($term),+],
                (&names, [$($rest),+]),
                out,
                scratch,
                // A function passed by name goes through a shim, which cannot be marked.
                #[inline(always)]
                |c, rest| $bound(c, rest),
            )
        }
    };
}
pub(super) use closed_form;

#[inline(always)]
fn is_constant(column: &Block) -> bool {
    let first = column[0].to_bits();
    first == column[BLOCK - 1].to_bits()
        && column.iter().fold(0, |bits, value| bits | value.to_bits() ^ first) == 0
}
