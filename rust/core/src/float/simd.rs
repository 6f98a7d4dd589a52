//! Chooses the vector instructions at run time.

use std::str::FromStr;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};
use pulp::{Simd, WithSimd};

use crate::{Error, Result};

/// A set of instructions that the kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// x86-64 with 512-bit vectors.
    Avx512,
    /// x86-64 with 256-bit vectors and fused multiply-add.
    Avx2,
    /// 64-bit Arm.
    Neon,
    /// Any processor; where it has no fused multiply-add, that is done in software.
    Portable,
}

/// Widest first.
const PATHS: [Path; 4] = [Path::Avx512, Path::Avx2, Path::Neon, Path::Portable];

/// An index into `PATHS`, or past its end until a path is first chosen.
static CHOSEN: AtomicU8 = AtomicU8::new(u8::MAX);

impl Path {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        ["avx512", "avx2", "neon", "portable"][self as usize]
    }

    /// The paths that this processor can run, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        PATHS.into_iter().filter(|path| match path {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => V4::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => V3::is_available(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => pulp::aarch64::Neon::is_available(),
            _ => *path == Self::Portable,
        })
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::available().find(|path| path.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::available().map(Self::name).collect();
            Error::new(format!("{name:?} is not one of this processor's: {}", names.join(", ")))
        })
    }
}

/// The path in use: the widest available, unless [`set_path`] chose another.
#[inline]
pub fn path() -> Path {
    PATHS.get(usize::from(CHOSEN.load(Relaxed))).copied().unwrap_or_else(choose_widest)
}

/// Makes later calls use `path`, or portable code if this processor cannot run it.
pub fn set_path(path: Path) {
    CHOSEN.store(path as u8, Relaxed);
}

#[cold]
fn choose_widest() -> Path {
    let widest = Path::available().next().unwrap_or(Path::Portable);
    set_path(widest);
    widest
}

/// Runs code written on `pulp`'s vector types, on the path in use.
///
/// On the portable path only `mul_add` is fused; the `_e` variants are not.
#[inline(always)]
pub fn with_simd<Work: WithSimd>(work: Work) -> Work::Output {
    match path() {
        #[cfg(target_arch = "x86_64")]
        Path::Avx512 if V4::is_available() => {
            Simd::vectorize(V4::try_new().expect("checked"), work)
        }
        #[cfg(target_arch = "x86_64")]
        Path::Avx2 if V3::is_available() => Simd::vectorize(V3::try_new().expect("checked"), work),
        #[cfg(target_arch = "aarch64")]
        Path::Neon => Simd::vectorize(pulp::aarch64::Neon::try_new().expect("part of Arm"), work),
        _ => portable(work),
    }
}

/// Out of line, so that its stack frame is not paid for on the other paths.
#[inline(never)]
fn portable<Work: WithSimd>(work: Work) -> Work::Output {
    pulp::Scalar::new().vectorize(work)
}

/// Runs plain Rust, compiled for the path in use.
///
/// Only inlined code is recompiled: mark `work`, and all that it calls, `#[inline(always)]`.
#[inline(always)]
pub fn dispatch<Output>(work: impl FnOnce() -> Output) -> Output {
    with_simd(work)
}

/// Values that start on a cache line: a vector that straddles two is slow to load and to store.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

/// Asks for the cache line at `address`, which need not be valid, to be brought near.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
