//! Finds the sources of the standard library, or fetches them.

use std::{
    env,
    io::{self, Read, Seek},
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{
    Error, Notify, SUPPORTED_RUSTC, cache,
    toolchain::{self, Toolchain},
};

pub(crate) const VARIABLE: &str = "DPU_RUST_SRC";

/// Where the sources lie in a toolchain, and in a conda prefix.
const LIBRARY: &str = "lib/rustlib/src/rust/library";
const CONDA_CLIENTS: [&str; 3] = ["micromamba", "mamba", "conda"];
/// rustup waits for ever for a server that it cannot reach.
const TIME_LIMIT: Duration = Duration::from_secs(180);

/// The `library` folder, if this machine has it.
pub(crate) fn find(toolchain: &Toolchain) -> Result<Option<PathBuf>, Error> {
    let is_library = |folder: &PathBuf| folder.join("core/src/lib.rs").is_file();
    match cache::path_variable(VARIABLE) {
        Some(folder) if is_library(&folder) => Ok(Some(folder)),
        Some(folder) => Err(Error::NoRustSrc(format!(
            "{VARIABLE} is `{}`, which has no core/src/lib.rs",
            folder.display()
        ))),
        None => {
            let prefixes = [&toolchain.root, &conda_prefix()?];
            Ok(prefixes.into_iter().map(|prefix| prefix.join(LIBRARY)).find(is_library))
        }
    }
}

pub(crate) fn find_or_fetch(toolchain: &Toolchain, notify: Notify) -> Result<PathBuf, Error> {
    if let Some(library) = find(toolchain)? {
        return Ok(library);
    }
    let fetcher = fetcher();
    let announce = || notify(&format!("fetching rust-src {SUPPORTED_RUSTC} with {fetcher}"));
    let failed = |cause| Error::NoRustSrc(format!("{fetcher} could not fetch it: {cause}"));
    let mut command = toolchain::command(fetcher);
    if fetcher == "rustup" {
        let _lock = cache::lock(&cache::root()?.join("rustup.lock"))?;
        announce();
        command.args(["component", "add", "rust-src"]).env("RUSTUP_TOOLCHAIN", &toolchain.root);
        run_within(command, TIME_LIMIT).map_err(failed)?;
    } else {
        cache::ensure(&conda_prefix()?, |prefix| {
            announce();
            command.args(["create", "--yes", "--quiet", "--no-deps", "--prefix"]).arg(prefix);
            command.args(["--override-channels", "--channel", "conda-forge"]);
            command.arg(format!("rust-src={SUPPORTED_RUSTC}"));
            run_within(command, TIME_LIMIT).map_err(failed)
        })?;
    }
    find(toolchain)?.ok_or_else(|| Error::NoRustSrc(format!("{fetcher} did not install it")))
}

/// The program that would fetch the sources. A conda client comes first: where one is installed,
/// rustup's server is often out of reach.
pub(crate) fn fetcher() -> &'static str {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_on_path = |name: &&str| env::split_paths(&path).any(|dir| dir.join(name).is_file());
    CONDA_CLIENTS.into_iter().find(is_on_path).unwrap_or("rustup")
}

fn conda_prefix() -> Result<PathBuf, Error> {
    Ok(cache::root()?.join(format!("rust-src-{SUPPORTED_RUSTC}")))
}

fn run_within(mut command: Command, limit: Duration) -> io::Result<()> {
    // A pipe would fill, or be held open by a grandchild.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.spawn()?;
    let deadline = Instant::now() + limit;
    while child.try_wait()?.is_none() {
        if Instant::now() >= deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other(format!("no answer in {limit:?}")));
        }
        thread::sleep(Duration::from_millis(50));
    }
    if child.wait()?.success() {
        return Ok(());
    }
    let mut output = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut output)?;
    Err(io::Error::other(toolchain::text(output.trim_ascii())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure_of(script: &str, limit: Duration) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]);
        run_within(shell, limit).unwrap_err().to_string()
    }

    #[test]
    fn a_fetcher_that_hangs_is_stopped() {
        assert_eq!(failure_of("exec sleep 600", Duration::from_millis(10)), "no answer in 10ms");
    }

    #[test]
    fn a_fetcher_that_fails_is_quoted() {
        assert_eq!(failure_of("echo no route >&2; exit 1", TIME_LIMIT), "no route");
    }
}
