//! Maps and reductions over arrays in the heap, whose place and length the host chooses.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{mram::Buffer, prelude::*};

#[host]
static LEN: u32;
/// The bytes before the first array. The others follow with no gaps.
#[host]
static OFFSET: u32;
/// What each tasklet was dealt.
#[host]
static DIGESTS: [[u32; 3]; 24];

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    let (len, offset) = (LEN.get() as usize, OFFSET.get() as usize);
    let [a, b, sums] = [0, 1, 2].map(|nth| mram::heap().view::<u32>(offset + nth * len * 4, len));
    let bytes = mram::heap().view::<u8>(offset + len * 12, len);

    let digest = |digest: u32, number: u32| digest.rotate_left(1) ^ number;
    let dealt = a.blocks::<16>(&me);
    let count = dealt.len() as u32;
    let interleaved = dealt.fold_elements(0, digest);
    let contiguous = a.contiguous_blocks::<16>(&me).fold_elements(0, digest);
    DIGESTS.at(me.id()).set([count, interleaved, contiguous]);
    barrier();

    a.blocks::<16>(&me).zip_into(b, sums, u32::wrapping_add);
    sums.blocks::<16>(&me).map_into(bytes, |sum| sum as u8);
    barrier();

    // These blocks are not whole words, and those below are longer than one DMA.
    b.blocks::<5>(&me).map_in_place(|number| !number);
    let mut buffer = Buffer::<u32, 520>::new();
    for block in a.contiguous_blocks(&me) {
        let numbers = block.load(&mut buffer);
        numbers.iter_mut().zip(block.range()).for_each(|(number, index)| *number ^= index as u32);
        block.of(a).store(numbers);
    }
}
