//! What `dpu-link` tells the host about a program, as versioned JSON in a section that is not loaded.

use serde::{Deserialize, Serialize};

pub use super::data_type::{DataType, Field, Field as Variable};
pub use super::panic::{FaultState, Location, Panic, PanicKind, PanicOperand, PanicSite};
use crate::Pc;

/// The contents of [`METADATA_SECTION`](super::abi::METADATA_SECTION).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metadata {
    /// Every `fault` instruction that stands for a panic.
    pub panics: Vec<PanicSite>,
    /// How the size of each tasklet's stack came about.
    pub stack: Stack,
    /// The types of the variables that the host can see.
    #[serde(default)]
    pub variables: Vec<Variable>,
    /// Every load and store that is part of an atomic operation.
    #[serde(default)]
    pub atomics: Vec<AtomicAccess>,
    /// The atomic bit that those operations hold while they write. It orders nothing else.
    #[serde(default)]
    pub atomics_bit: Option<u8>,
}

/// A load or store of `core::sync::atomic`. In a program with a fence, all acquire or release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AtomicAccess {
    /// The index of its instruction.
    pub pc: u16,
    /// It is a load that sees all that happened before the stores that released there.
    pub acquires: bool,
    /// It is a store that passes on all that happened before it.
    pub releases: bool,
}

impl AtomicAccess {
    /// The access at instruction `pc`.
    pub fn new(pc: u16, acquires: bool, releases: bool) -> Self {
        Self { pc, acquires, releases }
    }
}

/// The stack that each tasklet has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stack {
    /// Its size.
    pub bytes: u32,
    /// Whether the program may recurse, so that calls are checked as it runs.
    pub recursive: bool,
    /// The calls that need the most stack, outermost first, without recursion.
    pub deepest_chain: Vec<Frame>,
}

/// A function on a call chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// Its name.
    pub function: String,
    /// The size of its frame.
    pub bytes: u32,
}

impl Frame {
    /// A frame of `bytes` for `function`.
    pub fn new(function: String, bytes: u32) -> Self {
        Self { function, bytes }
    }
}

/// Metadata that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MetadataError {
    /// It is not what `dpu-link` writes.
    #[error("the program's metadata is damaged: {0}")]
    Damaged(#[from] serde_json::Error),
    /// A later release wrote it.
    #[error(
        "the program's metadata has version {0}, and this release reads up to version {max}: \
         update the SDK or rebuild the kernel",
        max = Metadata::VERSION
    )]
    TooNew(u32),
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

#[derive(Deserialize)]
struct Anything {}

impl Metadata {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;

    /// Reads the section's bytes.
    pub fn parse(section: &[u8]) -> Result<Self, MetadataError> {
        let version = serde_json::from_slice::<Versioned<Anything>>(section)?.version;
        if version > Self::VERSION {
            return Err(MetadataError::TooNew(version));
        }
        Ok(serde_json::from_slice(section)?)
    }

    /// The section's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(&Versioned { version: Self::VERSION, contents: self })
            .expect("metadata has only string keys")
    }

    /// The panic that the `fault` instruction at `pc` stands for, if it stands for one.
    pub fn describe_panic(&self, pc: Pc, state: &FaultState<'_>) -> Option<Panic> {
        self.panics.iter().find(|site| site.pc == pc.0).map(|site| site.describe(state))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens() {
        let stored = br#"{"version":1,"panics":[{"pc":7,"kind":"bounds","operands":[{"register":3},
            {"value":4}],"location":{"value":0}}],"stack":{"bytes":8,"recursive":false,
            "deepest_chain":[{"function":"main","bytes":8}]}}"#;
        let metadata = Metadata::parse(stored).unwrap();
        assert_eq!(metadata.panics[0].kind, PanicKind::Bounds);
        assert_eq!(metadata.stack.deepest_chain, [Frame::new("main".into(), 8)]);
        assert_eq!(Metadata::parse(&metadata.to_bytes()).unwrap(), metadata);
    }

    #[test]
    fn a_later_version_is_named() {
        let error = Metadata::parse(br#"{"version":9,"other":[]}"#).unwrap_err();
        assert!(error.to_string().contains("has version 9"), "{error}");
    }
}
