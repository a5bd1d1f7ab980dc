//! Walks a tasklet's stack.

use dpu_isa::{
    AluOp, Dest, Instruction, Reg,
    executable::{Executable, SymbolKind},
};
use gimli::{
    BaseAddresses, CfaRule, DebugFrame, EndianSlice, LittleEndian, Register, RegisterRule,
    UnwindContext, UnwindSection,
};

use crate::{Pc, backend::Registers};

/// The call instructions that led to `pc`, innermost first, as far as the call-frame information of
/// this SDK's linker shows them.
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

/// The same for the vendor's compiler, whose call-frame information is not standard. A function of
/// its that has raised the stack pointer keeps the return address and the old pointer just below.
pub(crate) fn vendors_callers(
    executable: &Executable,
    mut pc: Pc,
    registers: Registers,
    wram: &[u8],
) -> Vec<Pc> {
    let (code, _) = executable.section(".text").unwrap_or_default().as_chunks();
    let instruction =
        |index: u16| Instruction::decode(u64::from_le_bytes(*code.get(usize::from(index))?)).ok();
    let word = |address: u32| {
        wram.get(address as usize..)?.first_chunk().map(|&it| u32::from_le_bytes(it))
    };
    let [mut stack, link] = [Reg::STACK, Reg::LINK].map(|reg| registers[usize::from(reg.number())]);
    let mut link = Some(link);
    let leave_function = || {
        let function = executable.symbols().iter().find(|symbol| {
            symbol.kind == SymbolKind::Function
                && pc.elf_address().wrapping_sub(symbol.value) < symbol.size
        })?;
        let has_frame =
            (Pc::from_elf_address(function.value)?.0..pc.0).filter_map(instruction).any(|it| {
                matches!(it, Instruction::Alu { op: AluOp::Add, dest: Dest::Reg(Reg::STACK), .. })
            });
        let is_leaving = matches!(instruction(pc.0)?, Instruction::Call { link: Dest::Zero, a, .. } if a.reg() == Some(Reg::LINK));
        if has_frame && !is_leaving {
            link = word(stack.checked_sub(8)?);
            stack = word(stack - 4).filter(|&outer| outer < stack)?;
        }
        pc = Pc(u16::try_from(link.take()?).ok()?.checked_sub(1)?);
        matches!(instruction(pc.0)?, Instruction::Call { link: Dest::Reg(Reg::LINK), .. })
            .then_some(pc)
    };
    std::iter::from_fn(leave_function).collect()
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
