//! Builds each kernel once, and runs and reads it.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{LazyLock, Mutex, OnceLock},
    thread,
};

use dpu_build::{Builder, Chip, Profile};
use dpu_host::{DpuSet, Error, Failure, Program};
use dpu_isa::{
    Instruction, Pc,
    executable::{
        SymbolKind, abi,
        metadata::{Metadata, Stack},
    },
};

use crate::source::KERNELS;

pub const CHIPS: [Chip; 2] = [Chip::V1A, Chip::V1B];
pub const CYCLE_LIMIT: u64 = 100_000_000;

pub fn builder(kernel: &str) -> Builder {
    Builder::new(KERNELS).binary(kernel).quiet(true)
}

/// The message of a build that must fail.
#[track_caller]
pub fn refusal(builder: Builder) -> String {
    match builder.build() {
        Ok(_) => panic!("it was not refused: {builder:?}"),
        Err(error) => error.to_string(),
    }
}

pub struct Kernel {
    /// Its name, chip and profile, for messages.
    pub label: String,
    pub program: Program,
}

impl Kernel {
    /// For v1A, in the release profile.
    pub fn new(name: &str) -> &'static Self {
        Self::build(name, Chip::V1A, Profile::Release)
    }

    pub fn of(built: &dpu_build::Kernel) -> Self {
        Self { label: built.name().into(), program: Program::from_bytes(built.elf()).unwrap() }
    }

    pub fn for_both_chips(name: &str) -> [&'static Self; 2] {
        CHIPS.map(|chip| Self::build(name, chip, Profile::Release))
    }

    /// In the release profile for v1A, and in the dev profile for v1B.
    pub fn in_both_profiles(name: &str) -> [&'static Self; 2] {
        [Self::new(name), Self::build(name, Chip::V1B, Profile::Dev)]
    }

    /// Every kernel that is meant to link, as [`Self::in_both_profiles`] builds it.
    pub fn all() -> Vec<&'static Self> {
        let files = fs::read_dir(Path::new(KERNELS).join("src/bin")).unwrap();
        let names =
            files.map(|file| file.unwrap().path().file_stem().unwrap().display().to_string());
        let names: Vec<_> = names.filter(|name| !name.starts_with("refused")).collect();
        // The tests that call this would otherwise wait for each other at every kernel.
        thread::scope(|scope| {
            scope.spawn(|| names.iter().rev().for_each(|name| _ = Self::in_both_profiles(name)));
            names.iter().flat_map(|name| Self::in_both_profiles(name)).collect()
        })
    }

    pub fn build(name: &str, chip: Chip, profile: Profile) -> &'static Self {
        type Built = &'static OnceLock<Kernel>;
        static BUILT: LazyLock<Mutex<HashMap<String, Built>>> = LazyLock::new(Mutex::default);

        let label = format!("{name} ({chip}, {profile})");
        let empty = || &*Box::leak(Box::default());
        let cell = *BUILT.lock().unwrap().entry(label.clone()).or_insert_with(empty);
        cell.get_or_init(|| match builder(name).chip(chip).profile(profile).build() {
            Ok(built) => Self { label, program: Program::from_bytes(built.elf()).unwrap() },
            Err(error) => panic!("{label}: {error}"),
        })
    }

    pub fn load(&self) -> DpuSet {
        let mut dpu = DpuSet::new(&self.program, 1).unwrap();
        dpu.set_cycle_limit(CYCLE_LIMIT);
        dpu
    }

    #[track_caller]
    pub fn finishes(&self, dpu: &mut DpuSet) {
        if let Err(error) = dpu.launch() {
            panic!("{}: {error}", self.label);
        }
    }

    #[track_caller]
    pub fn fails(&self, dpu: &mut DpuSet) -> Failure {
        match dpu.launch() {
            Err(Error::Launch(mut error)) => error.failures.remove(0),
            other => panic!("{}: expected a failed launch, not {other:?}", self.label),
        }
    }

    pub fn metadata(&self) -> Metadata {
        Metadata::parse(self.program.executable().section(abi::METADATA_SECTION).unwrap()).unwrap()
    }

    pub fn stack(&self) -> Stack {
        self.metadata().stack
    }

    pub fn code(&self) -> Vec<Instruction> {
        let (words, _) = self.program.executable().section(".text").unwrap().as_chunks();
        words.iter().map(|&word| Instruction::decode(u64::from_le_bytes(word)).unwrap()).collect()
    }

    pub fn functions(&self) -> Vec<Function> {
        let (code, symbols) = (self.code(), self.program.executable().symbols());
        let functions = symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        functions
            .map(|symbol| {
                let start = Pc::from_elf_address(symbol.value).unwrap();
                let len = (symbol.size / abi::INSTRUCTION_BYTES) as usize;
                let code = code[start.0.into()..][..len].to_vec();
                Function { name: symbol.name.clone(), start, code }
            })
            .collect()
    }

    #[track_caller]
    pub fn function(&self, path: &str) -> Function {
        let function = self.functions().into_iter().find(|function| function.name == path);
        function.unwrap_or_else(|| panic!("{} has no function `{path}`", self.label))
    }
}

pub struct Function {
    pub name: String,
    pub start: Pc,
    pub code: Vec<Instruction>,
}

impl std::fmt::Display for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}:", self.name)?;
        (self.start.0..).zip(&self.code).try_for_each(|(pc, instruction)| {
            writeln!(f, "{:#x}  {instruction}", Pc(pc).elf_address())
        })
    }
}
