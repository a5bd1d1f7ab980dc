//! Runs cargo and rustc.

use std::{path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

/// Builds a package of this workspace for the host, and returns the path of its library.
pub fn build_proc_macro(package: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    let messages = run(cargo.args(["build", "--message-format=json", "--package", package]))?;
    let files = Message::parse_stream(&*messages).flatten().filter_map(|message| match message {
        Message::CompilerArtifact(artifact) => artifact.filenames.into_iter().next(),
        _ => None,
    });
    Ok(files.last().with_context(|| format!("cargo built nothing for {package}"))?.into())
}

/// Runs a compiler that must succeed, and returns what it printed.
pub fn run(compiler: &mut Command) -> Result<Vec<u8>> {
    let output = compiler.output().with_context(|| format!("cannot run {compiler:?}"))?;
    ensure!(output.status.success(), "{compiler:?}\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
