//! Replaces the panic functions of `core` by markers, before the optimiser sees them.
//!
//! A marker becomes one `fault` instruction and a record for the host. What it does not take, such
//! as the values of a message and the code that would format them, is dead and disappears.

use std::fmt::Write;

use dpu_isa::executable::metadata::PanicKind;
use itertools::Itertools;

use crate::llvm::{Linkage, Module, Opcode, TypeKind, Value, ValueKind};
use crate::symbol;

const MARKERS: &[(PanicKind, &str)] = &[
    (PanicKind::Format, "dpu.panic.format"),
    (PanicKind::Bounds, "dpu.panic.bounds"),
    (PanicKind::SliceRange, "dpu.panic.slice_range"),
    (PanicKind::StrRange, "dpu.panic.str_range"),
    (PanicKind::LengthMismatch, "dpu.panic.length_mismatch"),
    (PanicKind::Expect, "dpu.panic.expect"),
    (PanicKind::Assert, "dpu.panic.assert"),
];

/// The kind of panic that a call of this function marks.
pub fn panic_kind(function: &str) -> Option<PanicKind> {
    MARKERS.iter().find(|(_, name)| *name == function).map(|&(kind, _)| kind)
}

/// The markers, and `dpu.tag`: the second word of a `fmt::Arguments`, if that is a length.
const PRELUDE: &str = "
declare void @dpu.panic.format(ptr, i32, ptr) #0
declare void @dpu.panic.bounds(i32, i32, ptr) #0
declare void @dpu.panic.slice_range(i32, i32, i32, ptr) #0
declare void @dpu.panic.str_range(i32, i32, ptr) #0
declare void @dpu.panic.length_mismatch(i32, i32, ptr) #0
declare void @dpu.panic.expect(ptr, i32, ptr) #0
declare void @dpu.panic.assert(i8, ptr, i32, ptr) #0
attributes #0 = { cold noreturn nounwind nomerge }

define linkonce_odr i32 @dpu.tag(ptr %arguments) alwaysinline {
  %word = ptrtoint ptr %arguments to i32
  %is_length = trunc i32 %word to i1
  %tag = select i1 %is_length, i32 %word, i32 0
  ret i32 %tag
}
";

const FORMAT: &str = "%tag = call i32 @dpu.tag(ptr %1)
  call void @dpu.panic.format(ptr %0, i32 %tag, ptr %location)";

/// Messages without values stay markers; the rest go to the runtime's formatter.
const FORMAT_ON_DEVICE: &str = "%tag = call i32 @dpu.tag(ptr %1)
  %has_values = icmp eq i32 %tag, 0
  br i1 %has_values, label %values, label %text
values:
  call void @dpu.format_on_device(ptr %0, ptr %1, ptr %location)
  unreachable
text:
  call void @dpu.panic.format(ptr %0, i32 %tag, ptr %location)";

/// A function of `core`, the number of its parameters before the location, and its new body.
type Replacement = (&'static str, usize, &'static str);

const ALWAYS: &[Replacement] = &[
    (
        "core::panicking::panic_bounds_check",
        2,
        "call void @dpu.panic.bounds(i32 %0, i32 %1, ptr %location)",
    ),
    (
        "core::slice::index::slice_index_fail",
        3,
        "call void @dpu.panic.slice_range(i32 %0, i32 %1, i32 %2, ptr %location)",
    ),
    (
        "core::str::slice_error_fail",
        4,
        "call void @dpu.panic.str_range(i32 %2, i32 %3, ptr %location)",
    ),
    (
        "core::slice::copy_from_slice_impl::len_mismatch_fail",
        2,
        "call void @dpu.panic.length_mismatch(i32 %0, i32 %1, ptr %location)",
    ),
    (
        "core::option::expect_failed",
        2,
        "%twice = shl i32 %1, 1
  %tag = or i32 %twice, 1
  call void @dpu.panic.format(ptr %0, i32 %tag, ptr %location)",
    ),
];

const WITHOUT_VALUES: &[Replacement] = &[
    ("core::panicking::panic_fmt", 2, FORMAT),
    ("core::panicking::panic_nounwind_fmt", 3, FORMAT),
    (
        "core::result::unwrap_failed",
        4,
        "call void @dpu.panic.expect(ptr %0, i32 %1, ptr %location)",
    ),
    (
        "core::panicking::assert_failed_inner",
        7,
        "%tag = call i32 @dpu.tag(ptr %6)
  call void @dpu.panic.assert(i8 %0, ptr %5, i32 %tag, ptr %location)",
    ),
];

const WITH_VALUES: &[Replacement] = &[
    ("core::panicking::panic_fmt", 2, FORMAT_ON_DEVICE),
    ("core::panicking::panic_nounwind_fmt", 3, FORMAT),
];

