//! Embeds what `cargo dpu new` writes, so that the installed program needs no checkout.
//!
//! `template/` and `sdk/` are mostly symbolic links, which `cargo package` replaces by their files.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let root = env::current_dir()?;
    for folder in ["template", "sdk"] {
        println!("cargo::rerun-if-changed={folder}");
        let folder_path = root.join(folder);
        let mut list = String::from("&[\n");
        for entry in WalkDir::new(&folder_path).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&folder_path)?;
                writeln!(list, "    ({name:?}, include_bytes!({:?})),", entry.path())?;
            }
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(folder).with_extension("rs"), list + "]")?;
    }
    Ok(())
}
