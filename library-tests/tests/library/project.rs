//! The crate in which each case becomes a binary.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use dpu_build::{Builder, Chip, Error, Profile};
use dpu_host::Program;

/// The folder of `library-kernels`.
pub const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("library-cases");
    let kernels = Path::new(KERNELS);
    let runtime = kernels.join("../../dpu-rt");
    let manifest = format!(
        "[package]\nname = \"library-cases\"\nedition = \"2024\"\n\n[dependencies]\n\
         dpu-rt.path = {runtime:?}\nlibrary-kernels.path = {kernels:?}\n\n[workspace]\n"
    );
    write(&folder.join("Cargo.toml"), &manifest);
    for file in ["Cargo.lock", ".cargo/config.toml"] {
        write(&folder.join(file), &fs::read_to_string(kernels.join(file)).unwrap());
    }
    folder
});

/// Leaves a file that is already right alone, so that cargo does not compile it again.
fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return;
    }
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Builds the binary `name`, whose entry is the source text `entry`.
pub fn build(name: &str, entry: &str, chip: Chip, profile: Profile) -> Result<Program, Error> {
    let source = format!("#![no_std]\n#![no_main]\n{entry}\n");
    write(&FOLDER.join(format!("src/bin/{name}.rs")), &source);
    let builder = Builder::new(&*FOLDER).binary(name).chip(chip).profile(profile).quiet(true);
    Ok(Program::from_bytes(builder.build()?.elf()).unwrap())
}
