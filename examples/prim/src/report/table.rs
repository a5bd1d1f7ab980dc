//! The results as a Markdown table, whose columns also line up in a terminal.

use anyhow::{Context, Result};

use super::{Row, mean_ratio, quotient, size};

const START: &str = "<!-- results -->\n";
const END: &str = "<!-- end of results -->";

/// A heading, and the cell under it.
type Column = (&'static str, fn(&Row) -> Option<String>);

const COLUMNS: [Column; 9] = [
    ("Kernel", |row| Some(row.kernel.into())),
    ("Size", |row| Some(size(&row.size))),
    ("Cycles", |row| Some(grouped(row.cycles))),
    ("Vendor's cycles", |row| row.vendor_cycles.map(grouped)),
    ("Ratio", |row| row.ratio.map(|ratio| format!("{ratio:.2}"))),
    ("DMA minimum", |row| Some(grouped(row.dma_minimum))),
    ("Cycles / minimum", |row| quotient(row.cycles, row.dma_minimum).map(|by| format!("{by:.2}"))),
    ("Code", |row| Some(row.code_size.to_string())),
    ("Vendor's code", |row| row.vendor_code_size.map(|size| size.to_string())),
];

fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// The table, without the columns that are empty, and the geometric mean.
pub fn table(rows: &[Row]) -> String {
    let mut lines = vec![String::from("|"); rows.len() + 2];
    for (index, (heading, cell)) in COLUMNS.into_iter().enumerate() {
        let cells: Vec<String> = rows.iter().map(|row| cell(row).unwrap_or_default()).collect();
        let Some(longest) = cells.iter().map(String::len).max().filter(|&len| len > 0) else {
            continue;
        };
        let width = longest.max(heading.len());
        let is_number = index > 1;
        let rule = format!("{:->width$}", if is_number { ":" } else { "-" });
        for (line, cell) in lines.iter_mut().zip([heading.into(), rule].into_iter().chain(cells)) {
            *line +=
                &if is_number { format!(" {cell:>width$} |") } else { format!(" {cell:width$} |") };
        }
    }
    if let Some(mean) = mean_ratio(rows) {
        lines.push(format!("\nGeometric mean: {mean:.2} times the vendor's speed."));
    }
    lines.join("\n") + "\n"
}

/// `page` with a new table between its two marks.
pub fn replace_table(page: &str, rows: &[Row]) -> Result<String> {
    let around = || {
        let (before, rest) = page.split_once(START)?;
        Some((before, rest.split_once(END)?.1))
    };
    let missing = || format!("it lacks the lines `{}` and `{END}`", START.trim_end());
    let (before, after) = around().with_context(missing)?;
    Ok(format!("{before}{START}{}{END}{after}", table(rows)))
}
