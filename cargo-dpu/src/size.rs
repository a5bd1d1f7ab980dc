//! `cargo dpu size`.

use std::{
    cmp::Reverse,
    io::{self, Write},
};

use dpu_host::Program;
use dpu_isa::executable::abi::{
    HOST_SECTION, INSTRUCTION_BYTES, METADATA_SECTION, MRAM_HEAP_SYMBOL,
};
use dpu_isa::executable::metadata::{Metadata, Stack};
use dpu_isa::executable::{Executable, Memory};

use crate::output::{machine, printable};

const STACKS_SECTION: &str = ".data.stacks";
const LARGEST_SHOWN: usize = 10;

pub fn write(program: &Program, out: &mut impl Write) -> io::Result<()> {
    let executable = program.executable();
    writeln!(out, "{}\n", machine(program))?;
    write_total(executable, Memory::Iram, out)?;
    write_total(executable, Memory::Wram, out)?;
    write_wram_parts(executable, out)?;
    write_total(executable, Memory::Mram, out)?;
    for memory in [Memory::Iram, Memory::Wram, Memory::Mram] {
        write_largest(executable, memory, out)?;
    }
    match executable.section(METADATA_SECTION).map(Metadata::parse) {
        Some(Ok(metadata)) => write_stack(&metadata.stack, out),
        _ => Ok(()),
    }
}

/// The bytes up to the end of the last thing in the memory, so padding counts.
fn used(executable: &Executable, memory: Memory) -> u32 {
    let sections = executable.sections().iter().filter_map(|s| Some((s.address?, s.size)));
    let segments = executable.segments().map(|segment| (segment.address, segment.size));
    let within = sections.chain(segments).filter(|(address, _)| address.memory() == memory);
    within.map(|(address, size)| address.offset() + size).max().unwrap_or(0)
}

/// The name of the unit in which a memory is counted, and its bytes.
fn unit(memory: Memory) -> (&'static str, u32) {
    match memory {
        Memory::Iram => ("instructions", INSTRUCTION_BYTES),
        Memory::Wram | Memory::Mram => ("bytes", 1),
    }
}

fn write_total(executable: &Executable, memory: Memory, out: &mut impl Write) -> io::Result<()> {
    let (units, unit_bytes) = unit(memory);
    let used = used(executable, memory) / unit_bytes;
    let capacity = memory.capacity(executable.chip()) / unit_bytes;
    let percent = 100.0 * f64::from(used) / f64::from(capacity);
    writeln!(out, "{memory:8} {used:8} of {capacity:8} {units:12} {percent:5.1}%")
}

fn write_wram_parts(executable: &Executable, out: &mut impl Write) -> io::Result<()> {
    let size_of = |name| {
        let section = executable.sections().iter().find(|section| section.name == name);
        section.map_or(0, |section| section.size)
    };
    let (host, stacks) = (size_of(HOST_SECTION), size_of(STACKS_SECTION));
    let data = used(executable, Memory::Wram).saturating_sub(host).saturating_sub(stacks);
    for (part, bytes) in [("data", data), ("host", host), ("stacks", stacks)] {
        writeln!(out, "  {part:6} {bytes:8}")?;
    }
    Ok(())
}

fn write_largest(executable: &Executable, memory: Memory, out: &mut impl Write) -> io::Result<()> {
    let mut symbols: Vec<_> = executable
        .symbols()
        .iter()
        .filter(|symbol| symbol.address.is_some_and(|address| address.memory() == memory))
        .filter(|symbol| symbol.size > 0 && symbol.name != MRAM_HEAP_SYMBOL)
        .collect();
    if symbols.is_empty() {
        return Ok(());
    }
    symbols.sort_by_key(|symbol| (Reverse(symbol.size), &symbol.name));
    let (units, unit_bytes) = unit(memory);
    match memory {
        Memory::Iram => writeln!(out, "\nLargest functions, in {units}")?,
        _ => writeln!(out, "\nLargest statics in {memory}, in {units}")?,
    }
    let (shown, rest) = symbols.split_at(symbols.len().min(LARGEST_SHOWN));
    for symbol in shown {
        write_row((symbol.size / unit_bytes).into(), &symbol.name, out)?;
    }
    if !rest.is_empty() {
        let total = rest.iter().map(|symbol| u64::from(symbol.size / unit_bytes)).sum();
        write_row(total, &format!("({} more)", rest.len()), out)?;
    }
    Ok(())
}

fn write_stack(stack: &Stack, out: &mut impl Write) -> io::Result<()> {
    let recursion = if stack.recursive { ", with room for recursion" } else { "" };
    writeln!(out, "\nStack of each tasklet: {} bytes{recursion}. Deepest calls", stack.bytes)?;
    for frame in &stack.deepest_chain {
        write_row(frame.bytes.into(), &frame.function, out)?;
    }
    Ok(())
}

fn write_row(amount: u64, name: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "  {amount:8}  {}", printable(name))
}
