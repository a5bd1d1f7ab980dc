//! The routines that are written for this machine by hand: those that need its special
//! instructions, and the block operations.
//!
//! Each is a leaf that follows the calling convention. Callers keep values in the registers that a
//! routine does not write, so each uses few.

use crate::ir::{FuncId, Program, Signature};

/// The routines that no C library has a name for.
#[derive(Clone, Copy)]
pub enum Routine {
    Mul,
    MulWide,
    DivRem,
}

const fn words(params: usize, results: usize) -> Signature {
    Signature { params, results }
}

const ROUTINES: &[(&str, Signature, &str)] = &[
    ("__mul32", words(2, 1), include_str!("mul32.s")),
    ("__umul32_wide", words(2, 2), include_str!("umul32_wide.s")),
    ("__udivrem32", words(2, 2), include_str!("udivrem32.s")),
    ("memcpy", words(3, 1), include_str!("memcpy.s")),
    ("memmove", words(3, 1), include_str!("memmove.s")),
    ("memset", words(3, 1), include_str!("memset.s")),
    ("memcmp", words(3, 1), include_str!("memcmp.s")),
    ("bcmp", words(3, 1), include_str!("memcmp.s")),
    ("memchr", words(3, 1), include_str!("memchr.s")),
    ("strlen", words(1, 1), include_str!("strlen.s")),
];

impl Routine {
    pub fn signature(self) -> Signature {
        ROUTINES[self as usize].1
    }

    pub fn id(self, program: &mut Program) -> FuncId {
        program.library_function(ROUTINES[self as usize].0, self.signature())
    }
}

/// The signature and assembly text of the routine called `symbol`.
pub fn find(symbol: &str) -> Option<(Signature, &'static str)> {
    ROUTINES
        .iter()
        .find(|(name, ..)| *name == symbol)
        .map(|&(_, signature, text)| (signature, text))
}
