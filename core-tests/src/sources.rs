//! Cuts `coretests` into crates of one module each. A small crate is quicker to link from.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// `std` declares this feature, and its stand-in cannot.
const FEATURE_OF_STD: &str = "#![feature(float_gamma)]";

const TEST_RNG: &str = "fn test_rng() -> rand::Generator { Default::default() }";

/// The module that is too large for one crate.
const NUM: &str = "num";

pub struct Sources {
    folder: PathBuf,
    /// The features and macros that precede the modules in `lib.rs`.
    preamble: String,
    num_source: String,
    /// The path of each crate's module.
    pub modules: Vec<String>,
}

impl Sources {
    /// `library` is that folder of `rust-src`.
    pub fn read(library: &Path) -> Result<Self> {
        let folder = library.join("coretests/tests");
        let read = |name| {
            let file = folder.join(name);
            fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))
        };
        let (root, num_source) = (read("lib.rs")?, read("num/mod.rs")?);
        let children = num_source.lines().filter_map(declared_module);
        let children = children.map(|child| format!("{NUM}::{child}"));
        let modules = root.lines().filter_map(declared_module).map(String::from);
        let modules = modules.chain(children).collect();
        let preamble = root.lines().take_while(|line| !line.starts_with("mod "));
        let preamble: Vec<_> = preamble.filter(|&line| line != FEATURE_OF_STD).collect();
        Ok(Self { folder, preamble: preamble.join("\n"), num_source, modules })
    }

    /// Writes into `folder` the `lib.rs` of a crate that has only the tests of `module`.
    pub fn write_crate(&self, module: &str, folder: &Path) -> Result<()> {
        let (top, child) = module.split_once("::").unwrap_or((module, ""));
        if top == NUM {
            self.write_num(child, &folder.join(NUM))?;
        } else {
            for name in [top.to_owned(), format!("{top}.rs")] {
                symlink(self.folder.join(&name), folder.join(name))?;
            }
        }
        let preamble = &self.preamble;
        let root = format!("#![feature(macro_attr)]\n{preamble}\nmod {top};\n{TEST_RNG}\n");
        Ok(fs::write(folder.join("lib.rs"), root)?)
    }

    /// `num` with its helpers, and with the tests of `child`, or its own if that is empty.
    fn write_num(&self, child: &str, folder: &Path) -> Result<()> {
        fs::create_dir(folder)?;
        for entry in self.folder.join(NUM).read_dir()? {
            let entry = entry?;
            if entry.file_name() != "mod.rs" {
                symlink(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        let lines = self.num_source.lines().map(|line| match declared_module(line) {
            Some(other) if other != child => "",
            None if !child.is_empty() && line.trim() == "#[test]" => "#[cfg(false)]",
            _ => line,
        });
        Ok(fs::write(folder.join("mod.rs"), lines.collect::<Vec<_>>().join("\n"))?)
    }
}

/// The module that a line declares, unless that only defines macros for others.
fn declared_module(line: &str) -> Option<&str> {
    let name = line.strip_prefix("mod ")?.strip_suffix(';')?;
    (!name.ends_with("int_macros")).then_some(name)
}
