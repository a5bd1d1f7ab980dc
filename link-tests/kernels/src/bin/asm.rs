//! Uses each kind of `asm!` operand.

#![no_std]
#![no_main]

use core::{arch::asm, hint::black_box};

use dpu_rt::prelude::*;

#[host]
static INPUT: [u32; 2];
#[host]
static OUTPUT: [u32; 13];

static TABLE: [u32; 3] = [11, 22, 33];

#[entry]
fn main() {
    let [a, b] = INPUT.get();
    OUTPUT.set([
        early_output(a, b),
        late_output(a, b),
        in_place(a, b),
        split_in_out(a, b),
        constant(a),
        symbol(),
        function_symbol(a),
        triangle(b) + triangle(b + 1),
        compare(a, b) + 10 * compare(b, a) + 100 * compare(a, a),
        named_registers(a, b),
        narrow(a as u8, b as i16),
        through_memory(a),
        pressure(a, b),
    ]);
    if a == 0 {
        // SAFETY: a fault does not return.
        unsafe { asm!("fault {}", const 4321, options(noreturn)) }
    }
}

// SAFETY, of all the blocks below: each changes only its outputs and the registers that it names.

fn early_output(a: u32, b: u32) -> u32 {
    let sum;
    unsafe {
        asm!("move {0}, 1", "add {0}, {0}, {1}", "add {0}, {0}, {2}", out(reg) sum, in(reg) a, in(reg) b)
    };
    sum
}

fn late_output(a: u32, b: u32) -> u32 {
    let difference;
    unsafe {
        asm!("sub {}, {}, {}", lateout(reg) difference, in(reg) a, in(reg) b, options(pure, nomem, nostack))
    };
    difference
}

fn in_place(a: u32, b: u32) -> u32 {
    let mut value = a;
    unsafe { asm!("lsl {0}, {0}, 4; xor {0}, {0}, {1}", inout(reg) value, in(reg) b) };
    value.wrapping_add(a)
}

fn split_in_out(a: u32, b: u32) -> u32 {
    let result: u32;
    unsafe {
        asm!("add {1}, {1}, {1}; add {0}, {0}, {1}", inlateout(reg) a => result, inout(reg) b => _)
    };
    result ^ b
}

fn constant(mut a: u32) -> u32 {
    unsafe {
        asm!("add {0}, {0}, {big}; add {0}, {0}, {minus}", inout(reg) a, big = const 0x8765_4321u32, minus = const -5)
    };
    a
}

fn symbol() -> u32 {
    let word;
    unsafe { asm!("lw {}, zero, {}+8", out(reg) word, sym TABLE, options(readonly)) };
    word
}

fn function_symbol(a: u32) -> u32 {
    extern "C" fn invert(value: u32) -> u32 {
        !value
    }
    let function: extern "C" fn(u32) -> u32;
    unsafe { asm!("move {}, {}", out(reg) function, sym invert) };
    function(a)
}

/// Inlined twice, so that its labels occur twice.
#[inline(always)]
fn triangle(count: u32) -> u32 {
    let sum;
    unsafe {
        asm!(
            "move {sum}, 0",
            "jz {count}, 3f // a comment; with a semicolon",
            "2: add {sum}, {sum}, {count}",
            "add {count}, {count}, -1, nz, 2b",
            "3:",
            sum = out(reg) sum,
            count = inout(reg) count => _,
        );
    }
    sum
}

#[inline(never)]
fn compare(a: u32, b: u32) -> u32 {
    let mut order = 3;
    unsafe {
        asm!("jltu {0}, {1}, {2}", "jeq {0}, {1}, {3}", in(reg) a, in(reg) b, label { return 1 }, label { order = 2 });
    }
    order
}

/// Its arguments arrive in registers that the text overwrites, and its caller keeps values in others.
#[inline(never)]
fn named_registers(a: u32, b: u32) -> u32 {
    let sum: u32;
    unsafe {
        asm!(
            "move r0, 100; move r1, 20; movd d14, d0; move r16, 3",
            "add {0}, r14, r15; add {0}, {0}, r16; add {0}, {0}, {1}",
            out(reg) sum,
            in(reg) a,
        );
    }
    sum.wrapping_add(a ^ b)
}

/// The upper bits of a narrow input are unspecified, and those of a narrow output are ignored.
fn narrow(a: u8, b: i16) -> u32 {
    let (byte, half): (u8, i16);
    unsafe {
        asm!("or {0}, {2}, 0x7700; xor {1}, {3}, 0x558000", out(reg) byte, out(reg) half, in(reg) a, in(reg) b)
    };
    u32::from(byte).wrapping_add_signed(half.into())
}

fn through_memory(a: u32) -> u32 {
    let mut words = [a, 0];
    unsafe {
        asm!("lw {0}, {1}, 0; add {0}, {0}, 1; sw {1}, 4, {0}", out(reg) _, in(reg) &raw mut words)
    };
    words[1]
}

/// Twenty operands, while ten more values are alive.
#[inline(never)]
fn pressure(a: u32, b: u32) -> u32 {
    let kept: [u32; 10] = core::array::from_fn(|i| black_box(b + i as u32));
    let mut v: [u32; 20] = core::array::from_fn(|i| a.rotate_left(i as u32));
    unsafe {
        asm!(
            "add {0}, {0}, {1}; add {2}, {2}, {3}; add {4}, {4}, {5}; add {6}, {6}, {7}",
            "add {8}, {8}, {9}; add {10}, {10}, {11}; add {12}, {12}, {13}",
            "add {14}, {14}, {15}; add {16}, {16}, {17}; add {18}, {18}, {19}",
            inout(reg) v[0], inout(reg) v[1], inout(reg) v[2], inout(reg) v[3], inout(reg) v[4],
            inout(reg) v[5], inout(reg) v[6], inout(reg) v[7], inout(reg) v[8], inout(reg) v[9],
            inout(reg) v[10], inout(reg) v[11], inout(reg) v[12], inout(reg) v[13], inout(reg) v[14],
            inout(reg) v[15], inout(reg) v[16], inout(reg) v[17], inout(reg) v[18], inout(reg) v[19],
        );
    }
    v.iter().chain(&kept).fold(0, |hash, value| hash.rotate_left(1) ^ value)
}
