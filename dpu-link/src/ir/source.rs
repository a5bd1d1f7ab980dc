//! Places in the source, with the calls through which they were inlined.

use cranelift_entity::{PrimaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(u32);
entity_impl!(SourceId, "s");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub scope: ScopeId,
    pub file: FileId,
    /// 0 where the optimiser merged code from several lines.
    pub line: u32,
    pub column: u32,
    pub inlined_at: Option<SourceId>,
}

#[derive(Default)]
pub struct Sources {
    pub places: PrimaryMap<SourceId, Source>,
    /// The names of source functions.
    pub scopes: PrimaryMap<ScopeId, String>,
    pub files: PrimaryMap<FileId, String>,
}

impl Sources {
    /// The place, and then the calls that it was inlined through, from the inside out.
    pub fn chain(&self, start: Option<SourceId>) -> impl Iterator<Item = &Source> {
        let place = |id: Option<SourceId>| id.map(|id| &self.places[id]);
        std::iter::successors(place(start), move |inner| place(inner.inlined_at))
    }

    /// The chain as text for an error message, each place on a new line.
    pub fn trace(&self, start: Option<SourceId>) -> String {
        let line = |place: &Source| {
            let (file, scope) = (&self.files[place.file], &self.scopes[place.scope]);
            format!("\n  at {file}:{}:{} in `{scope}`", place.line, place.column)
        };
        self.chain(start).map(line).collect()
    }
}
