//! Random expressions. None has an effect, and each can take a method call as it stands.

use super::{Generator, LENGTH, Place, Type, bits};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Generator {
    pub(super) fn expression(&mut self, integer: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(8) {
            return self.leaf(integer);
        }
        if self.one_in(6) {
            let from = self.integer();
            return format!("({} as {integer})", self.expression(from, depth));
        }
        let left = self.expression(integer, depth - 1);
        let right = self.operand(integer, depth - 1);
        let width = bits(integer);
        match self.rng.u8(..32) {
            0..8 => format!("{left}.{}({right})", self.pick(&["wrapping_add", "wrapping_sub"])),
            8..14 => format!("({left} {} {right})", self.pick(&["&", "|", "^", "^"])),
            14..17 => format!("({left} {} {})", self.pick(&["<<", ">>"]), self.rng.u32(..width)),
            17..19 => {
                let methods = ["wrapping_shl", "wrapping_shr", "rotate_left", "rotate_right"];
                format!("{left}.{}({})", self.pick(&methods), self.operand("u32", 0))
            }
            19..21 => format!("{left}.wrapping_mul({right})"),
            21..23 => format!("(if {} {{ {left} }} else {{ {right} }})", self.condition(depth - 1)),
            23 => format!("{left}.wrapping_add({} as {integer})", self.condition(depth - 1)),
            24 => {
                let methods = ["min", "max", "saturating_add", "saturating_sub", "abs_diff"];
                format!("({left}.{}({right}) as {integer})", self.pick(&methods))
            }
            25 => {
                let methods = ["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"];
                format!("({left}.{}() as {integer})", self.pick(&methods))
            }
            26 => format!("{left}.{}()", self.pick(&["wrapping_neg", "swap_bytes"])),
            27 => {
                let method = self.pick(&["checked_add", "checked_sub", "checked_mul"]);
                format!("{left}.{method}({right}).unwrap_or({})", self.leaf(integer))
            }
            28..31 if self.uses_division => {
                let method = self.pick(&["checked_div", "checked_rem"]);
                format!("{left}.{method}({right}).unwrap_or({})", self.leaf(integer))
            }
            28..31 if self.uses_floats && width <= 32 => {
                let operator = self.pick(&["+", "-", "*"]);
                format!("((({left} as f32) {operator} ({right} as f32) * 0.37) as {integer})")
            }
            28 if width <= 32 => {
                let wide = if integer.starts_with('i') { "i64" } else { "u64" };
                format!("((({left} as {wide} * {right} as {wide}) >> {width}) as {integer})")
            }
            29 => format!("{left}.wrapping_add({right} << {})", self.rng.u32(..width)),
            _ => format!("(!{left} ^ {right})"),
        }
    }

    /// A right-hand side, which is often an immediate.
    fn operand(&mut self, integer: Type, depth: u32) -> String {
        if self.one_in(3) { self.literal(integer) } else { self.expression(integer, depth) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        let integer = self.integer();
        let left = self.expression(integer, depth);
        match self.rng.u8(..10) {
            0 if depth > 0 => {
                let [first, second] = [(); 2].map(|()| self.condition(depth - 1));
                format!("({first} {} {second})", self.pick(&["&&", "||", "^", "&"]))
            }
            1 | 2 => {
                let bit = self.rng.u32(..bits(integer));
                format!("({left} & (1 << {bit}) {} 0)", self.pick(&COMPARISONS[..2]))
            }
            3 => format!("({left} {} 0)", self.pick(&COMPARISONS)),
            4 => {
                let method = self.pick(&["overflowing_add", "overflowing_sub"]);
                format!("{left}.{method}({}).1", self.operand(integer, 0))
            }
            _ => format!("({left} {} {})", self.pick(&COMPARISONS), self.operand(integer, 0)),
        }
    }

    fn leaf(&mut self, integer: Type) -> String {
        let place = match self.rng.u8(..16) {
            0 => Place { path: format!("TABLE[{}]", self.index()), integer: "" },
            _ => self.place(),
        };
        if place.integer == integer { place.path } else { format!("({} as {integer})", place.path) }
    }

    /// A variable, field or element.
    pub(super) fn place(&mut self) -> Place {
        match self.array() {
            Some(Place { path, integer }) if self.one_in(5) => {
                Place { path: format!("{path}[{}]", self.index()), integer }
            }
            _ => self.scalar(),
        }
    }

    pub(super) fn scalar(&mut self) -> Place {
        self.scope.scalars[self.rng.usize(..self.scope.scalars.len())].clone()
    }

    pub(super) fn array(&mut self) -> Option<Place> {
        self.rng.choice(&self.scope.arrays).cloned()
    }

    /// Masked, so that the width of `usize` does not matter.
    pub(super) fn index(&mut self) -> String {
        if self.one_in(3) {
            self.rng.usize(..LENGTH).to_string()
        } else {
            format!("({} as usize & {})", self.scalar().path, LENGTH - 1)
        }
    }

    pub(super) fn literal(&mut self, integer: Type) -> String {
        let width = bits(integer);
        let power = 1u128 << self.rng.u32(..width);
        let value = match self.rng.u8(..8) {
            0..3 => self.rng.u128(..20),
            3 => self.rng.u128(1..20).wrapping_neg(),
            4 => power,
            5 => power - 1,
            6 => self.rng.u128(..) % power,
            _ => self.rng.u128(..),
        };
        format!("{:#x}_{integer}", value & u128::MAX >> (128 - width))
    }
}
