//! LLVM's types.

use std::fmt;

use super::Handle;
use super::api::{Ref, call, take_message};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type<'m>(pub(super) Handle<'m>);

pub enum TypeKind<'m> {
    Void,
    Int(u32),
    /// An IEEE number of so many bits.
    Float(u32),
    Pointer,
    Struct(Vec<Type<'m>>),
    Array(Type<'m>, u64),
    Vector(Type<'m>, u32),
    Function {
        result: Type<'m>,
        params: Vec<Type<'m>>,
        variadic: bool,
    },
    Other,
}

impl<'m> Type<'m> {
    pub fn kind(self) -> TypeKind<'m> {
        let raw = self.0.0;
        // SAFETY: each accessor is called for its own `LLVMTypeKind` only.
        unsafe {
            match call!(GetTypeKind(raw)) {
                0 => TypeKind::Void,
                1 => TypeKind::Float(16),
                2 => TypeKind::Float(32),
                3 => TypeKind::Float(64),
                5 => TypeKind::Float(128),
                8 => TypeKind::Int(call!(GetIntTypeWidth(raw))),
                9 => {
                    let mut params = self.parts();
                    let result = params.remove(0);
                    TypeKind::Function {
                        result,
                        params,
                        variadic: call!(IsFunctionVarArg(raw)) != 0,
                    }
                }
                10 => TypeKind::Struct(self.parts()),
                11 => TypeKind::Array(self.parts()[0], call!(GetArrayLength2(raw))),
                12 => TypeKind::Pointer,
                13 => TypeKind::Vector(self.parts()[0], call!(GetVectorSize(raw))),
                _ => TypeKind::Other,
            }
        }
    }

    fn parts(self) -> Vec<Self> {
        // SAFETY: the vector has room for as many handles as LLVM writes.
        unsafe {
            let mut parts =
                vec![std::ptr::null_mut(); call!(GetNumContainedTypes(self.0.0)) as usize];
            call!(GetSubtypes(self.0.0, parts.as_mut_ptr()));
            parts.into_iter().map(|raw| Self(Handle::of(raw))).collect()
        }
    }

    pub(super) fn context(self) -> Ref {
        // SAFETY: every type has a context.
        unsafe { call!(GetTypeContext(self.0.0)) }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the type is live, and LLVM hands the string over.
        f.write_str(&unsafe { take_message(call!(PrintTypeToString(self.0.0))) })
    }
}
