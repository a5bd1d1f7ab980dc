//! Why a link failed.

use std::{io, path::PathBuf};

/// Why a link failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An input is not bitcode for the DPU, nor an archive of such.
    #[error("{input}: {problem}")]
    #[non_exhaustive]
    Input {
        /// The file, and the member if it is an archive.
        input: String,
        /// What is wrong with it.
        problem: String,
    },
    /// rustc's LLVM could not be loaded, or refused the program.
    #[error("LLVM: {0}")]
    Llvm(String),
    /// The program as a whole breaks a rule; it has no entry point, for example.
    #[error("{0}")]
    Program(String),
    /// A function holds something that cannot be compiled for the DPU.
    #[error("cannot compile `{function}`: {problem}{trace}")]
    #[non_exhaustive]
    Unsupported {
        /// The function.
        function: String,
        /// What it holds.
        problem: String,
        /// The source line, and the calls through which it was inlined; a line of text each.
        trace: String,
    },
    /// The program needs more of a memory than the chip has.
    #[error("the program does not fit in {memory}: {report}")]
    #[non_exhaustive]
    OutOfRoom {
        /// `IRAM`, `WRAM`, `MRAM` or `the atomic bits`.
        memory: &'static str,
        /// By how much, and what takes the room.
        report: String,
    },
    /// One of the linker's checks on its own work failed.
    #[error("a bug in dpu-link, not in your program: in `{function}`, {problem}")]
    #[non_exhaustive]
    Bug {
        /// The function being compiled.
        function: String,
        /// What the check found.
        problem: String,
    },
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
