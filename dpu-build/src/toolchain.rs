//! The user's Rust toolchain, and how to run it free of an outer build's settings.

use std::{
    env,
    ffi::OsStr,
    path::PathBuf,
    process::{Command, Output},
};

use crate::Error;

/// The version of rustc that builds kernels. The target format and `core`'s internals change from
/// one version to the next.
pub const SUPPORTED_RUSTC: &str = "1.95.0";

/// Beginnings of the variables by which an outer cargo describes its own build.
const OUTER_BUILD: &[&str] = &[
    "CARGO_BIN_",
    "CARGO_CFG_",
    "CARGO_CRATE_NAME",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CARGO_MANIFEST_",
    "CARGO_PKG_",
    "CARGO_PRIMARY_PACKAGE",
    "CLIPPY_ARGS",
    "DEP_",
    "OUT_DIR",
    "RUSTC_LINKER",
    // Not set to be empty: cargo would then stop caching what it asks of rustc.
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTFLAGS",
    "RUST_TARGET_PATH",
];

/// A supported toolchain.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    /// Holds rustc, its LLVM and the host's libraries.
    pub root: PathBuf,
    /// All of `rustc -vV`: release, commit, host and LLVM.
    pub version: String,
}

impl Toolchain {
    pub fn find() -> Result<Self, Error> {
        let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
        let version = run(command(&rustc).arg("-vV"))?;
        let release = version.lines().find_map(|line| line.strip_prefix("release: "));
        if release != Some(SUPPORTED_RUSTC) {
            return Err(Error::UnsupportedRustc(release.unwrap_or("of no version").to_owned()));
        }
        let root = run(command(&rustc).arg("--print=sysroot"))?.trim_end().into();
        Ok(Self { root, version })
    }

    /// Not rustup's proxy, which could pick another toolchain in another directory.
    pub fn rustc(&self) -> PathBuf {
        self.root.join("bin/rustc")
    }
}

pub(crate) fn cargo() -> Command {
    command(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// A command that inherits nothing of the cargo build that may be running us.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(describes_outer_build) {
            command.env_remove(name);
        }
    }
    // Empty, not absent, so that it also overrides cargo's configuration files.
    command.env("RUSTC_WRAPPER", "");
    command
}

pub(crate) fn describes_outer_build(variable: &str) -> bool {
    OUTER_BUILD.iter().any(|start| variable.starts_with(start))
}

/// Runs a command to its end, whatever its exit status.
pub(crate) fn output(command: &mut Command) -> Result<Output, Error> {
    command.output().map_err(|cause| failure(command, cause.to_string()))
}

/// Runs a command that must succeed, and returns what it printed.
pub(crate) fn run(command: &mut Command) -> Result<String, Error> {
    let output = output(command)?;
    if !output.status.success() {
        return Err(failure(command, format!("{}\n{}", output.status, text(&output.stderr))));
    }
    Ok(text(&output.stdout))
}

pub(crate) fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).into_owned()
}

fn failure(command: &Command, cause: String) -> Error {
    Error::Tool { program: command.get_program().display().to_string(), cause }
}
