//! The tables of `docs/library.md`.

use std::{env, fmt, fs, sync::Mutex};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/library.md");
const UPDATE_VARIABLE: &str = "UPDATE_SIZES";
const SEPARATOR: &str = " | ";

/// Tests rewrite their sections at the same time.
static FILE: Mutex<()> = Mutex::new(());

/// The code of a case.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Instructions(u32),
    /// It does not fit in IRAM.
    TooLarge,
}

impl Size {
    fn parse(cell: &str) -> Option<Self> {
        if cell == Self::TooLarge.to_string() {
            return Some(Self::TooLarge);
        }
        cell.parse().ok().map(Self::Instructions)
    }

    /// Within a tenth, or two instructions.
    fn is_near(self, measured: Self) -> bool {
        match (self, measured) {
            (Self::Instructions(a), Self::Instructions(b)) => a.abs_diff(b) <= (b / 10).max(2),
            _ => self == measured,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Instructions(count) => count.fmt(f),
            Self::TooLarge => f.write_str("too large"),
        }
    }
}

/// A table's cell that holds a size.
pub struct Entry {
    line: usize,
    column: usize,
    row: Vec<String>,
    is_claimed: bool,
    pub stated: Size,
    pub measured: Option<Size>,
}

/// The sizes under one heading.
pub struct Section {
    entries: Vec<Entry>,
}

fn cells(line: &str) -> Vec<String> {
    let row = line.strip_prefix("| ").and_then(|line| line.strip_suffix(" |"));
    row.into_iter().flat_map(|row| row.split(SEPARATOR)).map(str::to_owned).collect()
}

/// Rust code as a table shows it.
pub fn code_cell(code: &str) -> String {
    let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("`{}`", code.replace('|', "\\|"))
}

impl Section {
    pub fn read(heading: &str) -> Self {
        let _guard = FILE.lock().unwrap();
        let page = fs::read_to_string(PATH).unwrap();
        let is_heading = |line: &str| line.starts_with("##");
        let lines = page.lines().enumerate().skip_while(|(_, line)| {
            !is_heading(line) || line.trim_start_matches(['#', ' ']) != heading
        });
        let mut entries = Vec::new();
        for (line, text) in lines.skip(1).take_while(|(_, line)| !is_heading(line)) {
            let row = cells(text);
            entries.extend(row.iter().enumerate().filter_map(|(column, cell)| {
                let (row, stated) = (row.clone(), Size::parse(cell)?);
                Some(Entry { line, column, row, is_claimed: false, stated, measured: None })
            }));
        }
        Self { entries }
    }

    /// The first size not yet claimed in the rows that have `cell`.
    pub fn claim(&mut self, cell: &str) -> Option<&mut Entry> {
        let mut unclaimed = self.entries.iter_mut().filter(|entry| !entry.is_claimed);
        let entry = unclaimed.find(|entry| entry.row.iter().any(|other| other == cell))?;
        entry.is_claimed = true;
        Some(entry)
    }

    /// Says what is untrue, after writing the measured sizes into the page if that was asked for.
    pub fn finish(mut self) -> Vec<String> {
        if env::var_os(UPDATE_VARIABLE).is_some() {
            self.update();
        }
        let faults = self.entries.iter().filter_map(|entry| {
            let place = format!("docs/library.md:{}", entry.line + 1);
            match entry.measured {
                _ if !entry.is_claimed => Some(format!("{place}: no case matches this row")),
                Some(measured) if !entry.stated.is_near(measured) => Some(format!(
                    "{place}: the size is {measured}, not {}; to rewrite the sizes, run \
                     `{UPDATE_VARIABLE}=1 cargo test -p library-tests release_v1a -- --include-ignored`",
                    entry.stated
                )),
                _ => None,
            }
        });
        faults.collect()
    }

    fn update(&mut self) {
        let _guard = FILE.lock().unwrap();
        let page = fs::read_to_string(PATH).unwrap();
        let mut lines: Vec<_> = page.lines().map(str::to_owned).collect();
        for entry in &mut self.entries {
            let Some(measured) = entry.measured else { continue };
            let mut row = cells(&lines[entry.line]);
            row[entry.column] = measured.to_string();
            lines[entry.line] = format!("| {} |", row.join(SEPARATOR));
            entry.stated = measured;
        }
        fs::write(PATH, lines.join("\n") + "\n").unwrap();
    }
}
