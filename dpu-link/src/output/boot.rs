//! The code at instruction 0. It assumes nothing of registers, flags or unloaded memory.

use dpu_isa::executable::abi::{ATOMIC_BASE, fault_code};

use super::stacks::Stacks;
use crate::ir::{Program, Space};
use crate::place::{Placement, System};

/// How many instructions follow the `stop` at which finished tasklets rest.
pub const AFTER_END: u32 = 1;

/// Assembly text that refers to `main`.
pub fn source(program: &Program, placement: &Placement, stacks: &Stacks) -> String {
    let System { tasklets, running, stack_table, .. } = placement.system;
    let mut lines = Vec::new();
    if tasklets > 1 {
        lines.push("jnz id, start_next".to_owned());
    }
    // Frames and locks of an unfinished launch were abandoned, so no safe code may run after it.
    for address in (running..running + tasklets).step_by(8) {
        lines.push(format!("ld d0, zero, {address}; or zero, r0, r1, nz, unfinished"));
    }
    lines.extend(release_atomic_bits(placement));
    // The check has left 0 in d0.
    for id in placement
        .host
        .statics
        .iter()
        .copied()
        .filter(|&id| program.data[id].space == Space::HostPerLaunch)
    {
        let start = placement.addresses[id];
        lines.extend(
            (start..start + program.data[id].size)
                .step_by(8)
                .map(|address| format!("sd zero, {address}, d0")),
        );
    }
    lines.push(format!("sb zero, {running}, 1"));
    if tasklets > 1 {
        // A tasklet is marked by the one that boots it, so there is no moment when none is marked.
        lines.push(format!(
            "start_next: jeq id, {}, run; sb id, {}, 1; boot id, 1",
            tasklets - 1,
            running + 1
        ));
    }
    lines.push(format!("run: lw r22, id8, {}", stack_table + 4));
    if stacks.start_offset > 0 {
        lines.push(format!("add r22, r22, {}", stacks.start_offset));
    }
    lines.push(format!("call r23, main; sb id, {running}, 0"));
    lines.push(format!("end: stop true, end; unfinished: fault {}", fault_code::UNFINISHED_LAUNCH));
    lines.join("\n")
}

/// Loading leaves the bits as an earlier program had them. Later launches keep them as they are.
fn release_atomic_bits(placement: &Placement) -> Option<String> {
    let (bits, booted) = (&placement.atomic_bits.addresses, placement.system.booted);
    let first = bits.start - ATOMIC_BASE;
    let release = match bits.len() {
        0 => return None,
        1 => format!("release zero, {first}, nz, .+1"),
        count => format!(
            "move r2, {}; 1: release r2, {first}, nz, .+1; add r2, r2, -1, pl, 1b",
            count - 1
        ),
    };
    Some(format!(
        "lw r2, zero, {booted}; jnz r2, released; {release}; sw zero, {booted}, 1; released:"
    ))
}
