//! Reads what the linker shim left in place of an executable, and links it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{AtPath, Error},
    sysroot::Sysroot,
};

/// The inputs that rustc gave the linker for one binary.
pub(crate) struct HandOver {
    /// Where rustc put the binary, before cargo gave it its plain name.
    pub output: PathBuf,
    pub inputs: Vec<PathBuf>,
}

impl HandOver {
    pub fn read(executable: &Path) -> Result<Self, Error> {
        let list = fs::read_to_string(executable).at(executable)?;
        let mut paths = list.split_terminator('\0').map(PathBuf::from);
        Ok(Self { output: paths.next().unwrap_or_default(), inputs: paths.collect() })
    }

    pub fn options(&self, sysroot: &Sysroot) -> dpu_link::Options {
        dpu_link::Options::new(sysroot.chip, self.inputs.clone(), sysroot.toolchain.root.clone())
    }

    pub fn link(&self, kernel: &str, sysroot: &Sysroot) -> Result<Vec<u8>, Error> {
        dpu_link::link(&self.options(sysroot)).map_err(Error::link(kernel))
    }
}
