//! Finds the constants in an expression, and wraps them without changing types or lifetimes.

use syn::{
    Expr, Item, parse_quote,
    visit_mut::{self, VisitMut},
};

/// Puts parentheses around what was a macro's `$expression`, which rustc would no longer group.
pub struct KeepPrecedence;

impl VisitMut for KeepPrecedence {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Group(syn::ExprGroup { expr: inner, .. }) = expression
            && !matches!(**inner, Expr::Lit(_) | Expr::Path(_))
        {
            *expression = parse_quote!((#inner));
        }
    }
}

pub struct Hide;

impl VisitMut for Hide {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            _ if is_data(expression) => {
                *expression = parse_quote!(::core::hint::black_box(#expression));
            }
            // The method may borrow its receiver for longer than a temporary lives.
            Expr::MethodCall(call) if is_data(&call.receiver) => {
                let receiver = &call.receiver;
                let method = call.method.to_string();
                *call.receiver = if is_place(receiver, &method) {
                    parse_quote!((*::core::hint::black_box(&#receiver)))
                } else {
                    parse_quote!(::core::hint::black_box(#receiver))
                };
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Call(call) => call.args.iter_mut().for_each(|value| self.visit_expr_mut(value)),
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Assign(assignment) => self.visit_expr_mut(&mut assignment.right),
            Expr::Reference(reference) if matches!(*reference.expr, Expr::Path(_)) => {}
            Expr::Index(index) if is_data(&index.expr) => self.visit_expr_mut(&mut index.index),
            Expr::Field(field) if is_data(&field.base) => {}
            Expr::Const(_) | Expr::RawAddr(_) => {}
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

/// Whether the expression is made only of literals, constants and constructors. It is hidden as a
/// whole, so that a reference to it stays `'static`.
pub fn is_data(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Path(path) => path.path.segments.last().is_some_and(|segment| {
            let name = segment.ident.to_string();
            name.starts_with(char::is_uppercase) || name == "_0" || name == "_1"
        }),
        Expr::Array(array) => array.elems.iter().all(is_data),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_data),
        Expr::Call(call) => is_data(&call.func) && call.args.iter().all(is_data),
        Expr::Struct(value) => {
            value.rest.is_none() && value.fields.iter().all(|field| is_data(&field.expr))
        }
        Expr::Reference(reference) => reference.mutability.is_none() && is_data(&reference.expr),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => is_data(expr),
        _ => false,
    }
}

/// Whether a receiver must stay where it is: it may be a static, or the method lends from it.
fn is_place(receiver: &Expr, method: &str) -> bool {
    let may_be_static = matches!(receiver, Expr::Path(path) if path.path.get_ident().is_some());
    (may_be_static && method != "try_into")
        || ["iter", "chunks", "as_slice", "as_ptr"].contains(&method)
}
