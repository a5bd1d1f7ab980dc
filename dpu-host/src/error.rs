//! What can go wrong.

use std::{fmt, io, path::PathBuf};

use dpu_isa::executable::{LoadError, metadata::MetadataError};

use crate::{DpuSet, LaunchError, Program};

/// An error of this crate. Its text is complete, and meant for the user. A call that fails with
/// anything but [`Launch`](Self::Launch) has changed nothing.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read { path: PathBuf, cause: io::Error },
    /// A file holds no program that can be loaded.
    #[error("cannot load {}: {cause}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, cause: Box<Error> },
    /// The bytes are more than [`Program::MAX_BYTES`].
    #[error("the file is larger than the limit of {} MiB", Program::MAX_BYTES >> 20)]
    FileTooLarge,
    /// The bytes are not a DPU program.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The program's metadata cannot be read.
    #[error(transparent)]
    Metadata(#[from] MetadataError),
    /// A set cannot have this many DPUs.
    #[error("a set has 1 to {max} DPUs, not {0}", max = DpuSet::MAX_DPUS)]
    DpuCount(usize),
    /// An index is past the end of the set.
    #[error("there is no DPU {index}: the set has {count}, numbered from 0")]
    #[non_exhaustive]
    NoSuchDpu { index: usize, count: usize },
    /// A scatter or gather has more parts than the set has DPUs.
    #[error("the transfer has more parts than the set has DPUs ({count})")]
    #[non_exhaustive]
    TooManyParts { count: usize },
    /// The program has no variable of this name.
    #[error("the program has no variable `{name}`{}", suggestion(.known))]
    #[non_exhaustive]
    UnknownSymbol { name: String, known: Vec<String> },
    /// The program has this symbol, but not as a variable that the host can reach.
    #[error("the host cannot reach `{0}`: only `#[host]` and `#[mram]` variables can be copied")]
    HiddenSymbol(String),
    /// A transfer goes past the end of its variable.
    #[error("{bytes} bytes at offset {offset} do not fit in `{name}`, which has {size} bytes")]
    #[non_exhaustive]
    TransferTooLarge { name: String, offset: usize, bytes: usize, size: usize },
    /// Some DPUs did not finish a launch. All memory stays readable.
    #[error(transparent)]
    Launch(Box<LaunchError>),
    /// A DPU's log cannot be decoded.
    #[error("cannot read the log of DPU {dpu}: {cause}")]
    #[non_exhaustive]
    Log { dpu: usize, cause: String },
}

/// The same text, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn suggestion(known: &[String]) -> String {
    const SHOWN: usize = 12;
    let names: Vec<String> = known.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match known.len() {
        0 => String::new(),
        1..=SHOWN => format!("; it has {}", names.join(", ")),
        count => format!("; it has {} and {} more", names.join(", "), count - SHOWN),
    }
}
