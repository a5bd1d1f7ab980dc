//! Reading executables, sound and damaged.

#[path = "support/elf.rs"]
mod elf;

use dpu_isa::executable::abi::{self, MRAM_BASE};
use dpu_isa::executable::{Address, Executable, LoadError, SymbolKind};
use dpu_isa::{Chip, Pc};
use elf::Elf;

fn program(chip: Chip) -> Elf {
    Elf::new(Some(chip), Some(3), "nop; stop")
}

fn with_data() -> Vec<u8> {
    program(Chip::V1B)
        .loaded(".data", 0, &[1; 8])
        .symbol("private", 0, 4)
        .symbol("twice", 4, 4)
        .loaded(abi::HOST_SECTION, 8, &[2; 4])
        .symbol("twice", 8, 4)
        .reserved(".mram.noinit", MRAM_BASE, 1024)
        .symbol("buffer", MRAM_BASE, 1024)
        .symbol("twice", MRAM_BASE, 8)
        .loaded(".mram", MRAM_BASE + 1024, &[3; 8])
        .symbol(abi::MRAM_HEAP_SYMBOL, MRAM_BASE + 1032, 0)
        .unloaded(".comment", b"hello")
        .build()
}

/// The file with one of its little-endian fields replaced.
fn patched(mut file: Vec<u8>, offset: usize, bytes: &[u8]) -> Vec<u8> {
    file[offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

const FIRST_SEGMENT_MEMORY_SIZE: usize = 52 + 20;

#[test]
fn a_program_shows_its_parts() {
    let file = with_data();
    let program = Executable::parse(&file).unwrap();
    assert_eq!((program.chip(), program.tasklets(), program.bytes()), (Chip::V1B, 3, &file[..]));
    assert_eq!(
        program.segments().map(|segment| (segment.address, segment.size)).collect::<Vec<_>>(),
        [
            (Address::Iram(Pc(0)), 16),
            (Address::Wram(0), 8),
            (Address::Wram(8), 4),
            (Address::Mram(1024), 8)
        ]
    );
    assert_eq!(program.segments().last().unwrap().data, [3; 8]);
    assert_eq!(program.section(".comment"), Some(&b"hello"[..]));
    assert_eq!(program.section(".mram.noinit"), Some(&[][..]));
    assert_eq!(program.section(".bss"), None);
    assert_eq!(program.symbol("main").unwrap().kind, SymbolKind::Function);
}

#[test]
fn the_host_sees_what_the_vendors_library_shows() {
    let program = Executable::parse(&with_data()).unwrap();
    let seen =
        |name| program.host_symbol(name).map(|symbol| (symbol.address.unwrap(), symbol.size));
    assert_eq!(seen("buffer"), Some((Address::Mram(0), 1024)));
    assert_eq!(seen("twice"), Some((Address::Wram(8), 4)));
    assert_eq!(seen(abi::MRAM_HEAP_SYMBOL), Some((Address::Mram(1032), (64 << 20) - 1032)));
    assert_eq!((seen("private"), seen(abi::TASKLETS_SYMBOL)), (None, None));
    assert_eq!(program.symbol("private").unwrap().address, Some(Address::Wram(0)));
}

#[test]
fn old_files_are_for_v1a() {
    let program = Executable::parse(&Elf::new(None, None, "stop").build()).unwrap();
    assert_eq!((program.chip(), program.tasklets()), (Chip::V1A, 24));
}

#[test]
fn a_segment_may_end_in_zeros() {
    let file = patched(with_data(), FIRST_SEGMENT_MEMORY_SIZE, &[64]);
    let program = Executable::parse(&file).unwrap();
    let code = program.segments().next().unwrap();
    assert_eq!((code.size, code.data.len()), (64, 16));
}

#[test]
fn programs_may_fill_the_chip() {
    let full = Elf::new(Some(Chip::V1A), Some(24), &"nop;".repeat(4096))
        .reserved(".data.stacks", 0, 65536)
        .reserved(".mram.noinit", MRAM_BASE, 64 << 20);
    assert_eq!(Executable::parse(&full.build()).unwrap().tasklets(), 24);
}

#[test]
fn refusals_name_the_cause() {
    let v1a = || program(Chip::V1A);
    let counted = |tasklets| Elf::new(Some(Chip::V1B), tasklets, "stop").build();
    for (file, message) in [
        (vec![], "the file is empty"),
        (b"#!/bin/sh".to_vec(), "not an ELF file"),
        (patched(with_data(), 18, &[62]), "an ELF file for x86-64, not for a DPU"),
        (patched(with_data(), 16, &[1]), "not a linked executable"),
        (patched(with_data(), 4, &[2]), "not 32-bit little-endian"),
        (with_data()[..30].to_vec(), "it has 30 bytes, but the ELF header ends at byte 52"),
        (v1a().build_stripped(), "stripped"),
        (
            Elf::new(None, None, "stop").unloaded(abi::ATTRIBUTES_SECTION, b"v2").build(),
            "other than v1A",
        ),
        (counted(None), "does not define `NR_TASKLETS`"),
        (counted(Some(0)), "has 0 tasklets, but v1B runs 1 to 16"),
        (counted(Some(17)), "has 17 tasklets, but v1B runs 1 to 16"),
        (
            Elf::new(Some(Chip::V1B), Some(1), &"nop;".repeat(3969)).build(),
            "too large for v1B: it needs 3969 instructions of IRAM, and the chip has 3968",
        ),
        (
            program(Chip::V1B).reserved(".data.stacks", 8, 63488).build(),
            "it needs 63496 bytes of WRAM, and the chip has 63488",
        ),
        (v1a().reserved(".mram.noinit", MRAM_BASE, u32::MAX).build(), "4294967295 bytes of MRAM"),
        (patched(with_data(), FIRST_SEGMENT_MEMORY_SIZE + 3, &[0xff]), "too large"),
        (
            v1a().loaded("a", 0, &[0; 40000]).loaded("b", 0, &[0; 40000]).build(),
            "80000 bytes of WRAM",
        ),
        (
            patched(with_data(), FIRST_SEGMENT_MEMORY_SIZE, &[8]),
            "larger in the file than in memory",
        ),
        (v1a().loaded(".data", 2, &[0; 4]).build(), "must be multiples of 4"),
        (v1a().loaded(".mram", MRAM_BASE, &[0; 4]).build(), "must be multiples of 8"),
        (v1a().loaded(".atomic", abi::ATOMIC_BASE, &[0; 8]).build(), "0xf0000000 is not in IRAM"),
        (Elf::new(None, None, "").build(), "no code at instruction 0"),
    ] {
        let error = Executable::parse(&file).unwrap_err().to_string();
        assert!(error.contains(message), "`{error}` lacks `{message}`");
    }
}

#[test]
fn every_prefix_is_cut_short() {
    let file = with_data();
    for len in 1..file.len() {
        let error = Executable::parse(&file[..len]).unwrap_err();
        assert!(matches!(error, LoadError::Truncated { .. }), "{len}: {error}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_stays_within_the_chip() {
    let file = with_data();
    for offset in 0..file.len() {
        for byte in [0, 1, 0x7f, 0x80, 0xff] {
            let Ok(program) = Executable::parse(&patched(file.clone(), offset, &[byte])) else {
                continue;
            };
            let segments = program.segments().map(|segment| (segment.address, segment.size));
            let symbols = program.symbols().iter().filter_map(|s| Some((s.address?, s.size)));
            for (address, size) in segments.chain(symbols) {
                assert!(address.offset() + size <= address.memory().capacity(program.chip()));
            }
        }
    }
}
