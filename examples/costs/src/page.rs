//! Markdown tables, and their places in `docs/cost-model.md`.

use std::fmt;
use std::ops::Range;

use anyhow::Context;

/// The page that holds the tables.
pub const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cost-model.md");

/// Figures with their headings.
pub struct Table {
    /// On the page, the table follows the line `<!-- costs: NAME -->`.
    pub name: &'static str,
    pub(crate) columns: Vec<&'static str>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// Where the page has this table.
    pub fn place(&self, page: &str) -> anyhow::Result<Range<usize>> {
        let mark = format!("<!-- costs: {} -->\n", self.name);
        let start =
            page.find(&mark).with_context(|| format!("the page lacks {mark}"))? + mark.len();
        let lines = page[start..].split_inclusive('\n').take_while(|line| line.starts_with('|'));
        Ok(start..start + lines.map(str::len).sum::<usize>())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading: Vec<String> = self.columns.iter().map(|&column| column.into()).collect();
        let cells =
            |column| self.rows.iter().map(move |row: &Vec<String>| -> &String { &row[column] });
        let widths: Vec<usize> = (0..heading.len())
            .map(|column| cells(column).chain([&heading[column]]))
            .map(|cells| cells.map(|cell| cell.chars().count()).fold(4, usize::max))
            .collect();
        let is_figure = |column| cells(column).any(|cell| cell.parse::<f64>().is_ok());
        let rule = |(column, width): (usize, &usize)| {
            "-".repeat(width - 1) + if is_figure(column) { ":" } else { "-" }
        };
        let rule: Vec<String> = widths.iter().enumerate().map(rule).collect();
        for row in [&heading, &rule].into_iter().chain(&self.rows) {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                match is_figure(column) {
                    true => write!(f, "| {cell:>width$} ")?,
                    false => write!(f, "| {cell:width$} ")?,
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}
