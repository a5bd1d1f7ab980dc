//! Finds the bitcode in objects and archives.

use std::fs;
use std::path::PathBuf;

use object::read::archive::ArchiveFile;

use crate::error::{Error, Result};

const BITCODE_MAGIC: &[u8] = b"BC\xC0\xDE";

/// One module of bitcode.
pub struct Member {
    /// Its file, and its name in there if that is an archive.
    pub name: String,
    pub bitcode: Vec<u8>,
    pub is_in_archive: bool,
}

pub fn read_members(paths: &[PathBuf]) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for path in paths {
        // rustc lists exported symbols in a RISC-V object of this name; it holds no code.
        if path.ends_with("symbols.o") {
            continue;
        }
        if let Some(library) = path.to_str().and_then(|flag| flag.strip_prefix("-l")) {
            return Err(Error::Program(format!(
                "cannot link the native library `{library}`: the DPU has no dynamic libraries, \
                 and a kernel is made of Rust crates only"
            )));
        }
        let bytes = fs::read(path).map_err(Error::file(path))?;
        let name = path.display().to_string();
        if !bytes.starts_with(&object::archive::MAGIC) {
            members.push(member(name, bytes, false)?);
            continue;
        }
        let damaged = |error| Error::Input {
            input: name.clone(),
            problem: format!("damaged archive: {error}"),
        };
        for entry in ArchiveFile::parse(&*bytes).map_err(damaged)?.members() {
            let entry = entry.map_err(damaged)?;
            let entry_name = String::from_utf8_lossy(entry.name());
            if !entry_name.starts_with("lib.rmeta") {
                members.push(member(
                    format!("{name}({entry_name})"),
                    entry.data(&*bytes).map_err(damaged)?.into(),
                    true,
                )?);
            }
        }
    }
    Ok(members)
}

fn member(name: String, bitcode: Vec<u8>, is_in_archive: bool) -> Result<Member> {
    if bitcode.starts_with(BITCODE_MAGIC) {
        return Ok(Member { name, bitcode, is_in_archive });
    }
    let problem = "not LLVM bitcode; every crate must be built for the DPU target, and none may bring native code";
    Err(Error::Input { input: name, problem: problem.into() })
}

#[test]
fn a_native_library_is_refused_by_name() {
    let error = read_members(&["-lm".into()]).err().unwrap().to_string();
    assert!(error.starts_with("cannot link the native library `m`"), "{error}");
}
