//! Programs, sets and launches that succeed.

use std::time::Duration;

use dpu_host::{Chip, DpuSet, Error, Memory, Place, Program};
use dpu_isa::executable::abi::METADATA_SECTION;

use crate::elf::Kernel;

fn doubler() -> Kernel {
    Kernel::new("lw r0, zero, N; add r0, r0, r0; sw zero, N, r0").host("N", &[3, 0, 0, 0])
}

#[test]
fn state_persists_until_the_next_load() {
    let mut dpus = doubler().load(1);
    dpus.set(Place::mram_heap(), 77_u8).unwrap();
    dpus.launch().unwrap();
    dpus.launch().unwrap();
    assert_eq!(dpus.get::<u32>(0, "N").unwrap(), 12);
    dpus.load(&dpus.program().clone()).unwrap();
    assert_eq!(dpus.get::<u32>(0, "N").unwrap(), 3);
    assert_eq!(dpus.get::<u8>(0, Place::mram_heap()).unwrap(), 77);
}

#[test]
fn initial_mram_data_is_shared_until_it_is_written() {
    const SIZE: usize = (32 << 20) + 8;
    let mut dpus = doubler().initialised_mram("TABLE", vec![7; 20_000], SIZE as u32).load(2);
    let byte = |dpus: &DpuSet, dpu, at| dpus.get::<u8>(dpu, Place::symbol("TABLE").at(at)).unwrap();
    let heap = dpus.get::<u64>(0, Place::mram_heap()).unwrap();
    assert!(heap != 0 && heap != dpus.get::<u64>(1, Place::mram_heap()).unwrap());
    for (at, initial) in [(0, 7), (19_999, 7), (20_000, 0), (1 << 20, 0), (SIZE - 1, 0)] {
        dpus.copy_to(0, Place::symbol("TABLE").at(at), &[1_u8]).unwrap();
        assert_eq!(
            [byte(&dpus, 0, at), byte(&dpus, 1, at), byte(&dpus, 0, 2 << 20)],
            [1, initial, 0]
        );
        dpus.load(&dpus.program().clone()).unwrap();
        assert_eq!(byte(&dpus, 0, at), initial);
    }
    let image = sim_harness::Image::new(dpus.program().executable());
    assert_eq!(sim_harness::Dpu::new(&image, 0).resident_mram_bytes(), 16 << 10);
}

#[test]
fn the_report_has_the_sum_of_instructions_and_the_slowest_time() {
    let mut dpus = Kernel::new("lw r0, zero, N; add r0, r0, -1, nz, .").host("N", &[0; 4]).load(3);
    dpus.scatter("N", [[8_u32], [3498], [98]]).unwrap();
    let report = dpus.launch().unwrap();
    let cycles: Vec<u64> = report.dpus().iter().map(|dpu| dpu.cycles).collect();
    assert_eq!(cycles, [110, 38_500, 1100]);
    assert_eq!(report.time(), Duration::from_micros(110));
    assert_eq!(
        report.to_string(),
        "3610 instructions, 38500 cycles, 110.000µs on 3 simulated v1A DPUs, \
         after about 20.5µs of transfers"
    );
}

#[test]
fn a_set_follows_its_programs_chip() {
    let mut dpus = doubler().load(1);
    let v1b = doubler().host("CLOCKS_PER_SEC", &[0; 4]).chip(Chip::V1B);
    dpus.load(&Program::from_bytes(&v1b.bytes()).unwrap()).unwrap();
    assert_eq!(dpus.launch().unwrap().time(), Duration::from_nanos(110));
    assert_eq!(dpus.get::<u32>(0, "CLOCKS_PER_SEC").unwrap(), 400_000_000);
}

#[test]
fn profiling_calls_are_removed_as_the_vendors_loader_does() {
    let kernel = || Kernel::new("call r23, 2; jump end; fault 1").function("mcount", 2, 1);
    assert!(kernel().load(1).launch().is_err());
    let complete = kernel().function("ret_mcount", 2, 1).host("thread_profiling", &[0; 96]);
    assert_eq!(complete.load(1).launch().unwrap().instructions(), 3);
}

#[test]
fn symbols_are_the_variables_that_the_host_can_reach() {
    let program = Program::from_bytes(&doubler().mram("DATA", 20).bytes()).unwrap();
    let symbols: Vec<_> =
        program.symbols().map(|s| (s.name, s.memory, s.address, s.size)).collect();
    assert_eq!(
        symbols,
        [
            ("N", Memory::Wram, 256, 4),
            ("DATA", Memory::Mram, 0, 20),
            ("__sys_used_mram_end", Memory::Mram, 24, (64 << 20) - 24),
        ]
    );
}

#[test]
fn bad_files_are_named_with_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernel");
    assert!(matches!(Program::from_file(&path), Err(Error::Read { .. })));
    let good = doubler().bytes();
    let too_new = doubler().section(METADATA_SECTION, br#"{"version":99}"#.to_vec()).bytes();
    for (bytes, cause) in [
        (&[][..], "is empty"),
        (b"fn main() {}", "not an ELF file"),
        (&good[..good.len() - 1], "cut short"),
        (&too_new, "has version 99"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let message = Program::from_file(&path).unwrap_err().to_string();
        assert!(message.contains(path.to_str().unwrap()) && message.contains(cause), "{message}");
    }
    std::fs::write(&path, good).unwrap();
    assert_eq!(Program::from_file(&path).unwrap().tasklets(), 1);
}

#[test]
fn a_set_has_from_one_dpu_to_a_server() {
    let program = Program::from_bytes(&doubler().bytes()).unwrap();
    for count in [0, 2561, usize::MAX] {
        let message = DpuSet::new(&program, count).unwrap_err().to_string();
        assert_eq!(message, format!("a set has 1 to 2560 DPUs, not {count}"));
    }
}

#[test]
fn programs_sets_and_errors_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let program = shared(Program::from_bytes(&doubler().bytes()).unwrap());
    let dpus = shared(DpuSet::new(&program, 1).unwrap());
    assert!(matches!(shared(dpus.log(1)), Err(Error::NoSuchDpu { index: 1, count: 1, .. })));
}
