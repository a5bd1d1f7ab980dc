//! Prints the tables of `docs/cost-model.md`, or rewrites them there.

use std::fs;
use std::path::PathBuf;

use clap::Parser;
use costs::vendor::Programs;
use costs::{arithmetic, memory, page, targets};

/// Measures what arithmetic, tasklets and memory cost on the simulator.
#[derive(Parser)]
struct Arguments {
    /// Also measure the routines in the vendor-built DPU programs in or below this folder
    #[arg(long, value_name = "DIR")]
    vendor: Option<PathBuf>,
    /// Rewrite the tables of docs/cost-model.md; the vendor's only with --vendor
    #[arg(long)]
    write: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let programs = arguments.vendor.as_deref().map(Programs::find).transpose()?;
    let costs = arithmetic::measure()?;
    let mut tables = Vec::from(arithmetic::tables(&costs));
    tables.extend(memory::tables()?);
    if programs.is_some() || !arguments.write {
        tables.push(targets::table(&costs, &programs.unwrap_or_default())?);
    }
    tables.iter().for_each(|table| println!("{table}"));
    if arguments.write {
        let mut text = fs::read_to_string(page::PATH)?;
        for table in &tables {
            text.replace_range(table.place(&text)?, &table.to_string());
        }
        fs::write(page::PATH, text)?;
    }
    Ok(())
}
