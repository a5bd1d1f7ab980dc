//! Makes small DPU executables from assembly text, so that these tests need no compiler.

use dpu_host::{Chip, DpuSet, Pc, Program};
use dpu_isa::executable::abi;

const HOST_START: u32 = 256;
const ABSOLUTE: u32 = 0xFFF1;
const FUNCTION: u32 = 2;
const OBJECT: u32 = 1;

#[derive(Clone, Copy)]
pub enum Section {
    Text = 1,
    Data,
    Host,
    Mram,
}

/// The text may name any variable. It is followed by the `stop` at which tasklets end: `end`.
pub struct Kernel {
    chip: Chip,
    text: String,
    /// Name, ELF address, size, section.
    symbols: Vec<(String, u32, u32, Section)>,
    wram: Vec<u8>,
    mram_used: u32,
    /// The first bytes of MRAM, and the size to which loading fills them up with zeros.
    mram_data: (Vec<u8>, u32),
    unloaded: Vec<(&'static str, Vec<u8>)>,
}

impl Kernel {
    pub fn new(text: &str) -> Self {
        Self {
            chip: Chip::V1A,
            text: format!("{text}\nend: stop true, end"),
            symbols: vec![("private".into(), 8, 4, Section::Data)],
            wram: vec![0; HOST_START as usize],
            mram_used: 0,
            mram_data: (Vec::new(), 0),
            unloaded: Vec::new(),
        }
    }

    pub fn chip(self, chip: Chip) -> Self {
        Self { chip, ..self }
    }

    pub fn host(mut self, name: &str, value: &[u8]) -> Self {
        self.symbols.push((name.into(), self.wram.len() as u32, value.len() as u32, Section::Host));
        self.wram.extend(value);
        self.wram.resize(self.wram.len().next_multiple_of(8), 0);
        self
    }

    pub fn mram(mut self, name: &str, size: u32) -> Self {
        self.symbols.push((name.into(), abi::MRAM_BASE + self.mram_used, size, Section::Mram));
        self.mram_used += size.next_multiple_of(8);
        self
    }

    /// Must be the first MRAM variable.
    pub fn initialised_mram(self, name: &str, start: Vec<u8>, size: u32) -> Self {
        Self { mram_data: (start, size), ..self.mram(name, size) }
    }

    pub fn function(mut self, name: &str, start: u16, instructions: u32) -> Self {
        self.symbols.push((name.into(), Pc(start).elf_address(), 8 * instructions, Section::Text));
        self
    }

    pub fn section(mut self, name: &'static str, contents: Vec<u8>) -> Self {
        self.unloaded.push((name, contents));
        self
    }

    pub fn program(self) -> Program {
        Program::from_bytes(&self.bytes()).unwrap()
    }

    pub fn load(self, dpus: usize) -> DpuSet {
        DpuSet::new(&self.program(), dpus).unwrap()
    }

    pub fn bytes(self) -> Vec<u8> {
        let code = self.code();
        let end = Pc((code.len() / 8 - 1) as u16);
        let kernel = self.function(abi::END_SYMBOL, end.0, 0).mram(abi::MRAM_HEAP_SYMBOL, 0);
        let mut names = Names(vec![0]);
        let symbols = kernel.symbol_table(&mut names);
        let mut sections = vec![
            (".text", abi::IRAM_BASE, code),
            (".data", 0, kernel.wram),
            (abi::HOST_SECTION, HOST_START, Vec::new()),
            (".mram", abi::MRAM_BASE, kernel.mram_data.0),
            (abi::ATTRIBUTES_SECTION, 0, abi::attributes(kernel.chip).to_vec()),
            (".symtab", 0, symbols),
        ];
        sections.extend(kernel.unloaded.into_iter().map(|(name, bytes)| (name, 0, bytes)));
        file(sections, names, kernel.mram_data.1)
    }

    fn code(&self) -> Vec<u8> {
        let address = |name: &str| {
            let symbol = self.symbols.iter().find(|symbol| symbol.0 == name)?;
            Some((symbol.1 & !abi::MRAM_BASE).cast_signed())
        };
        let code = dpu_isa::assemble(&self.text, Pc(0), &address).unwrap();
        code.iter().flat_map(|instruction| instruction.encode().unwrap().to_le_bytes()).collect()
    }

    fn symbol_table(&self, names: &mut Names) -> Vec<u8> {
        let mut table = vec![[0; 4], [names.add(abi::TASKLETS_SYMBOL), 1, 0, ABSOLUTE << 16]];
        for (name, address, size, section) in &self.symbols {
            let kind = if matches!(section, Section::Text) { FUNCTION } else { OBJECT };
            table.push([names.add(name), *address, *size, (*section as u32) << 16 | kind]);
        }
        bytemuck::cast_slice(&table).to_vec()
    }
}

struct Names(Vec<u8>);

impl Names {
    fn add(&mut self, name: &str) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend(name.bytes().chain([0]));
        offset
    }
}

/// Lays out sections of a name, an address and contents. Those of [`Section`] are loaded.
fn file(mut sections: Vec<(&str, u32, Vec<u8>)>, mut names: Names, mram_size: u32) -> Vec<u8> {
    let all = sections.iter().map(|section| section.0).chain([".strtab"]);
    let section_names: Vec<u32> = all.map(|name| names.add(name)).collect();
    sections.push((".strtab", 0, names.0));

    let count = sections.len() as u32 + 1;
    let (segments_at, headers_at) = (52, 52 + 4 * 32);
    let identity = [u32::from_le_bytes(*b"\x7FELF"), 0x01_01_01, 0, 0];
    let fields = [u32::from(abi::MACHINE) << 16 | 2, 1, abi::IRAM_BASE, segments_at, headers_at];
    let sizes = [abi::FLAGS, 32 << 16 | 52, 40 << 16 | 4, (count - 1) << 16 | count];

    let (mut segments, mut headers, mut contents) = (Vec::new(), vec![0; 10], Vec::new());
    for (index, ((_, address, bytes), name)) in sections.into_iter().zip(section_names).enumerate()
    {
        let (offset, size) = (headers_at + 40 * count + contents.len() as u32, bytes.len() as u32);
        if index < 4 {
            let in_memory = if address == abi::MRAM_BASE { mram_size } else { size };
            segments.extend([1, offset, address, address, size, in_memory, 0, 8]);
        }
        headers.extend([name, 1, 0, address, offset, size, 0, 0, 1, 0]);
        contents.extend(bytes);
    }
    let words = [&identity[..], &fields, &sizes, &segments, &headers].concat();
    [bytemuck::cast_slice(&words), &contents[..]].concat()
}
