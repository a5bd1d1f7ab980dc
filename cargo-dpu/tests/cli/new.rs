//! `cargo dpu new`. The project's sources are those of `examples/starter`, whose host side is built
//! and tested with the workspace. `.ci/first-five-minutes` builds a whole new project.

use std::{fs, path::Path, process::Command};

use crate::{Ended, Folder};

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_new_project_stands_alone_and_passes_its_kernel_tests() {
    let folder = Folder::with(&[]);
    Ended::run(folder.command("new").arg("a b/first-one")).exits(0).prints("`first-one`");
    let project = folder.0.path().join("a b/first-one");
    let dpu = |arguments| Ended::run(folder.command(arguments).current_dir(&project));

    dpu("test").exits(0).prints("2 passed; 0 failed");
    // A program that an earlier run left is not taken for the new one.
    let kernel = project.join("kernel/src/main.rs");
    fs::write(&kernel, fs::read_to_string(&kernel).unwrap().replace("2002", "2003")).unwrap();
    dpu("test").exits(1).prints("1 passed; 1 failed").prints(" at kernel/src/main.rs:");

    let mut cargo = Command::new(env!("CARGO"));
    let metadata = Ended::run(cargo.current_dir(&project).args([
        "metadata",
        "--format-version=1",
        "--filter-platform=host-tuple",
    ]));
    let metadata = metadata.exits(0).json();
    assert_eq!(metadata["workspace_members"].as_array().unwrap().len(), 2);
    for package in metadata["packages"].as_array().unwrap() {
        let manifest = Path::new(package["manifest_path"].as_str().unwrap());
        assert!(package["source"].is_string() || manifest.starts_with(&project), "{manifest:?}");
    }
}

/// Each such folder or file needs a link in `cargo-dpu/sdk`.
#[test]
fn the_copy_of_the_sdk_has_all_that_its_crates_are_built_from() {
    let folder = Folder::with(&[]);
    folder.dpu("new p").exits(0);
    let copy = folder.0.path().join("p/dpu-sdk");
    let manifest = fs::read_to_string(copy.join("Cargo.toml")).unwrap();
    let manifest: toml_edit::DocumentMut = manifest.parse().unwrap();
    let members = manifest["workspace"]["members"].as_array().unwrap();
    assert!(!members.is_empty());
    for member in members.iter().map(|member| member.as_str().unwrap()) {
        let mut missing = names(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(member));
        missing.retain(|name| !copy.join(member).join(name).exists());
        missing.retain(|name| {
            !["benches", "examples", "fuzz", "proptest-regressions", "target", "tests"]
                .contains(&&**name)
                && !name.starts_with("LICENSE")
        });
        assert!(missing.is_empty(), "{member} lacks {missing:?}");
    }
}

#[test]
fn an_empty_folder_may_be_used() {
    let folder = Folder::with(&[]);
    folder.dpu("new . --name here").exits(0);
    let manifest = fs::read_to_string(folder.0.path().join("kernel/Cargo.toml")).unwrap();
    assert!(manifest.contains("name = \"here-kernel\""));
    let toolchain = fs::read_to_string(folder.0.path().join("rust-toolchain.toml")).unwrap();
    assert!(toolchain.contains(&format!("channel = \"{}\"", dpu_build::SUPPORTED_RUSTC)));
}

#[test]
fn a_refusal_changes_nothing() {
    let folder = Folder::with(&[("taken/.hidden", b"mine")]);
    for (arguments, cause) in [
        ("taken", "taken exists and is not empty"),
        ("taken/.hidden", "cannot create taken/.hidden"),
        ("taken/.hidden/below", "cannot create"),
        ("absent/../taken", "cannot create"),
        ("deep/1st", "starts with an ASCII letter; choose another with `--name NAME`"),
        ("a.b", "made of ASCII letters"),
        ("p --name a\"b", "made of ASCII letters"),
        ("p --name=", "starts with"),
        (&"x".repeat(58), "at most 57"),
        ("fn", "keyword"),
        ("test", "a crate of that name"),
        ("dpu_test", "a crate of that name"),
        ("build", "cargo keeps"),
        ("kernel", "the project's kernel"),
    ] {
        folder.dpu(&format!("new {arguments}")).refuses(cause);
        assert_eq!(names(folder.0.path()), ["taken"]);
        assert_eq!(names(&folder.0.path().join("taken")), [".hidden"]);
    }
}

#[test]
fn the_guide_quotes_the_project() {
    let sources = [
        include_str!("../../template/src/main.rs"),
        include_str!("../../template/kernel/src/main.rs"),
    ];
    let guide = include_str!("../../sdk/docs/getting-started.md");
    let quotes: Vec<_> =
        guide.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        assert!(sources.iter().any(|source| source.contains(quote)), "{quote}");
    }
}
