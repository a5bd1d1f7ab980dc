//! The mnemonic of each operation, for printer and parser alike.

use crate::{AluOp, BitOp, Condition, DmaOp, Factor, ShiftAddOp, Size, StepOp, UnaryOp};

pub struct Names<T: 'static>(&'static [(T, &'static str)]);

impl<T: Copy + PartialEq> Names<T> {
    pub fn name(&self, value: T) -> Option<&'static str> {
        self.0.iter().find(|entry| entry.0 == value).map(|entry| entry.1)
    }

    /// The name, from a table that lists every value that can reach it.
    pub fn name_of_any(&self, value: T) -> &'static str {
        self.name(value).expect("the table is complete")
    }

    pub fn value(&self, name: &str) -> Option<T> {
        self.0.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }
}

const ALU: Names<AluOp> = {
    use AluOp::*;
    Names(&[
        (Add, "add"),
        (Addc, "addc"),
        (Sub, "sub"),
        (Subc, "subc"),
        (Rsub, "rsub"),
        (Rsubc, "rsubc"),
        (And, "and"),
        (Andn, "andn"),
        (Nand, "nand"),
        (Or, "or"),
        (Orn, "orn"),
        (Nor, "nor"),
        (Xor, "xor"),
        (Nxor, "nxor"),
        (Hash, "hash"),
        (Cmpb4, "cmpb4"),
        (Lsl, "lsl"),
        (Lslx, "lslx"),
        (Lsl1, "lsl1"),
        (Lsl1x, "lsl1x"),
        (Lsr, "lsr"),
        (Lsrx, "lsrx"),
        (Lsr1, "lsr1"),
        (Lsr1x, "lsr1x"),
        (Asr, "asr"),
        (Rol, "rol"),
        (Ror, "ror"),
    ])
};

const FACTOR: Names<Factor> = {
    use Factor::*;
    Names(&[(Ul, "ul"), (Uh, "uh"), (Sl, "sl"), (Sh, "sh")])
};

pub const UNARY: Names<UnaryOp> = {
    use UnaryOp::*;
    Names(&[
        (Cao, "cao"),
        (Clo, "clo"),
        (Cls, "cls"),
        (Clz, "clz"),
        (Extub, "extub"),
        (Extsb, "extsb"),
        (Extuh, "extuh"),
        (Extsh, "extsh"),
        (Sats, "sats"),
    ])
};

pub const SHIFT_ADD: Names<ShiftAddOp> = {
    use ShiftAddOp::*;
    Names(&[(RolAdd, "rol_add"), (LsrAdd, "lsr_add"), (LslAdd, "lsl_add"), (LslSub, "lsl_sub")])
};

pub const STEP: Names<StepOp> = Names(&[(StepOp::Mul, "mul_step"), (StepOp::Div, "div_step")]);

pub const DMA: Names<DmaOp> = {
    use DmaOp::*;
    Names(&[(Ldma, "ldma"), (Ldmai, "ldmai"), (Sdma, "sdma")])
};

pub const BIT: Names<BitOp> = {
    use BitOp::*;
    Names(&[
        (Acquire, "acquire"),
        (Release, "release"),
        (Boot, "boot"),
        (Resume, "resume"),
        (ClrRun, "clr_run"),
        (ReadRun, "read_run"),
    ])
};

pub const STORE: Names<Size> =
    Names(&[(Size::Byte, "sb"), (Size::Half, "sh"), (Size::Word, "sw"), (Size::Double, "sd")]);

/// Aliases of `sub zero, ra, b, cc, pc`.
pub const COMPARE_AND_JUMP: Names<Condition> = Names(&[
    (Condition::Z, "jeq"),
    (Condition::Nz, "jneq"),
    (Condition::Ltu, "jltu"),
    (Condition::Leu, "jleu"),
    (Condition::Gtu, "jgtu"),
    (Condition::Geu, "jgeu"),
    (Condition::Lts, "jlts"),
    (Condition::Les, "jles"),
    (Condition::Gts, "jgts"),
    (Condition::Ges, "jges"),
]);

/// Aliases of `sub zero, ra, 0, cc, pc`.
pub const TEST_AND_JUMP: Names<Condition> = Names(&[(Condition::Z, "jz"), (Condition::Nz, "jnz")]);

pub fn alu_name(op: AluOp) -> String {
    match op {
        AluOp::Mul(a, b) => format!("mul_{}_{}", FACTOR.name_of_any(a), FACTOR.name_of_any(b)),
        _ => ALU.name_of_any(op).to_owned(),
    }
}

pub fn alu_op(name: &str) -> Option<AluOp> {
    match name.strip_prefix("mul_").and_then(|factors| factors.split_once('_')) {
        Some((a, b)) => Some(AluOp::Mul(FACTOR.value(a)?, FACTOR.value(b)?)),
        None => ALU.value(name),
    }
}
