//! The sysroot of a DPU target: its spec, its standard library, and the two shims.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

use dpu_isa::Chip;

use crate::{
    Error, Notify, cache, rust_src,
    toolchain::{self, Toolchain},
};

const SHIMS: [(&str, &str); 2] = [
    ("rustc-shim", include_str!("../shims/rustc.rs")),
    ("linker-shim", include_str!("../shims/linker.rs")),
];

/// Name, source and flags of each crate. rustc is called directly, because cargo would need the
/// registry to resolve the rest of the library's workspace.
const CRATES: [(&str, &str, &[&str]); 3] = [
    ("core", "core/src/lib.rs", &[]),
    (
        "compiler_builtins",
        "compiler-builtins/compiler-builtins/src/lib.rs",
        // What its build script would set. Not `mem`: the linker has `memcpy` and its kin.
        &[
            r#"--cfg=feature="compiler-builtins""#,
            r#"--cfg=feature="unstable-intrinsics""#,
            "--cfg=intrinsics_enabled",
            "--cfg=optimizations_enabled",
        ],
    ),
    ("alloc", "alloc/src/lib.rs", &[]),
];

const LIBRARY_FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-type=rlib",
    "--cap-lints=allow",
    "-Cdebug-assertions=off",
    "-Zforce-unstable-if-unmarked",
];

/// A sysroot that may not exist yet.
#[derive(Clone, Debug)]
pub(crate) struct Sysroot {
    pub chip: Chip,
    pub toolchain: Toolchain,
    pub path: PathBuf,
}

impl Sysroot {
    pub fn locate(toolchain: Toolchain, chip: Chip) -> Result<Self, Error> {
        let (name, spec) = target(chip);
        let mut key = DefaultHasher::new();
        (&toolchain.version, spec, SHIMS, CRATES, LIBRARY_FLAGS).hash(&mut key);
        env!("CARGO_PKG_VERSION").hash(&mut key);
        let path = cache::root()?.join(format!("{name}-{:016x}", key.finish()));
        Ok(Self { chip, toolchain, path })
    }

    pub fn target_name(&self) -> &'static str {
        target(self.chip).0
    }

    pub fn rustc_shim(&self) -> PathBuf {
        self.path.join("bin/rustc-shim")
    }

    /// rustc for this target, with the flags of every kernel.
    pub fn rustc(&self) -> Command {
        let mut rustc = toolchain::command(self.rustc_shim());
        rustc.arg(self.toolchain.rustc()).args(["--target", self.target_name()]);
        rustc
    }

    pub fn ensure(&self, notify: Notify) -> Result<(), Error> {
        cache::ensure(&self.path, |partial| {
            let library = rust_src::find_or_fetch(&self.toolchain, notify)?;
            notify(&format!(
                "building the standard library for {} once, into {}",
                self.target_name(),
                self.path.display()
            ));
            Self { path: partial.to_owned(), ..self.clone() }.fill(&library)
        })
    }

    fn fill(&self, library: &Path) -> Result<(), Error> {
        for (name, source) in SHIMS {
            let program = self.path.join("bin").join(name);
            let source_file = program.with_extension("rs");
            cache::write(&source_file, source)?;
            let mut rustc = toolchain::command(self.toolchain.rustc());
            rustc.args(["--edition=2024", "-Cstrip=symbols", "-o"]).args([program, source_file]);
            toolchain::run(&mut rustc)?;
        }

        let (name, spec) = target(self.chip);
        let target_dir = self.path.join("lib/rustlib").join(name);
        cache::write(&target_dir.join("target.json"), spec)?;
        for (name, source, flags) in CRATES {
            let mut rustc = self.rustc();
            rustc.env("RUSTC_BOOTSTRAP", "1").current_dir(&self.path);
            rustc.args(["--crate-name", name]).args(LIBRARY_FLAGS).args(flags);
            rustc.arg(format!("--remap-path-prefix={}=library", library.display()));
            rustc.arg("--out-dir").arg(target_dir.join("lib")).arg(library.join(source));
            toolchain::run(&mut rustc)?;
        }
        Ok(())
    }
}

/// The name and the spec of a chip's target.
fn target(chip: Chip) -> (&'static str, &'static str) {
    match chip {
        Chip::V1A => ("dpu-v1a", include_str!("../target-specs/dpu-v1a.json")),
        Chip::V1B => ("dpu-v1b", include_str!("../target-specs/dpu-v1b.json")),
        _ => unreachable!("dpu-isa and dpu-build are released together, and {chip} has no spec"),
    }
}