/// LLVM assembly whose definitions override those in `module`.
pub fn replacements(module: &Module<'_>, with_values: bool) -> String {
    let Some(runtime_hook) = module.global(symbol::PANIC) else {
        // The program has a panic handler of its own, which must see every panic.
        return String::new();
    };
    let formatter = module.global(symbol::PANIC_FORMAT).filter(|_| with_values);
    let table = ALWAYS.iter().chain(if formatter.is_some() { WITH_VALUES } else { WITHOUT_VALUES });
    let mut text = format!("{PRELUDE}{}", forward("dpu.format_on_device", formatter));

    // The runtime may declare the two words as integers or as pointers.
    let types = parameter_types(runtime_hook);
    if types.len() == 3 {
        let casts = types
            .iter()
            .enumerate()
            .map(|(i, ty)| format!("%word{i} = {}", cast(ty, &format!("%{i}"), "ptr")));
        let _ = writeln!(
            text,
            "define void @{}({}) alwaysinline {{\nentry:\n  {}\n  %tag = call i32 @dpu.tag(ptr %word1)
  call void @dpu.panic.format(ptr %word0, i32 %tag, ptr %word2)\n  unreachable\n}}",
            symbol::PANIC,
            types.iter().format(", "),
            casts.format("\n  "),
        );
    }

    // A function that rustc's own LTO has made private may have lost parameters, so it stays.
    let is_public = |function: &Value<'_>| {
        function.kind() == ValueKind::Function && !function.name().contains(symbol::PRIVATE_MARK)
    };
    for function in
        module.globals().filter(is_public).filter(|function| function.has_attribute("noreturn"))
    {
        let (path, types) = (symbol::demangle(&function.name()), parameter_types(function));
        if let Some((_, count, body)) =
            table.clone().find(|(name, count, _)| *name == path && count + 1 == types.len())
        {
            let parameters = types[..*count].iter().format(", ");
            let name = function.name();
            let _ = writeln!(
                text,
                "define void @\"{name}\"({parameters}, ptr %location) alwaysinline {{\nentry:\n  {body}\n  unreachable\n}}"
            );
            function.set_linkage(if function.is_declaration() {
                Linkage::External
            } else {
                Linkage::LinkOnce
            });
        }
    }
    text
}

/// A function of three pointers that passes them on to `target`, whatever its words' types.
fn forward(name: &str, target: Option<Value<'_>>) -> String {
    let Some(target) = target else { return String::new() };
    let (symbol, types) = (target.name(), parameter_types(target));
    let casts = types
        .iter()
        .enumerate()
        .map(|(i, ty)| format!("%word{i} = {}", cast("ptr", &format!("%{i}"), ty)));
    let arguments = types.iter().enumerate().map(|(i, ty)| format!("{ty} %word{i}"));
    format!(
        "declare void @{symbol}({})\ndefine void @{name}(ptr, ptr, ptr) alwaysinline {{\nentry:\n  {}
  call void @{symbol}({})\n  unreachable\n}}\n",
        types.iter().format(", "),
        casts.format("\n  "),
        arguments.format(", "),
    )
}

fn cast(from: &str, value: &str, to: &str) -> String {
    let operation = match (from, to) {
        _ if from == to => "bitcast",
        ("ptr", _) => "ptrtoint",
        _ => "inttoptr",
    };
    format!("{operation} {from} {value} to {to}")
}

fn parameter_types(function: Value<'_>) -> Vec<String> {
    match function.content_type().kind() {
        TypeKind::Function { params, .. } => params.iter().map(ToString::to_string).collect(),
        _ => Vec::new(),
    }
}

/// Inlines the wrappers around the replaced functions, so that each panic gets its own marker
/// with constant operands. Those that go on to format values stay calls.
pub fn inline_wrappers(module: &Module<'_>, with_values: bool) {
    let is_wrapper = |path: &str| {
        let passes_values =
            path.starts_with("core::panicking::assert_") || path.starts_with("core::cell::panic_");
        path.starts_with("core::panicking::panic")
            || path == "core::option::unwrap_failed"
            || (passes_values && !with_values)
    };
    let functions = || module.globals().filter(|global| global.kind() == ValueKind::Function);
    for function in functions()
        .filter(|function| function.has_attribute("noreturn") && !function.is_declaration())
    {
        if is_wrapper(&symbol::demangle(&function.name())) {
            function.remove_attribute("noinline");
            function.add_attribute("alwaysinline");
        }
    }
    // rustc repeats `noinline` on each call, where it would win.
    let calls = functions().flat_map(Value::blocks).flat_map(|block| block.instructions());
    for call in calls.filter(|instruction| instruction.opcode() == Opcode::Call) {
        if call.callee().kind() == ValueKind::Function
            && call.callee().has_attribute("alwaysinline")
        {
            call.remove_call_attribute("noinline");
        }
    }
}
