//! Which bits of a tasklet's registers and flags are uninitialised.

use super::{
    facts::{CARRY_FLAG, REGISTERS, ZERO_FLAG, members},
    origins::Origin,
};
use crate::tasklet::{Slot, Tasklet};

#[derive(Clone)]
pub struct Registers {
    /// The set of those that have such bits. The arrays mean nothing for the others.
    undefined: u32,
    bits: [u32; REGISTERS],
    origins: [Origin; REGISTERS],
}

impl Registers {
    pub fn new(are_defined: bool) -> Self {
        let undefined = if are_defined { 0 } else { (1 << REGISTERS) - 1 };
        Self { undefined, bits: [u32::MAX; REGISTERS], origins: [Origin::UNKNOWN; REGISTERS] }
    }

    /// The members of `set` that have uninitialised bits.
    #[inline]
    pub fn undefined(&self, set: u32) -> u32 {
        self.undefined & set
    }

    #[inline]
    pub fn define(&mut self, set: u32) {
        self.undefined &= !set;
    }

    pub fn bits(&self, number: u8) -> u32 {
        if self.undefined(1 << number) == 0 { 0 } else { self.bits[usize::from(number)] }
    }

    /// That of one of the set's members with uninitialised bits.
    pub fn origin(&self, set: u32) -> Option<Origin> {
        members(self.undefined(set)).next().map(|number| self.origins[usize::from(number)])
    }

    pub fn set(&mut self, number: u8, bits: u32, origin: Origin) {
        self.undefined = self.undefined & !(1 << number) | u32::from(bits != 0) << number;
        (self.bits[usize::from(number)], self.origins[usize::from(number)]) = (bits, origin);
    }
}

/// The set that holds the register in `slot`, if it is a general one.
#[inline]
pub fn set_of(slot: Slot) -> u32 {
    if slot.0 < CARRY_FLAG { 1 << slot.0 } else { 0 }
}

/// The value of a register or flag.
pub fn get(tasklet: &Tasklet, number: u8) -> u32 {
    match number {
        CARRY_FLAG => tasklet.carry_flag.into(),
        ZERO_FLAG => tasklet.zero_flag.into(),
        _ => tasklet.get(Slot(number)),
    }
}

pub fn put(tasklet: &mut Tasklet, number: u8, value: u32) {
    match number {
        CARRY_FLAG => tasklet.carry_flag = value & 1 != 0,
        ZERO_FLAG => tasklet.zero_flag = value & 1 != 0,
        _ => tasklet.set(Slot(number), value),
    }
}
