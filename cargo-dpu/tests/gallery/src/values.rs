use core::{arch::asm, hint::black_box, mem::MaybeUninit};

use dpu_rt::{prelude::*, sys};

use crate::{INPUT, OUTPUT, RESULT};

pub fn sum_past_the_input(me: &Tasklet) {
    if me.id() == 0 {
        let mut block = DmaBuf::<u32, 16>::zeroed();
        INPUT.read(0, &mut block[..]);
        RESULT.set(block.iter().fold(0, |sum, x| sum.wrapping_add(*x)));
    }
}

pub fn logged_garbage(_: &Tasklet) {
    let value = INPUT.at(21).get();
    info!("read {}", value);
}

pub fn garbage_index(me: &Tasklet) {
    if me.id() == 0 {
        let index = INPUT.at(30).get() as usize % 8;
        RESULT.set(INPUT.at(index).get());
    }
}

pub fn uninitialised_local(me: &Tasklet) {
    let local = MaybeUninit::<u32>::uninit();
    // SAFETY: none.
    if me.id() == 0 && unsafe { black_box(local.as_ptr()).read_volatile() } == 42 {
        RESULT.set(1);
    }
}

/// Harmless until the host reads that part of the output.
pub fn copied_garbage(me: &Tasklet) {
    if me.id() == 0 {
        OUTPUT.slice(..16).copy_from(INPUT.slice(8..24));
    }
}

pub fn misaligned_dma(_: &Tasklet) {
    let mut word = DmaBuf::<u8, 8>::zeroed();
    // SAFETY: none, as the address is not that of a word.
    unsafe { sys::ldma(word.as_mut_ptr(), black_box(INPUT.at(1).address()), 8) };
}

pub fn unconfirmed_instruction(me: &Tasklet) {
    // SAFETY: it changes only its register.
    unsafe { asm!("cls {0}, {0}", inout(reg) me.id() => _) };
}

pub fn endless_recursion(me: &Tasklet) {
    #[inline(never)]
    fn descend(depth: u32) -> u32 {
        let frame = black_box([depth; 40]);
        if depth == u32::MAX { 0 } else { black_box(descend(depth + 1)) + frame[7] }
    }
    if me.id() == 0 {
        RESULT.set(descend(0));
    }
}
