//! What cannot be compiled is refused with its function and line.

use crate::{
    kernel::{Kernel, builder, refusal},
    source::{Source, assert_says},
};

fn report(feature: &str) -> String {
    refusal(builder("refused_construct").feature(feature))
}

#[track_caller]
fn assert_blames(feature: &str, cause: &str, lines: &[&str]) {
    let (report, source) = (report(feature), Source::of("refused_construct"));
    assert_says(&report, &["refused_construct::culprit", cause]);
    lines.iter().for_each(|line| assert_says(&report, &[&source.place(line)]));
}

#[test]
fn a_call_of_an_undefined_function() {
    assert_blames("undefined-function", "`absent`, which nothing defines", &["absent(1)"]);
}

#[test]
fn the_address_of_an_undefined_function() {
    assert_blames("undefined-address", "`absent`, which nothing defines", &["absent as"]);
}

#[test]
fn an_undefined_static() {
    assert_blames("undefined-static", "`MISSING`, which nothing defines", &["(MISSING)"]);
}

#[test]
fn a_variadic_call() {
    assert_blames("variadic-call", "variadic", &["printf(c"]);
}

/// LLVM leaves such calls in code that never runs, so the link cannot refuse them.
#[test]
fn a_call_with_the_wrong_signature_faults_when_it_runs() {
    let built = builder("refused_construct").feature("wrong-signature").build().unwrap();
    let kernel = Kernel::of(&built);
    let place = Source::of("refused_construct").place("main_with_arguments(1, 2)");
    assert_says(&kernel.fails(&mut kernel.load()).to_string(), &["aborted", &place]);
}

#[test]
fn a_static_in_an_unknown_section() {
    assert_blames("unknown-section", "unknown section `.mram.mine`", &["&ASTRAY"]);
}

#[test]
fn inlined_code_shows_its_own_line_and_its_callers() {
    assert_blames("inlined", "`absent`", &["absent(2)", "black_box(wrapper())"]);
}

#[test]
fn a_dynamic_library() {
    assert_says(&report("native-library"), &["`crypto`", "dynamic libraries"]);
}

#[test]
fn a_variable_named_like_a_symbol_of_the_loader() {
    for (feature, name) in [
        ("tasklets-symbol", "`NR_TASKLETS`"),
        ("heap-symbol", "`__sys_used_mram_end`"),
        ("patched-symbol", "`error_storage`"),
    ] {
        assert_says(&refusal(builder("refused_name").feature(feature)), &[name]);
    }
}
