//! Walks a tasklet's stack by the call-frame information of this SDK's linker. The vendor's is not
//! standard, and cannot be read this way.

use dpu_isa::{Reg, executable::Executable};
use gimli::{
    BaseAddresses, CfaRule, DebugFrame, EndianSlice, LittleEndian, Register, RegisterRule,
    UnwindContext, UnwindSection,
};

use crate::{Pc, backend::Registers};

/// The call instructions that led to `pc`, innermost first, as far as they can be found.
pub(crate) fn callers(
    executable: &Executable,
    pc: Pc,
    registers: Registers,
    wram: &[u8],
) -> Vec<Pc> {
    let mut table =
        DebugFrame::new(executable.section(".debug_frame").unwrap_or_default(), LittleEndian);
    table.set_address_size(4);
    let mut walk =
        Walk { table, context: UnwindContext::new(), wram, pc, registers: registers.map(Some) };
    // Each call keeps a return address, so only a damaged stack leads any further.
    std::iter::from_fn(|| walk.leave_function()).take(wram.len() / size_of::<u32>()).collect()
}

struct Walk<'a> {
    table: DebugFrame<EndianSlice<'a, LittleEndian>>,
    context: UnwindContext<usize>,
    wram: &'a [u8],
    pc: Pc,
    registers: [Option<u32>; Reg::COUNT as usize],
}

impl Walk<'_> {
    fn leave_function(&mut self) -> Option<Pc> {
        let (bases, address) = (BaseAddresses::default(), self.pc.elf_address().into());
        let row = self
            .table
            .unwind_info_for_address(
                &bases,
                &mut self.context,
                address,
                DebugFrame::cie_from_offset,
            )
            .ok()?;
        let inner = self.registers;
        let value = |register: Register| *inner.get(usize::from(register.0))?;
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
        let cfa = value(register)?.wrapping_add(offset as u32);
        for (number, outer) in (0..).zip(&mut self.registers) {
            *outer = match row.register(Register(number)) {
                None | Some(RegisterRule::SameValue) => *outer,
                Some(RegisterRule::Register(other)) => value(other),
                Some(RegisterRule::ValOffset(offset)) => Some(cfa.wrapping_add(offset as u32)),
                Some(RegisterRule::Offset(offset)) => {
                    let saved = self.wram.get(cfa.wrapping_add(offset as u32) as usize..);
                    saved.and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes)
                }
                Some(_) => None,
            };
        }
        let return_index = self.registers[usize::from(Reg::LINK.number())]?;
        let call = Pc(u16::try_from(return_index).ok()?.checked_sub(1)?);
        let moved = (call, self.registers) != (self.pc, inner);
        self.pc = call;
        moved.then_some(call)
    }
}
