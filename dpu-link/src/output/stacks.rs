//! Sizes the stacks from the call graph, and puts them after the statics.

use std::ops::Range;

use dpu_isa::executable::metadata::Stack;

use crate::compile::Compiler;
use crate::error::Result;
use crate::place::Placement;
use crate::room::Shortage;

/// What each tasklet gets in a program that may recurse.
#[derive(Clone, Copy)]
pub struct StackRequest {
    /// `None` asks for all that is left of WRAM, or for half of that beside a heap.
    pub bytes: Option<u32>,
    /// At least this much more than its calls need without recursion.
    pub spare: u32,
}

pub struct Stacks {
    pub addresses: Range<u32>,
    /// How far above its stack's base a tasklet's stack pointer starts.
    pub start_offset: u32,
    pub description: Stack,
    wram_end: u32,
}

impl Stacks {
    pub fn new(
        compiler: &Compiler<'_>,
        placement: &Placement,
        request: StackRequest,
    ) -> Result<Self> {
        let (align, tasklets, capacity) =
            (compiler.stack_align(), placement.system.tasklets, compiler.chip.wram_bytes());
        let start = placement.host.addresses.end.next_multiple_of(align);
        let start_offset = compiler.functions[compiler.entry].stack_bytes.next_multiple_of(align);
        let mut description = Stack::default();
        description.recursive = compiler.graph.has_recursion();
        description.deepest_chain = compiler.deepest_chain(compiler.entry);

        let has_heap = placement.free_wram.is_some();
        let wanted = match request.bytes {
            _ if !description.recursive => 0,
            Some(bytes) => u64::from(bytes).next_multiple_of(align.into()),
            None => {
                let fixed = if has_heap { start_offset } else { 0 };
                let spare = (capacity.saturating_sub(start) / tasklets).saturating_sub(fixed);
                u64::from((fixed + if has_heap { spare / 2 } else { spare }) / align * align)
            }
        };
        let spare = if description.recursive { request.spare.next_multiple_of(align) } else { 0 };
        let bytes = wanted.max((start_offset + spare).into());
        let end = u64::from(start) + bytes * u64::from(tasklets);
        if let Some(shortage) = Shortage::of_bytes("WRAM", end, capacity) {
            let statics = placement.data.statics.iter().chain(&placement.host.statics).copied();
            return Err(shortage
                .with_stacks(bytes, tasklets, &description.deepest_chain)
                .with_statics(compiler.program, statics)
                .into());
        }
        description.bytes = bytes as u32;
        Ok(Self { addresses: start..end as u32, start_offset, description, wram_end: capacity })
    }

    /// Fills the stack table, the limits and the bounds of what is left in the image of WRAM.
    pub fn write_tables(&self, placement: &Placement, wram: &mut [u8]) {
        let system = &placement.system;
        let mut write = |address: u32, word: u32| {
            wram[address as usize..][..4].copy_from_slice(&word.to_le_bytes())
        };
        if let Some(bounds) = placement.free_wram {
            write(bounds, self.addresses.end);
            write(bounds + 4, self.wram_end);
        }
        for tasklet in 0..system.tasklets {
            let (size, entry) = (self.description.bytes, system.stack_table + 8 * tasklet);
            let base = self.addresses.start + tasklet * size;
            write(entry, size);
            write(entry + 4, base);
            system
                .stack_limits
                .into_iter()
                .for_each(|limits| write(limits + 4 * tasklet, base + size));
        }
    }
}
