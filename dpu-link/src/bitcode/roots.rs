//! Where a program starts: at the kernel's entry point, or at one of its tests.

use super::parse;
use crate::error::{Error, Result};
use crate::llvm::{Context, Module};
use crate::symbol;
use crate::test_suite::{PanicValues, Test};

#[derive(Clone, Copy)]
pub enum Roots<'t> {
    /// Every symbol of the contract.
    Kernel,
    /// One test in place of the entry point, with only the variables that it reaches.
    Test(&'t Test, PanicValues),
}

impl Roots<'_> {
    pub fn contains(self, name: &str) -> bool {
        let Self::Test(test, _) = self else { return name.starts_with(symbol::PREFIX) };
        name.strip_prefix(symbol::TEST_MAIN_PREFIX) == Some(&test.path)
            || (name == symbol::PANIC_FORMAT && !self.hides(name))
    }

    /// Whether the program is linked as if nothing defined this symbol.
    pub fn hides(self, name: &str) -> bool {
        matches!(self, Self::Test(_, PanicValues::Omit)) && name == symbol::PANIC_FORMAT
    }

    pub fn keeps_used_statics(self) -> bool {
        matches!(self, Self::Kernel)
    }

    /// Comes before all else is linked, so that a test's settings override those of `#[entry]`.
    pub fn define_settings<'c>(self, context: &'c Context, module: &mut Module<'c>) -> Result<()> {
        let Self::Test(test, _) = self else { return Ok(()) };
        let settings = [
            (symbol::TASKLETS, Some(test.tasklets)),
            (symbol::RECURSION_STACK, test.recursion_stack),
        ];
        let definition = |(name, value): (&str, Option<u32>)| {
            Some(format!("@{name} = constant i32 {}\n", value?))
        };
        let text: String = settings.into_iter().filter_map(definition).collect();
        module.link(parse(context, &text)?).map_err(Error::Llvm)
    }

    pub fn name_entry(self, module: &Module<'_>) {
        if let Self::Test(test, _) = self
            && let Some(main) = module.global(&[symbol::TEST_MAIN_PREFIX, &test.path].concat())
        {
            main.rename(symbol::MAIN);
        }
    }
}
