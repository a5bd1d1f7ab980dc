//! The functions that tasklets start in: the entry function, and tests.

use quote::ToTokens;
use syn::{ReturnType, Safety, Signature, Type};

/// Calls `refuse` with each part that keeps a tasklet from calling the function, and the reason.
pub fn check_callable(signature: &Signature, mut refuse: impl FnMut(&dyn ToTokens, &str)) {
    if let Some(token) = &signature.asyncness {
        refuse(token, "cannot be `async`");
    }
    if let Safety::Unsafe(token) = &signature.safety {
        refuse(token, "cannot be `unsafe`");
    }
    let generics = &signature.generics;
    if generics.params.len() > generics.lifetimes().count() {
        refuse(generics, "cannot be generic");
    }
    if let Some(receiver) = signature.receiver() {
        refuse(receiver, "cannot be a method");
    }
    if let Some(extra) = signature.inputs.iter().nth(1) {
        refuse(extra, "takes at most one parameter");
    }
}

/// What the function returns, unless that is `()` or `!`.
pub fn result_type(signature: &Signature) -> Option<&Type> {
    let ReturnType::Type(_, result) = &signature.output else { return None };
    let is_unit = matches!(&**result, Type::Tuple(tuple) if tuple.elems.is_empty());
    (!is_unit && !matches!(**result, Type::Never(_))).then_some(result)
}
