//! Wraps cases in the harness, as a kernel or as a native program.

use crate::Case;

/// The records fill 24 KiB of WRAM.
pub(crate) const RECORDS_PER_LAUNCH: usize = 256;

pub(crate) fn kernel(cases: &[&Case]) -> String {
    let harness = include_str!("../harness/kernel.rs");
    let records = format!("const RECORDS_PER_LAUNCH: usize = {RECORDS_PER_LAUNCH};");
    format!("#![no_std]\n#![no_main]\n{}\n{harness}\n{records}\n", common(cases))
}

pub(crate) fn native(cases: &[&Case]) -> String {
    format!("{}\n{}", common(cases), include_str!("../harness/native.rs"))
}

fn common(cases: &[&Case]) -> String {
    let mut modules = String::new();
    let mut arms = String::new();
    for (index, Case { name, source, function, parameters, .. }) in cases.iter().enumerate() {
        let arguments: String = (0..parameters.len())
            .map(|position| format!("Argument::from_bits(record.arguments[{position}]), "))
            .collect();
        modules += &format!(
            "// {name}
mod case_{index} {{
{source}
use super::*;
#[inline(never)]
pub fn run_record(record: &mut Record) {{
    {function}({arguments}).store(&mut record.result)
}}
}}

"
        );
        arms += &format!("        {index} => case_{index}::run_record(record),\n");
    }
    format!(
        "#![allow(warnings, overflowing_literals, arithmetic_overflow, unconditional_panic)]

{modules}fn run_case(case: u32, record: &mut Record) {{
    match case {{
{arms}        _ => {{}}
    }}
}}

{}",
        include_str!("../harness/common.rs")
    )
}
