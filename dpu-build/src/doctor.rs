//! Looks at everything that a build needs, and changes nothing.

use dpu_isa::Chip;

use crate::{
    Error, cache, rust_src,
    sysroot::Sysroot,
    toolchain::{self, Toolchain},
};

/// One thing that a build needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// What was looked at, in a word or two.
    pub name: String,
    /// Whether it is in order.
    pub health: Health,
    /// What was found, or what to do.
    pub detail: String,
}

/// The outcome of a [`Check`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It is there.
    Ready,
    /// It is missing, and the first build will supply it.
    Pending,
    /// No kernel builds until the user mends it.
    Broken,
}

type Finding = Result<(Health, String), Error>;

/// Reports on rustc, its LLVM, cargo, the cache, `rust-src` and the standard libraries.
pub fn doctor() -> Vec<Check> {
    let toolchain = match Toolchain::find() {
        Ok(toolchain) => toolchain,
        Err(error) => return vec![check("rustc", Err(error))],
    };
    let rustc = toolchain.version.lines().next().unwrap_or_default();
    let cargo = toolchain::run(toolchain::cargo().arg("--version"));
    let mut checks = vec![
        check("rustc", ready(format!("{rustc} in {}", toolchain.root.display()))),
        check("cargo", cargo.and_then(|version| ready(version.trim_end()))),
        check("LLVM", llvm(&toolchain)),
        check("linker", ready(format!("built in, {}", dpu_link::IDENTITY))),
        check("cache", cache_directory()),
        check("rust-src", library_sources(&toolchain)),
    ];
    for chip in [Chip::V1A, Chip::V1B] {
        checks.push(check(&format!("{chip} sysroot"), sysroot(&toolchain, chip)));
    }
    checks
}

fn check(name: &str, finding: Finding) -> Check {
    let (health, detail) = finding.unwrap_or_else(|error| (Health::Broken, error.to_string()));
    Check { name: name.to_owned(), health, detail }
}

fn ready(detail: impl ToString) -> Finding {
    Ok((Health::Ready, detail.to_string()))
}

fn llvm(toolchain: &Toolchain) -> Finding {
    let directory = toolchain.root.join("lib");
    let files = directory.read_dir().into_iter().flatten().flatten();
    let libraries = files.filter(|file| file.file_name().to_string_lossy().starts_with("libLLVM"));
    match libraries.map(|file| file.path()).max() {
        Some(library) => ready(library.display()),
        None => Ok((
            Health::Broken,
            format!("{} has no libLLVM: use a toolchain from rustup", directory.display()),
        )),
    }
}

fn cache_directory() -> Finding {
    let root = cache::root()?;
    let nearest = root.ancestors().find(|directory| directory.exists()).unwrap_or(&root);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => ready(root.display()),
        Err(cause) => Ok((
            Health::Broken,
            format!("cannot write {}: {cause}; set {}", root.display(), cache::VARIABLE),
        )),
    }
}

fn library_sources(toolchain: &Toolchain) -> Finding {
    match rust_src::find(toolchain)? {
        Some(library) => ready(library.display()),
        None => Ok((
            Health::Pending,
            format!("the first build fetches it with {}", rust_src::fetcher()),
        )),
    }
}

fn sysroot(toolchain: &Toolchain, chip: Chip) -> Finding {
    let path = Sysroot::locate(toolchain.clone(), chip)?.path;
    if path.exists() {
        ready(path.display())
    } else {
        Ok((Health::Pending, "the first build for this chip makes it".to_owned()))
    }
}
