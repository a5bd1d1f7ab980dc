//! Traces a pointer to the one object that it can point into.

use std::collections::{HashMap, HashSet};

use crate::ir::Object;
use crate::llvm::{Opcode, Value, ValueKind};

/// A pointer that is chosen among more values than this is given up on.
const MOST_STEPS: usize = 32;

#[derive(Default)]
pub struct Objects<'m> {
    numbers: HashMap<Value<'m>, Object>,
    unaliased_params: Vec<Value<'m>>,
}

impl<'m> Objects<'m> {
    pub fn in_function(function: Value<'m>) -> Self {
        let params = (0..).zip(function.params());
        let unaliased = params.filter(|&(index, _)| function.param_has_attribute(index, "noalias"));
        Self { unaliased_params: unaliased.map(|(_, param)| param).collect(), ..Self::default() }
    }

    pub fn of(&mut self, pointer: Value<'m>) -> Option<Object> {
        let (mut pending, mut seen, mut origin) = (vec![pointer], HashSet::new(), None);
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            match value.opcode() {
                _ if seen.len() > MOST_STEPS => return None,
                Some(Opcode::GetElementPtr) => pending.push(value.operands()[0]),
                Some(Opcode::Phi) => pending.extend(value.operands()),
                Some(Opcode::Select) => pending.extend(&value.operands()[1..]),
                _ if self.is_object(value) && origin.is_none() => origin = Some(value),
                _ => return None,
            }
        }
        let next = Object(self.numbers.len() as u32);
        Some(*self.numbers.entry(origin?).or_insert(next))
    }

    fn is_object(&self, value: Value<'m>) -> bool {
        value.opcode() == Some(Opcode::Alloca)
            || (value.kind() == ValueKind::Variable && !value.is_declaration())
            || self.unaliased_params.contains(&value)
    }
}
