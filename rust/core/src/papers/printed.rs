//! Turns an expression over [`super::real::Real`] into a [`crate::Formula`].

use crate::{Argument, Domain, Error, Result};

/// What a formula returns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Value,
    Count,
    /// A count that takes many evaluations to find.
    Search,
}

macro_rules! first {
    ($first:expr $(, $_unused:expr)?) => {
        $first
    };
}

/// Defines a formula for each `Name(argument: DOMAIN, ...) -> Kind { body }`.
///
/// In the body the arguments have the type `R`, and the result is a float, NaN if undecided.
/// After the kind, `where check(arguments)` names a test that refuses arguments together.
/// Or `from guess` names a kernel without loops, to be tried before a body that searches.
macro_rules! printed {
    ($(
        $(#[$doc:meta])+
        $name:ident($($argument:ident: $domain:expr),+ $(,)?) -> $kind:ident
        $(where $check:ident($($checked:ident),+))? $(from $guess:path)? $body:block
    )+) => {$(
        $(#[$doc])+
        pub struct $name;

        const _: () = {
            use $crate::papers::{ball::Ball, printed, real::Real, wide::Wide};
            const N: usize = [$(stringify!($argument)),+].len();

            #[inline(always)]
            fn value<R: Real>([$($argument),+]: [f64; N]) -> f64 {
                $(let $argument = R::from($argument);)+
                $body
            }

            impl $crate::Formula<N> for $name {
                const ARGUMENTS: [$crate::Argument; N] =
                    [$($domain.named(stringify!($argument))),+];
                const NANOSECONDS: usize = printed::Kind::$kind.nanoseconds();

                #[inline(always)]
                fn kernel(arguments: [f64; N]) -> f64 {
                    let value = first!($($guess(arguments),)? value::<Ball>(arguments));
                    let trusted = printed::moderate(const { &Self::ARGUMENTS }, arguments);
                    std::hint::select_unpredictable(trusted, value, f64::NAN)
                }

                /// The kernel itself declines what is outside a domain.
                #[inline(always)]
                fn screened_block(
                    columns: [&$crate::Block; N],
                    out: &mut $crate::Block,
                    _: &mut $crate::Scratch,
                ) -> bool {
                    for (index, result) in out.iter_mut().enumerate() {
                        *result = Self::kernel($crate::formula::row(columns, index));
                    }
                    !$crate::formula::any_declined(out)
                }

                fn fallback(arguments: [f64; N]) -> $crate::Result<f64> {
                    #[allow(unused_variables)]
                    let [$($argument),+] = arguments;
                    $($check($($checked),+)?;)?
                    let in_floats = |arguments| {
                        let trusted = printed::moderate(&Self::ARGUMENTS, arguments);
                        if trusted { value::<Ball>(arguments) } else { f64::NAN }
                    };
                    let attempts =
                        [in_floats, value::<Wide<192>>, value::<Wide<768>>, value::<Wide<4096>>];
                    printed::settle(printed::Kind::$kind, arguments, attempts)
                }
            }
        };
    )+};
}

impl Kind {
    pub(super) const fn nanoseconds(self) -> usize {
        match self {
            Self::Value | Self::Count => 3,
            Self::Search => 30,
        }
    }
}

/// Whether the values are in their domains, and of sizes at which no product or quotient in a
/// formula can underflow: none has a degree above eight. A failure probability may be as small as
/// it likes, since nothing is multiplied by it.
#[inline(always)]
pub(super) fn moderate<const N: usize>(arguments: &[Argument; N], values: [f64; N]) -> bool {
    let mut all = true;
    for which in 0..N {
        let (domain, value) = (arguments[which].domain, values[which]);
        all &= if domain.whole || domain.greatest < 1.0 {
            domain.contains(value)
        } else {
            let size = if domain.least < 0.0 { value.abs() } else { value };
            let sizes = Domain {
                least: domain.least.max(1e-30),
                greatest: domain.greatest.min(1e30),
                ..domain
            };
            sizes.contains(size) | (domain.least <= 0.0) & (value == 0.0)
        };
    }
    all
}

/// The first of `attempts` to give an answer.
pub(super) fn settle<const N: usize>(
    kind: Kind,
    arguments: [f64; N],
    attempts: [fn([f64; N]) -> f64; 4],
) -> Result<f64> {
    // Only a KL divergence can be infinite, and every formula that takes one rises with it.
    if arguments.contains(&f64::INFINITY) {
        return Ok(f64::INFINITY);
    }
    let mut values = attempts.iter().map(|attempt| attempt(arguments));
    match values.find(|value| !value.is_nan()) {
        Some(count)
            if kind != Kind::Value && count.is_finite() && count > Domain::LARGEST_COUNT =>
        {
            Err(Error::new("the count is above 1e15; iclbound.reference has no such limit"))
        }
        Some(value) => Ok(value),
        None => Err(Error::new(format!("the terms cancel too nearly at {arguments:?}"))),
    }
}
