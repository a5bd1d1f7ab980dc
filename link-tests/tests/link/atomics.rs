//! `core::sync::atomic` works across all the tasklets of a chip.

use dpu_isa::Instruction;

use crate::kernel::Kernel;

const ROUNDS: u32 = 25;

/// The width and signedness of the kernel's rows.
const TYPES: [(u32, bool); 9] = [
    (8, false),
    (8, true),
    (16, false),
    (16, true),
    (32, false),
    (32, true),
    (64, false),
    (64, true),
    (32, false),
];

#[test]
fn every_operation_at_every_width() {
    for kernel in Kernel::for_both_chips("atomics") {
        let mut dpu = kernel.load();
        dpu.set("ROUNDS", ROUNDS).unwrap();
        kernel.finishes(&mut dpu);
        let tasklets = kernel.program.chip().tasklets();
        let finals = dpu.get::<[[u64; 8]; 9]>(0, "FINALS").unwrap();
        let mut returned = vec![[0u64; 3]; TYPES.len() * tasklets as usize];
        dpu.copy_from(0, "RETURNED", &mut returned).unwrap();

        let rows = finals.into_iter().zip(returned.chunks(tasklets as usize));
        for ((bits, signed), (finals, returned)) in TYPES.into_iter().zip(rows) {
            let narrow = |value: i128| match signed {
                true => value << (128 - bits) >> (128 - bits),
                false => value & ((1 << bits) - 1),
            };
            let operands =
                (0..ROUNDS).flat_map(|round| (0..tasklets).map(move |id| round << 5 | id));
            let operands = operands.map(|n| narrow(i128::from(n) * 0x9e37_79b9_7f4a_7c15));
            let (count, sum) = (i128::from(ROUNDS * tasklets), operands.clone().sum::<i128>());
            let total = |column: usize| returned.iter().map(|sums| i128::from(sums[column])).sum();

            let [add, sub, xor, nand, swap, exchange, max, min] = finals.map(i128::from);
            for (operation, found, expected) in [
                ("fetch_add", add, count * 0x7fff_ffff),
                ("results of fetch_add", total(0), count * (count - 1) / 2 * 0x7fff_ffff),
                ("fetch_sub", sub, -sum),
                ("fetch_xor", xor, operands.clone().fold(0, |all, value| all ^ value)),
                ("fetch_nand", nand, 0),
                ("results of fetch_nand", total(1), -count / 2),
                ("swap", swap + total(2), sum),
                ("compare_exchange_weak", exchange, sum),
                ("fetch_max", max, operands.clone().max().unwrap()),
                ("fetch_min", min, operands.clone().min().unwrap()),
            ] {
                let case = format!("{}: {operation}, {bits} bits, signed: {signed}", kernel.label);
                assert_eq!(narrow(found), narrow(expected), "{case}");
            }
        }

        let [guarded, pointer, unprotected] = dpu.get::<[u32; 3]>(0, "COUNTS").unwrap();
        assert_eq!([guarded, pointer], [ROUNDS * tasklets; 2]);
        assert!(unprotected < ROUNDS * tasklets, "the tasklets never contended");
    }
}

#[test]
fn atomic_accesses_are_marked_with_their_orderings() {
    let kernel = Kernel::new("atomics");
    let (metadata, code) = (kernel.metadata(), kernel.code());
    for access in &metadata.atomics {
        match code[usize::from(access.pc)] {
            Instruction::Load { .. } => assert!(!access.releases),
            Instruction::Store { .. } => assert!(!access.acquires),
            other => panic!("`{other}` is marked as an atomic access"),
        }
    }
    assert!(metadata.atomics.iter().any(|access| access.acquires));
    assert!(metadata.atomics.iter().any(|access| access.releases));
    let bits = kernel.program.chip().usable_atomic_bits();
    assert!(bits.contains(&metadata.atomics_bit.unwrap().into()));
    assert_eq!(Kernel::new("empty_1").metadata().atomics, []);
}
