//! Why a command did not succeed, and the exit status that says so.

use std::{io, process::ExitCode};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The build or the kernel failed.
    #[error("{0}")]
    Failed(String),
    /// An argument is wrong, or a file that one names.
    #[error("{0}")]
    BadInput(String),
    #[error("cannot write to standard output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    pub fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn bad_input(cause: impl ToString) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::Failed(_) | Self::Output(_) => ExitCode::from(1),
            Self::BadInput(_) => ExitCode::from(2),
        }
    }
}

impl From<dpu_build::Error> for Error {
    fn from(error: dpu_build::Error) -> Self {
        if error.is_bad_request() { Self::bad_input(error) } else { Self::failed(error) }
    }
}
