//! From a word to the only instruction that it could be. Nothing here looks at unused bits.

use super::conditions::{Class, SAFE_POINTER, Shapes};
use super::fields::*;
use super::opcodes as opcode;
use crate::{
    Access, AluOp, BitOp, Dest, Instruction, Jump, Load, Operand, Pair, Pc, Reg, Shape, Size,
    Source, Stored, UnaryOp,
};

pub fn candidate(word: u64) -> Option<Instruction> {
    let word = Word(word);
    if word.has(l::MARK) {
        word.group_l()
    } else if word.get(T) == m::GROUP {
        word.group_m()
    } else if word.get(C_TOP) == ABSENT {
        word.group_a()
    } else if let Some(source) = word.b() {
        word.group_v(source)
    } else {
        word.group_w()
    }
}

#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    fn group_w(self) -> Option<Instruction> {
        let op = opcode::WIDE.operation(self.get(T))?;
        let a = self.a();
        let dest = dest_from_code(self.get(C), op == AluOp::And && a.reg().is_none());
        Some(Instruction::Alu { op, dest, a, b: self.immediate(IMM32), shape: Shape::Plain })
    }

    fn group_v(self, source: Reg) -> Option<Instruction> {
        let (op, dest, immediate) = match self.get(v::KIND) {
            v::ZERO_KIND => {
                (opcode::WIDE.operation(self.get(v::ZERO_OPERATION))?, Dest::Zero, v::ZERO_IMM)
            }
            kind => {
                let dest = dest_from_code(self.get(C), true);
                (opcode::WIDE_INTO_PAIR.operation(kind)?, dest, v::PAIR_IMM)
            }
        };
        let b = self.immediate(immediate);
        Some(Instruction::Alu { op, dest, a: source.into(), b, shape: Shape::Plain })
    }

    fn group_a(self) -> Option<Instruction> {
        let dest = dest_from_code(self.get(a::DEST), self.has(a::DEST_IS_PAIR));
        if self.get(a::CONDITION) == SAFE_POINTER {
            return self.safe_arithmetic(dest);
        }
        let code = self.get(F_TOP);
        // From `sub` upward, the middle bit of the opcode is a condition bit.
        let (code, condition) =
            if code & 0b100 == 0 { (code, a::CONDITION) } else { (code & 0b101, a::SUB_CONDITION) };
        let op = match self.b() {
            Some(reg) if (code, self.get(X)) == (opcode::a::TIME_F_TOP, opcode::a::TIME_X) => {
                let configuration = (self.get(A) == opcode::a::TIME_CFG_A).then_some(reg);
                let shape = self.shape(Shapes::without_set(Class::TIME), K)?;
                return Some(Instruction::Time { dest, configuration, shape });
            }
            Some(_) if self.get(X) != opcode::a::ARITHMETIC_X => {
                opcode::a::MULTIPLY.operation(self.get(X))?
            }
            _ => opcode::a::ARITHMETIC.operation(code)?,
        };
        let shape = self.shape(opcode::arithmetic_shapes(op), condition)?;
        Some(self.alu(op, dest, shape, a::immediate(dest, shape)))
    }

    fn safe_arithmetic(self, dest: Dest) -> Option<Instruction> {
        let Dest::Reg(dest) = dest else { return None };
        let (a, b) = match self.b() {
            Some(first) => (first.into(), Operand::Reg(self.a().reg()?)),
            None => (self.a(), self.immediate(IMM24)),
        };
        Some(Instruction::SafeArithmetic { subtract: self.has(F_TOP), dest, a, b })
    }

    fn group_l(self) -> Option<Instruction> {
        let dest = dest_from_code(self.get(C), self.has(l::DEST_IS_PAIR));
        let f = self.get(F);
        match self.b() {
            None if f == opcode::l::SATS_F => self.unary(UnaryOp::Sats, dest),
            None if f == opcode::l::UNARY_F => {
                self.unary(opcode::l::UNARY.operation(self.get(X))?, dest)
            }
            None if f & !0b11 == opcode::l::CONSTANT_SHIFT_F => {
                let count = Operand::Imm(self.shift_count().into());
                self.shift(l::CONSTANT_SHIFT_OPERATION, dest, count, Class::CONSTANT_SHIFT)
            }
            None => self.logic(f, dest),
            Some(b) if self.has(B_IS_PAIR) => self.pair_operation(b.pair()),
            Some(_) if f == opcode::l::LOGIC_F => self.logic(self.get(X), dest),
            Some(b) if f & !0b10 == opcode::l::SHIFT_F => {
                self.shift(X, dest, Operand::Reg(b), Class::SHIFT)
            }
            Some(b) if f == opcode::l::CMPB4_F => Some(Instruction::Alu {
                op: AluOp::Cmpb4,
                dest,
                a: self.a(),
                b: Operand::Reg(b),
                shape: self.shape(Shapes::with_set(Class::LOGIC), K)?,
            }),
            Some(base) => Some(Instruction::ShiftAdd {
                op: opcode::l::SHIFT_ADD.operation(self.get(F_TOP))?,
                dest,
                base,
                a: self.a(),
                shift: self.shift_count(),
                shape: self.shape(Shapes::without_set(Class::SHIFT_ADD), K)?,
            }),
        }
    }

    fn logic(self, code: u32, dest: Dest) -> Option<Instruction> {
        let shape = self.shape(Shapes::with_set(Class::LOGIC), K)?;
        let immediate = l::immediate(dest, shape);
        if code == opcode::l::CALL {
            let b = self.b().map_or(Operand::Imm(self.get(immediate).cast_signed()), Operand::Reg);
            return Some(Instruction::Call { link: dest, a: self.a(), b });
        }
        Some(self.alu(opcode::l::LOGIC.operation(code)?, dest, shape, immediate))
    }

    fn shift(self, code: Field, dest: Dest, count: Operand, class: Class) -> Option<Instruction> {
        let op = opcode::l::SHIFT.operation(self.get(code))?;
        let shape = self.shape(Shapes::with_set(class), l::SHIFT_CONDITION)?;
        Some(Instruction::Alu { op, dest, a: self.a(), b: count, shape })
    }

    fn unary(self, op: UnaryOp, dest: Dest) -> Option<Instruction> {
        let shape = self.shape(opcode::unary_shapes(op), K)?;
        Some(Instruction::Unary { op, dest, a: self.a(), shape })
    }

    fn pair_operation(self, source: Pair) -> Option<Instruction> {
        let dest = Pair::new(self.get(C) as u8)?;
        let code = self.get(F_TOP);
        Some(match opcode::l::STEP.operation(code) {
            Some(op) => {
                let jump = self.jump(opcode::step_class(op), K)?;
                Instruction::Step { op, dest, a: self.a(), source, shift: self.shift_count(), jump }
            }
            None => {
                let jump = self.jump(Class::MOVE_PAIR, K)?;
                Instruction::MovePair { swap: code == opcode::l::SWAPD_F_TOP, dest, source, jump }
            }
        })
    }

    fn group_m(self) -> Option<Instruction> {
        let accesses_wram =
            matches!(self.get(F_TOP), opcode::m::ACCESS_F_TOP | opcode::m::EXTENDED_ACCESS_F_TOP);
        match (self.get(C_TOP) == ABSENT, self.b()) {
            (false, None) => self.load(),
            (false, Some(mram)) => Some(Instruction::Dma {
                op: opcode::m::DMA.operation(self.get(P))?,
                wram: self.a(),
                mram,
                length: self.get(m::DMA_LENGTH) as u8,
            }),
            (true, _) if accesses_wram => self.store(),
            (true, _) if self.has(m::LOCK_MARK) => self.lock(),
            (true, _) => self.control(),
        }
    }

    fn load(self) -> Option<Instruction> {
        let dest = dest_from_code(self.get(C), self.is_extended_access());
        let load = match (self.size()?, self.has(m::SIGNED_LOAD)) {
            (Size::Byte, false) => Load::Lbu(dest),
            (Size::Byte, true) => Load::Lbs(dest),
            (Size::Half, false) => Load::Lhu(dest),
            (Size::Half, true) => Load::Lhs(dest),
            (Size::Word, _) => Load::Lw(dest),
            (Size::Double, _) => Load::Ld(Pair::new(self.get(C) as u8)?),
        };
        Some(Instruction::Load { load, access: self.access(IMM24) })
    }

    fn store(self) -> Option<Instruction> {
        let size = self.size()?;
        let immediate = m::stored(size).get_signed(self.0) as i16;
        let (value, offset) = match self.b() {
            Some(b) if self.has(B_IS_PAIR) => (Stored::Pair(b.pair()), m::STORE_OFFSET24),
            Some(b) => (Stored::Reg(b), m::STORE_OFFSET24),
            None if self.is_extended_access() => (Stored::Id(immediate), m::STORE_OFFSET12),
            None => (Stored::Imm(immediate), m::STORE_OFFSET12),
        };
        Some(Instruction::Store { size, access: self.access(offset), value })
    }

    fn lock(self) -> Option<Instruction> {
        let (op, jump) = match self.jump(Class::ACQUIRE, m::LOCK_CONDITION) {
            Some(jump) => (BitOp::Acquire, jump),
            None => (BitOp::Release, self.jump(Class::RELEASE, m::LOCK_CONDITION)?),
        };
        let offset = m::LOCK_OFFSET.get_signed(self.0) as i16;
        Some(Instruction::Bit { op, a: self.a(), offset, jump })
    }

    fn control(self) -> Option<Instruction> {
        let immediate = IMM24.get_signed(self.0);
        Some(match self.get(m::CONTROL) {
            opcode::m::FAULT => Instruction::Fault { code: immediate },
            opcode::m::STOP => Instruction::Stop { jump: self.jump(Class::RUN, K)? },
            opcode::m::TELL => match self.a() {
                Source::Reg(a) => Instruction::Tell { a, offset: immediate },
                Source::Constant(_) => Instruction::Nop,
            },
            code => Instruction::Bit {
                op: opcode::m::RUN.operation(code)?,
                a: self.a(),
                offset: IMM8.get_signed(self.0) as i16,
                jump: self.jump(Class::RUN, K)?,
            },
        })
    }

    fn get(self, field: Field) -> u32 {
        field.get(self.0)
    }

    fn has(self, field: Field) -> bool {
        self.get(field) != 0
    }

    fn a(self) -> Source {
        Source::new(self.get(A) as u8).expect("every 5-bit number is a register")
    }

    fn b(self) -> Option<Reg> {
        Reg::new(self.get(B) as u8)
    }

    fn immediate(self, field: Field) -> Operand {
        Operand::Imm(field.get_signed(self.0))
    }

    fn shift_count(self) -> u8 {
        self.get(SHIFT) as u8
    }

    fn size(self) -> Option<Size> {
        opcode::m::SIZE.operation(self.get(m::SIZE))
    }

    fn is_extended_access(self) -> bool {
        self.get(F_TOP) == opcode::m::EXTENDED_ACCESS_F_TOP
    }

    fn access(self, offset: Field) -> Access {
        Access {
            base: self.a(),
            offset: offset.get_signed(self.0),
            big_endian: self.has(m::BIG_ENDIAN),
            safe: self.has(m::SAFE),
        }
    }

    /// An operation of group A or L whose second source is a register or a short immediate.
    fn alu(self, op: AluOp, dest: Dest, shape: Shape, immediate: Field) -> Instruction {
        let (b, shape) = match self.b() {
            Some(b) => (Operand::Reg(b), shape),
            None if shape == Shape::Plain => (self.immediate(immediate), Shape::Short),
            None => (self.immediate(immediate), shape),
        };
        Instruction::Alu { op, dest, a: self.a(), b, shape }
    }

    fn shape(self, shapes: Shapes, condition: Field) -> Option<Shape> {
        match self.get(condition) {
            0 => Some(Shape::Plain),
            code => match shapes.set_condition(code) {
                Some(tested) => Some(Shape::Set(tested)),
                None => self.jump(shapes.jump, condition).map(Shape::Jump),
            },
        }
    }

    fn jump(self, class: Class, condition: Field) -> Option<Jump> {
        let condition = class.condition(self.get(condition))?;
        Some(Jump { condition, target: Pc(self.get(P) as u16) })
    }
}
