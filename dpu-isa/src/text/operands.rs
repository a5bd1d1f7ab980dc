//! The operands of one instruction, read from left to right.

use super::ParseError;
use super::expression::{self, Names};
use crate::executable::abi::{INSTRUCTION_BYTES, IRAM_BASE};
use crate::{Condition, Constant, Dest, EncodeError, Jump, Operand, Pair, Pc, Reg, Shape, Source};

type Result<T> = std::result::Result<T, ParseError>;

/// What the name of a register can mean.
#[derive(Clone, Copy)]
pub enum Register {
    Single(Source),
    Pair(Pair),
    Safe(Reg),
}

impl Register {
    pub fn from_name(name: &str) -> Option<Self> {
        let name = fold_case(name.strip_prefix('%').unwrap_or(name))?;
        if let Some(constant) = Constant::from_name(&name) {
            return Some(Self::Single(constant.into()));
        }
        let (letter, digits) = name.split_at_checked(1)?;
        let number = digits.parse().ok().filter(|number: &u8| number.to_string() == digits)?;
        match letter {
            "r" => Some(Self::Single(Reg::new(number)?.into())),
            "d" => Some(Self::Pair(Pair::new(number)?)),
            "s" => Some(Self::Safe(Reg::new(number)?)),
            _ => None,
        }
    }
}

/// Registers and conditions are written all in lower case or all in upper case.
fn fold_case(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    (name == lower || name == name.to_ascii_uppercase()).then_some(lower)
}

/// The suffix of a mnemonic whose result goes to a pair.
#[derive(Clone, Copy)]
pub enum Extension {
    Signed,
    Unsigned,
}

pub struct Operands<'a> {
    rest: &'a [&'a str],
    names: Names<'a>,
    /// The mnemonic's suffix, until [`Self::dest`] has used it.
    pub extension: Option<Extension>,
}

impl<'a> Operands<'a> {
    pub fn new(texts: &'a [&'a str], extension: Option<Extension>, names: Names<'a>) -> Self {
        Self { rest: texts, names, extension }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// The register that stands `ahead` operands further on, if one does.
    pub fn peek_register(&self, ahead: usize) -> Option<Register> {
        Register::from_name(self.rest.get(ahead)?)
    }

    pub fn finish(&self) -> Result<()> {
        self.rest
            .first()
            .map_or(Ok(()), |extra| Err(ParseError::unexpected("no more operands", extra)))
    }

