//! The instructions whose behaviour on hardware no two sources agree on.

use dpu_isa::{AluOp, BitOp, Condition, Instruction, Operand, Pc, UnaryOp};

pub const MIXED_CARRY: &str =
    "the carry flag is known only right after an operation of the same kind";
pub const FOLDED_INDEX: &str = "what a bit index beyond the last selects is not confirmed";
pub const DEFECTIVE_BIT: &str = "the atomic bits below 200 have a hardware defect on v1A";

/// What is in doubt about an instruction, whatever its operands hold.
pub fn about(pc: Pc, instruction: Instruction, condition: Condition) -> Option<&'static str> {
    use Instruction::*;
    match instruction {
        Alu { op: AluOp::Hash, .. } | Unary { op: UnaryOp::Sats, .. } | SafeArithmetic { .. } => {
            Some("its effect is not published")
        }
        Load { access, .. } | Store { access, .. } if access.safe => {
            Some("the rule for safe pointers is not published")
        }
        Store { access, .. } if access.big_endian => Some("big-endian stores are not confirmed"),
        Alu { op: AluOp::Lsl1x | AluOp::Lsr1x, .. } => Some("its result is not confirmed"),
        Unary { op: UnaryOp::Cls, .. } => Some("whether the sign bit counts is not confirmed"),
        Bit { op: BitOp::ClrRun | BitOp::ReadRun, .. } => Some("its effect is not confirmed"),
        Bit { op: BitOp::Release, jump, .. } if jump.target.0 != pc.0.wrapping_add(1) => {
            Some("when it jumps is not confirmed")
        }
        Step { dest, source, .. } if dest != source => {
            Some("the low half of a destination other than the source is not confirmed")
        }
        Tell { .. } => Some("only the vendor's simulator is known to have it"),
        _ => has_doubtful_condition(instruction, condition)
            .then_some("this condition on this operation is not confirmed"),
    }
}

fn has_doubtful_condition(instruction: Instruction, condition: Condition) -> bool {
    use Condition::*;
    let tests_source = matches!(condition, Sz | Snz | Spl | Smi);
    let with_equality = matches!(condition, Leu | Gtu | Les | Gts);
    let extended = matches!(condition, Xleu | Xgtu | Xles | Xgts);
    let orders = with_equality || extended || matches!(condition, Ltu | Geu | Lts | Ges);
    matches!(condition, Ov | Nov | E | O)
        || match instruction {
            Instruction::Alu { op: AluOp::Sub, .. } => extended,
            Instruction::Alu { op: AluOp::Subc, .. } => with_equality,
            Instruction::Alu { op: AluOp::Rsub | AluOp::Rsubc, b, .. } => {
                // With an immediate, `ra` is not the first source that is written.
                orders || tests_source && matches!(b, Operand::Imm(_))
            }
            Instruction::ShiftAdd { .. } => tests_source,
            Instruction::Stop { .. } => !matches!(condition, True | False),
            _ => false,
        }
}
