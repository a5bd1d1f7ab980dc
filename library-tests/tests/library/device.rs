//! The host's side of a kernel that calls one function.

use dpu_host::{DpuSet, Error, Place, Program};
use dpu_isa::executable::{SymbolKind, abi::INSTRUCTION_BYTES};

use crate::{
    call::{SLOT_BYTES, SLOTS, Slot},
    encode::Encode,
};

/// The arguments of a call.
pub type Arguments<'a> = &'a [Vec<u8>];

/// Makes [`Arguments`] of values.
macro_rules! args {
    ($($value:expr),*) => { &[$($crate::device::bytes(&$value)),*] };
}
pub(crate) use args;

pub fn bytes(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut |byte| bytes.push(byte));
    bytes
}

/// All that a call yields.
#[derive(Debug, PartialEq)]
pub struct Reply {
    pub result: Vec<u8>,
    /// The arguments as the call left them.
    pub arguments: Vec<Vec<u8>>,
}

impl Reply {
    /// That of the host's build of a function.
    pub fn native(
        arguments: Arguments,
        call: impl FnOnce(&mut [Slot; SLOTS], &mut Vec<u8>),
    ) -> Self {
        let (mut slots, mut result) = ([Slot::EMPTY; SLOTS], Vec::new());
        for (slot, argument) in slots.iter_mut().zip(arguments) {
            slot.len = argument.len();
            slot.contents().copy_from_slice(argument);
        }
        call(&mut slots, &mut result);
        let arguments = slots[..arguments.len()].iter_mut().map(|slot| slot.contents().to_vec());
        Self { result, arguments: arguments.collect() }
    }
}

/// A simulated DPU with such a kernel.
pub struct Device {
    dpus: DpuSet,
    pub has_debug_assertions: bool,
}

impl Device {
    pub fn new(program: &Program, has_debug_assertions: bool) -> Self {
        let mut dpus = DpuSet::new(program, 1).unwrap();
        dpus.set_cycle_limit(200_000_000);
        Self { dpus, has_debug_assertions }
    }

    /// The instructions of the function and all that it calls: the kernel, less its start-up code
    /// and its entry, which decodes the arguments and encodes the result.
    pub fn size(&self) -> u32 {
        let symbols = self.dpus.program().executable().symbols().iter();
        let functions = symbols.filter(|symbol| symbol.kind == SymbolKind::Function);
        let (harness, rest): (Vec<_>, _) =
            functions.partition(|symbol| ["__bootstrap", "main"].contains(&&*symbol.name));
        assert_eq!(harness.len(), 2, "start-up code or entry not found: {rest:?}");
        // The entry keeps its arguments in a mutex.
        let rest = rest.iter().filter(|symbol| !symbol.name.starts_with("dpu_rt::sync::mutex::"));
        rest.map(|symbol| symbol.size / INSTRUCTION_BYTES).sum()
    }

    fn try_call(&mut self, arguments: Arguments) -> Result<Reply, Error> {
        let slot = |index: usize| Place::symbol("ARGUMENTS").at((index * SLOT_BYTES) as _);
        let mut lens = [0_u32; SLOTS];
        for (index, argument) in arguments.iter().enumerate() {
            assert!(argument.len() <= SLOT_BYTES, "argument {index} is too long");
            lens[index] = argument.len() as u32;
            self.dpus.broadcast(slot(index), argument)?;
        }
        self.dpus.set("ARGUMENT_LENS", lens)?;
        self.dpus.set("RESULT_LEN", 0_u32)?;
        self.dpus.launch()?;

        let mut result = vec![0; self.dpus.get::<u32>(0, "RESULT_LEN")? as usize];
        self.dpus.copy_from(0, "RESULT", &mut result)?;
        let mut arguments = arguments.to_vec();
        for (index, argument) in arguments.iter_mut().enumerate() {
            self.dpus.copy_from(0, slot(index), argument)?;
        }
        Ok(Reply { result, arguments })
    }

    #[track_caller]
    pub fn call(&mut self, arguments: Arguments) -> Reply {
        match self.try_call(arguments) {
            Ok(reply) => reply,
            Err(error) => panic!("{error}\nwith the arguments {arguments:02x?}"),
        }
    }

    #[track_caller]
    pub fn returns(&mut self, arguments: Arguments, expected: impl Encode) {
        assert_eq!(self.call(arguments).result, bytes(&expected), "for {arguments:02x?}");
    }

    /// Checks what the call leaves in its first argument.
    #[track_caller]
    pub fn leaves(&mut self, arguments: Arguments, expected: impl Encode) {
        assert_eq!(self.call(arguments).arguments[0], bytes(&expected), "for {arguments:02x?}");
    }

    #[track_caller]
    pub fn prints(&mut self, arguments: Arguments, line: &str) {
        self.call(arguments);
        assert_eq!(self.dpus.log(0).unwrap(), [format!("[0] {line}")]);
    }

    #[track_caller]
    pub fn panics(&mut self, arguments: Arguments, message: &str) {
        let error = self.try_call(arguments).expect_err("no panic").to_string();
        assert!(error.contains("panic") && error.contains(message), "no `{message}` in: {error}");
        self.dpus.load(&self.dpus.program().clone()).unwrap();
    }
}
