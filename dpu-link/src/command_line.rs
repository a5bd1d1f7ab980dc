//! `dpu-link` as rustc calls it: with the arguments of a GNU linker.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use dpu_isa::Chip;

use crate::error::Result;
use crate::{Error, Options};

const USAGE: &str = "\
The linker for UPMEM DPUs: LLVM bitcode in, DPU ELF out. rustc calls it.

Usage: dpu-link [--chip=v1a|v1b] [--dump=FOLDER] -o FILE INPUT...

  --chip=CHIP    the chip to link for; the target spec passes it
  --dump=FOLDER  write the program's text after each stage
  INPUT          a bitcode object, an rlib, or @FILE with an argument per line";

/// What rustc passes to every GNU linker, and changes nothing here: unused code is always
/// dropped, and symbols and line tables are always kept because the host needs them.
const IGNORED: &[&str] = &[
    "--as-needed",
    "--eh-frame-hdr",
    "--end-group",
    "--gc-sections",
    "--no-gc-sections",
    "--no-whole-archive",
    "--start-group",
    "--strip-all",
    "--strip-debug",
    "--whole-archive",
    "-Bdynamic",
    "-Bstatic",
    "-static",
];

/// Runs the linker on this process's arguments.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    if arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    if arguments.iter().any(|argument| argument == "--version") {
        println!("dpu-link {}", crate::IDENTITY);
        return ExitCode::SUCCESS;
    }
    let (error, status) = match Request::parse(arguments).map(Request::run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (error, 1),
        Err(error) => (error, 2),
    };
    eprintln!("error: {error}");
    ExitCode::from(status)
}

#[derive(Debug, Default)]
struct Request {
    chip: Chip,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    dump: Option<PathBuf>,
}

impl Request {
    fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let usage = |problem: String| Error::Program(format!("{problem}; see `dpu-link --help`"));
        let mut request = Self::default();
        let mut arguments = expand_argument_files(arguments)?.into_iter();
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.to_str().filter(|text| text.starts_with('-')) else {
                request.inputs.push(argument.into());
                continue;
            };
            let mut value =
                || arguments.next().ok_or_else(|| usage(format!("`{flag}` needs a value")));
            match flag.split_once('=').unwrap_or((flag, "")) {
                ("--chip", name) => {
                    request.chip = name.parse().map_err(|e| usage(format!("{e}")))?
                }
                ("--dump", folder) => request.dump = Some(folder.into()),
                ("-o", _) => request.output = value()?.into(),
                ("-L" | "-z", _) => drop(value()?),
                ("-shared" | "--version-script", _) => {
                    return Err(Error::Program("the DPU has no dynamic libraries".into()));
                }
                ("-plugin-opt", _) => {}
                _ if IGNORED.contains(&flag) || flag.starts_with("-O") => {}
                _ if flag.starts_with("-l") => request.inputs.push(flag.into()),
                _ => return Err(usage(format!("unknown option `{flag}`"))),
            }
        }
        if request.output.as_os_str().is_empty() || request.inputs.is_empty() {
            return Err(usage("an output file and at least one input are needed".into()));
        }
        Ok(request)
    }

    fn run(self) -> Result<()> {
        let mut options = Options::new(self.chip, self.inputs, rustc_sysroot()?);
        options.dump = self.dump.or(options.dump);
        fs::write(&self.output, crate::link(&options)?).map_err(Error::file(&self.output))
    }
}

/// rustc moves long command lines into a file, and escapes spaces and backslashes there.
fn expand_argument_files(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.to_str().and_then(|text| text.strip_prefix('@')) {
            Some(path) => {
                let text = fs::read_to_string(path).map_err(Error::file(path))?;
                expanded.extend(text.lines().map(|line| unescape(line).into()));
            }
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

fn unescape(line: &str) -> String {
    let mut characters = line.chars();
    std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next(),
        other => Some(other),
    })
    .collect()
}

/// Under cargo, `RUSTC` or rustup's `RUSTUP_TOOLCHAIN` make this the rustc that called us.
pub(crate) fn rustc_sysroot() -> Result<PathBuf> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output =
        Command::new(&rustc).args(["--print", "sysroot"]).output().map_err(Error::file(&rustc))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Llvm(format!("`rustc --print sysroot` failed: {}", said.trim())));
    }
    Ok(Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Request> {
        Request::parse(line.split(' ').map(OsString::from).collect())
    }

    #[test]
    fn takes_what_rustc_passes() {
        let line =
            "--chip=v1b a.o --as-needed -Bstatic b.rlib -lm -L dir -z noexecstack -o out -O1";
        let request = parse(line).unwrap();
        assert_eq!(request.chip, Chip::V1B);
        assert_eq!(request.inputs, ["a.o", "b.rlib", "-lm"].map(Path::new));
        assert_eq!(request.output, Path::new("out"));
    }

    #[test]
    fn refuses_by_name() {
        for (line, cause) in [
            ("a.o -o out -shared", "dynamic libraries"),
            ("a.o -o out -Tlink.x", "unknown option `-Tlink.x`"),
            ("a.o -o", "`-o` needs a value"),
            ("a.o -o out --chip=v2", "unknown chip `v2`"),
        ] {
            let error = parse(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }

    #[test]
    fn argument_files_are_unescaped() {
        assert_eq!(unescape(r"my\ kernel\\a.o"), r"my kernel\a.o");
    }
}
