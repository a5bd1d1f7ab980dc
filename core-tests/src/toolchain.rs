//! rustc and the linker for one chip.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use dpu_build::{Chip, Target};

pub struct Toolchain {
    chip: Chip,
    root: PathBuf,
    sysroot: PathBuf,
    /// The `library` folder of `rust-src`.
    pub library: PathBuf,
}

impl Toolchain {
    pub fn prepare(chip: Chip) -> Result<Self> {
        Target::prepare(chip)?;
        let checks = dpu_build::doctor();
        let detail = |name: &str| {
            let check = checks.iter().find(|check| check.name == name);
            check.map(|check| &*check.detail).with_context(|| format!("found no {name}"))
        };
        let (_, root) = detail("rustc")?.split_once(" in ").context("found no toolchain")?;
        Ok(Self {
            chip,
            root: root.into(),
            sysroot: detail(&format!("{chip} sysroot"))?.into(),
            library: detail("rust-src")?.into(),
        })
    }

    /// rustc with the flags of every kernel, and with unstable features.
    pub fn rustc(&self) -> Command {
        let mut rustc = Command::new(self.sysroot.join("bin/rustc-shim"));
        rustc.arg(self.root.join("bin/rustc"));
        rustc.args(["--target", &format!("dpu-{}", self.chip).to_lowercase()]);
        rustc.env_remove("CARGO_PKG_NAME").env("RUSTC_BOOTSTRAP", "1");
        rustc
    }

    /// Links what rustc left as `executable`: a list of its own path and the linker's inputs.
    pub fn link(&self, executable: &Path) -> Result<Result<Vec<u8>, dpu_link::Error>> {
        let list = fs::read_to_string(executable)?;
        let inputs = list.split_terminator('\0').skip(1).map(PathBuf::from).collect();
        Ok(dpu_link::link(&dpu_link::Options::new(self.chip, inputs, self.root.clone())))
    }
}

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
