//! Debug locations and scopes.

use super::api::{Ref, call, text};
use super::{Handle, Value};

// Values of `LLVMMetadataKind`.
const LOCATION: i32 = 5;
const SUBPROGRAM: i32 = 17;
const LEXICAL_BLOCK: i32 = 18;
const LEXICAL_BLOCK_FILE: i32 = 19;
const NAMESPACE: i32 = 20;

// The C API has no accessors for these operands of scopes.
const PARENT_OPERAND: usize = 1;
const NAME_OPERAND: usize = 2;
const LINKAGE_NAME_OPERAND: usize = 3;

/// A location or a scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DebugNode<'m> {
    node: Handle<'m>,
    context: Ref,
}

impl<'m> DebugNode<'m> {
    pub(super) fn new(raw: Ref, context: Ref) -> Option<Self> {
        Handle::new(raw).map(|node| Self { node, context })
    }

    fn kind(self) -> i32 {
        // SAFETY: valid for any node.
        unsafe { call!(GetMetadataKind(self.node.0)) }
    }

    fn is_location(self) -> bool {
        self.kind() == LOCATION
    }

    /// The line and column of a location, or of a function's declaration.
    pub fn position(self) -> (u32, u32) {
        let raw = self.node.0;
        // SAFETY: each accessor is called for its own kind.
        unsafe {
            match self.kind() {
                LOCATION => (call!(DILocationGetLine(raw)), call!(DILocationGetColumn(raw))),
                SUBPROGRAM => (call!(DISubprogramGetLine(raw)), 0),
                _ => (0, 0),
            }
        }
    }

    pub fn inlined_at(self) -> Option<Self> {
        if !self.is_location() {
            return None;
        }
        // SAFETY: the kind is checked.
        Self::new(unsafe { call!(DILocationGetInlinedAt(self.node.0)) }, self.context)
    }

    fn scope(self) -> Self {
        if !self.is_location() {
            return self;
        }
        // SAFETY: the kind is checked.
        Self { node: Handle::of(unsafe { call!(DILocationGetScope(self.node.0)) }), ..self }
    }

    /// The directory and name of the source file.
    pub fn file(self) -> (String, String) {
        let mut len = 0;
        // SAFETY: every node that is not a location is a scope; its file may be null, and the
        // strings have `len` bytes.
        unsafe {
            let Some(file) = Handle::new(call!(DIScopeGetFile(self.scope().node.0))) else {
                return Default::default();
            };
            let directory = text(call!(DIFileGetDirectory(file.0, &mut len)), len as usize);
            (directory, text(call!(DIFileGetFilename(file.0, &mut len)), len as usize))
        }
    }

    /// The function that holds this location or scope.
    pub fn subprogram(self) -> Self {
        let scope = self.scope();
        match scope.kind() {
            LEXICAL_BLOCK | LEXICAL_BLOCK_FILE => scope.parent().map_or(scope, Self::subprogram),
            _ => scope,
        }
    }

    /// The mangled name of a function; empty if rustc recorded none.
    pub fn linkage_name(self) -> String {
        assert_eq!(self.kind(), SUBPROGRAM);
        self.string(LINKAGE_NAME_OPERAND)
    }

    /// The name of a function or module, after those of the modules around it.
    pub fn path(self) -> String {
        match self.parent().filter(|parent| parent.kind() == NAMESPACE) {
            Some(parent) => format!("{}::{}", parent.path(), self.string(NAME_OPERAND)),
            None => self.string(NAME_OPERAND),
        }
    }

    fn operand(self, index: usize) -> Option<Value<'m>> {
        // SAFETY: the node lives in this context.
        let node = Value(Handle::of(unsafe { call!(MetadataAsValue(self.context, self.node.0)) }));
        node.optional_operands().nth(index)?
    }

    fn parent(self) -> Option<Self> {
        // SAFETY: the operand wraps metadata, which this unwraps.
        Self::new(
            unsafe { call!(ValueAsMetadata(self.operand(PARENT_OPERAND)?.0.0)) },
            self.context,
        )
    }

    fn string(self, index: usize) -> String {
        let mut len = 0;
        // SAFETY: valid for any value; the result is null or has `len` bytes.
        let read = |operand: Value<'_>| unsafe {
            text(call!(GetMDString(operand.0.0, &mut len)), len as usize)
        };
        self.operand(index).map(read).unwrap_or_default()
    }
}
