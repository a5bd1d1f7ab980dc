//! Small DPU executables, put together without the linker.

use dpu_isa::executable::abi;
use dpu_isa::{Chip, Pc};

const HEADER_BYTES: usize = 52;
const SEGMENT_BYTES: usize = 32;
const ABSOLUTE: u16 = 0xfff1;

struct Section {
    name: &'static str,
    kind: u32,
    address: Option<u32>,
    size: u32,
    data: Vec<u8>,
}

#[derive(Default)]
pub struct Elf {
    sections: Vec<Section>,
    symbols: Vec<(String, u32, u32, u8, u16)>,
}

impl Elf {
    /// A program whose code is one function, `main`.
    pub fn new(chip: Option<Chip>, tasklets: Option<u32>, source: &str) -> Self {
        let code = dpu_isa::assemble(source, Pc(0), &|_| None).unwrap();
        let code: Vec<u8> = code.iter().flat_map(|i| i.encode().unwrap().to_le_bytes()).collect();
        let mut elf = Self::default();
        if let Some(chip) = chip {
            elf = elf.unloaded(abi::ATTRIBUTES_SECTION, abi::attributes(chip));
        }
        elf.symbols.extend(tasklets.map(|n| (abi::TASKLETS_SYMBOL.to_owned(), n, 0, 0, ABSOLUTE)));
        elf.loaded(".text", abi::IRAM_BASE, &code).symbol("main", abi::IRAM_BASE, code.len() as u32)
    }

    /// A section with a segment of its own.
    pub fn loaded(mut self, name: &'static str, address: u32, data: &[u8]) -> Self {
        let size = data.len() as u32;
        self.sections.push(Section {
            name,
            kind: 1,
            address: Some(address),
            size,
            data: data.into(),
        });
        self
    }

    /// A section that takes memory, but has no contents.
    pub fn reserved(mut self, name: &'static str, address: u32, size: u32) -> Self {
        self.sections.push(Section { name, kind: 8, address: Some(address), size, data: vec![] });
        self
    }

    pub fn unloaded(mut self, name: &'static str, data: &[u8]) -> Self {
        let size = data.len() as u32;
        self.sections.push(Section { name, kind: 1, address: None, size, data: data.into() });
        self
    }

    /// A function or a variable in the latest section.
    pub fn symbol(mut self, name: &str, address: u32, size: u32) -> Self {
        let kind = if address >= abi::IRAM_BASE { 2 } else { 1 };
        self.symbols.push((name.to_owned(), address, size, kind, self.sections.len() as u16));
        self
    }

    pub fn build(self) -> Vec<u8> {
        let (mut table, mut names) = (vec![0; 16], vec![0]);
        for (name, value, size, kind, section) in &self.symbols {
            table.extend(words([add_name(&mut names, name), *value, *size]));
            table.extend([0x10 | kind, 0]);
            table.extend(section.to_le_bytes());
        }
        self.unloaded(".symtab", &table).unloaded(".strtab", &names).build_stripped()
    }

    pub fn build_stripped(self) -> Vec<u8> {
        let mut names = vec![0];
        let all_names = self.sections.iter().map(|section| section.name).chain([".shstrtab"]);
        let name_offsets: Vec<_> = all_names.map(|name| add_name(&mut names, name)).collect();
        let sections = self.unloaded(".shstrtab", &names).sections;
        let is_loaded = |section: &Section| section.address.is_some() && !section.data.is_empty();
        let segment_count = sections.iter().filter(|section| is_loaded(section)).count();

        let start = HEADER_BYTES + SEGMENT_BYTES * segment_count;
        let (mut segment_table, mut contents, mut section_table) = (vec![], vec![], vec![0; 40]);
        for (section, name) in sections.iter().zip(name_offsets) {
            let Section { kind, size, .. } = *section;
            let (address, offset) = (section.address.unwrap_or(0), (start + contents.len()) as u32);
            let flags = if section.address.is_some() { 2 } else { 0 };
            section_table.extend(words([name, kind, flags, address, offset, size, 0, 0, 1, 0]));
            if is_loaded(section) {
                segment_table.extend(words([1, offset, address, address, size, size, 7, 1]));
            }
            contents.extend(&section.data);
        }

        let mut file = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
        file.extend([2, abi::MACHINE].map(u16::to_le_bytes).concat());
        let end = (start + contents.len()) as u32;
        file.extend(words([1, abi::IRAM_BASE, HEADER_BYTES as u32, end, abi::FLAGS]));
        let sizes =
            [HEADER_BYTES, SEGMENT_BYTES, segment_count, 40, sections.len() + 1, sections.len()];
        file.extend(sizes.map(|size| (size as u16).to_le_bytes()).concat());
        [file, segment_table, contents, section_table].concat()
    }
}

fn words<const N: usize>(words: [u32; N]) -> Vec<u8> {
    words.map(u32::to_le_bytes).concat()
}

fn add_name(table: &mut Vec<u8>, name: &str) -> u32 {
    let offset = table.len() as u32;
    table.extend(name.bytes().chain([0]));
    offset
}
