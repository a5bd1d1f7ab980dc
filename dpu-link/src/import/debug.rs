//! Turns LLVM's debug locations into the program's [`Sources`].

use std::collections::HashMap;
use std::path::Path;

use crate::ir::{FileId, ScopeId, Source, SourceId, Sources};
use crate::llvm::DebugNode;
use crate::symbol;

#[derive(Default)]
pub struct Places<'m> {
    places: HashMap<DebugNode<'m>, SourceId>,
    scopes: HashMap<DebugNode<'m>, ScopeId>,
    files: HashMap<(String, String), FileId>,
}

impl<'m> Places<'m> {
    /// The place of a location, or of a function's declaration.
    pub fn intern(&mut self, sources: &mut Sources, node: DebugNode<'m>) -> SourceId {
        if let Some(&id) = self.places.get(&node) {
            return id;
        }
        let inlined_at = node.inlined_at().map(|call| self.intern(sources, call));
        let scope = *self
            .scopes
            .entry(node.subprogram())
            .or_insert_with_key(|&function| sources.scopes.push(name(function)));
        let file = *self.files.entry(node.file()).or_insert_with_key(|(directory, name)| {
            let path = Path::new(directory).join(name);
            sources.files.push(path.strip_prefix(".").unwrap_or(&path).display().to_string())
        });
        let (line, column) = node.position();
        let id = sources.places.push(Source { scope, file, line, column, inlined_at });
        self.places.insert(node, id);
        id
    }
}

fn name(function: DebugNode<'_>) -> String {
    let symbol = function.linkage_name();
    if rustc_demangle::try_demangle(&symbol).is_ok() {
        symbol::demangle(&symbol)
    } else {
        function.path()
    }
}
