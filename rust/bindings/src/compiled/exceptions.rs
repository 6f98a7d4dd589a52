//! Keeps the core's floating-point exceptions from its caller.
//!
//! A kernel without branches also computes the cases that it discards, and those may divide by
//! zero or overflow. NumPy looks at the flags after a ufunc's loop, and would warn of it.

use crate::subnormals::with_subnormals;

/// Does `work` with subnormals, and then clears the flags that it raised.
#[inline(always)]
pub fn quietly<Output>(work: impl FnOnce() -> Output) -> Output {
    let before = flags::read();
    let output = with_subnormals(work);
    let after = flags::read();
    let raised = after & !before & flags::REPORTED;
    // A write stalls the processor, and most calls need none.
    if raised != 0 {
        flags::write(after & !raised);
    }
    output
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod flags {
    pub use crate::subnormals::control::{read, write};

    /// MXCSR's underflow, overflow, division by zero and invalid operation.
    pub const REPORTED: u32 = 0b11101;
}

#[cfg(target_arch = "aarch64")]
mod flags {
    use std::arch::asm;

    /// FPSR's underflow, overflow, division by zero and invalid operation.
    pub const REPORTED: u64 = 0b1111;

    #[inline(always)]
    pub fn read() -> u64 {
        let bits;
        // SAFETY: this only reads a register.
        unsafe { asm!("mrs {}, fpsr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: u64) {
        // SAFETY: the register only records exceptions.
        unsafe { asm!("msr fpsr, {}", in(reg) bits, options(nostack)) };
    }
}

/// Where the flags are out of reach, they stay raised.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
mod flags {
    pub const REPORTED: u32 = 0;

    pub fn read() -> u32 {
        0
    }

    pub fn write(_: u32) {}
}
