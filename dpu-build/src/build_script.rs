//! The dialogue between a host program's `build.rs` and the cargo that runs it.

use std::{
    cell::Cell,
    env,
    path::{Path, PathBuf},
    process,
};

use crate::{Builder, Error, builder::TARGET_DIR_VARIABLE, cache, rust_src};

/// Builds the kernel crate at `path` from a build script, for v1A and in release. This is
/// [`Builder::embed`] with the default options.
pub fn build(path: impl Into<PathBuf>) {
    Builder::new(path).embed();
}

impl Builder {
    /// For build scripts: builds each binary into `OUT_DIR/NAME.elf` with its typed handles in
    /// `NAME.rs`, shows the kernel's warnings, and has cargo run the script again when anything that
    /// the kernel was built from changes.
    ///
    /// If the kernel does not build, it prints why and ends the process.
    ///
    /// # Panics
    ///
    /// Outside a build script.
    pub fn embed(self) {
        let out_dir = env::var_os("OUT_DIR").expect("`embed` is for build scripts; use `build`");
        if let Err(error) = self.embed_in(out_dir.as_ref()) {
            eprintln!("{error}");
            process::exit(1);
        }
    }

    fn embed_in(self, out_dir: &Path) -> Result<(), Error> {
        let has_notified = Cell::new(false);
        let built = self.or_target_dir(out_dir.join("dpu")).quiet(true).run(&|notice| {
            has_notified.set(true);
            warn(notice);
        })?;
        warn(&built.warnings);
        for kernel in &built.kernels {
            cache::write(&out_dir.join(format!("{}.elf", kernel.name())), kernel.elf())?;
            cache::write(&out_dir.join(format!("{}.rs", kernel.name())), kernel.bindings())?;
        }

        let mut sources = built.sources;
        if has_notified.get() {
            // Cargo repeats a script's warnings until it runs again, so make it run once more.
            let newer_than_this_run = out_dir.join("notified");
            cache::write(&newer_than_this_run, "")?;
            sources.files.insert(newer_than_this_run);
        }
        for file in sources.files {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        let settings = [cache::VARIABLE, rust_src::VARIABLE, TARGET_DIR_VARIABLE];
        for variable in sources.variables.iter().map(String::as_str).chain(settings) {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        Ok(())
    }
}

fn warn(text: &str) {
    for line in text.lines() {
        println!("cargo::warning={line}");
    }
}
