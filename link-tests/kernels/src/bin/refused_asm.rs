//! Each feature makes one mistake in `asm!`.

#![no_std]
#![no_main]

use core::arch::asm;

#[dpu_rt::entry]
fn main() {
    mistaken();
}

#[inline(never)]
fn mistaken() {
    // SAFETY: it never runs with a mistake.
    unsafe {
        asm!("nop");
        #[cfg(feature = "unknown-mnemonic")]
        asm!("nop", "frobnicate r0, r1");
        #[cfg(feature = "unknown-label")]
        asm!("jump nowhere");
        #[cfg(feature = "wide-immediate")]
        asm!("lsl {0}, {0}, 99", inout(reg) 1 => _);
        #[cfg(feature = "stack-pointer")]
        asm!("add r22, r22, 8");
        #[cfg(feature = "call")]
        asm!("call r0, {}", sym mistaken);
        #[cfg(feature = "named-operand")]
        asm!("move r0, 1", out("r0") _);
        #[cfg(feature = "wide-operand")]
        asm!("movd d0, {}", in(reg) 1u64);
        #[cfg(feature = "riscv-register")]
        asm!("nop", in("a0") 1);
        #[cfg(feature = "crowded")]
        asm!(
            "movd d0, d2; movd d4, d6; movd d8, d10; movd d12, d14; movd d16, d18",
            "add {0}, {1}, {2}", out(reg) _, in(reg) 5, in(reg) 6,
        );
    }
}

#[cfg(feature = "global-dpu")]
core::arch::global_asm!("lsl_add r0, r1, r2, 3");
#[cfg(feature = "global-data")]
core::arch::global_asm!(".word 7");

#[cfg(feature = "naked")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn bare() {
    core::arch::naked_asm!("nop");
}
