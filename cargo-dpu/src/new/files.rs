//! The files of a new project: the template, and a copy of the SDK that this program was built with.
//!
//! With that copy the project depends neither on where the SDK came from nor on this machine.

use std::path::{Path, PathBuf};

use dpu_build::SUPPORTED_RUSTC;
use toml_edit::{Array, DocumentMut, value};

type Embedded = &'static [(&'static str, &'static [u8])];

static TEMPLATE: Embedded = include!(concat!(env!("OUT_DIR"), "/template.rs"));
static SDK: Embedded = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

const SDK_FOLDER: &str = "dpu-sdk";

/// Marks a file that is rewritten. `cargo package` would leave out a folder with a `Cargo.toml`.
const SUFFIX: &str = ".in";

/// The parts of a manifest whose files are not copied.
const LEFT_OUT: [&str; 5] = ["bench", "dev-dependencies", "example", "profile", "test"];

pub struct File {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

pub fn project(name: &str) -> Vec<File> {
    let fill_in = |text: &str| text.replace("{{name}}", name).replace("{{rustc}}", SUPPORTED_RUSTC);
    unpack(TEMPLATE, "", fill_in).chain(unpack(SDK, SDK_FOLDER, libraries_only)).collect()
}

/// The folders of the SDK's crates, whose last parts are their names.
pub fn sdk_crates() -> impl Iterator<Item = &'static str> {
    SDK.iter().filter_map(|(path, _)| path.strip_suffix(SUFFIX)?.strip_suffix("/Cargo.toml"))
}

fn unpack(
    files: Embedded,
    folder: &'static str,
    rewrite: impl Fn(&str) -> String,
) -> impl Iterator<Item = File> {
    files.iter().map(move |&(path, contents)| {
        let (path, contents) = match path.strip_suffix(SUFFIX) {
            Some(path) => (path, rewrite(&String::from_utf8_lossy(contents)).into()),
            None => (path, contents.to_vec()),
        };
        File { path: Path::new(folder).join(path), contents }
    })
}

fn libraries_only(manifest: &str) -> String {
    let mut manifest: DocumentMut = manifest.parse().expect("cargo has read this manifest");
    manifest.retain(|key, _| !LEFT_OUT.contains(&key));
    if let Some(workspace) = manifest.get_mut("workspace") {
        workspace["members"] = value(Array::from_iter(sdk_crates()));
    }
    manifest.to_string()
}
