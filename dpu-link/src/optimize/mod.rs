//! Optimises the SSA form. LLVM has done the general work; these passes clean up after
//! legalisation and shape the code for a machine where every instruction costs the same.

mod branches;
mod dead;
mod demanded;
mod flow;
mod multiply;
mod rebuild;
mod sink;

use crate::error::Result;
use crate::ir::{Body, FuncId, Program, verify};

/// Runs passes over one function, and verifies it after each.
struct Passes<'p> {
    program: &'p mut Program,
    id: FuncId,
    body: Body,
}

impl<'p> Passes<'p> {
    fn on(
        program: &'p mut Program,
        id: FuncId,
        passes: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(body) = program.functions[id].body_mut().map(std::mem::take) else {
            return Ok(());
        };
        let mut this = Self { program, id, body };
        passes(&mut this)?;
        this.program.functions[id].definition = crate::ir::Definition::Ssa(this.body);
        Ok(())
    }

    fn run(&mut self, name: &str, pass: impl FnOnce(&mut Body, &mut Program)) -> Result<()> {
        pass(&mut self.body, self.program);
        let function = &self.program.functions[self.id];
        verify(&self.body, function.signature)
            .map_err(|problem| function.bug(format!("after {name}, {problem}")))
    }

    fn simplify(&mut self) -> Result<()> {
        self.run("simplifying", |body, _| {
            rebuild::simplify(body);
            flow::tidy(body);
            dead::remove(body);
        })
    }
}

/// Leaves only operations that the machine has; the others become calls of routines.
pub fn optimize(program: &mut Program, id: FuncId, for_size: bool) -> Result<()> {
    Passes::on(program, id, |passes| {
        passes.run("importing", |body, _| flow::tidy(body))?;
        passes.simplify()?;
        passes
            .run("expanding products", |body, program| multiply::expand(body, program, for_size))?;
        passes.simplify()?;
        passes.run("trimming unused bits", |body, _| demanded::trim(body))?;
        passes.simplify()
    })
}

/// Folds the addresses of statics, which are now constants, and turns selects into branches.
pub fn prepare_for_selection(program: &mut Program, id: FuncId) -> Result<()> {
    Passes::on(program, id, |passes| {
        passes.simplify()?;
        passes.run("making branches", |body, _| branches::expand(body))?;
        passes.run("sinking", |body, _| sink::sink(body))
    })
}
