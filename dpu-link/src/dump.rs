//! Writes the program's text between stages, for those who work on the linker.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::error::{Error, Result};

pub struct Dump<'a>(pub Option<&'a Path>);

impl Dump<'_> {
    pub fn write(&self, name: &str, text: impl FnOnce() -> String) -> Result<()> {
        let Some(folder) = self.0 else { return Ok(()) };
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(folder.join(name), text()))
            .map_err(Error::file(folder))
    }

    pub fn append(&self, name: &str, text: impl FnOnce() -> String) -> Result<()> {
        let Some(path) = self.0.map(|folder| folder.join(name)) else { return Ok(()) };
        let file = fs::OpenOptions::new().append(true).open(&path);
        file.and_then(|mut file| file.write_all(text().as_bytes())).map_err(Error::file(&path))
    }
}
