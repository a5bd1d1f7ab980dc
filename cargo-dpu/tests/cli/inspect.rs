//! `objdump` and `size`, on files assembled by hand.

use dpu_isa::Chip;
use dpu_isa::executable::abi::{self, IRAM_BASE, MRAM_BASE};

use crate::{Folder, elf::Elf};

fn program() -> Folder {
    let helper = [0x8c5f_0000_0000, u64::MAX >> 16].map(u64::to_le_bytes).concat();
    let elf = Elf::new(Some(Chip::V1B), Some(2), "call r23, 3; jnz r0, .; stop")
        .loaded(".text.helper", IRAM_BASE + 24, &helper)
        .symbol("help\x1ber", IRAM_BASE + 24, 16)
        .loaded(".data", 0, &[0; 4000])
        .symbol("SMALL", 0, 8)
        .symbol("TABLE", 8, 3992)
        .loaded(abi::HOST_SECTION, 4000, &[0; 16])
        .reserved(".data.stacks", 4016, 2048)
        .reserved(".mram.noinit", MRAM_BASE, 16 << 20)
        .symbol("INPUT", MRAM_BASE, 16 << 20)
        .symbol(abi::MRAM_HEAP_SYMBOL, MRAM_BASE + (16 << 20), 0);
    Folder::with(&[("a.elf", &elf.build())])
}

#[test]
fn objdump_names_functions_and_targets() {
    let expected = "\
// v1B, 2 tasklets

main:
  80000000  8be300300000  call r23, 0x80000018 <help\u{fffd}er>
  80000008  3c0383000001  jnz r0, 0x80000008 <main+1>
  80000010  7ef320000000  stop

help\u{fffd}er:
  80000018  8c5f00000000  jump r23
  80000020  ffffffffffff  (not an instruction)
";
    assert_eq!(program().dpu("objdump a.elf").exits(0).stdout, expected);
}

#[test]
fn size_sets_each_memory_against_the_chip() {
    let expected = "\
v1B, 2 tasklets

IRAM            5 of     3968 instructions   0.1%
WRAM         6064 of    63488 bytes          9.6%
  data       4000
  host         16
  stacks     2048
MRAM     16777216 of 67108864 bytes         25.0%

Largest functions, in instructions
         3  main
         2  help\u{fffd}er

Largest statics in WRAM, in bytes
      3992  TABLE
         8  SMALL

Largest statics in MRAM, in bytes
  16777216  INPUT
";
    assert_eq!(program().dpu("size a.elf").exits(0).stdout, expected);
}
