//! Format strings with their arguments, resolved as `format_args!` does.

use proc_macro2::Span;
use syn::{
    Error, Expr, Ident, LitStr, Token, Type, ext::IdentExt, parse::ParseStream, parse_quote,
};

use super::template::{self, Placeholder, Reference};
use crate::refuse_all;

/// One or more format strings, joined.
#[derive(Default)]
pub struct Message {
    pub pieces: Vec<Piece>,
    pub values: Vec<Expr>,
}

pub enum Piece {
    Text(String),
    /// Shows `values[index]`. The span is the format string's.
    Value {
        index: usize,
        ty: Option<Box<Type>>,
        options: String,
        span: Span,
    },
}

struct Argument {
    name: Option<String>,
    value: Expr,
    is_used: bool,
}

impl Message {
    /// Appends `"format string", arguments...`, or nothing.
    pub fn append(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        if input.is_empty() {
            return Ok(());
        }
        let template: LitStr = input.parse()?;
        let span = template.span();
        let mut arguments = parse_arguments(input)?;
        let given = arguments.len();
        for token in template::parse(&template.value()).map_err(|fault| Error::new(span, fault))? {
            self.pieces.push(match token {
                template::Token::Text(text) => Piece::Text(text),
                template::Token::Placeholder(Placeholder { reference, ty, options }) => {
                    let index = resolve(&mut arguments, given, reference, span)?;
                    arguments[index].is_used = true;
                    Piece::Value { index: self.values.len() + index, ty, options, span }
                }
            });
        }
        refuse_all(arguments.iter().filter(|argument| !argument.is_used).map(|argument| {
            Error::new_spanned(&argument.value, "the format string does not use this argument")
        }))?;
        self.values.extend(arguments.into_iter().map(|argument| argument.value));
        Ok(())
    }

    /// The message with `{}` for each value, as a format string that takes no arguments.
    pub fn without_values(&self) -> String {
        let pieces = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Value { .. } => "{}",
        });
        pieces.collect::<String>().replace('{', "{{").replace('}', "}}")
    }
}

fn parse_arguments(input: ParseStream<'_>) -> syn::Result<Vec<Argument>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        input.parse::<Token![,]>()?;
        if input.is_empty() {
            break;
        }
        let mut name = None;
        if input.peek(Ident) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
            name = Some(input.parse::<Ident>()?.unraw().to_string());
            input.parse::<Token![=]>()?;
        }
        arguments.push(Argument { name, value: input.parse()?, is_used: false });
    }
    Ok(arguments)
}

/// The index of an argument. A variable that the format string captures joins the `given` ones.
fn resolve(
    arguments: &mut Vec<Argument>,
    given: usize,
    reference: Reference,
    span: Span,
) -> syn::Result<usize> {
    match reference {
        Reference::Position(index) if index < given => Ok(index),
        Reference::Position(index) => {
            let needed = index.saturating_add(1);
            let message = format!("the format string needs {needed} arguments, but has {given}");
            Err(Error::new(span, message))
        }
        Reference::Name(name) => {
            let named = |argument: &Argument| argument.name.as_ref() == Some(&name);
            Ok(arguments.iter().position(named).unwrap_or_else(|| {
                // The literal's span resolves the name where the user wrote it.
                let variable = Ident::new(&name, span);
                let value = parse_quote!(#variable);
                arguments.push(Argument { name: Some(name), value, is_used: false });
                arguments.len() - 1
            }))
        }
    }
}
