//! DWARF 4: line tables, functions with their inlined calls, and call-frame information.
//! Addresses are ELF addresses; a return address in a register or a frame is an instruction index.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use dpu_isa::Reg;
use dpu_isa::executable::abi::INSTRUCTION_BYTES;
use gimli::write::{
    self, Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit,
    EndianVec, FrameDescriptionEntry, FrameTable, LineProgram, LineString, Range, RangeList,
    Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, LittleEndian, Register};

use super::elf::{Contents, Section};
use super::text::{Text, address};
use crate::compile::Compiler;
use crate::emit::{Code, Unwind};
use crate::ir::{FileId, ScopeId, SourceId, Sources};

const ENCODING: Encoding = Encoding { address_size: 4, format: Format::Dwarf32, version: 4 };

fn code_address(index: u32) -> Address {
    Address::Constant(address(index).into())
}

pub fn sections(compiler: &Compiler<'_>, text: &Text) -> write::Result<Vec<Section>> {
    let sources = &compiler.program.sources;
    let mut unit = Unit::new(sources, text.len());
    let mut frames = Frames::new(text.boot_len);
    for &id in &compiler.graph.functions {
        let (function, compiled, start) =
            (&compiler.program.functions[id], &compiler.functions[id], text.starts[id]);
        // The place of each instruction.
        let places = compiled.code.lines.iter().flat_map(|line| {
            std::iter::repeat_n(line.source.or(function.source), line.len() as usize)
        });
        let places: Vec<_> = places.collect();
        unit.add_lines(start, &places);
        unit.add_function(&function.name, start, compiled.len, &places);
        frames.add_function(start, compiled.len, &compiled.code);
    }

    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    unit.dwarf.write(&mut sections)?;
    frames.table.write_debug_frame(&mut sections.debug_frame)?;
    let mut output = Vec::new();
    sections.for_each_mut(|id, bytes| {
        output.extend(
            Some(Section::new(id.name(), 0, Contents::Information(bytes.take())))
                .filter(|section| section.size() > 0),
        );
        write::Result::Ok(())
    })?;
    Ok(output)
}

struct Unit<'a> {
    sources: &'a Sources,
    dwarf: DwarfUnit,
    files: SecondaryMap<FileId, Option<write::FileId>>,
    /// The abstract entry of each function that was inlined somewhere.
    origins: HashMap<&'a str, UnitEntryId>,
}

