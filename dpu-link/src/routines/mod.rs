//! The routines that are written for this machine by hand: integer products and quotients, floating
//! point, and the block operations. `docs/arithmetic.md` describes their methods.
//!
//! In the `.s` files, `.routine NAME ARGUMENTS RESULTS` starts a function that follows the calling
//! convention, with its counts in words. `.shared NAME` starts an ending that several of them jump to,
//! and that is linked only with one that does. None of them calls or uses the stack. Callers keep
//! values in the registers that a routine does not write, so each uses few.

#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::compile::assemble_own;
use crate::ir::{Definition, FuncId, Program, Signature};

const SOURCES: [&str; 6] = [
    include_str!("multiply.s"),
    include_str!("divide.s"),
    include_str!("f32.s"),
    include_str!("f64.s"),
    include_str!("convert.s"),
    include_str!("memory.s"),
];

struct Routine {
    signature: Signature,
    text: &'static str,
}

static ROUTINES: LazyLock<BTreeMap<&str, Routine>> = LazyLock::new(|| {
    let parse = |section: &'static str| {
        let (header, text) = section.split_once('\n').expect("code follows a directive");
        let count = |words: &str| words.parse().expect("a number of words");
        let (name, signature) = match header.split(' ').collect::<Vec<_>>()[..] {
            ["routine", name, params, results] => {
                (name, Signature { params: count(params), results: count(results) })
            }
            ["shared", name] => (name, Signature::default()),
            _ => panic!("`.{header}` is no directive"),
        };
        (name, Routine { signature, text })
    };
    SOURCES.iter().flat_map(|source| source.split("\n.").skip(1)).map(parse).collect()
});

impl Routine {
    /// The routines that it jumps to, as often as it names them.
    fn endings(&self) -> Vec<String> {
        let names = RefCell::new(Vec::new());
        assemble_own(self.text, 0, &|name| {
            names.borrow_mut().push(name.to_owned());
            Some(0)
        });
        names.into_inner()
    }
}

/// The function that stands for the routine `name`.
pub fn id(program: &mut Program, name: &str) -> FuncId {
    program.library_function(name, ROUTINES[name].signature)
}

/// If a function that nothing defines is one of the routines, defines it and those that it jumps to.
pub fn define(program: &mut Program, function: FuncId) {
    let Definition::Missing = program.functions[function].definition else { return };
    let Some(routine) = ROUTINES.get(&*program.functions[function].symbol) else { return };
    let endings: Vec<_> = routine.endings().iter().map(|name| id(program, name)).collect();
    endings.iter().for_each(|&ending| define(program, ending));
    let function = &mut program.functions[function];
    function.signature = routine.signature;
    function.definition = Definition::Assembly { text: routine.text, endings };
}
