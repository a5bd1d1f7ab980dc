//! MRAM transfers, against `copy_from_slice`.

use dpu_host::DpuSet;
use dpu_isa::Instruction;
use dpu_sys::data::bytes_of;

use crate::{code, launch, on_both_chips, read};

const BYTES: usize = 4800;

fn check(dpu: &mut DpuSet, element: usize, mram_start: usize, wram_start: usize, len: usize) {
    let (wram_name, mram_name) = (format!("wram{element}"), format!("mram{element}"));
    for is_write in [false, true] {
        // No byte of one side occurs in the other.
        let mut wram: Vec<u8> = (0..BYTES).map(|index| (index % 127) as u8).collect();
        let mut mram: Vec<u8> = (0..BYTES).map(|index| (index % 113 + 128) as u8).collect();
        dpu.broadcast(&wram_name, &wram).unwrap();
        dpu.broadcast(&mram_name, &mram).unwrap();
        let request = [element, is_write.into(), mram_start, wram_start, len];
        dpu.broadcast("REQUEST", bytes_of(&request.map(|field| field as u32))).unwrap();
        launch(dpu);

        let wram_part = &mut wram[wram_start * element..][..len * element];
        let mram_part = &mut mram[mram_start * element..][..len * element];
        if is_write {
            mram_part.copy_from_slice(wram_part);
        } else {
            wram_part.copy_from_slice(mram_part);
        }
        assert!(read::<u8>(dpu, &wram_name) == wram, "WRAM is wrong after {request:?}");
        assert!(read::<u8>(dpu, &mram_name) == mram, "MRAM is wrong after {request:?}");
    }
}

#[test]
fn any_length_from_any_element_leaves_its_neighbours_intact() {
    for mut dpu in on_both_chips("transfers") {
        for element in [1, 2, 3, 4, 8, 12] {
            let count = BYTES / element;
            // Starts up to this one reach every place in a DMA word.
            let period = (1..=8).find(|starts| starts * element % 8 == 0).unwrap();
            for mram_start in 0..period {
                for wram_start in [0, mram_start, period + 1] {
                    for len in [0, 1, 2, period, 2 * period + 1, 2048 / element, count - 10] {
                        check(&mut dpu, element, mram_start, wram_start, len);
                    }
                }
            }
            check(&mut dpu, element, 0, 0, count);
            check(&mut dpu, element, count - 1, 0, 1);
            check(&mut dpu, element, count, count, 0);
        }
    }
}

#[test]
fn a_constant_aligned_transfer_is_one_instruction() {
    for mut dpu in on_both_chips("one_dma") {
        let dmas = code(&dpu).into_iter().filter(|i| matches!(i, Instruction::Dma { .. }));
        assert_eq!(dmas.count(), 2);
        dpu.broadcast("DATA", &Vec::from_iter(0..1024u32)).unwrap();
        launch(&mut dpu);
        assert_eq!(read::<u32>(&dpu, "DATA")[511..521], [511, 0, 1, 2, 3, 4, 5, 6, 7, 520]);
    }
}
