//! The per-user cache: directories that are made once, and appear whole or not at all.

use std::{
    env,
    fs::{self, File},
    path::{self, Path, PathBuf},
};

use crate::error::{AtPath, Error};

pub(crate) const VARIABLE: &str = "DPU_CACHE_DIR";

pub(crate) fn root() -> Result<PathBuf, Error> {
    path_variable(VARIABLE)
        .or_else(|| Some(dirs::cache_dir()?.join("dpu-sdk")))
        .ok_or(Error::NoCache)
}

/// The path in an environment variable, made absolute because tools run in other directories.
pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    path::absolute(env::var_os(name)?).ok()
}

/// Makes `entry` unless it exists. `fill` creates the directory under the name that it is given.
pub(crate) fn ensure(
    entry: &Path,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    if entry.exists() {
        return Ok(());
    }
    let _lock = lock(&entry.with_added_extension("lock"))?;
    if entry.exists() {
        return Ok(());
    }
    let partial = entry.with_added_extension("partial");
    if partial.exists() {
        fs::remove_dir_all(&partial).at(&partial)?;
    }
    fill(&partial)?;
    fs::rename(&partial, entry).at(entry)
}

/// Waits for the lock, and holds it until the file is dropped or the process dies.
pub(crate) fn lock(path: &Path) -> Result<File, Error> {
    create_parent(path)?;
    let file = File::create(path).at(path)?;
    file.lock().at(path)?;
    Ok(file)
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    create_parent(path)?;
    fs::write(path, contents).at(path)
}

fn create_parent(path: &Path) -> Result<(), Error> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).at(parent))
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicU32, Ordering},
        thread,
    };

    use super::*;

    #[test]
    fn one_of_many_threads_fills_an_entry() {
        let cache = tempfile::tempdir().unwrap();
        let entry = cache.path().join("entry");
        let fills = AtomicU32::new(0);
        let fill = |directory: &Path| {
            fills.fetch_add(1, Ordering::Relaxed);
            write(&directory.join("file"), "whole")
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    ensure(&entry, fill).unwrap();
                    assert_eq!(fs::read(entry.join("file")).unwrap(), b"whole");
                });
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn a_failed_attempt_leaves_nothing_to_the_next() {
        let cache = tempfile::tempdir().unwrap();
        let entry = cache.path().join("entry");
        let failed = ensure(&entry, |dir| write(&dir.join("old"), "").and(Err(Error::NoCache)));
        assert!(failed.is_err() && !entry.exists());
        ensure(&entry, |dir| write(&dir.join("new"), "")).unwrap();
        assert!(entry.join("new").exists() && !entry.join("old").exists());
    }
}
