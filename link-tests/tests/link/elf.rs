//! The files are what the vendor's loader accepts. They are read with the `object` crate, and the
//! numbers are spelled out, so that a mistake which linker and loader share does not pass.

use dpu_build::Chip;
use dpu_isa::{BitOp, Instruction, Pc};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolSection,
    read::elf::{ElfFile32, ElfSymbol32, ProgramHeader, SectionHeader},
};

use crate::{kernel::Kernel, source::Source};

type File = ElfFile32<'static, LittleEndian>;
type Symbol<'f> = ElfSymbol32<'static, 'f, LittleEndian>;

const IRAM: u64 = 0x8000_0000;
const MRAM: u64 = 0x0800_0000;

fn parse(kernel: &'static Kernel) -> File {
    File::parse(kernel.program.executable().bytes()).unwrap()
}

fn for_each_file(check: impl Fn(&'static Kernel, &File)) {
    for kernel in Kernel::all() {
        println!("{}", kernel.label);
        check(kernel, &parse(kernel));
    }
}

fn section_of(file: &File, symbol: &Symbol<'_>) -> Option<&'static str> {
    Some(file.section_by_index(symbol.section_index()?).unwrap().name().unwrap())
}

/// What the loader finds under a name: the first visible symbol of the first section.
fn host_symbol<'f>(file: &'f File, name: &str) -> Symbol<'f> {
    let is_visible = |section: &str| !section.starts_with(".data") || section == ".data.__sys_host";
    file.symbols()
        .filter(|symbol| {
            symbol.name() == Ok(name) && section_of(file, symbol).is_some_and(is_visible)
        })
        .min_by_key(|symbol| symbol.section_index().unwrap().0)
        .unwrap_or_else(|| panic!("the host cannot see `{name}`"))
}

/// The address and size in memory of each loaded segment.
fn segments(file: &File) -> Vec<(u64, u64)> {
    let headers = file.elf_program_headers().iter();
    let loaded = headers.filter(|header| header.p_type(LittleEndian) == object::elf::PT_LOAD);
    loaded
        .map(|header| {
            let (data, size) =
                (header.data(LittleEndian, file.data()).unwrap(), header.p_memsz(LittleEndian));
            assert!(data.len() <= size as usize);
            (header.p_vaddr(LittleEndian).into(), size.into())
        })
        .collect()
}

