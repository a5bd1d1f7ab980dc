//! `cargo dpu new`.

mod files;
mod name;

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{self, Path, PathBuf},
};

use self::files::File;
use crate::error::Error;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The package's name [default: that of the folder]
    #[arg(long)]
    name: Option<String>,
}

pub fn execute(arguments: &Arguments, out: &mut impl Write) -> Result<(), Error> {
    let shown = arguments.folder.display();
    let refusal = |cause: io::Error| Error::BadInput(format!("cannot create {shown}: {cause}"));
    let folder = path::absolute(&arguments.folder).map_err(refusal)?;
    // Such a path names another folder once its first part has been made.
    if folder.ancestors().any(|part| part.ends_with("..") && !part.exists()) {
        return Err(refusal(ErrorKind::NotFound.into()));
    }
    match fs::read_dir(&folder).map(|mut entries| entries.next()) {
        Ok(Some(_)) => return Err(Error::BadInput(format!("{shown} exists and is not empty"))),
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(refusal(cause)),
        _ => {}
    }
    let name = name::choose(arguments.name.as_deref(), &folder)?;

    write_all_or_nothing(&folder, &files::project(&name)).map_err(refusal)?;
    writeln!(out, "Created `{name}` in {shown}. Try `cargo run` and `cargo test` there.")?;
    Ok(())
}

fn write_all_or_nothing(folder: &Path, files: &[File]) -> io::Result<()> {
    // The outermost paths that did not exist.
    let mut made = Vec::new();
    let written = files.iter().try_for_each(|file| {
        let path = folder.join(&file.path);
        let is_new = |part: &&Path| part.symlink_metadata().is_err();
        made.extend(path.ancestors().take_while(is_new).last().map(Path::to_owned));
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::File::create_new(path)?.write_all(&file.contents)
    });
    for path in made.iter().filter(|_| written.is_err()) {
        // The first error is the one to report.
        let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    }
    written
}

#[test]
fn a_failed_write_leaves_only_what_was_there() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("taken"), "mine").unwrap();
    let files =
        ["a", "b/c/d", "taken"].map(|path| File { path: path.into(), contents: Vec::new() });
    assert!(write_all_or_nothing(root.path(), &files).is_err());
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1);
    assert_eq!(fs::read(root.path().join("taken")).unwrap(), b"mine");
}
