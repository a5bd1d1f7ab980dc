//! Why a kernel was not built.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::SUPPORTED_RUSTC;

/// Why a kernel was not built. Its message is complete: there is no chain of sources to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path leads to no `Cargo.toml`.
    #[error("no kernel crate here: `{}` does not exist", .0.display())]
    NoManifest(PathBuf),

    /// Cargo refused the manifest, with this message.
    #[error("cargo cannot read the kernel's manifest:\n{0}")]
    BadManifest(String),

    /// Cargo refused the profile, with this message.
    #[error("cargo cannot use that profile:\n{0}")]
    BadProfile(String),

    /// The crate at this manifest runs on the host.
    #[error(
        "`{}` depends on dpu-host, so it is a host program: use plain cargo on it, or name its \
         kernel crate",
        .0.display()
    )]
    HostProgram(PathBuf),

    /// The crate has no binary, or none of the name that was asked for.
    #[error("{0}")]
    NoBinary(String),

    /// Tests were asked for, and the crate at this manifest cannot have any.
    #[error("`{}` does not depend on dpu-rt, so it has no tests for a DPU", .0.display())]
    NoRuntime(PathBuf),

    /// One kernel was asked for, and the crate has these.
    #[error("the crate has several binaries, so name one: {}", .0.join(", "))]
    SeveralBinaries(Vec<String>),

    /// The toolchain has this version.
    #[error(
        "rustc {0} is not supported: kernels need rustc {SUPPORTED_RUSTC}. Run `rustup override \
         set {SUPPORTED_RUSTC}`, or name that channel in rust-toolchain.toml"
    )]
    UnsupportedRustc(String),

    /// The sources of the standard library are missing, for this reason.
    #[error(
        "no rust-src for rustc {SUPPORTED_RUSTC}: {0}\nInstall it with `rustup component add \
         rust-src`, or set DPU_RUST_SRC to the `library` folder of a copy"
    )]
    NoRustSrc(String),

    /// The user has no cache directory.
    #[error("this user has no cache directory: set DPU_CACHE_DIR")]
    NoCache,

    /// The kernel does not compile. Holds the compiler's messages, unless they were shown already.
    #[error("{0}the kernel does not compile")]
    Compile(String),

    /// The linker refused the kernel.
    #[error("cannot link `{kernel}`: {cause}")]
    #[non_exhaustive]
    Link {
        /// The name of the binary.
        kernel: String,
        /// What the linker said.
        cause: Box<dpu_link::Error>,
    },

    /// A program of the toolchain did not start, or failed.
    #[error("`{program}` failed: {cause}")]
    #[non_exhaustive]
    Tool {
        /// The program.
        program: String,
        /// Why it did not start, or what it printed.
        cause: String,
    },

    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn link(kernel: &str) -> impl FnOnce(dpu_link::Error) -> Self {
        |cause| Self::Link { kernel: kernel.to_owned(), cause: Box::new(cause) }
    }

    /// Whether the request was wrong (a path or a name), as opposed to the kernel or the machine.
    pub fn is_bad_request(&self) -> bool {
        matches!(
            self,
            Self::NoManifest(_)
                | Self::BadManifest(_)
                | Self::BadProfile(_)
                | Self::HostProgram(_)
                | Self::NoBinary(_)
                | Self::NoRuntime(_)
                | Self::SeveralBinaries(_)
        )
    }
}

/// Adds the path to an I/O error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File { path: path.to_owned(), cause })
    }
}
