//! `cargo dpu build`.

use std::{fs, io::Write, path::PathBuf};

use crate::{error::Error, kernel::Crate};

#[derive(clap::Args)]
pub struct Arguments {
    /// Copy the ELF file here
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    kernel: Crate,
}

pub fn execute(arguments: &Arguments, out: &mut impl Write) -> Result<(), Error> {
    let builder = arguments.kernel.builder()?;
    if let Some(path) = &arguments.output {
        fs::write(path, builder.build()?.elf()).map_err(|cause| {
            Error::BadInput(format!("cannot write {}: {cause}", path.display()))
        })?;
        writeln!(out, "{}", path.display())?;
    } else {
        for kernel in builder.build_all()? {
            writeln!(out, "{}", kernel.path().display())?;
        }
    }
    Ok(())
}
