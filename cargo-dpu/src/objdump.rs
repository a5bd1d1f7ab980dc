//! `cargo dpu objdump`.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use dpu_host::Program;
use dpu_isa::executable::{Address, Executable, Symbol, SymbolKind};
use dpu_isa::{Instruction, Pc};

use crate::output::{machine, printable};

pub fn write(
    program: &Program,
    workspace_root: Option<PathBuf>,
    out: &mut impl Write,
) -> io::Result<()> {
    let labels = Labels::new(program.executable());
    let mut sources = Sources { workspace_root, files: HashMap::new() };
    let mut shown = None;
    writeln!(out, "// {}", machine(program))?;
    for (pc, word) in words(program.executable()) {
        for label in labels.at(pc) {
            if label.kind == SymbolKind::Function {
                writeln!(out)?;
                shown = None;
            }
            writeln!(out, "{}:", printable(&label.name))?;
        }
        let place = source_line(program, pc);
        if let Some((file, line)) = place.as_ref().filter(|_| place != shown) {
            let text = sources.line(file, *line).map(|text| format!("  {}", text.trim()));
            let comment = format!("{file}:{line}{}", text.unwrap_or_default());
            writeln!(out, "  // {}", printable(&comment))?;
            shown = place;
        }
        writeln!(out, "  {:08x}  {word:012x}  {}", pc.elf_address(), disassemble(word, &labels))?;
    }
    Ok(())
}

/// What loading puts in IRAM.
fn words(executable: &Executable) -> BTreeMap<Pc, u64> {
    let mut words = BTreeMap::new();
    for segment in executable.segments() {
        if let Address::Iram(start) = segment.address {
            let mut bytes = segment.data.to_vec();
            bytes.resize(segment.size as usize, 0);
            let slots = bytes.as_chunks().0.iter().map(|slot| u64::from_le_bytes(*slot));
            words.extend((start.0..).map(Pc).zip(slots));
        }
    }
    words
}

fn disassemble(word: u64, labels: &Labels<'_>) -> String {
    let Ok(instruction) = Instruction::decode(word) else { return "(not an instruction)".into() };
    match instruction.target().and_then(|target| labels.name(target)) {
        Some(name) => format!("{instruction} <{}>", printable(&name)),
        None => instruction.to_string(),
    }
}

/// The innermost line in the file of the function itself. Most instructions come from small
/// functions of `core`, whose own lines would not tell a reader where in the kernel they are.
fn source_line(program: &Program, pc: Pc) -> Option<(String, u32)> {
    let places: Vec<_> = program.frames(pc).into_iter().filter_map(|f| f.location).collect();
    let own_file = &places.last()?.file;
    let place = places.iter().find(|place| place.file == *own_file)?;
    Some((place.file.clone(), place.line))
}

/// The symbols at each instruction, functions first.
struct Labels<'a>(BTreeMap<Pc, Vec<&'a Symbol>>);

impl<'a> Labels<'a> {
    fn new(executable: &'a Executable) -> Self {
        let mut symbols: Vec<_> = executable.symbols().iter().collect();
        symbols.sort_by_key(|symbol| symbol.kind != SymbolKind::Function);
        let mut labels = BTreeMap::<_, Vec<_>>::new();
        for symbol in symbols {
            if let Some(Address::Iram(pc)) = symbol.address {
                labels.entry(pc).or_default().push(symbol);
            }
        }
        Self(labels)
    }

    fn at(&self, pc: Pc) -> &[&'a Symbol] {
        self.0.get(&pc).map_or(&[], Vec::as_slice)
    }

    /// `label+N`, counting instructions as the assembler does.
    fn name(&self, pc: Pc) -> Option<String> {
        let (start, symbols) = self.0.range(..=pc).next_back()?;
        let name = &symbols.first()?.name;
        Some(match pc.0 - start.0 {
            0 => name.clone(),
            distance => format!("{name}+{distance}"),
        })
    }
}

/// The lines of the source files that this machine has.
struct Sources {
    workspace_root: Option<PathBuf>,
    files: HashMap<String, Vec<String>>,
}

impl Sources {
    const MAX_FILE_BYTES: u64 = 4 << 20;

    fn line(&mut self, path: &str, number: u32) -> Option<&str> {
        let lines = self.files.entry(path.to_owned()).or_insert_with(|| {
            let text = Self::read(self.workspace_root.as_deref(), Path::new(path));
            text.unwrap_or_default().lines().map(str::to_owned).collect()
        });
        lines.get(number.checked_sub(1)? as usize).map(String::as_str)
    }

    fn read(workspace_root: Option<&Path>, path: &Path) -> Option<String> {
        // Not from the working directory, whose `src/main.rs` may be another crate's.
        let path = if path.is_absolute() { path.to_owned() } else { workspace_root?.join(path) };
        // The path comes from the ELF file, and could name a pipe or a device.
        let file = fs::metadata(&path).ok()?;
        let readable = file.is_file() && (1..=Self::MAX_FILE_BYTES).contains(&file.len());
        readable.then(|| fs::read_to_string(path).ok())?
    }
}
