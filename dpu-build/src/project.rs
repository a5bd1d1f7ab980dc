//! A kernel crate's place on disk, as cargo sees it.

use std::{
    env,
    fs::{self, File},
    path::{self, Path, PathBuf},
    process::Command,
};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};

use crate::{
    cache,
    error::{AtPath, Error},
    toolchain,
};

/// Where a host program keeps its kernel crate, unless it says otherwise.
const KERNEL_FOLDER: &str = "kernel";

pub(crate) struct Project {
    pub manifest: PathBuf,
    pub metadata: Metadata,
    pub target_dir: PathBuf,
}

impl Project {
    pub fn find(path: &Path, target_dir: Option<&Path>) -> Result<Self, Error> {
        let project = Self::read(path, target_dir)?;
        if !project.is_host_program() {
            return Ok(project);
        }
        match Self::read(&project.manifest.with_file_name(KERNEL_FOLDER), target_dir) {
            Ok(kernel) if kernel.is_host_program() => Err(Error::HostProgram(kernel.manifest)),
            Err(Error::NoManifest(_)) => Err(Error::HostProgram(project.manifest)),
            kernel => kernel,
        }
    }

    fn read(path: &Path, target_dir: Option<&Path>) -> Result<Self, Error> {
        let manifest = match path.extension() {
            Some(extension) if extension == "toml" => path.to_owned(),
            _ => path.join("Cargo.toml"),
        };
        if !manifest.is_file() {
            return Err(Error::NoManifest(manifest));
        }
        let manifest = fs::canonicalize(&manifest).at(&manifest)?;

        let mut cargo = toolchain::cargo();
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        let output = toolchain::output(select_manifest(&mut cargo, &manifest))?;
        let metadata = MetadataCommand::parse(toolchain::text(&output.stdout))
            .map_err(|_| Error::BadManifest(toolchain::text(output.stderr.trim_ascii())))?;
        let target_dir = match target_dir {
            Some(directory) => path::absolute(directory).at(directory)?,
            None => metadata.target_directory.join("dpu").into(),
        };
        Ok(Self { manifest, metadata, target_dir })
    }

    fn is_host_program(&self) -> bool {
        matches!(self.metadata.workspace_default_packages()[..], [package] if uses_dpu_host(package))
    }

    /// Cargo's own lock ends before the link, and another build could then replace the inputs.
    pub fn lock(&self) -> Result<File, Error> {
        cache::lock(&self.target_dir.join("lock"))
    }

    /// A build would fail on an unknown profile just as on a kernel that does not compile. This dry
    /// run is the one stable command that looks a profile up and does nothing else.
    pub fn check_profile(&self, name: &str) -> Result<(), Error> {
        // It locks its target directory, which an outer build may hold.
        let scratch = tempfile::tempdir().at(&env::temp_dir())?;
        let unused = scratch.path().join("target");
        let mut cargo = toolchain::cargo();
        cargo.env("CARGO_TARGET_DIR", &unused).env("CARGO_BUILD_BUILD_DIR", &unused);
        cargo.args(["clean", "--dry-run", "--quiet"]).arg(format!("--profile={name}"));
        let output = toolchain::output(select_manifest(&mut cargo, &self.manifest))?;
        if output.status.success() {
            Ok(())
        } else {
            Err(Error::BadProfile(toolchain::text(output.stderr.trim_ascii())))
        }
    }
}

pub(crate) fn uses_dpu_host(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| {
        dependency.name == "dpu-host"
            && dependency.kind == DependencyKind::Normal
            && dependency.target.is_none()
            && !dependency.optional
    })
}

/// Cargo looks for its configuration from the working directory, so that moves to the crate too.
pub(crate) fn select_manifest<'a>(cargo: &'a mut Command, manifest: &Path) -> &'a mut Command {
    cargo.current_dir(manifest.parent().unwrap_or(manifest)).arg("--manifest-path").arg(manifest)
}
