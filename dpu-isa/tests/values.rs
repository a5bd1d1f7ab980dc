//! From values to words. The compiler builds instructions that may not exist, and relies on
//! `encode` to refuse each that would come back from its word as another.

use dpu_isa::*;

const R1: Reg = Reg::new(1).unwrap();
const D2: Pair = Pair::new(2).unwrap();
const DESTS: [Dest; 4] = [Dest::Zero, Dest::Reg(Reg::LINK), Dest::Signed(D2), Dest::Unsigned(D2)];
const SOURCES: [Source; 3] =
    [Source::Reg(Reg::STACK), Source::ZERO, Source::Constant(Constant::Id)];

/// The numbers on both sides of the limits of every field.
fn edges() -> impl Iterator<Item = i32> {
    let limits = [5, 7, 8, 10, 11, 15, 16, 23, 24, 26, 27, 28].map(|bits| 1 << bits);
    limits.into_iter().flat_map(|n| [n - 1, n, -n, -n - 1]).chain([0, -1, i32::MIN, i32::MAX])
}

fn operands() -> impl Iterator<Item = Operand> {
    edges().map(Operand::Imm).chain([Operand::Reg(R1)])
}

fn conditions() -> impl Iterator<Item = Condition> {
    use Condition::*;
    let one_of_each_pair =
        [True, Z, Xz, Pl, E, Sz, Spl, Se, Ov, Geu, Leu, Lts, Les, Xleu, Xles, Sh32, Max, Small];
    let pairs = one_of_each_pair.into_iter().flat_map(|c| [c, c.opposite().unwrap()]);
    pairs.chain([4, 5, 14, 15].map(NoCarryInto))
}

fn jumps() -> impl Iterator<Item = Jump> {
    conditions().map(|condition| Jump { condition, target: Pc(0xfedc) })
}

fn shapes() -> impl Iterator<Item = Shape> {
    let tests = conditions().map(Shape::Set).chain(jumps().map(Shape::Jump));
    [Shape::Plain, Shape::Short].into_iter().chain(tests)
}

fn alu_ops() -> impl Iterator<Item = AluOp> {
    use {AluOp::*, Factor::*};
    let products = [Ul, Uh, Sl, Sh].map(|a| [Ul, Uh, Sl, Sh].map(|b| Mul(a, b)));
    let arithmetic = [Add, Addc, Sub, Subc, Rsub, Rsubc];
    let logic = [And, Andn, Nand, Or, Orn, Nor, Xor, Nxor, Hash, Cmpb4];
    let shifts = [Lsl, Lslx, Lsl1, Lsl1x, Lsr, Lsrx, Lsr1, Lsr1x, Asr, Rol, Ror];
    arithmetic.into_iter().chain(logic).chain(shifts).chain(products.into_iter().flatten())
}

/// Checks the value for every combination of the fields, of which some must exist.
macro_rules! check {
    ($value:expr; $($field:pat in $choices:expr),*) => {{
        let mut encoded = 0;
        check!(@loops encoded, $value; $($field in $choices,)*);
        assert!(encoded > 0, "none encodes: {}", stringify!($value));
    }};
    (@loops $count:ident, $value:expr;) => {
        if let Ok(word) = $value.encode() {
            assert_eq!(Instruction::decode(word), Ok($value));
            $count += 1;
        }
    };
    (@loops $count:ident, $value:expr; $field:pat in $choices:expr, $($rest:tt)*) => {
        for $field in $choices {
            check!(@loops $count, $value; $($rest)*);
        }
    };
}

#[test]
fn alu_values_have_words_of_their_own() {
    check!(Instruction::Alu { op, dest, a, b, shape };
        op in alu_ops(), dest in DESTS, a in SOURCES, shape in shapes(),
        b in [Operand::Reg(R1), Operand::Imm(7)]);
    let jump = Shape::Jump(Jump { condition: Condition::Z, target: Pc(0) });
    check!(Instruction::Alu { op, dest, a, b, shape };
        op in alu_ops(), dest in DESTS, a in SOURCES, b in operands(),
        shape in [Shape::Plain, Shape::Short, Shape::Set(Condition::Z), jump]);
}

#[test]
fn other_computations_have_words_of_their_own() {
    use {ShiftAddOp::*, UnaryOp::*};
    check!(Instruction::Unary { op, dest, a, shape };
        op in [Cao, Clo, Cls, Clz, Extub, Extsb, Extuh, Extsh, Sats],
        dest in DESTS, a in SOURCES, shape in shapes());
    check!(Instruction::ShiftAdd { op, dest, base: R1, a, shift, shape };
        op in [RolAdd, LsrAdd, LslAdd, LslSub],
        dest in DESTS, a in SOURCES, shift in [0, 31, 32], shape in shapes());
    check!(Instruction::Step { op, dest: D2, a, source: R1.pair(), shift, jump };
        op in [StepOp::Mul, StepOp::Div], a in SOURCES, shift in [0, 31, 32], jump in jumps());
    check!(Instruction::MovePair { swap, dest: D2, source: R1.pair(), jump };
        swap in [false, true], jump in jumps());
    check!(Instruction::SafeArithmetic { subtract, dest: R1, a, b };
        subtract in [false, true], a in SOURCES, b in operands());
    check!(Instruction::Time { dest, configuration, shape };
        dest in DESTS, configuration in [None, Some(R1)], shape in shapes());
}

#[test]
fn memory_accesses_have_words_of_their_own() {
    let access = |base, offset, safe| Access { base, offset, big_endian: true, safe };
    check!(Instruction::Load { load, access: access(base, offset, safe) };
        dest in DESTS,
        load in [Load::Lbu, Load::Lbs, Load::Lhu, Load::Lhs, Load::Lw, |_| Load::Ld(D2)].map(|l| l(dest)),
        base in SOURCES, offset in edges(), safe in [false, true]);
    check!(Instruction::Store { size, access: access(base, offset, safe), value };
        size in [Size::Byte, Size::Half, Size::Word, Size::Double],
        n in [-129, -128, 127, 128, i16::MIN],
        value in [Stored::Reg(R1), Stored::Pair(D2), Stored::Imm(n), Stored::Id(n)],
        base in SOURCES, offset in edges(), safe in [false, true]);
}

#[test]
fn control_values_have_words_of_their_own() {
    use BitOp::*;
    check!(Instruction::Call { link, a, b }; link in DESTS, a in SOURCES, b in operands());
    check!(Instruction::Bit { op, a, offset, jump };
        op in [Acquire, Release, Boot, Resume, ClrRun, ReadRun],
        a in SOURCES, offset in [-129, -128, 127, 128, i16::MIN], jump in jumps());
    check!(Instruction::Stop { jump }; jump in jumps());
    check!(Instruction::Fault { code }; code in edges());
    check!(Instruction::Tell { a: R1, offset }; offset in edges());
}
