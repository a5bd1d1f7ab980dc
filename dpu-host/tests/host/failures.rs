//! Launches that do not finish.

use dpu_host::{DpuSet, Error, FailureKind, LaunchError, Pc, Program};
use dpu_isa::executable::{
    abi::{METADATA_SECTION, PANIC_DATA_BASE, PANIC_DATA_SECTION},
    metadata::{Metadata, PanicKind, PanicOperand, PanicSite},
};
use gimli::{Register, write::CallFrameInstruction as Rule};

use crate::elf::Kernel;

pub fn failure(dpus: &mut DpuSet) -> LaunchError {
    match dpus.launch() {
        Err(Error::Launch(error)) => *error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_fault_is_named_and_all_results_stay_readable() {
    let kernel = Kernel::new("sb zero, OUT, 1; lw r0, zero, AT; lw r0, r0, 0; sb zero, OUT, 2");
    let kernel = kernel.function("_ZN6kernel4main17h0123456789abcdefE", 0, 4);
    let mut dpus = kernel.host("AT", &[0; 4]).host("OUT", &[0]).load(3);
    dpus.copy_to(1, "AT", &[6_u32]).unwrap();
    let error = failure(&mut dpus);
    assert_eq!(
        error.to_string(),
        "DPU 1, tasklet 0: memory fault: the 4-byte load at 0x6 is misaligned
    at instruction 0x80000010
    in kernel::main"
    );
    assert_eq!(error.report.instructions(), 5 + 3 + 5);
    assert_eq!([0, 1, 2].map(|dpu| dpus.get::<u8>(dpu, "OUT").unwrap()), [2, 1, 2]);
}

#[test]
fn fault_codes_are_explained() {
    for (code, cause) in [
        (1, "the WRAM heap is full (fault 1)"),
        (2, "division by zero (fault 2)"),
        (64, "an earlier launch did not finish: load the program again (fault 64)"),
        (1234, "fault 1234"),
    ] {
        let error = failure(&mut Kernel::new(&format!("fault {code}")).load(1));
        assert_eq!(
            (error.failures[0].kind, &*error.failures[0].cause),
            (FailureKind::Fault, cause)
        );
    }
}

#[test]
fn a_deadlock_groups_tasklets_that_wait_alike() {
    let text = "jeq id, 3, .+2; boot id, 1; acquire zero, 200, nz, .; stop; nop";
    let error = failure(&mut Kernel::new(text).load(1));
    assert_eq!(error.failures[0].kind, FailureKind::Deadlock);
    assert_eq!(
        error.to_string(),
        "DPU 0: deadlock: no tasklet can go on
  tasklet 0: stopped
    at instruction 0x80000018
  tasklets 1, 2, 3: spinning on atomic bit 200; tasklet 0 holds it
    at instruction 0x80000010"
    );
}

#[test]
fn many_timeouts_are_summed_up() {
    let mut dpus = Kernel::new("jump .").load(10);
    dpus.set_cycle_limit(500);
    let error = failure(&mut dpus);
    assert_eq!(error.failures.iter().filter(|f| f.kind == FailureKind::Timeout).count(), 10);
    let message = error.to_string();
    assert!(message.starts_with("DPU 0: timeout: not finished at the limit of 500 cycles\n"));
    assert!(message.ends_with("\nin all, 10 of 10 DPUs failed"), "{message}");
}

/// A start, a length, and rules that hold from an instruction on.
type Function = (u16, u32, Vec<(u32, Rule)>);

fn debug_frame(functions: Vec<Function>) -> Vec<u8> {
    use gimli::write::*;
    let encoding = gimli::Encoding { format: gimli::Format::Dwarf32, version: 4, address_size: 4 };
    let mut common = CommonInformationEntry::new(encoding, 8, 4, Register(23));
    common.add_instruction(Rule::Cfa(Register(22), 0));
    common.add_instruction(Rule::ValOffset(Register(22), 0));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (start, length, rules) in functions {
        let start = Address::Constant(Pc(start).elf_address().into());
        let mut entry = FrameDescriptionEntry::new(start, 8 * length);
        rules.into_iter().for_each(|(from, rule)| entry.add_instruction(8 * from, rule));
        table.add_fde(common, entry);
    }
    let mut section = DebugFrame(EndianVec::new(gimli::LittleEndian));
    table.write_debug_frame(&mut section).unwrap();
    section.0.into_vec()
}

fn panicking() -> Kernel {
    let text = "move r22, 1024; move r0, 3; call r23, descend
        descend: sw r22, 0, r23; add r22, r22, 8; add r0, r0, -1, z, .+2; call r23, descend
                 call r23, leaf
        leaf: move r5, 9; fault 3";
    let frames = debug_frame(vec![
        (0, 3, vec![(0, Rule::Undefined(Register(23)))]),
        (3, 5, vec![(1, Rule::Offset(Register(23), 0)), (2, Rule::Cfa(Register(22), -8))]),
        (8, 2, vec![]),
    ]);
    let mut metadata = Metadata::default();
    let operands = vec![PanicOperand::Register(5), PanicOperand::Value(4)];
    let location = PanicOperand::Value(PANIC_DATA_BASE);
    metadata.panics.push(PanicSite::new(9, PanicKind::Bounds, operands, location));
    let data = [bytemuck::bytes_of(&[PANIC_DATA_BASE + 16, 11, 12, 5]), b"src/main.rs"].concat();

    Kernel::new(text)
        .function("main", 0, 3)
        .function("descend", 3, 5)
        .function("leaf", 8, 2)
        .section(".debug_frame", frames)
        .section(".debug_info", vec![0xEE; 40])
        .section(METADATA_SECTION, metadata.to_bytes())
        .section(PANIC_DATA_SECTION, data)
}

#[test]
fn damage_to_any_byte_of_a_file_never_panics_the_host() {
    let intact = panicking().bytes();
    let mut explained = 0;
    for (at, flip) in (0..intact.len()).flat_map(|at| [(at, 0x01), (at, 0x88)]) {
        let mut bytes = intact.clone();
        bytes[at] ^= flip;
        let Ok(program) = Program::from_bytes(&bytes) else { continue };
        let mut dpus = DpuSet::new(&program, 1).unwrap();
        dpus.set_cycle_limit(1000);
        explained += usize::from(dpus.launch().is_err_and(|e| e.to_string().starts_with("DPU 0")));
    }
    assert!(explained > intact.len(), "most damaged files should still load");
}

#[test]
fn a_panic_has_its_message_location_and_callers() {
    assert_eq!(
        failure(&mut panicking().load(1)).to_string(),
        "DPU 0, tasklet 0: panicked at src/main.rs:12:5: \
         index out of bounds: the len is 4 but the index is 9
    at instruction 0x80000048
    in leaf
    in descend (3 times)
    in main"
    );
}
