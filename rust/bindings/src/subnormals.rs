//! Switches subnormal numbers back on while the core works.
//!
//! JAX, `torch.set_flush_denormal` and libraries built with `-ffast-math` make a thread treat them
//! as zero. Rust and the rounding proofs assume that it does not, so every way into the core from
//! another language goes through [`with_subnormals`]. Nothing here needs Python.

use std::hint::black_box;

/// Does `work` with subnormals, and then puts back the thread's own setting.
///
/// Threads that `work` starts have them too: a thread takes its parent's setting or the default.
#[inline(always)]
pub fn with_subnormals<Output>(work: impl FnOnce() -> Output) -> Output {
    let _restore = Flushing::suspend();
    // The compiler does not know that arithmetic depends on the setting, and could move it outside.
    black_box(black_box(work)())
}

/// The bits that were set to flush subnormals. Dropping it sets them again.
struct Flushing(control::Bits);

impl Flushing {
    #[inline(always)]
    fn suspend() -> Self {
        let bits = control::read();
        if bits & control::FLUSH != 0 {
            control::write(bits & !control::FLUSH);
        }
        Self(bits & control::FLUSH)
    }
}

impl Drop for Flushing {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0 != 0 {
            control::write(control::read() | self.0);
        }
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub mod control {
    use std::arch::asm;

    pub type Bits = u32;
    /// MXCSR's flush-to-zero and denormals-are-zero.
    pub const FLUSH: Bits = 1 << 15 | 1 << 6;

    #[inline(always)]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: this writes four bytes, to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: Bits) {
        // SAFETY: callers only clear exception flags, or set `FLUSH` to the default or the host's.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Bits = u64;
    /// FPCR's flush-to-zero, the same for half precision, and flush-inputs-to-zero.
    pub const FLUSH: Bits = 1 << 24 | 1 << 19 | 1;

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: this only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: Bits) {
        // SAFETY: callers change only `FLUSH`, to the default or back to the host's setting.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// Where the setting is out of reach, a thread that flushes is refused.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Bits = u32;
    pub const FLUSH: Bits = 1;

    pub fn read() -> Bits {
        Bits::from(std::hint::black_box(f64::MIN_POSITIVE) / 2.0 == 0.0)
    }

    pub fn write(_: Bits) {
        panic!("this thread flushes subnormal numbers to zero, which would make bounds invalid");
    }
}
