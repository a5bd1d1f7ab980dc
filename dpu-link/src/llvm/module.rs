//! Contexts and modules: reading, linking and optimising.

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::path::Path;
use std::ptr::null_mut;
use std::rc::Rc;

use super::api::{self, Ref, api, c_text, call, take_message, text};
use super::{Handle, Type, Value};
use crate::error::Result;

pub struct Context {
    raw: Ref,
    /// LLVM reports errors through a callback, and exits if there is none.
    errors: Rc<RefCell<Vec<String>>>,
}

extern "C" fn record_error(diagnostic: Ref, errors: *mut c_void) {
    const ERROR: i32 = 0;
    // SAFETY: LLVM passes a live diagnostic and the pointer that `Context::new` registered.
    unsafe {
        if call!(GetDiagInfoSeverity(diagnostic)) == ERROR {
            let message = take_message(call!(GetDiagInfoDescription(diagnostic)));
            (*errors.cast::<RefCell<Vec<String>>>()).borrow_mut().push(message);
        }
    }
}

impl Context {
    pub fn new(rustc_sysroot: &Path) -> Result<Self> {
        api::load(rustc_sysroot)?;
        let errors = Rc::new(RefCell::new(Vec::new()));
        // SAFETY: `errors` has a stable address and is dropped after the context.
        unsafe {
            let raw = call!(ContextCreate());
            call!(ContextSetDiagnosticHandler(
                raw,
                record_error,
                Rc::as_ptr(&errors).cast_mut().cast()
            ));
            Ok(Self { raw, errors })
        }
    }

    fn take_errors(&self) -> String {
        self.errors.take().join("; ")
    }

    /// Reads the symbols now, and function bodies only when they are linked. The module is good
    /// for looking at symbols and for [`Module::link`], and seems to have empty functions.
    pub fn read_lazily(&self, bitcode: &[u8]) -> Result<Module<'_>, String> {
        let mut raw = null_mut();
        // SAFETY: the buffer is a copy, which the module owns if reading succeeds.
        unsafe {
            let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(
                bitcode.as_ptr(),
                bitcode.len(),
                c"".as_ptr()
            ));
            if call!(GetBitcodeModuleInContext2(self.raw, buffer, &mut raw)) != 0 {
                call!(DisposeMemoryBuffer(buffer));
                return Err(self.take_errors());
            }
        }
        Ok(Module { raw, context: self })
    }

    pub fn parse(&self, source: &str) -> Result<Module<'_>, String> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        // SAFETY: this parser leaves the buffer to us, and sets the message when it fails.
        unsafe {
            let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(
                source.as_ptr(),
                source.len(),
                c"".as_ptr()
            ));
            let failed = call!(ParseIRInContext2(self.raw, buffer, &mut raw, &mut message)) != 0;
            call!(DisposeMemoryBuffer(buffer));
            if failed { Err(take_message(message)) } else { Ok(Module { raw, context: self }) }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: modules borrow the context, so all are gone.
        unsafe { call!(ContextDispose(self.raw)) }
    }
}

pub struct Module<'c> {
    raw: Ref,
    context: &'c Context,
}

impl Module<'_> {
    pub fn link(&mut self, other: Self) -> Result<(), String> {
        assert!(std::ptr::eq(self.context, other.context));
        let other = std::mem::ManuallyDrop::new(other);
        // SAFETY: both are live and share a context; LLVM destroys the second.
        let failed = unsafe { call!(LinkModules2(self.raw, other.raw)) } != 0;
        if failed { Err(self.context.take_errors()) } else { Ok(()) }
    }

    /// Runs a pipeline, as `opt -passes` spells it, with the cost model of plain RV32I.
    pub fn run_passes(&mut self, pipeline: &str, unroll_loops: bool) -> Result<(), String> {
        const DEFAULT_OPTIMISATION: i32 = 2;
        let pipeline = CString::new(pipeline).map_err(|error| error.to_string())?;
        // SAFETY: the target was registered at load, and each object is freed after its last use.
        unsafe {
            let triple = c"riscv32".as_ptr();
            let (target, cpu) = (call!(GetTargetFromName(triple)), c"generic-rv32".as_ptr());
            let machine = call!(CreateTargetMachine(
                target,
                triple,
                cpu,
                c"".as_ptr(),
                DEFAULT_OPTIMISATION,
                0,
                0
            ));
            let options = call!(CreatePassBuilderOptions());
            call!(PassBuilderOptionsSetLoopInterleaving(options, 0));
            call!(PassBuilderOptionsSetLoopVectorization(options, 0));
            call!(PassBuilderOptionsSetSLPVectorization(options, 0));
            call!(PassBuilderOptionsSetLoopUnrolling(options, unroll_loops.into()));
            let error = call!(RunPasses(self.raw, pipeline.as_ptr(), machine, options));
            call!(DisposePassBuilderOptions(options));
            call!(DisposeTargetMachine(machine));
            if !error.is_null() {
                let message = call!(GetErrorMessage(error));
                self.context.errors.borrow_mut().push(c_text(message));
                call!(DisposeErrorMessage(message));
            }
        }
        let errors = self.context.take_errors();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Functions, variables and aliases.
    pub fn globals(&self) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: each list is walked with its own function.
        unsafe {
            Handle::list(call!(GetFirstFunction(self.raw)), api().GetNextFunction)
                .chain(Handle::list(call!(GetFirstGlobal(self.raw)), api().GetNextGlobal))
                .chain(Handle::list(call!(GetFirstGlobalAlias(self.raw)), api().GetNextGlobalAlias))
                .map(Value)
        }
    }

    pub fn global(&self, name: &str) -> Option<Value<'_>> {
        self.globals().find(|global| global.name() == name)
    }

    /// The target triple and the data layout.
    pub fn target(&self) -> (String, String) {
        // SAFETY: both are C strings that the module owns.
        unsafe { (c_text(call!(GetTarget(self.raw))), c_text(call!(GetDataLayoutStr(self.raw)))) }
    }

    pub fn has_global_asm(&self) -> bool {
        let mut len = 0;
        // SAFETY: LLVM returns `len` bytes that the module owns.
        !unsafe { text(call!(GetModuleInlineAsm(self.raw, &mut len)), len) }.trim().is_empty()
    }

    /// The distance between array elements of this type, which has a size.
    pub fn size_of(&self, of: Type<'_>) -> u64 {
        // SAFETY: both handles are live.
        unsafe { call!(ABISizeOfType(call!(GetModuleDataLayout(self.raw)), of.0.0)) }
    }

    pub fn field_offset(&self, of: Type<'_>, field: usize) -> u64 {
        assert!(matches!(of.kind(), super::TypeKind::Struct(fields) if field < fields.len()));
        // SAFETY: the type is a struct with this field.
        unsafe {
            call!(OffsetOfElement(call!(GetModuleDataLayout(self.raw)), of.0.0, field as u32))
        }
    }

    pub fn print(&self) -> String {
        // SAFETY: the module is live, and LLVM hands the string over.
        unsafe { take_message(call!(PrintModuleToString(self.raw))) }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: we own it, and handles into it borrow it.
        unsafe { call!(DisposeModule(self.raw)) }
    }
}
