//! Links on demand: only the definitions that the program reaches are ever parsed.
//!
//! LLVM copies a `linkonce` definition only when the destination needs it. So every symbol of a
//! member, private ones under unique names, is made `linkonce`, and a member is linked again
//! whenever something new is wanted from it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::inputs::Member;
use super::{DATA_LAYOUT, Roots, TRIPLE};
use crate::error::{Error, Result};
use crate::llvm::{Context, Linkage, Module};
use crate::symbol;

pub struct Library<'c> {
    pub context: &'c Context,
    members: &'c [Member],
    roots: Roots<'c>,
    /// The member that defines each public symbol, and whether another may override it.
    owners: HashMap<String, (usize, bool)>,
}

impl<'c> Library<'c> {
    pub fn new(context: &'c Context, members: &'c [Member], roots: Roots<'c>) -> Result<Self> {
        let mut library = Self { context, members, roots, owners: HashMap::new() };
        (0..library.members.len()).try_for_each(|member| library.index(member))?;
        Ok(library)
    }

    fn error(&self, member: usize, problem: String) -> Error {
        Error::Input { input: self.members[member].name.clone(), problem }
    }

    fn read(&self, member: usize) -> Result<Module<'c>> {
        let module = self.context.read_lazily(&self.members[member].bitcode);
        module.map_err(|problem| self.error(member, format!("unreadable bitcode: {problem}")))
    }

    fn index(&mut self, member: usize) -> Result<()> {
        let module = self.read(member)?;
        let (triple, layout) = module.target();
        if !triple.starts_with(TRIPLE) || layout != DATA_LAYOUT {
            return Err(self.error(member, format!("built for {triple}, not for the DPU target")));
        }
        if module.has_global_asm() {
            let problem =
                "`global_asm!` and naked functions are not supported; use `asm!` inside a function";
            return Err(self.error(member, problem.into()));
        }
        for global in module.globals().filter(|global| !global.is_declaration()) {
            use Linkage::*;
            if matches!(global.linkage(), Internal | Private | Appending | AvailableExternally) {
                continue;
            }
            let (name, weak) = (global.name(), global.linkage() != External);
            match self.owners.get(&name) {
                Some(&(other, false)) if !weak => {
                    return Err(self.defined_twice(&name, [other, member]));
                }
                Some(_) if weak => {}
                _ => drop(self.owners.insert(name, (member, weak))),
            }
        }
        Ok(())
    }

    fn defined_twice(&self, name: &str, members: [usize; 2]) -> Error {
        let variable = name.strip_prefix(symbol::VARIABLE_PREFIX);
        let what = match variable.or(name.strip_prefix(symbol::TYPE_PREFIX)) {
            Some(variable) => format!("the host variable `{variable}`"),
            None if name == symbol::MAIN || name == symbol::TASKLETS => {
                "the `#[entry]` function".into()
            }
            None => format!("the symbol `{}`", symbol::demangle(name)),
        };
        let [first, second] = members.map(|member| &self.members[member].name);
        Error::Program(format!("{what} is defined twice: in {first} and in {second}"))
    }

    pub fn defines(&self, name: &str) -> bool {
        self.owners.contains_key(name) && !self.roots.hides(name)
    }

    /// Links into `module` the roots, and all that they reach.
    pub fn link_roots(&self, module: &mut Module<'c>) -> Result<()> {
        let is_root = |name: &str| self.roots.contains(name);
        self.roots.define_settings(self.context, module)?;
        let members: BTreeSet<_> = self
            .owners
            .iter()
            .filter(|(name, _)| is_root(name))
            .map(|(_, owner)| owner.0)
            .collect();
        members.into_iter().try_for_each(|member| self.link_member(module, member, is_root))?;
        self.roots.name_entry(module);
        self.resolve(module)
    }

    /// Defines all that `module` declares, as far as the library can.
    pub fn resolve(&self, module: &mut Module<'c>) -> Result<()> {
        let mut tried = HashSet::new();
        loop {
            let undefined = module.globals().filter(|global| {
                global.is_declaration() || global.linkage() == Linkage::AvailableExternally
            });
            // rustc lists a crate before those that it uses, so this order needs the fewest rounds.
            let wanted = undefined.filter_map(|global| self.owners.get_key_value(&global.name()));
            match wanted.filter(|(name, _)| !tried.contains(name)).min_by_key(|(_, owner)| owner.0)
            {
                Some((name, &(member, _))) => {
                    tried.insert(name);
                    self.link_member(module, member, |_| false)?;
                }
                None => return Ok(()),
            }
        }
    }

    fn link_member(
        &self,
        module: &mut Module<'c>,
        member: usize,
        is_root: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let source = self.read(member)?;
        for (index, global) in
            source.globals().filter(|global| !global.is_declaration()).enumerate()
        {
            let name = global.name();
            let linkage = match global.linkage() {
                Linkage::AvailableExternally => continue,
                // This is the list of `#[used]` statics; made private, it keeps none of them.
                Linkage::Appending if self.roots.keeps_used_statics() => continue,
                Linkage::Appending => {
                    global.rename("unused");
                    Linkage::LinkOnce
                }
                Linkage::Internal | Linkage::Private => {
                    global.rename(&format!("{name}{}{member}.{index}", symbol::PRIVATE_MARK));
                    Linkage::LinkOnce
                }
                // Another member overrides it; the name that users of this copy see must be that one's.
                _ if self.owners[&name].0 != member => Linkage::AvailableExternally,
                _ if is_root(&name) => Linkage::External,
                _ => Linkage::LinkOnce,
            };
            global.set_linkage(linkage);
        }
        module.link(source).map_err(|problem| self.error(member, problem))
    }
}
