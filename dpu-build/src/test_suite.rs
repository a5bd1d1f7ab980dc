//! Compiles a crate's `#[dpu_rt::test]` functions once, and links each on demand. For `dpu-test`.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use cargo_metadata::{Artifact, Package, TargetKind};
use dpu_link::test_suite::Suite;
pub use dpu_link::test_suite::{PanicValues, Test};
use tempfile::NamedTempFile;

use crate::{
    Builder, Kernel, Profile, Target,
    error::{AtPath, Error},
    hand_over::HandOver,
    project::{Project, uses_dpu_host},
};

pub struct TestSuite {
    pub tests: Vec<KernelTest>,
    /// What a quiet build did not show.
    pub warnings: String,
}

/// A test that is ready to be linked, whatever is built meanwhile.
pub struct KernelTest {
    /// As libtest would give it. If several targets have tests, it starts with that of its target.
    pub name: String,
    pub settings: Test,
    compiled: Arc<Compiled>,
}

/// One library, binary or file of `tests/`.
struct Compiled {
    label: String,
    suite: Suite,
    /// Holds the programs that have been linked from these very inputs.
    programs: PathBuf,
}

impl TestSuite {
    pub fn build(builder: &Builder) -> Result<Self, Error> {
        let builder = builder.clone().profile(builder.profile.clone().unwrap_or(Profile::Dev));
        let project = builder.project()?;
        let packages = kernel_packages(&project)?;
        if builder.binary.is_some() {
            builder.binaries(&project)?;
        }
        let target = Target::prepare(builder.chip)?;
        let _lock = project.lock()?;
        let (artifacts, warnings) =
            builder.compile(cargo_test(&builder, &target, &project, &packages))?;

        let programs = builder.elf_dir(&target, &project).join("tests");
        let mut targets = Vec::new();
        for artifact in artifacts.iter().filter(|artifact| artifact.profile.test) {
            let Some(executable) = &artifact.executable else { continue };
            let hand_over = HandOver::read(executable.as_ref())?;
            let label = label(artifact, &packages);
            let suite =
                Suite::read(hand_over.options(&target.sysroot)).map_err(Error::link(&label))?;
            let tests = suite.tests().map_err(Error::link(&label))?;
            if !tests.is_empty() {
                let programs = renew(&programs, &hand_over)?;
                targets.push((Arc::new(Compiled { label, suite, programs }), tests));
            }
        }

        let has_several_targets = targets.len() > 1;
        let mut tests = Vec::new();
        for (compiled, settings) in targets {
            tests.extend(settings.into_iter().map(|settings| {
                let name = settings.path.split_once("::").map_or(&*settings.path, |(_, name)| name);
                let name = match has_several_targets {
                    true => format!("{}::{name}", compiled.label),
                    false => name.to_owned(),
                };
                KernelTest { name, settings, compiled: compiled.clone() }
            }));
        }
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { tests, warnings })
    }
}

impl KernelTest {
    /// The test as a program of its own. It is linked unless an earlier run has left it.
    pub fn link(&self, values: PanicValues) -> Result<Kernel, Error> {
        let Compiled { suite, programs, .. } = &*self.compiled;
        let path = programs.join(format!("{:016x}.elf", hash((&self.settings.path, values))));
        if !path.exists() {
            let elf = suite.link(&self.settings, values).map_err(Error::link(&self.name))?;
            // Another process may be linking or reading the same test.
            fs::create_dir_all(programs).at(programs)?;
            let mut file = NamedTempFile::new_in(programs).at(programs)?;
            file.write_all(&elf).at(&path)?;
            file.persist(&path).map_err(|refused| refused.error).at(&path)?;
        }
        Ok(Kernel { name: self.name.clone(), elf: fs::read(&path).at(&path)?, path })
    }
}

fn kernel_packages(project: &Project) -> Result<Vec<&Package>, Error> {
    let mut packages = project.metadata.workspace_default_packages();
    packages.retain(|package| {
        package.dependencies.iter().any(|d| d.name == "dpu-rt") && !uses_dpu_host(package)
    });
    if packages.is_empty() { Err(Error::NoRuntime(project.manifest.clone())) } else { Ok(packages) }
}

fn cargo_test(
    builder: &Builder,
    target: &Target,
    project: &Project,
    packages: &[&Package],
) -> Command {
    let mut cargo = builder.command(target, project, "test");
    cargo.arg("--no-run").args(packages.iter().map(|package| format!("--package={}", package.id)));
    if builder.binary.is_none() {
        // By name, because kernels often set `test = false` to keep libtest away.
        let has_library = packages.iter().flat_map(|package| &package.targets).any(is_library);
        cargo.args(["--tests", "--bins"]).args(has_library.then_some("--lib"));
    }
    cargo
}

fn is_library(target: &cargo_metadata::Target) -> bool {
    target.is_kind(TargetKind::Lib) || target.is_kind(TargetKind::RLib)
}

fn label(artifact: &Artifact, packages: &[&Package]) -> String {
    let target = if is_library(&artifact.target) { "lib" } else { &artifact.target.name };
    match packages.iter().find(|package| package.id == artifact.package_id) {
        Some(package) if packages.len() > 1 => format!("{}::{target}", package.name),
        _ => target.to_owned(),
    }
}

/// The folder for the programs of these inputs and this linker. It replaces that of the last build.
fn renew(programs: &Path, hand_over: &HandOver) -> Result<PathBuf, Error> {
    let mut stamps = Vec::new();
    for input in &hand_over.inputs {
        let metadata = fs::metadata(input).at(input)?;
        stamps.push((input, metadata.len(), metadata.modified().at(input)?));
    }
    let all_builds = programs.join(hand_over.output.file_name().unwrap_or_default());
    let this_build = all_builds.join(format!("{:016x}", hash((dpu_link::IDENTITY, stamps))));
    if all_builds.exists() && !this_build.exists() {
        fs::remove_dir_all(&all_builds).at(&all_builds)?;
    }
    fs::create_dir_all(&this_build).at(&this_build)?;
    Ok(this_build)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
