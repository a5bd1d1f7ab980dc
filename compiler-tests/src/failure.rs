//! How a case went wrong, and the files that reproduce it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{Case, Configuration};

/// A case on which the DPU and the native program disagree.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The case.
    pub case: Case,
    /// The chip and profile.
    pub configuration: Configuration,
    /// What went wrong.
    pub symptom: Symptom,
    /// The inputs and both results, or the linker's or simulator's message.
    pub detail: String,
    pub(crate) kernel_source: String,
    pub(crate) elf: Option<Vec<u8>>,
}

/// The kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The linker refused the kernel, or panicked.
    NotBuilt,
    /// The kernel faulted, or did not end.
    Stopped,
    /// The kernel gave another result.
    WrongResult,
}

impl Failure {
    /// Saves the case, the kernel in which it failed and its ELF, and returns the case's path.
    pub fn save(&self, directory: &Path) -> Result<PathBuf> {
        let Configuration { chip, profile } = &self.configuration;
        let name = format!("{}-{chip}-{profile}", self.case.name.replace(['/', '.'], "-"));
        let path = directory.join(name).with_extension("rs");
        fs::create_dir_all(directory)?;
        fs::write(&path, &self.case.source)?;
        fs::write(path.with_extension("kernel.rs"), &self.kernel_source)?;
        if let Some(elf) = &self.elf {
            fs::write(path.with_extension("elf"), elf)?;
        }
        Ok(path)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Configuration { chip, profile } = &self.configuration;
        let symptom = match self.symptom {
            Symptom::NotBuilt => "does not build",
            Symptom::Stopped => "does not finish",
            Symptom::WrongResult => "gives a wrong result",
        };
        write!(f, "{} {symptom} ({chip}, {profile})", self.case.name)?;
        self.detail.lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}
