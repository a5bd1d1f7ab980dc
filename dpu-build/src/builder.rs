//! Builds the binaries of a kernel crate with a nested cargo, and links them.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use cargo_metadata::{Artifact, Message};
use dpu_isa::Chip;

use dpu_link::Job;
use rayon::prelude::*;

use crate::{
    Error, Notify, Profile, Target, cache,
    dep_info::Sources,
    hand_over::HandOver,
    project::{Project, select_manifest},
    target::notify_on_stderr,
    toolchain,
};

pub(crate) const TARGET_DIR_VARIABLE: &str = "DPU_TARGET_DIR";

/// Says which kernel to build, and how.
///
/// ```no_run
/// use dpu_build::{Builder, Chip, Profile};
///
/// let kernel = Builder::new("kernel").chip(Chip::V1B).profile(Profile::Dev).build()?;
/// println!("{} bytes in {}", kernel.elf().len(), kernel.path().display());
/// # Ok::<(), dpu_build::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    path: PathBuf,
    pub(crate) chip: Chip,
    pub(crate) profile: Option<Profile>,
    pub(crate) binary: Option<String>,
    features: Vec<String>,
    target_dir: Option<PathBuf>,
    quiet: bool,
}

/// A linked kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) elf: Vec<u8>,
}

impl Kernel {
    /// The name of the binary.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file in the target directory. The next build of a kernel of this name replaces it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The executable.
    pub fn elf(&self) -> &[u8] {
        &self.elf
    }
}

/// All that a build yields.
pub(crate) struct Built {
    pub kernels: Vec<Kernel>,
    pub sources: Sources,
    /// What a quiet build did not show.
    pub warnings: String,
}