#[test]
fn header_and_attributes() {
    for_each_file(|kernel, file| {
        let bytes = file.data();
        assert_eq!(bytes[..9], *b"\x7fELF\x01\x01\x01\0\0");
        // Type, machine, version and entry; then the flags.
        assert_eq!(bytes[16..28], [2, 0, 245, 0, 1, 0, 0, 0, 0, 0, 0, 0x80]);
        assert_eq!(bytes[36..40], 0x0280_0000u32.to_le_bytes());

        let attributes = file.section_by_name(".dpu.attributes").unwrap();
        let letter = if kernel.label.contains(&Chip::V1A.to_string()) { b'A' } else { b'B' };
        let expected = [&b"A\x14\0\0\0upmem\0\x01\x0a\0\0\0\x05v1"[..], &[letter, 0]].concat();
        assert_eq!(attributes.data().unwrap(), expected);
        let header = attributes.elf_section_header();
        // Type, flags and address.
        assert_eq!(object::bytes_of(header)[4..16], [3, 0, 0, 0x70, 0, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(header.sh_addralign(LittleEndian), 1);

        let strings = file.section_by_name(".strtab").unwrap().index();
        let symbols = file.section_by_name(".symtab").unwrap();
        assert_eq!(symbols.elf_section_header().link(LittleEndian), strings);
    });
}

#[test]
fn segments_are_aligned_disjoint_and_inside_their_memories() {
    for_each_file(|kernel, file| {
        let (iram, wram) = match kernel.program.chip() {
            Chip::V1A => (0x8000, 0x1_0000),
            _ => (0x7C00, 0xF800),
        };
        let mut segments = segments(file);
        for &(address, size) in &segments {
            let (end, granule) = match address {
                _ if address & IRAM != 0 => (IRAM + iram, 8),
                _ if address & MRAM != 0 => (MRAM + (64 << 20), 8),
                _ => (wram, 4),
            };
            assert!(address % granule == 0 && size % granule == 0, "{address:#x}, {size} bytes");
            assert!(address + size <= end, "{address:#x}, {size} bytes");
        }
        let unloaded = [".atomic", ".mram.noinit"].map(|name| file.section_by_name(name));
        segments
            .extend(unloaded.iter().flatten().map(|section| (section.address(), section.size())));
        segments.sort_unstable();
        assert!(
            segments.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0),
            "{segments:x?}"
        );
    });
}

#[test]
fn boot_code_is_first_and_slots_hold_48_bits() {
    for_each_file(|_, file| {
        let text = file.section_by_name(".text").unwrap();
        assert!(segments(file).contains(&(IRAM, text.size())));
        assert_eq!(file.symbol_by_name("__bootstrap").unwrap().address(), IRAM);
        assert!(text.data().unwrap().chunks(8).all(|slot| slot[6..] == [0, 0]));
    });
}

#[test]
fn the_loaders_symbols() {
    for_each_file(|kernel, file| {
        let named = |name| file.symbols().filter(move |symbol| symbol.name() == Ok(name));
        let [tasklets] = &named("NR_TASKLETS").collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!(tasklets.section(), SymbolSection::Absolute);
        assert!((1..=kernel.program.chip().tasklets().into()).contains(&tasklets.address()));

        let heap = host_symbol(file, "__sys_used_mram_end");
        assert_eq!(
            (section_of(file, &heap), heap.address() % 8, heap.size()),
            (Some(".mram"), 0, 0)
        );
        let in_mram = file.symbols().filter(|symbol| symbol.address() & (IRAM | MRAM) == MRAM);
        assert_eq!(
            in_mram.map(|symbol| symbol.address() + symbol.size()).max(),
            Some(heap.address())
        );

        for patched in ["mcount", "ret_mcount", "thread_profiling"] {
            assert_eq!(named(patched).count(), 0, "{patched}");
        }
    });
}

#[test]
fn atomic_bits_are_usable_and_released_at_boot() {
    for_each_file(|kernel, file| {
        let usable = if kernel.program.chip() == Chip::V1A { 200..256 } else { 0..64 };
        let bits = file.symbols().filter(|symbol| section_of(file, symbol) == Some(".atomic"));
        let bits: Vec<_> = bits.map(|symbol| symbol.address() - 0xF000_0000).collect();
        assert!(bits.iter().all(|bit| usable.contains(bit)), "{bits:?}");

        let has = |code: &[Instruction], wanted| {
            code.iter().any(|found| matches!(found, Instruction::Bit { op, .. } if *op == wanted))
        };
        if has(&kernel.code(), BitOp::Acquire) {
            assert!(!bits.is_empty() && has(&kernel.function("__bootstrap").code, BitOp::Release));
        }
    });
}

#[test]
fn variables_are_found_by_name_with_their_true_size() {
    for kernel in Kernel::in_both_profiles("names") {
        let file = parse(kernel);
        for (name, section, size) in [
            ("main", ".data.__sys_host", 1),
            ("memcpy", ".data.__sys_host", 101),
            ("helper", ".data.__sys_host", 2),
            ("UNUSED", ".data.__sys_host", 8),
            ("shadow", ".mram", 3),
            ("ZEROS", ".mram", 20),
            ("UNSET", ".mram.noinit", (1 << 20) + 1),
        ] {
            let symbol = host_symbol(&file, name);
            assert!(section_of(&file, &symbol).unwrap().starts_with(section), "{name}");
            assert_eq!((symbol.address() % 8, symbol.size()), (0, size), "{name}");
        }
        assert!(file.data().len() < 1 << 20, "uninitialised MRAM takes room in the file");

        let mut dpu = kernel.load();
        kernel.finishes(&mut dpu);
        assert_eq!(dpu.get::<u8>(0, "main").unwrap(), 11);
        assert_eq!(dpu.get::<u16>(0, "helper").unwrap(), 21);
        assert_eq!(dpu.get::<[u8; 3]>(0, "shadow").unwrap(), [4, 4, 20]);
        assert_eq!(dpu.get::<[u32; 5]>(0, "ZEROS").unwrap(), [0; 5]);
        assert_eq!(dpu.get::<[u8; 32]>(0, "memcpy").unwrap(), [3; 32]);
    }
}

#[test]
fn instructions_map_to_their_source_lines() {
    let source = Source::of("lines");
    for kernel in Kernel::for_both_chips("lines") {
        let code = kernel.code();
        for (constant, function, caller) in [
            ("1001", "main", None),
            ("1002", "main", None),
            ("1003", "main", None),
            ("1004", "called", None),
            ("1005", "called", None),
            ("1006", "inlined", Some("1003")),
        ] {
            let has_constant =
                |found: &Instruction| found.to_string().contains(&format!(", {constant}"));
            let pc = Pc(code.iter().position(has_constant).unwrap() as u16);
            let frames: Vec<_> =
                kernel.program.frames(pc).iter().map(ToString::to_string).collect();
            let expected = [(function, constant)].into_iter().chain(caller.map(|at| ("main", at)));
            for (index, (function, at)) in expected.enumerate() {
                let start = format!("lines::{function} at {}:", source.place(at));
                assert!(frames[index].starts_with(&start), "{start} is not in {frames:?}");
            }
        }
    }
}
