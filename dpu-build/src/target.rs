//! A chip's target, ready to compile for.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use dpu_isa::Chip;

use crate::{
    Notify, Profile,
    error::{AtPath, Error},
    hand_over::HandOver,
    rust_src,
    sysroot::Sysroot,
    toolchain::{self, Toolchain},
};

/// Tells the rustc shim whose packages it compiles.
pub(crate) const WORKSPACE: &str = "DPU_BUILD_WORKSPACE";

/// The toolchain and standard library for one chip. To build a crate, use [`crate::Builder`].
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) sysroot: Sysroot,
}

impl Target {
    /// Checks the toolchain. On first use it fetches `rust-src` and builds the standard library,
    /// and says so on standard error.
    pub fn prepare(chip: Chip) -> Result<Self, Error> {
        Self::prepare_with(chip, &notify_on_stderr)
    }

    pub(crate) fn prepare_with(chip: Chip, notify: Notify) -> Result<Self, Error> {
        let sysroot = Sysroot::locate(Toolchain::find()?, chip)?;
        sysroot.ensure(notify)?;
        Ok(Self { sysroot })
    }

    /// Compiles and links one source file of edition 2024 that uses only `core` and `alloc`, and
    /// returns the ELF. No manifest is read, so a custom profile is the same as `release`.
    pub fn compile_file(&self, source: &Path, profile: &Profile) -> Result<Vec<u8>, Error> {
        let source = fs::canonicalize(source).at(source)?;
        let name = source.file_name().unwrap_or_default();
        let scratch = tempfile::tempdir().at(&env::temp_dir())?;
        let executable = scratch.path().join("kernel");

        let mut rustc = self.rustc();
        rustc.current_dir(source.parent().unwrap_or(&source)).arg(name);
        rustc.args(["--edition=2024", "--crate-name=kernel", "-o"]).arg(&executable);
        rustc.arg(format!("-Cdebug-assertions={}", *profile == Profile::Dev));
        let output = toolchain::output(&mut rustc)?;
        if !output.status.success() {
            return Err(Error::Compile(toolchain::text(&output.stderr)));
        }
        self.link(&executable, &name.to_string_lossy())
    }

    /// rustc with the flags of every kernel. What it links is only listed, for [`Self::link`].
    #[doc(hidden)]
    pub fn rustc(&self) -> Command {
        self.sysroot.rustc()
    }

    /// Links the `executable` that [`Self::rustc`] left, and returns the ELF.
    #[doc(hidden)]
    pub fn link(&self, executable: &Path, name: &str) -> Result<Vec<u8>, Error> {
        HandOver::read(executable)?.link(name, &self.sysroot)
    }

    /// The `library` folder of `rust-src`.
    #[doc(hidden)]
    pub fn library_sources(&self) -> Result<PathBuf, Error> {
        rust_src::find_or_fetch(&self.sysroot.toolchain, &notify_on_stderr)
    }

    /// `cargo SUBCOMMAND` for this target, on the workspace at `workspace_root`.
    pub(crate) fn cargo(
        &self,
        subcommand: &str,
        workspace_root: &Path,
        target_dir: PathBuf,
    ) -> Command {
        let name = self.sysroot.target_name();
        // Cargo rebuilds when these flags change, and prefers them to the host's `build.rustflags`.
        let flags = serde_json::json!([format!("--sysroot={}", self.sysroot.path.display())]);
        let mut cargo = toolchain::cargo();
        cargo.args([subcommand, "--target", name]);
        cargo.arg(format!("--config=target.{name}.rustflags={flags}"));
        cargo.env("RUSTC", self.sysroot.toolchain.rustc());
        cargo.env("RUSTC_WRAPPER", self.sysroot.rustc_shim());
        cargo.env("CARGO_TARGET_DIR", &target_dir).env("CARGO_BUILD_BUILD_DIR", &target_dir);
        cargo.env(WORKSPACE, workspace_root);
        cargo
    }
}

pub(crate) fn notify_on_stderr(notice: &str) {
    eprintln!("note: {notice}");
}