    fn text(&mut self, expected: &'static str) -> Result<&'a str> {
        self.rest.split_off_first().copied().ok_or(ParseError::Missing(expected))
    }

    fn take<T>(&mut self, expected: &'static str, read: impl Fn(&str) -> Option<T>) -> Result<T> {
        let text = self.text(expected)?;
        read(text).ok_or_else(|| ParseError::unexpected(expected, text))
    }

    fn register<T>(
        &mut self,
        expected: &'static str,
        select: impl Fn(Register) -> Option<T>,
    ) -> Result<T> {
        self.take(expected, |text| select(Register::from_name(text)?))
    }

    pub fn source(&mut self) -> Result<Source> {
        self.register("a 32-bit register", |register| match register {
            Register::Single(source) => Some(source),
            _ => None,
        })
    }

    pub fn reg(&mut self) -> Result<Reg> {
        self.register("one of r0 to r23", |register| match register {
            Register::Single(source) => source.reg(),
            _ => None,
        })
    }

    pub fn pair(&mut self) -> Result<Pair> {
        self.register("one of the pairs d0, d2 to d22", |register| match register {
            Register::Pair(pair) => Some(pair),
            _ => None,
        })
    }

    /// A 32-bit register, and whether it is written as a safe pointer.
    pub fn pointer(&mut self) -> Result<(Source, bool)> {
        self.register("a 32-bit register", |register| match register {
            Register::Single(source) => Some((source, false)),
            Register::Safe(reg) => Some((reg.into(), true)),
            Register::Pair(_) => None,
        })
    }

    /// A general register, written as `rN` or as `sN`.
    pub fn pointer_reg(&mut self) -> Result<Reg> {
        self.register("one of s0 to s23", |register| match register {
            Register::Single(source) => source.reg(),
            Register::Safe(reg) => Some(reg),
            Register::Pair(_) => None,
        })
    }

    pub fn dest(&mut self) -> Result<Dest> {
        match self.extension.take() {
            Some(Extension::Signed) => self.pair().map(Dest::Signed),
            Some(Extension::Unsigned) => self.pair().map(Dest::Unsigned),
            None => self.register("`zero` or one of r0 to r23", |register| match register {
                Register::Single(Source::ZERO) => Some(Dest::Zero),
                Register::Single(source) => source.reg().map(Dest::Reg),
                _ => None,
            }),
        }
    }

    pub fn reg_or_immediate(&mut self) -> Result<Operand> {
        match self.peek_register(0) {
            Some(_) => self.reg().map(Operand::Reg),
            None => self.immediate().map(Operand::Imm),
        }
    }

    fn value(&mut self, expected: &'static str) -> Result<i64> {
        let text = self.text(expected)?;
        match Register::from_name(text) {
            Some(_) => Err(ParseError::unexpected(expected, text)),
            None => expression::evaluate(text, self.names),
        }
    }

    /// Arithmetic wraps at 32 bits, so `0xffffffff` is -1.
    pub fn immediate(&mut self) -> Result<i32> {
        Ok(self.value("an immediate")? as i32)
    }

    pub fn bounded(&mut self, operand: &'static str, min: i32, max: i32) -> Result<i32> {
        let value = self.immediate()?;
        if !(min..=max).contains(&value) {
            return Err(EncodeError::OutOfRange { operand, value, min, max }.into());
        }
        Ok(value)
    }

    pub fn shift_count(&mut self) -> Result<u8> {
        Ok(self.bounded("shift count", 0, 31)? as u8)
    }

    /// An instruction index, written as such or as an ELF address.
    pub fn index(&mut self) -> Result<i32> {
        let text = self.rest.first().copied().unwrap_or_default();
        match u32::try_from(self.value("a target")?)
            .map(|value| (value, value.checked_sub(IRAM_BASE)))
        {
            Ok((index, None)) => Ok(index.cast_signed()),
            Ok((_, Some(offset))) if offset.is_multiple_of(INSTRUCTION_BYTES) => {
                Ok((offset / INSTRUCTION_BYTES).cast_signed())
            }
            _ => Err(ParseError::unexpected("the index or address of an instruction", text)),
        }
    }

    pub fn target(&mut self) -> Result<Pc> {
        let value = self.index()?;
        let error =
            EncodeError::OutOfRange { operand: "target", value, min: 0, max: u16::MAX.into() };
        Ok(Pc(value.try_into().map_err(|_| error)?))
    }

    fn condition(&mut self) -> Result<Condition> {
        self.take("a condition", |text| {
            Condition::from_name(&fold_case(text.strip_prefix('?').unwrap_or(text))?)
        })
    }

    pub fn jump(&mut self) -> Result<Jump> {
        Ok(Jump { condition: self.condition()?, target: self.target()? })
    }

    pub fn optional_jump(&mut self) -> Result<Jump> {
        if self.rest.is_empty() { Ok(Jump::NEVER) } else { self.jump() }
    }

    pub fn shape(&mut self) -> Result<Shape> {
        Ok(match self.remaining() {
            0 => Shape::Plain,
            1 => match self.condition()? {
                Condition::False => Shape::Short,
                condition => Shape::Set(condition),
            },
            _ => Shape::Jump(self.jump()?),
        })
    }

    pub fn big_endian(&mut self) -> Result<bool> {
        if !self.rest.first().is_some_and(|text| text.starts_with('!')) {
            return Ok(false);
        }
        self.take("`!little` or `!big`", |text| match text {
            "!little" => Some(false),
            "!big" => Some(true),
            _ => None,
        })
    }
}
