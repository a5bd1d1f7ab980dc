//! Panics cost almost nothing and say everything.

use dpu_build::{Chip, Profile};
use dpu_host::{Failure, FailureKind};
use dpu_isa::Instruction;

use crate::{
    kernel::Kernel,
    source::{Source, assert_says},
};

/// Runs the arm of the kernel `panics` that holds `arm`.
#[track_caller]
fn provoke(kernel: &Kernel, arm: &str, number: u32) -> Failure {
    let source = Source::of("panics");
    let case = source.line(arm).1.split_whitespace().next().unwrap();
    let mut dpu = kernel.load();
    dpu.set("CASE", case.parse::<u32>().unwrap()).unwrap();
    dpu.set("NUMBER", number).unwrap();
    let failure = kernel.fails(&mut dpu);
    assert_eq!(failure.kind, FailureKind::Fault);
    assert!(failure.to_string().starts_with("DPU 0, tasklet 2: panicked at "), "{failure}");
    failure
}

/// Each row is an arm, its number, and the message. The report must start with the arm's line.
#[track_caller]
fn assert_reports(kernels: &[&Kernel], rows: &[(&str, u32, &str)]) {
    let mut wrong = String::new();
    for kernel in kernels {
        for &(arm, number, message) in rows {
            let failure = provoke(kernel, arm, number);
            let start = format!("panicked at {}:", Source::of("panics").place(arm));
            if !failure.cause.starts_with(&start) || !failure.cause.ends_with(message) {
                wrong +=
                    &format!("{}: expected `{start}`, `{message}`:\n{failure}\n", kernel.label);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn bounds_checks_report_their_numbers() {
    let rows = [
        ("values[n],", 5, "index out of bounds: the len is 5 but the index is 5"),
        ("values[n],", u32::MAX, "the len is 5 but the index is 4294967295"),
        ("values[n + 2]", 3, "the len is 5 but the index is 5"),
        ("values[n + 2]", 8, "the len is 5 but the index is 9"),
        ("&values[n..]", 6, "range start index 6 out of range for slice of length 5"),
        ("&values[3..n]", 2, "slice index starts at 3 but ends at 2"),
        ("&values[3..n]", 7, "range end index 7 out of range for slice of length 5"),
        ("copy_from_slice", 4, "length (4) does not match destination slice length (5)"),
        ("values.swap", 6, "the len is 5 but the index is 6"),
        ("héllo", 2, "byte range 2..6 is out of bounds or not on a char boundary"),
    ];
    assert_reports(&Kernel::in_both_profiles("panics"), &rows);
}

#[test]
fn messages_without_values_are_whole() {
    let rows = [
        ("100 / number", 0, "attempt to divide by zero"),
        ("100 % number", 0, "attempt to calculate the remainder with a divisor of zero"),
        ("i32::MIN /", u32::MAX, "attempt to divide with overflow"),
        ("1u64 << 40", 0, "attempt to divide by zero"),
        ("checked_sub(1)", 0, "called `Option::unwrap()` on a `None` value"),
        ("apples", 0, ": at least two apples"),
        ("figs", 0, ": no figs"),
        ("figs", 1, ": no dates"),
        ("number > 7", 0, "assertion failed: number > 7"),
        ("plums", 0, ": too few plums"),
        ("unreachable!", 0, "internal error: entered unreachable code"),
        ("quince", 0, "not yet implemented: peel the quince"),
    ];
    assert_reports(&Kernel::in_both_profiles("panics"), &rows);
}

#[test]
fn a_panic_inside_core_is_reported_at_the_users_line() {
    let rows = [
        ("split_at", 6, "mid > len"),
        ("chunks", 0, "chunk size must be non-zero"),
        ("ilog2", 0, "argument of integer logarithm must be positive"),
        ("step_by", 0, "assertion failed: step != 0"),
        ("from_digit", 99, "radix is too high (maximum 36)"),
    ];
    assert_reports(&Kernel::in_both_profiles("panics"), &rows);
}

#[test]
fn release_shows_templates() {
    let rows = [
        ("u8::try_from", 256, "called `Result::unwrap()` on an `Err` value: {error:?}"),
        ("pear", 128, ": a small pear: {error:?}"),
        ("assert_eq!", 1, "assertion `left == right` failed"),
        ("assert_ne!", 10, "assertion `left != right` failed: ten of {}"),
        ("cherries", 12, ": {} cherries in {} bowls"),
        ("panic!(\"{}\"", 12, ": {}"),
        ("borrow_mut", 0, ": {}"),
    ];
    assert_reports(&[Kernel::new("panics")], &rows);
}

#[test]
fn dev_shows_values() {
    let rows = [
        ("u8::try_from", 256, "on an `Err` value: TryFromIntError(())"),
        ("pear", 128, ": a small pear: TryFromIntError(())"),
        ("assert_eq!", 1, "assertion `left == right` failed\n  left: 1\n right: 9"),
        ("assert_ne!", 10, "failed: ten of 21\n  left: 10\n right: 10"),
        ("cherries", 12, ": 12 cherries in 0x16 bowls"),
        ("panic!(\"{}\"", 12, ": 12"),
        ("borrow_mut", 0, ": RefCell already borrowed"),
        ("pow(40)", 2, "with overflow"),
    ];
    assert_reports(&[Kernel::build("panics", Chip::V1B, Profile::Dev)], &rows);
}

#[test]
fn track_caller_reports_the_caller() {
    let rows = [
        ("tracked_inline(number),", 0, "the inlined helper objects"),
        ("tracked_inline(number + 1)", 0, "the inlined helper objects"),
        ("tracked_call(values, n),", 5, "the called helper objects"),
        ("tracked_call(values, n + 1)", 5, "the called helper objects"),
        ("tracked_twice(values, n)", 5, "the called helper objects"),
    ];
    assert_reports(&Kernel::in_both_profiles("panics"), &rows);
}

/// `calls` are the kernel's own frames, innermost first: a function and a snippet of its line.
#[track_caller]
fn assert_backtrace(arm: &str, number: u32, calls: &[(&str, &str)]) {
    let source = Source::of("panics");
    let outermost = [("fail", arm), ("main", "NUMBER.set(")];
    let expected = calls.iter().chain(&outermost);
    let expected: Vec<_> =
        expected.map(|(function, at)| (function.to_string(), source.place(at))).collect();
    for kernel in Kernel::in_both_profiles("panics") {
        let failure = provoke(kernel, arm, number);
        let own = failure.tasklets[0].backtrace.iter().filter_map(|frame| {
            let (function, at) = (frame.function.as_ref()?, frame.location.as_ref()?);
            Some((
                function.strip_prefix("panics::")?.to_owned(),
                format!("{}:{}", at.file, at.line),
            ))
        });
        let own: Vec<_> = own.take(expected.len()).collect();
        assert_eq!(own, expected, "{}: {failure}", kernel.label);
    }
}

const CHAIN: [(&str, &str); 4] =
    [("innermost", "    values[index]"), ("inner", "^ 8"), ("middle", "^ 4"), ("outer", "^ 2")];

#[test]
fn the_backtrace_has_inlined_and_real_calls() {
    assert_backtrace("return outer(values, n)", 5, &CHAIN);
}

#[test]
fn the_backtrace_has_calls_through_pointers() {
    let closure = [("fail::{closure#0}", "dyn Fn")];
    assert_backtrace("dyn Fn", 5, &[&CHAIN[..], &closure].concat());
}

#[test]
fn the_backtrace_has_each_recursive_call() {
    let recursion = [("descend", "depth - 1"); 7];
    assert_backtrace(
        "return descend",
        7,
        &[&CHAIN[..], &[("descend", "^ 16")], &recursion].concat(),
    );
}

#[test]
fn the_backtrace_of_a_formatted_panic_reaches_main() {
    assert_backtrace("cherries", 1, &[]);
}

#[test]
fn a_check_adds_one_test_and_at_most_two_cold_instructions() {
    for kernel in Kernel::for_both_chips("panic_cost") {
        for check in ["index", "unwrap", "expect", "assert", "assert_eq", "divide"] {
            let [checked, unchecked] = ["checked", "unchecked"]
                .map(|twin| kernel.function(&format!("panic_cost::{check}::{twin}")));
            let is_return = |instruction: &&Instruction| instruction.to_string() == "jump r23";
            let cold = checked.code.iter().rev().take_while(|instruction| !is_return(instruction));
            assert!((1..=2).contains(&cold.count()), "{checked}");
            assert!(matches!(checked.code.last(), Some(Instruction::Fault { .. })), "{checked}");
            assert!(checked.code.len() <= unchecked.code.len() + 3, "{checked}{unchecked}");
        }
    }
}

#[test]
fn release_loads_no_formatting_code() {
    for kernel in ["panics", "panic_cost"].map(Kernel::new) {
        for function in kernel.functions() {
            assert!(!function.name.contains("fmt"), "{}: {function}", kernel.label);
        }
    }
}

#[test]
fn release_loads_no_message_and_no_file_name() {
    let holds =
        |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|at| at == text.as_bytes());
    for (kernel, texts) in [
        ("panic_cost", &["banana", "gooseberries", "divide by zero", "Option::unwrap", ".rs"][..]),
        ("panics", &["apples", "pear", "plums", "cherries", "quince", "helper objects", ".rs"]),
    ] {
        let file = Kernel::new(kernel).program.executable();
        for text in texts {
            assert!(holds(file.bytes(), text), "{kernel} lacks `{text}`");
            let is_loaded = file.segments().any(|segment| holds(segment.data, text));
            assert!(!is_loaded, "{kernel} loads `{text}`");
        }
    }
}

#[test]
fn an_empty_kernel_has_at_most_24_instructions() {
    for name in ["empty_1", "empty_16", "empty_all"] {
        for kernel in Kernel::in_both_profiles(name) {
            assert!(kernel.code().len() <= 24, "{}: {}", kernel.label, kernel.code().len());
            kernel.finishes(&mut kernel.load());
        }
    }
}

#[test]
fn values_give_way_when_their_formatting_does_not_fit() {
    let kernel = Kernel::build("room_values", Chip::V1B, Profile::Dev);
    let mut dpu = kernel.load();
    dpu.set("NUMBER", 1u32).unwrap();
    let place = Source::of("room_values").place("assert!");
    assert_says(&kernel.fails(&mut dpu).cause, &[&place, "{} is not zero"]);
}

fn sharing(kernel: &Kernel, case: u32) -> Failure {
    let mut dpu = kernel.load();
    dpu.set("CASE", case).unwrap();
    kernel.fails(&mut dpu)
}

#[test]
fn what_the_kernel_reads_too_stays_loaded() {
    let source = Source::of("panic_sharing");
    for kernel in Kernel::in_both_profiles("panic_sharing") {
        let mut dpu = kernel.load();
        kernel.finishes(&mut dpu);
        let sum = "a shared textsrc/bin/panic_sharing.rs".bytes().map(u32::from).sum();
        assert_eq!(dpu.get::<[u32; 2]>(0, "SEEN").unwrap(), [source.line("!= 2").0 as u32, sum]);
        for case in [1, 2] {
            let place = source.place(&format!("!= {case}"));
            assert_says(&sharing(kernel, case).cause, &[&place, "a shared text"]);
        }
    }
}

#[test]
fn when_all_tasklets_panic_the_message_is_that_of_the_one_reported() {
    let [release, dev] = Kernel::in_both_profiles("panic_sharing");
    let tasklet =
        |failure: &Failure| failure.tasklets[0].tasklet.to_string().parse::<u8>().unwrap();
    for failure in [release, dev].map(|kernel| sharing(kernel, 3)) {
        let built = format!(": #{}", char::from(b'A' + tasklet(&failure)));
        assert!(failure.cause.ends_with(&built), "{failure}");
    }
    let failure = sharing(dev, 4);
    assert!(failure.cause.ends_with(&format!(": I am {}", tasklet(&failure))), "{failure}");
}

#[test]
fn formatting_that_panics_or_runs_long_still_gives_a_report() {
    let kernel = Kernel::build("panic_sharing", Chip::V1B, Profile::Dev);
    assert_says(&sharing(kernel, 5).cause, &["panicked at src/bin/panic_sharing.rs", " {}"]);
    let failure = sharing(kernel, 6);
    assert!(failure.cause.ends_with(&format!(": {}", "*".repeat(256))), "{failure}");
}
