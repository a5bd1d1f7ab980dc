//! What a kernel was built from, read from the `.d` files of cargo and rustc.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{AtPath, Error},
    hand_over::HandOver,
    target, toolchain,
};

/// The files and environment variables whose change calls for a rebuild.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub files: BTreeSet<PathBuf>,
    pub variables: BTreeSet<String>,
}

impl Sources {
    /// Adds what went into one binary, leaving out what the build generated under `target_dir`.
    pub fn add(
        &mut self,
        executable: &Path,
        hand_over: &HandOver,
        target_dir: &Path,
    ) -> Result<(), Error> {
        // Cargo's file lists the sources of all local packages, but only rustc's have variables.
        let summary = read(&executable.with_added_extension("d"))?;
        self.files.extend(files(&summary).filter(|file| !file.starts_with(target_dir)));

        let libraries = hand_over.inputs.iter().filter(|input| input.starts_with(target_dir));
        let libraries = libraries.filter_map(|input| {
            let stem = input.file_name()?.to_str()?.strip_prefix("lib")?.strip_suffix(".rlib")?;
            Some(input.with_file_name(stem))
        });
        for unit in libraries.chain([hand_over.output.clone()]) {
            let dep_info = read(&unit.with_added_extension("d"))?;
            self.variables.extend(variables(&dep_info).map(String::from));
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).at(path)
}

/// The prerequisites of a Makefile rule, in which only spaces are escaped.
fn files(rule: &str) -> impl Iterator<Item = PathBuf> {
    let rule = rule.trim_end().replace("\\ ", "\0");
    let files: Vec<_> = rule.split(' ').skip(1).map(|f| f.replace('\0', " ").into()).collect();
    files.into_iter()
}

/// The variables that a crate read, except those that the build itself sets.
fn variables(dep_info: &str) -> impl Iterator<Item = &str> {
    dep_info
        .lines()
        .filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next())
        .filter(|&name| !toolchain::describes_outer_build(name) && name != target::WORKSPACE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_may_have_spaces() {
        let found: Vec<_> = files("/a\\ b/k: /a\\ b/main.rs /c.rs\n").collect();
        assert_eq!(found, [Path::new("/a b/main.rs"), Path::new("/c.rs")]);
    }

    #[test]
    fn variables_may_be_unset() {
        let dep_info = "k: a.rs\n# env-dep:A=b=c\n# env-dep:UNSET\n# env-dep:OUT_DIR=/out\n";
        assert_eq!(variables(dep_info).collect::<Vec<_>>(), ["A", "UNSET"]);
    }
}
