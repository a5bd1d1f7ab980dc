//! The log, from the macros to the host's lines.

use dpu_build::Chip;
use dpu_host::DpuSet;

use crate::{code, launch, load, on_both_chips};

#[test]
fn every_type_and_level_arrives() {
    for mut dpu in on_both_chips("logging") {
        let seed = -0x1234_5678_9ABC_DEF1_i64;
        dpu.set("SEED", seed).unwrap();
        launch(&mut dpu);
        let (byte, half, word) = (seed as u8, seed as u16, seed as u32);
        let expected = [
            format!("[1] TRACE {} {} {} {seed}", seed as i8, seed as i16, seed as i32),
            format!("[1] DEBUG {byte:x} {half:#x} {word:#010x} {seed:b}"),
            format!("[1] INFO {} {:#x}     1|-1   |", i128::from(seed) << 64, seed as u128),
            "[1] WARN 1.5 2.0 0.12 true 'é'".into(),
            "[1] ERROR  \"eight by\" nine byte".into(),
            format!("[1] {seed} [1, 2] [0b] n"),
        ];
        assert_eq!(dpu.log(0).unwrap(), expected);
    }
}

#[test]
fn a_full_log_drops_whole_lines_and_the_next_launch_empties_it() {
    const LINES: usize = 25_000;
    const KEPT: usize = (1 << 20) / 24;
    for mut dpu in on_both_chips("logging") {
        dpu.set("FLOOD", LINES as u32).unwrap();
        launch(&mut dpu);
        let mut log = dpu.log(0).unwrap();
        let dropped = 2 * LINES - KEPT;
        assert_eq!(log.pop().unwrap(), format!("(the log is full; lines dropped: {dropped})"));
        assert_eq!(log.len(), KEPT);
        let mut next = [0, 0];
        for line in log {
            let id = usize::from(line.starts_with("[1]"));
            assert_eq!(line, format!("[{id}] {} {id}", next[id]));
            next[id] += 1;
        }

        dpu.set("FLOOD", 1u32).unwrap();
        launch(&mut dpu);
        assert_eq!(dpu.log(0).unwrap().len(), 2);
    }
}

#[test]
fn logging_is_small_and_free_when_unused() {
    let [none, one, three] = ["log_0", "log_1", "log_3"].map(|kernel| load(kernel, Chip::V1A));
    let size = |dpu: &DpuSet| code(dpu).len();
    let sizes = [&none, &one, &three].map(size);
    assert!(sizes[1] - sizes[0] <= 60 && sizes[2] - sizes[1] <= 2 * 10, "{sizes:?}");

    let silent = none.program().executable();
    assert!(silent.symbols().iter().all(|symbol| !symbol.name.contains("__dpu_log")));
    assert_eq!(none.program().symbol("__sys_used_mram_end").unwrap().address, 0);

    let has_text = |bytes: &[u8]| bytes.windows(6).any(|window| window == b"second");
    let talkative = three.program().executable();
    assert!(has_text(talkative.section(".dpu.log").unwrap()));
    assert!(!talkative.segments().any(|segment| has_text(segment.data)));
}