impl<'a> Unit<'a> {
    fn new(sources: &'a Sources, instructions: u32) -> Self {
        const NAME: &str = "kernel";
        let mut dwarf = DwarfUnit::new(ENCODING);
        let (folder, name) = (LineString::String(Vec::new()), LineString::String(NAME.into()));
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, LineEncoding::default(), folder, None, name, None);
        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(
            gimli::DW_AT_producer,
            AttributeValue::String(concat!("dpu-link ", env!("CARGO_PKG_VERSION")).into()),
        );
        root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Rust));
        root.set(gimli::DW_AT_name, AttributeValue::String(NAME.into()));
        let whole = RangeList(vec![Range::StartLength {
            begin: code_address(0),
            length: (INSTRUCTION_BYTES * instructions).into(),
        }]);
        let ranges = AttributeValue::RangeListRef(dwarf.unit.ranges.add(whole));
        dwarf.unit.get_mut(dwarf.unit.root()).set(gimli::DW_AT_ranges, ranges);
        Self { sources, dwarf, files: SecondaryMap::new(), origins: HashMap::new() }
    }

    fn file(&mut self, id: FileId) -> write::FileId {
        let lines = &mut self.dwarf.unit.line_program;
        *self.files[id].get_or_insert_with(|| {
            let path = Some(&*self.sources.files[id])
                .filter(|path| !path.is_empty())
                .unwrap_or("<unknown>");
            lines.add_file(LineString::String(path.into()), lines.default_directory(), None)
        })
    }

    fn add_lines(&mut self, start: u32, places: &[Option<SourceId>]) {
        let mut previous = None;
        for (index, place) in
            (0u32..).zip(places).filter_map(|(index, &id)| Some((index, self.sources.places[id?])))
        {
            let position = (self.file(place.file), place.line, place.column);
            let lines = &mut self.dwarf.unit.line_program;
            if previous.is_none() {
                lines.begin_sequence(Some(code_address(start)));
            }
            if previous.replace(position) != Some(position) {
                let row = lines.row();
                (row.address_offset, row.file) = ((INSTRUCTION_BYTES * index).into(), position.0);
                (row.line, row.column) = (place.line.into(), place.column.into());
                lines.generate_row();
            }
        }
        if previous.is_some() {
            self.dwarf
                .unit
                .line_program
                .end_sequence(u64::from(INSTRUCTION_BYTES) * places.len() as u64);
        }
    }

    fn add_entry(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        attributes: impl IntoIterator<Item = (DwAt, AttributeValue)>,
    ) -> UnitEntryId {
        let id = self.dwarf.unit.add(parent, tag);
        attributes
            .into_iter()
            .for_each(|(name, value)| self.dwarf.unit.get_mut(id).set(name, value));
        id
    }

    fn name(&mut self, name: &str) -> (DwAt, AttributeValue) {
        (gimli::DW_AT_name, AttributeValue::StringRef(self.dwarf.strings.add(name)))
    }

    fn add_function(&mut self, name: &str, start: u32, len: u32, places: &[Option<SourceId>]) {
        let attributes = [
            self.name(name),
            (gimli::DW_AT_low_pc, AttributeValue::Address(code_address(start))),
            (gimli::DW_AT_high_pc, AttributeValue::Udata((INSTRUCTION_BYTES * len).into())),
        ];
        let function = self.add_entry(self.dwarf.unit.root(), gimli::DW_TAG_subprogram, attributes);

        // An inlined call is known by its call site and its callee, and has runs of instructions.
        let mut known: HashMap<(SourceId, ScopeId), usize> = HashMap::new();
        let mut calls: Vec<(UnitEntryId, Vec<std::ops::Range<u32>>)> = Vec::new();
        for (index, &place) in (start..).zip(places) {
            let sources = self.sources;
            let inlined: Vec<_> = sources
                .chain(place)
                .filter_map(|place| Some((place.inlined_at?, place.scope)))
                .collect();
            inlined.into_iter().rev().fold(function, |parent, (site, callee)| {
                let call = *known.entry((site, callee)).or_insert_with(|| {
                    calls.push((self.add_inlined_call(parent, site, callee), Vec::new()));
                    calls.len() - 1
                });
                let (entry, runs) = &mut calls[call];
                match runs.last_mut().filter(|run| run.end == index) {
                    Some(run) => run.end += 1,
                    None => runs.push(index..index + 1),
                }
                *entry
            });
        }
        for (entry, runs) in calls {
            let ranges = runs.into_iter().map(|run| Range::StartEnd {
                begin: code_address(run.start),
                end: code_address(run.end),
            });
            let list = self.dwarf.unit.ranges.add(RangeList(ranges.collect()));
            self.dwarf
                .unit
                .get_mut(entry)
                .set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
        }
    }

    fn add_inlined_call(
        &mut self,
        parent: UnitEntryId,
        site: SourceId,
        callee: ScopeId,
    ) -> UnitEntryId {
        let (site, name) = (self.sources.places[site], &*self.sources.scopes[callee]);
        let origin = self.origins.get(name).copied().unwrap_or_else(|| {
            let attributes = [
                self.name(name),
                (gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined)),
            ];
            self.add_entry(self.dwarf.unit.root(), gimli::DW_TAG_subprogram, attributes)
        });
        self.origins.insert(name, origin);
        let attributes = [
            (gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin)),
            (gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(self.file(site.file)))),
            (gimli::DW_AT_call_line, AttributeValue::Udata(site.line.into())),
            (gimli::DW_AT_call_column, AttributeValue::Udata(site.column.into())),
        ];
        self.add_entry(parent, gimli::DW_TAG_inlined_subroutine, attributes)
    }
}

/// The canonical frame address is the stack pointer as the function received it.
struct Frames {
    table: FrameTable,
    common: write::CieId,
}

fn column(reg: Reg) -> Register {
    Register(reg.number().into())
}

impl Frames {
    fn new(boot_len: u32) -> Self {
        let mut entry =
            CommonInformationEntry::new(ENCODING, INSTRUCTION_BYTES as u8, -4, column(Reg::LINK));
        entry.add_instruction(CallFrameInstruction::Cfa(column(Reg::STACK), 0));
        entry.add_instruction(CallFrameInstruction::ValOffset(column(Reg::STACK), 0));
        entry.add_instruction(CallFrameInstruction::SameValue(column(Reg::LINK)));
        let mut table = FrameTable::default();
        let common = table.add_cie(entry);
        let mut boot = FrameDescriptionEntry::new(code_address(0), INSTRUCTION_BYTES * boot_len);
        boot.add_instruction(0, CallFrameInstruction::Undefined(column(Reg::LINK)));
        table.add_fde(common, boot);
        Self { table, common }
    }

    fn add_function(&mut self, start: u32, len: u32, code: &Code) {
        let mut entry = FrameDescriptionEntry::new(code_address(start), INSTRUCTION_BYTES * len);
        let mut after = 0;
        for line in &code.lines {
            after += INSTRUCTION_BYTES * line.len();
            let saved = |reg, offset| CallFrameInstruction::Offset(column(reg), offset);
            let rules = match line.unwind {
                Some(Unwind::Saved(reg, offset)) => vec![saved(reg, offset)],
                Some(Unwind::SavedPair(pair, offset)) => {
                    vec![saved(pair.low(), offset), saved(pair.high(), offset + 4)]
                }
                Some(Unwind::Raised(bytes)) => vec![CallFrameInstruction::CfaOffset(-bytes)],
                None => continue,
            };
            rules.into_iter().for_each(|rule| entry.add_instruction(after, rule));
        }
        self.table.add_fde(self.common, entry);
    }
}
