//! Writes sections and symbols as an ELF executable.

use dpu_isa::executable::abi;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

/// IRAM and MRAM take whole doublewords only.
const SEGMENT_ALIGN: u64 = 8;

pub enum Contents {
    /// In the file and in a segment.
    Loaded(Vec<u8>),
    /// In a segment that the loader fills with zeros.
    Zeroed(u32),
    /// Takes addresses, and is in no segment.
    Reserved(u32),
    /// In the file, for the host.
    Information(Vec<u8>),
}

pub struct Section {
    pub name: &'static str,
    address: u32,
    contents: Contents,
}

impl Section {
    pub fn new(name: &'static str, address: u32, contents: Contents) -> Self {
        Self { name, address, contents }
    }

    fn file_bytes(&self) -> &[u8] {
        if let Contents::Loaded(bytes) | Contents::Information(bytes) = &self.contents {
            bytes
        } else {
            &[]
        }
    }

    pub fn size(&self) -> u64 {
        if let Contents::Zeroed(size) | Contents::Reserved(size) = self.contents {
            size.into()
        } else {
            self.file_bytes().len() as u64
        }
    }

    fn has_segment(&self) -> bool {
        matches!(self.contents, Contents::Loaded(_) | Contents::Zeroed(_)) && self.size() > 0
    }

    fn is_code(&self) -> bool {
        self.address == abi::IRAM_BASE
    }

    fn align(&self) -> u64 {
        if matches!(self.contents, Contents::Information(_)) { 1 } else { SEGMENT_ALIGN }
    }

    fn header(&self, sh_name: u32, sh_offset: u64) -> SectionHeader {
        let sh_type = match self.contents {
            _ if self.name == abi::ATTRIBUTES_SECTION => {
                elf::SectionType(abi::ATTRIBUTES_SECTION_TYPE)
            }
            Contents::Loaded(_) | Contents::Information(_) => elf::SHT_PROGBITS,
            Contents::Zeroed(_) | Contents::Reserved(_) => elf::SHT_NOBITS,
        };
        let sh_flags = match self.contents {
            Contents::Information(_) => elf::SectionFlags(0),
            _ if self.is_code() => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            _ => elf::SHF_ALLOC | elf::SHF_WRITE,
        };
        let (sh_addr, sh_size, sh_addralign) = (self.address.into(), self.size(), self.align());
        SectionHeader {
            sh_name,
            sh_type,
            sh_flags,
            sh_addr,
            sh_offset,
            sh_size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign,
            sh_entsize: 0,
        }
    }

    fn segment(&self, p_offset: u64) -> ProgramHeader {
        ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: elf::PF_R | if self.is_code() { elf::PF_X } else { elf::PF_W },
            p_offset,
            p_vaddr: self.address.into(),
            p_paddr: self.address.into(),
            p_filesz: self.file_bytes().len() as u64,
            p_memsz: self.size(),
            p_align: SEGMENT_ALIGN,
        }
    }
}

#[derive(Clone, Copy)]
pub enum SymbolKind {
    Function,
    Object,
    Label,
}

pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// `None` for an absolute value.
    pub section: Option<&'static str>,
    pub address: u32,
    pub size: u32,
    pub global: bool,
}

/// Local symbols come first in `symbols`.
pub fn write(sections: &[Section], symbols: &[Symbol]) -> object::write::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, false, &mut file);

    writer.reserve_file_header();
    writer.reserve_program_headers(
        sections.iter().filter(|section| section.has_segment()).count() as u32
    );
    let reserve = |section: &Section| {
        let name = writer.add_section_name(section.name.as_bytes());
        (
            name,
            writer.reserve_section_index(),
            writer.reserve(section.file_bytes().len() as u64, section.align()),
        )
    };
    let places: Vec<_> = sections.iter().map(reserve).collect();
    let mut entries = Vec::new();
    for symbol in symbols {
        let section = sections
            .iter()
            .position(|section| Some(section.name) == symbol.section)
            .map(|index| places[index].1);
        writer.reserve_symbol_index(section);
        entries.push((writer.add_string(symbol.name.as_bytes()), section));
    }
    writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    writer.write_file_header(&FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_EXEC,
        e_machine: elf::Machine(abi::MACHINE),
        e_entry: abi::IRAM_BASE.into(),
        e_flags: elf::FileFlags(abi::FLAGS),
    })?;
    writer.write_align_program_headers();
    for (section, &(.., offset)) in
        sections.iter().zip(&places).filter(|(section, _)| section.has_segment())
    {
        writer.write_program_header(&section.segment(offset));
    }
    for (section, &(.., offset)) in sections.iter().zip(&places) {
        writer.pad_until(offset);
        writer.write(section.file_bytes());
    }
    writer.write_null_symbol();
    for (symbol, (name, section)) in symbols.iter().zip(entries) {
        let kind = match symbol.kind {
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Label => elf::STT_NOTYPE,
        };
        writer.write_symbol(&Sym {
            section: section.map(|section| section.0),
            st_name: writer.string_offset(Some(name)),
            st_info: elf::SymbolInfo::new(
                if symbol.global { elf::STB_GLOBAL } else { elf::STB_LOCAL },
                kind,
            ),
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_ABS,
            st_value: symbol.address.into(),
            st_size: symbol.size.into(),
        });
    }
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    for (section, &(name, _, offset)) in sections.iter().zip(&places) {
        writer
            .write_section_header(&section.header(writer.section_name_offset(Some(name)), offset));
    }
    writer.write_symtab_section_header(
        1 + symbols.iter().filter(|symbol| !symbol.global).count() as u32,
    );
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(file)
}
