//! Whole kernels: entry, variables, persistence and the lower layers.

use dpu_build::{Chip, Profile};
use dpu_host::DpuSet;
use dpu_rt::Float;

use crate::{CHIPS, builder, launch, link, load_with, on_both_chips, read};

#[test]
fn the_checksum_kernel_sums_any_length_and_logs_it() {
    let input: Vec<u32> = (1..=1 << 20).map(|n: u32| n.wrapping_mul(0x9E37_79B9)).collect();
    for (chip, profile) in
        [(Chip::V1A, Profile::Release), (Chip::V1B, Profile::Release), (Chip::V1A, Profile::Dev)]
    {
        let mut dpu = load_with("design", chip, profile);
        dpu.broadcast("INPUT", &input).unwrap();
        for len in [0, 1, 255, 256, 4097, 1 << 20] {
            dpu.set("LEN", len as u32).unwrap();
            launch(&mut dpu);
            let sum = input[..len].iter().fold(0u32, |sum, x| sum.wrapping_add(*x));
            assert_eq!(read::<u32>(&dpu, "checksum"), [sum]);
            let log = dpu.log(0).unwrap();
            assert!(log.len() == 1 && log[0].ends_with(&format!("] INFO sum {sum}")), "{log:?}");
        }
    }
}

#[test]
fn variables_persist_until_the_program_is_loaded_again() {
    let record = |wide: i64, narrow: [u16; 2]| {
        [&wide.to_le_bytes(), bytemuck::bytes_of(&narrow), &0.5f32.to_le_bytes()].concat()
    };
    for mut dpu in on_both_chips("variables") {
        for _load in 0..2 {
            launch(&mut dpu);
            assert_eq!(read::<u8>(&dpu, "HOST_RECORD"), record(-2, [2, 3]));
            launch(&mut dpu);
            assert_eq!(read::<u8>(&dpu, "HOST_RECORD"), record(-3, [8, 9]));
            assert_eq!(read::<u8>(&dpu, "MRAM_RECORD"), record(-1, [8, 9]));
            assert_eq!(read::<u8>(&dpu, "byte"), [9]);
            assert_eq!(read::<u32>(&dpu, "ZEROED"), [0, 6, 0]);
            assert_eq!(read::<u8>(&dpu, "FILLED"), [1, 2, 9].repeat(5));
            assert_eq!(read::<i16>(&dpu, "GRID"), [1, 2, 3, 4, 5, -2]);
            assert_eq!(read::<u64>(&dpu, "ONLY_WRITTEN"), [2 << 32]);
            assert_eq!(read::<u32>(&dpu, "UNUSED"), [99]);
            assert_eq!(read::<u16>(&dpu, "primes"), [5, 7, 11, 2, 3]);
            assert_eq!(read::<u32>(&dpu, "MATRIX"), [1, 2, 3, 4, 5, 2]);
            assert_eq!(read::<u8>(&dpu, "UNUSED_MRAM"), [1, 2, 3]);
            dpu.load(&dpu.program().clone()).unwrap();
        }
    }
}

#[test]
fn over_aligned_packed_and_empty_types_work_in_every_memory() {
    launch(&mut DpuSet::checked(&link(&builder("odd_types", Chip::V1A)), 1).unwrap());
}

#[test]
fn special_instructions_and_chip_constants() {
    for (mut dpu, chip) in on_both_chips("instructions").zip(CHIPS) {
        dpu.set("PAIR", 5u64 << 32 | 100).unwrap();
        dpu.set("OPERAND", 3u32).unwrap();
        launch(&mut dpu);
        assert_eq!(read::<u64>(&dpu, "STEPS"), [2 << 32 | 148, 11 << 32 | 88]);
        // Each `nop` comes with up to two instructions of its loop.
        let instructions = read::<u32>(&dpu, "INSTRUCTIONS")[0];
        assert!((1600..=4816).contains(&instructions), "{instructions}");
        let bits = chip.usable_atomic_bits().len() as u32;
        let sizes = [chip.tasklets(), chip.iram_instructions(), chip.wram_bytes(), bits];
        assert_eq!(read::<u32>(&dpu, "CHIP"), sizes);
    }
}

#[test]
fn float_methods_give_the_same_bits_as_on_the_host() {
    for mut dpu in on_both_chips("floats") {
        for x in [0.001f32, 0.75, 2.0, 31.4159] {
            dpu.set("X", x).unwrap();
            launch(&mut dpu);
            let expected =
                [Float::sqrt(x), Float::exp(x), Float::ln(x), Float::floor(x), Float::powi(x, -3)];
            assert_eq!(read::<f32>(&dpu, "SINGLES"), expected);
            assert_eq!(read::<f64>(&dpu, "DOUBLE"), [f64::from(x).sqrt()]);
        }
    }
}

#[test]
fn misuse_is_refused_in_a_build_for_the_dpu() {
    for (feature, chip, message) in [
        ("two-entries", Chip::V1A, "`dpu_entry_function` is defined multiple times"),
        ("symbol-twice", Chip::V1A, "`dpu_symbol_FIRST` is defined multiple times"),
        ("symbol-in-library", Chip::V1A, "FIRST` is defined twice"),
        ("seventeen-tasklets", Chip::V1B, "the number of tasklets must be from 1 to 16 on v1B"),
    ] {
        let error = builder("refused", chip).feature(feature).build().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
