//! `cargo dpu doctor`.

use std::io::Write;

use dpu_build::Health;

use crate::error::Error;

pub fn execute(out: &mut impl Write) -> Result<(), Error> {
    let checks = dpu_build::doctor();
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    for check in &checks {
        let health = match check.health {
            Health::Ready => "ok",
            Health::Pending => "pending",
            Health::Broken => "BROKEN",
        };
        writeln!(out, "{health:7}  {:width$}  {}", check.name, check.detail)?;
    }
    if checks.iter().any(|check| check.health == Health::Broken) {
        return Err(Error::failed("this machine cannot build kernels until that is mended"));
    }
    Ok(writeln!(out, "\nThis machine can build kernels. They run on the simulator.")?)
}
