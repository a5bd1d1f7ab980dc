//! Hashes the linker's source, so that caches of linked kernels can tell when it has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut hasher = DefaultHasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            fs::read(entry.path())?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=DPU_LINK_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
