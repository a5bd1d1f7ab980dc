//! Instructions as values. Each valid word has exactly one such value, and the other way round;
//! a value whose combination of operands the hardware lacks fails to encode.

use crate::executable::abi::{INSTRUCTION_BYTES, IRAM_BASE};
use crate::{Condition, Dest, Pair, Reg, Source};

/// An instruction index in IRAM. Jump targets, return addresses and function pointers are these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pc(pub u16);

impl Pc {
    /// The address by which symbols, segments and DWARF name this instruction.
    pub const fn elf_address(self) -> u32 {
        IRAM_BASE + self.0 as u32 * INSTRUCTION_BYTES
    }

    /// The instruction that starts at this ELF address, if one can.
    pub fn from_elf_address(address: u32) -> Option<Self> {
        let offset = address.checked_sub(IRAM_BASE)?;
        let index = u16::try_from(offset / INSTRUCTION_BYTES).ok()?;
        offset.is_multiple_of(INSTRUCTION_BYTES).then_some(Self(index))
    }
}

/// A conditional jump that rides on another instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Jump {
    /// When it is taken.
    pub condition: Condition,
    /// Where it goes.
    pub target: Pc,
}

impl Jump {
    /// What an instruction holds when its text names no condition.
    pub const NEVER: Self = Self { condition: Condition::False, target: Pc(0) };
}

/// What an ALU instruction does with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Writes it. An immediate has 32 bits, or is a shift count.
    Plain,
    /// Writes it, in the encoding whose text ends in `false`. The immediate has 24 bits or a few more.
    Short,
    /// Writes 1 if the condition holds, else 0.
    Set(Condition),
    /// Writes it, then jumps if the condition holds.
    Jump(Jump),
}

/// A second source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A general register.
    Reg(Reg),
    /// An immediate.
    Imm(i32),
}

/// An operation on `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the mnemonics")]
pub enum AluOp {
    Add,
    Addc,
    Sub,
    Subc,
    /// `b - a`. With an immediate it is written `sub rc, imm, ra`.
    Rsub,
    /// `b - a` with carry. With an immediate it is written `subc rc, imm, ra`.
    Rsubc,
    And,
    Andn,
    Nand,
    Or,
    Orn,
    Nor,
    Xor,
    Nxor,
    Hash,
    Cmpb4,
    Lsl,
    Lslx,
    Lsl1,
    Lsl1x,
    Lsr,
    Lsrx,
    Lsr1,
    Lsr1x,
    Asr,
    Rol,
    Ror,
    /// A byte of `a` times a byte of `b`.
    Mul(Factor, Factor),
}

/// Which byte of a register a multiplication reads, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Factor {
    /// Bits 7:0, unsigned.
    Ul,
    /// Bits 15:8, unsigned.
    Uh,
    /// Bits 7:0, signed.
    Sl,
    /// Bits 15:8, signed.
    Sh,
}

/// An operation on `a` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the mnemonics")]
pub enum UnaryOp {
    Cao,
    Clo,
    Cls,
    Clz,
    Extub,
    Extsb,
    Extuh,
    Extsh,
    Sats,
}

/// A shift whose result is added to, or taken from, another register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the mnemonics")]
pub enum ShiftAddOp {
    RolAdd,
    LsrAdd,
    LslAdd,
    LslSub,
}

/// One step of a long operation on a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepOp {
    /// `mul_step`.
    Mul,
    /// `div_step`.
    Div,
}

/// What a load reads, and where it puts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the mnemonics")]
pub enum Load {
    Lbu(Dest),
    Lbs(Dest),
    Lhu(Dest),
    Lhs(Dest),
    Lw(Dest),
    Ld(Pair),
}

/// The size of a memory access. The discriminant is the base-2 logarithm of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    /// 1 byte.
    Byte,
    /// 2 bytes.
    Half,
    /// 4 bytes.
    Word,
    /// 8 bytes.
    Double,
}

impl Size {
    /// The size in bytes.
    pub const fn bytes(self) -> u32 {
        1 << self as u32
    }
}

/// What a store writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stored {
    /// The low bytes of a register.
    Reg(Reg),
    /// A pair, for `sd`.
    Pair(Pair),
    /// A sign-extended immediate; for `sb` it is in `-128..=127`.
    Imm(i16),
    /// The same, with the tasklet's index ORed in (`*_id`).
    Id(i16),
}

/// The WRAM location of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The base register.
    pub base: Source,
    /// Added to the base.
    pub offset: i32,
    /// `!big`: the bytes are reversed.
    pub big_endian: bool,
    /// The base is a safe pointer.
    pub safe: bool,
}

impl Access {
    /// An ordinary little-endian access.
    pub fn new(base: impl Into<Source>, offset: i32) -> Self {
        Self { base: base.into(), offset, big_endian: false, safe: false }
    }
}

/// The direction of a DMA transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DmaOp {
    /// MRAM to WRAM.
    Ldma,
    /// MRAM to IRAM.
    Ldmai,
    /// WRAM to MRAM.
    Sdma,
}

/// An operation on an atomic bit or a RUN bit, whose result is the bit's previous value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the mnemonics")]
pub enum BitOp {
    Acquire,
    Release,
    Boot,
    Resume,
    ClrRun,
    ReadRun,
}

/// One DPU instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum Instruction {
    /// `dest = a op b`.
    Alu { op: AluOp, dest: Dest, a: Source, b: Operand, shape: Shape },
    /// `dest = op a`.
    Unary { op: UnaryOp, dest: Dest, a: Source, shape: Shape },
    /// `dest = base ± (a shifted)`, in the plain or the jump shape.
    ShiftAdd { op: ShiftAddOp, dest: Dest, base: Reg, a: Source, shift: u8, shape: Shape },
    /// `mul_step` or `div_step`, written `dest, a, source, shift`.
    Step { op: StepOp, dest: Pair, a: Source, source: Pair, shift: u8, jump: Jump },
    /// `movd`, or `swapd` if `swap`.
    MovePair { swap: bool, dest: Pair, source: Pair, jump: Jump },
    /// `dest = a ± b` on safe pointers, with the operands in the order of the text.
    SafeArithmetic { subtract: bool, dest: Reg, a: Source, b: Operand },
    /// `link = pc + 1; pc = a + b`. With the link `zero` it is written `jump`.
    Call { link: Dest, a: Source, b: Operand },
    /// A load from WRAM.
    Load { load: Load, access: Access },
    /// A store to WRAM.
    Store { size: Size, access: Access, value: Stored },
    /// A transfer of `8 * (length + 1)` bytes, when the top byte of `wram` is 0.
    Dma { op: DmaOp, wram: Source, mram: Reg, length: u8 },
    /// An operation on the bit numbered `a + offset`.
    Bit { op: BitOp, a: Source, offset: i16, jump: Jump },
    /// Stops this tasklet; the jump says where it resumes.
    Stop { jump: Jump },
    /// `time`, or with a configuration `time_cfg`; in the plain or the jump shape.
    Time { dest: Dest, configuration: Option<Reg>, shape: Shape },
    /// Halts the DPU with a 24-bit code.
    Fault { code: i32 },
    /// Trace output, in the vendor's simulator only.
    Tell { a: Reg, offset: i32 },
    /// Does nothing.
    Nop,
}
