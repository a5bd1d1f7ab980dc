//! Kernels that are broken on purpose, and some that only look so. The host picks one by number.

#![no_std]
#![no_main]

mod races;
mod sound;
mod values;
mod waits;

use dpu_rt::prelude::*;

const TASKLETS: usize = 4;

#[host]
static CASE: u32 = 0;
#[host]
static RESULT: u32 = 0;
/// The host fills only the first ten elements.
#[mram]
static INPUT: [u32; 64];
#[mram]
static OUTPUT: [u32; 64];

/// The test reads the names from this list.
static CASES: &[fn(&Tasklet)] = &[
    races::unlocked_counter,
    races::missing_barrier,
    races::different_locks,
    races::relaxed_flag,
    races::same_mram_element,
    races::overlapping_blocks,
    races::unlocked_merge,
    races::hidden_by_the_log,
    races::rare_order,
    values::sum_past_the_input,
    values::logged_garbage,
    values::garbage_index,
    values::uninitialised_local,
    values::copied_garbage,
    values::misaligned_dma,
    values::unconfirmed_instruction,
    values::endless_recursion,
    waits::skipped_barrier,
    waits::opposite_lock_order,
    waits::locking_twice,
    waits::forgotten_guard,
    waits::mutex_without_a_bit,
    waits::flag_that_nobody_sets,
    waits::each_waits_for_another,
    waits::endless_loop,
    waits::waiting_for_the_host,
    sound::neighbouring_elements,
    sound::release_and_acquire,
    sound::queue,
    sound::mutexes_without_bits,
    sound::last_one_sums,
    sound::unused_tail,
    sound::padding,
];

#[entry(tasklets = TASKLETS, recursion_stack = 1024)]
fn main(me: Tasklet) {
    CASES[CASE.get() as usize](&me);
}
