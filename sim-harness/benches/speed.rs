//! Prints how many instructions a second the simulator runs on one core.

use std::time::Instant;

use dpu_isa::{Chip, Pc};
use sim_harness::{Dpu, Image, Memory};

const INSTRUCTIONS: u64 = 20_000_000;

/// Each loops until the cycle limit.
const KERNELS: [(&str, &str); 3] = [
    (
        "vector addition",
        "lsl r4, id, 11; add r5, r4, 1024; lsl r6, id, 16
         block: ldma r4, r6, 127; ldma r5, r6, 127; move r0, 0
         element: add r1, r4, r0; lw r2, r1, 0; lw r3, r1, 1024; add r3, r3, r2; sw r1, 1024, r3
         add r0, r0, 4; jneq r0, 1020, element
         sdma r5, r6, 127; jump block",
    ),
    (
        "multiplication, with random branches",
        "add r4, id, 1
         next: lsl r5, r4, 13; xor r4, r4, r5; lsr r5, r4, 17; xor r4, r4, r5
         lsl r5, r4, 5; xor r4, r4, r5, mi, next
         and r0, r4, 15; move r1, 0
         mul_step d0, r4, d0, 0, z, next; mul_step d0, r4, d0, 1, z, next
         mul_step d0, r4, d0, 2, z, next; mul_step d0, r4, d0, 3, true, next",
    ),
    (
        "one contended lock",
        "again: acquire zero, 200, nz, .; lw r0, zero, 0; add r0, r0, 1; sw zero, 0, r0
         release zero, 200, nz, .+1; jump again",
    ),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, body) in KERNELS {
        for tasklets in [1, 16] {
            let text = format!("jeq id, {}, .+2; boot id, 1; {body}", tasklets - 1);
            let code = dpu_isa::assemble(&text, Pc(0), &|_| None)?;
            let mut dpu = Dpu::new(&Image::from_instructions(Chip::V1A, &code)?, 0);
            dpu.write(Memory::Wram, 0, &[0; 4])?;
            dpu.write(Memory::Mram, 0, &vec![1; 1 << 20])?;
            let cycle_limit = INSTRUCTIONS * 11 / tasklets.min(11);
            let rate = |checks| {
                let mut dpu = dpu.clone();
                dpu.set_checks(checks);
                let start = Instant::now();
                dpu.launch(cycle_limit).instructions as f64 / start.elapsed().as_secs_f64()
            };
            let [best, checked] =
                [false, true].map(|checks| (0..3).map(|_| rate(checks)).fold(0.0, f64::max) / 1e6);
            println!(
                "{name}, {tasklets} tasklets: {best:.0} million instructions a second, {checked:.0} checked"
            );
        }
    }
    Ok(())
}
