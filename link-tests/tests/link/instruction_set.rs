//! Compiled code keeps to the instructions and conditions whose behaviour is well attested: those
//! that the vendor's compiler uses, or that two independent sources agree on.

use dpu_isa::{
    AluOp, BitOp, Condition, Instruction, Jump, Operand, Pc, Shape, StepOp, UnaryOp, assemble,
};

use crate::kernel::Kernel;

fn condition(shape: Shape) -> Condition {
    match shape {
        Shape::Plain | Shape::Short => Condition::False,
        Shape::Set(condition) | Shape::Jump(Jump { condition, .. }) => condition,
    }
}

/// Says something of the result or of the first source, and nothing of flags.
fn is_general(condition: Condition) -> bool {
    use Condition::*;
    matches!(condition, False | True | Z | Nz | Mi | Pl | Sz | Snz | Smi | Spl)
}

fn alu_may_test(op: AluOp, b: Operand, condition: Condition) -> bool {
    use {AluOp::*, Condition::*};
    match (op, condition) {
        (Hash | Lsl1x | Lsr1x, _) => false,
        // With an immediate, `ra` is written second.
        (Rsub | Rsubc, Sz | Snz | Smi | Spl) => matches!(b, Operand::Reg(_)),
        (Add, Geu | Ltu | NoCarryInto(_))
        | (Sub, Ltu | Geu | Leu | Gtu | Lts | Ges | Les | Gts)
        | (Subc, Xz | Xnz | Ltu | Geu | Lts | Ges | Xleu | Xgtu | Xles | Xgts)
        | (_, Sh32 | Nsh32 | Se | So | Small | Large) => true,
        _ => is_general(condition),
    }
}

/// Any other instruction may destroy the flags, and so may a jump to here.
fn has_its_carry(code: &[Instruction], pc: Pc, op: AluOp) -> bool {
    use AluOp::*;
    let setters: &[AluOp] = match op {
        Addc => &[Add, Addc],
        Subc | Rsubc => &[Sub, Subc, Rsub, Rsubc],
        _ => return true,
    };
    let previous = code[..pc.0.into()].last();
    matches!(previous, Some(Instruction::Alu { op, .. }) if setters.contains(op))
        && !code.iter().any(|instruction| instruction.target() == Some(pc))
}

fn is_allowed(code: &[Instruction], pc: Pc) -> bool {
    use {Condition::*, Instruction::*};
    match code[usize::from(pc.0)] {
        Alu { op, b, shape, .. } => {
            alu_may_test(op, b, condition(shape)) && has_its_carry(code, pc, op)
        }
        Unary { op: UnaryOp::Cls | UnaryOp::Sats, .. } | SafeArithmetic { .. } | Tell { .. } => {
            false
        }
        Unary { op, shape, .. } => {
            is_general(condition(shape))
                || (op == UnaryOp::Clz && matches!(condition(shape), Max | Nmax))
        }
        ShiftAdd { shape, .. } => matches!(condition(shape), False | True),
        Step { op, dest, source, jump, .. } => {
            let may_test = matches!((op, jump.condition), (_, False | True) | (StepOp::Mul, Z));
            dest == source && may_test
        }
        MovePair { jump, .. } => matches!(jump.condition, False | True),
        Load { access, .. } => !access.safe,
        Store { access, .. } => !access.safe && !access.big_endian,
        Bit { op: BitOp::ClrRun | BitOp::ReadRun, .. } => false,
        Bit { op: BitOp::Release, jump, .. } => {
            jump.condition == False || jump.target.0 == pc.0 + 1
        }
        Bit { jump, .. } | Stop { jump } => is_general(jump.condition),
        Call { .. } | Dma { .. } | Time { .. } | Fault { .. } | Nop => true,
    }
}

#[test]
fn all_kernels_keep_to_them() {
    let mut wrong = String::new();
    for kernel in Kernel::all() {
        let code = kernel.code();
        for (pc, instruction) in (0..).map(Pc).zip(&code).filter(|&(pc, _)| !is_allowed(&code, pc))
        {
            wrong +=
                &format!("{}: {instruction} in {}\n", kernel.label, kernel.program.frames(pc)[0]);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_check_refuses_the_others() {
    for text in [
        "hash r0, r1, r2",
        "add r0, r1, r2, ov, 0",
        "sub r0, 5, r1, ltu, 0",
        "lsl_add r0, r1, r2, 3, sz, 0",
        "add r0, r0, r2; move r4, 0; addc r1, r1, r3",
        "add r0, r0, r2; subc r1, r1, r3",
        "add r0, r0, r2, z, 1f; 1: addc r1, r1, r3",
        "release r0, 0, nz, 0",
    ] {
        let code = assemble(text, Pc(0), &|_| None).unwrap();
        assert!(!is_allowed(&code, Pc(code.len() as u16 - 1)), "{text}");
    }
}

#[test]
fn the_large_kernels_are_large_and_right() {
    for kernel in Kernel::in_both_profiles("large_numbers") {
        let mut dpu = kernel.load();
        kernel.finishes(&mut dpu);
        assert!(kernel.code().len() > 500, "{}", kernel.code().len());
        let float = 2.5 * 2.5 / 2.25 + f64::from(2.5f32.sqrt());
        assert_eq!(dpu.get::<f64>(0, "FLOAT").unwrap(), float);
        let quotient = (u128::from(u64::MAX) << 60 | 12345) / (12345 * 12345);
        let wide = [quotient as u64, quotient.leading_zeros().into()];
        assert_eq!(dpu.get::<[u64; 2]>(0, "WIDE").unwrap(), wide);
    }
    for kernel in Kernel::in_both_profiles("large_text") {
        let mut dpu = kernel.load();
        kernel.finishes(&mut dpu);
        assert!(kernel.code().len() > 500, "{}", kernel.code().len());
        assert_eq!(&dpu.get::<[u8; 16]>(0, "TEXT").unwrap(), b"-000530x9f26 -53");
    }
}
