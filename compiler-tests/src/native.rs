//! The oracle: the cases compiled for this machine, with no optimisation and every check on.

use std::{
    env,
    fs::{self, File},
    path::Path,
    process::Command,
};

use anyhow::{Result, bail, ensure};

use crate::{
    Case,
    inputs::{self, Record},
    source,
};

/// The records of each case, with their right results. A case that does not compile or that panics
/// is an error: the fault is the case's.
pub(crate) fn expected(cases: &[&Case], scratch: &Path) -> Result<Vec<Vec<Record>>> {
    let [source_file, program, input_file] =
        ["native.rs", "native", "input"].map(|name| scratch.join(name));
    fs::write(&source_file, source::native(cases))?;
    let rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "-Ccodegen-units=1", "-Cstrip=symbols"])
        .args(["-Cpanic=abort", "-o"])
        .args([&program, &source_file])
        .output()?;
    let messages = String::from_utf8_lossy(&rustc.stderr);
    ensure!(rustc.status.success(), "a case does not compile natively:\n{messages}");

    let mut records: Vec<_> = cases.iter().map(|case| inputs::records(case)).collect();
    let mut input = Vec::new();
    for records in &records {
        input.extend(u32::try_from(records.len())?.to_le_bytes());
        input.extend_from_slice(bytemuck::cast_slice(records));
    }
    fs::write(&input_file, input)?;
    let run = Command::new(program).stdin(File::open(input_file)?).output()?;

    let mut output = run.stdout.as_slice();
    for (case, records) in cases.iter().zip(&mut records) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(records);
        let Some(results) = output.split_off(..bytes.len()) else {
            bail!("{} fails natively:\n{}", case.name, String::from_utf8_lossy(&run.stderr));
        };
        bytes.copy_from_slice(results);
    }
    Ok(records)
}
