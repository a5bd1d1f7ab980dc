//! Turns a line's values into text.

use std::string::String;

use super::{
    Error,
    budget::Budget,
    sort::{Shape, Value, ValueId},
};
use crate::{style::Style, wire::Piece};

/// A value that is nested deeper shows as `..`, so that no log can overflow the stack.
const MAX_DEPTH: u32 = 128;

pub fn line(values: &[Value<'_>], line: ValueId, budget: &mut Budget) -> Result<String, Error> {
    let mut renderer = Renderer { values, budget, out: String::new(), depth: 0 };
    renderer.value(line, Style::PLAIN)?;
    Ok(renderer.out)
}

struct Renderer<'a> {
    values: &'a [Value<'a>],
    budget: &'a mut Budget,
    out: String,
    depth: u32,
}

impl<'a> Renderer<'a> {
    fn value(&mut self, id: ValueId, style: Style<'a>) -> Result<(), Error> {
        match &self.values[id] {
            Value::Scalar(scalar) => {
                let before = self.out.len();
                scalar.render(&mut self.out, style);
                self.budget.spend(self.out.len() - before)
            }
            Value::Compound(..) if self.depth == MAX_DEPTH => self.text(".."),
            Value::Compound(shape, contents) => {
                self.budget.spend(0)?;
                self.depth += 1;
                self.compound(shape, contents, style)?;
                self.depth -= 1;
                Ok(())
            }
        }
    }

    fn compound(
        &mut self,
        shape: &Shape<'a>,
        contents: &[ValueId],
        style: Style<'a>,
    ) -> Result<(), Error> {
        let [open, after_even, after_odd, close] = match shape {
            Shape::Template(entry) => {
                return entry.pieces.iter().try_for_each(|piece| match *piece {
                    Piece::Text(text) => self.text(text),
                    Piece::Argument(index, own) => {
                        self.value(contents[index as usize], inherit(own, style))
                    }
                });
            }
            Shape::Sequence => return contents.iter().try_for_each(|&id| self.value(id, style)),
            Shape::List => ["[", ", ", ", ", "]"],
            Shape::Set => ["{", ", ", ", ", "}"],
            Shape::Map => ["{", ": ", ", ", "}"],
        };
        self.text(open)?;
        for (index, &element) in contents.iter().enumerate() {
            if index > 0 {
                self.text(if index % 2 == 1 { after_even } else { after_odd })?;
            }
            self.value(element, Style { debug: true, ..style })?;
        }
        self.text(close)
    }

    fn text(&mut self, text: &str) -> Result<(), Error> {
        self.budget.spend(text.len())?;
        self.out.push_str(text);
        Ok(())
    }
}

/// `{}` and `{:?}` take the options of the value that they are part of.
fn inherit<'a>(own: Style<'a>, outer: Style<'a>) -> Style<'a> {
    let is_bare = Style { debug: false, ..own } == Style::PLAIN;
    if is_bare { Style { debug: own.debug, ..outer } } else { own }
}