impl Builder {
    /// The kernel crate at `path`, which is its `Cargo.toml` or the folder that holds it. A
    /// host program stands for the crate in its folder `kernel`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            chip: Chip::default(),
            profile: None,
            binary: None,
            features: Vec::new(),
            target_dir: cache::path_variable(TARGET_DIR_VARIABLE),
            quiet: false,
        }
    }

    /// The chip to build for; v1A by default.
    pub fn chip(self, chip: Chip) -> Self {
        Self { chip, ..self }
    }

    /// The profile; `release` by default, and `dev` for tests.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Builds only this binary of the crate.
    pub fn binary(self, name: impl Into<String>) -> Self {
        Self { binary: Some(name.into()), ..self }
    }

    /// Turns on a feature of the crate.
    pub fn feature(mut self, name: impl Into<String>) -> Self {
        self.features.push(name.into());
        self
    }

    /// Where to build. The default is `DPU_TARGET_DIR`, or else `dpu` in the crate's target
    /// directory (in `OUT_DIR`, for a build script). Any kernels may share one directory.
    pub fn target_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { target_dir: Some(directory.into()), ..self }
    }

    /// Keeps cargo's progress and messages off standard error. [`Error::Compile`] then has them.
    pub fn quiet(self, quiet: bool) -> Self {
        Self { quiet, ..self }
    }

    /// Builds the crate's only binary, or the one that was named.
    pub fn build(&self) -> Result<Kernel, Error> {
        let project = self.project()?;
        match self.binaries(&project)?.as_slice() {
            [_] => Ok(self.build_project(&project, &notify_on_stderr)?.kernels.remove(0)),
            several => Err(Error::SeveralBinaries(several.to_vec())),
        }
    }

    /// Builds every binary of the crate, and returns them sorted by name.
    pub fn build_all(&self) -> Result<Vec<Kernel>, Error> {
        Ok(self.run(&notify_on_stderr)?.kernels)
    }

    /// A command that runs `cargo check`, `cargo clippy` or the like on the crate, for the DPU.
    /// The caller may add arguments.
    pub fn cargo(&self, subcommand: &str) -> Result<Command, Error> {
        Ok(self.command(&Target::prepare(self.chip)?, &self.project()?, subcommand))
    }

    /// The root of the crate's workspace, where the relative paths of its line tables start.
    pub fn workspace_root(&self) -> Result<PathBuf, Error> {
        Ok(self.project()?.metadata.workspace_root.into())
    }

    pub(crate) fn or_target_dir(self, directory: PathBuf) -> Self {
        Self { target_dir: self.target_dir.or(Some(directory)), ..self }
    }

    pub(crate) fn run(&self, notify: Notify) -> Result<Built, Error> {
        let project = self.project()?;
        self.binaries(&project)?;
        self.build_project(&project, notify)
    }

    pub(crate) fn project(&self) -> Result<Project, Error> {
        let project = Project::find(&self.path, self.target_dir.as_deref())?;
        if let Some(Profile::Custom(name)) = &self.profile {
            project.check_profile(name)?;
        }
        Ok(project)
    }

    /// The binaries to build: at least one.
    pub(crate) fn binaries(&self, project: &Project) -> Result<Vec<String>, Error> {
        let packages = project.metadata.workspace_default_packages();
        let targets = packages.iter().flat_map(|package| &package.targets);
        let names: Vec<_> = targets.filter(|t| t.is_bin()).map(|t| t.name.clone()).collect();
        match &self.binary {
            _ if names.is_empty() => Err(Error::NoBinary(format!(
                "`{}` has no binary: a kernel is a crate with a src/main.rs",
                project.manifest.display()
            ))),
            None => Ok(names),
            Some(name) if names.contains(name) => Ok(vec![name.clone()]),
            Some(name) => Err(Error::NoBinary(format!(
                "the crate has no binary `{name}`; it has {}",
                names.join(", ")
            ))),
        }
    }

    pub(crate) fn command(&self, target: &Target, project: &Project, subcommand: &str) -> Command {
        let workspace_root = project.metadata.workspace_root.as_std_path();
        let mut cargo = target.cargo(subcommand, workspace_root, project.target_dir.join("cargo"));
        select_manifest(&mut cargo, &project.manifest);
        cargo.arg(format!("--profile={}", self.profile.clone().unwrap_or_default()));
        cargo.args(self.binary.iter().map(|name| format!("--bin={name}")));
        cargo.args(self.features.iter().map(|name| format!("--features={name}")));
        cargo
    }

    /// Yields at least one kernel.
    fn build_project(&self, project: &Project, notify: Notify) -> Result<Built, Error> {
        let target = Target::prepare_with(self.chip, notify)?;
        let lock = project.lock()?;
        let (artifacts, warnings) = self.compile(self.command(&target, project, "build"))?;

        let mut sources = Sources::default();
        let workspace_root = project.metadata.workspace_root.as_std_path();
        sources.files.extend(["Cargo.toml", "Cargo.lock"].map(|name| workspace_root.join(name)));
        // A file that appears here is a new binary.
        sources
            .files
            .extend(Some(project.manifest.with_file_name("src/bin")).filter(|d| d.is_dir()));
        let elf_dir = self.elf_dir(&target, project);
        let mut jobs = Vec::new();
        for artifact in artifacts {
            if artifact.package_id.repr.starts_with("path+") {
                sources.files.insert(artifact.manifest_path.into());
            }
            let Some(executable) = artifact.executable else { continue };
            let hand_over = HandOver::read(executable.as_ref())?;
            sources.add(executable.as_ref(), &hand_over, &project.target_dir)?;

            let name = artifact.target.name;
            let job = Job::read(hand_over.options(&target.sysroot)).map_err(Error::link(&name))?;
            jobs.push((name, job));
        }
        // The jobs hold their inputs, so another build may now replace the files.
        drop(lock);

        // Linked every time: cargo cannot know when the linker has changed.
        jobs.sort_by(|a, b| a.0.cmp(&b.0));
        let link = |(name, job): (String, Job)| {
            let elf = job.link().map_err(Error::link(&name))?;
            let path = elf_dir.join(format!("{name}.elf"));
            cache::write(&path, &elf)?;
            Ok(Kernel { name, path, elf })
        };
        // Collected twice, so that the error is always that of the first name.
        let results: Vec<_> = jobs.into_par_iter().map(link).collect();
        let kernels = results.into_iter().collect::<Result<Vec<_>, Error>>()?;
        if kernels.is_empty() {
            return Err(Error::NoBinary("each binary needs a feature that is off".to_owned()));
        }
        Ok(Built { kernels, sources, warnings })
    }

    pub(crate) fn elf_dir(&self, target: &Target, project: &Project) -> PathBuf {
        let profile = self.profile.clone().unwrap_or_default();
        project.target_dir.join(target.sysroot.target_name()).join(profile.to_string())
    }

    /// Runs a cargo that builds. Yields what it made, and the messages that were not shown.
    pub(crate) fn compile(&self, mut cargo: Command) -> Result<(Vec<Artifact>, String), Error> {
        cargo.arg("--message-format=json-render-diagnostics");
        if self.quiet {
            cargo.args(["--quiet", "--color=never"]);
        } else {
            cargo.stderr(Stdio::inherit());
        }
        let output = toolchain::output(&mut cargo)?;
        let messages = toolchain::text(&output.stderr);
        if !output.status.success() {
            return Err(Error::Compile(messages));
        }
        let artifacts = Message::parse_stream(&output.stdout[..]).filter_map(|m| match m {
            Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
            _ => None,
        });
        Ok((artifacts.collect(), messages))
    }
}
