//! Sorts the cells of all tasklets into lines and their values. Nothing here recurses, so values
//! may nest as deeply as the buffer allows.

use std::{
    collections::{HashMap, hash_map},
    mem,
    rc::Rc,
    vec::Vec,
};

use super::{Error, budget::Budget, entry::Entry, scalar::Scalar};
use crate::wire::{CELL_BYTES, Tag};

/// An index into [`Sorted::values`].
pub type ValueId = usize;

pub enum Value<'a> {
    Scalar(Scalar),
    Compound(Shape<'a>, Vec<ValueId>),
}

pub enum Shape<'a> {
    Template(Rc<Entry<'a>>),
    Sequence,
    List,
    Set,
    Map,
}

pub struct Line<'a> {
    pub tasklet: u32,
    pub is_failure: bool,
    pub entry: Rc<Entry<'a>>,
    pub value: ValueId,
}

#[derive(Default)]
pub struct Sorted<'a> {
    pub values: Vec<Value<'a>>,
    pub lines: Vec<Line<'a>>,
    /// How many lines the buffer ends in the middle of.
    pub unfinished: u32,
}

/// What one tasklet has begun.
#[derive(Default)]
struct Stream<'a> {
    /// Outermost first.
    open: Vec<Open<'a>>,
    parts: Vec<u8>,
}

struct Open<'a> {
    tag: Tag,
    shape: Shape<'a>,
    contents: Vec<ValueId>,
}

pub fn sort<'a>(table: &'a [u8], buffer: &[u8], budget: &mut Budget) -> Result<Sorted<'a>, Error> {
    let mut sorted = Sorted::default();
    let mut streams = HashMap::<u8, Stream<'a>>::new();
    let mut entries = HashMap::new();
    for (index, cell) in buffer.chunks(CELL_BYTES).enumerate() {
        let damaged = || Error::DamagedBuffer { offset: index * CELL_BYTES };
        let &[code, tasklet, 0, 0, a, b, c, d] = cell else { return Err(damaged()) };
        let word = u32::from_le_bytes([a, b, c, d]);
        let tag = Tag::from_code(code).ok_or_else(damaged)?;
        let shape = match tag {
            Tag::Line | Tag::Failure | Tag::Template => {
                Some(Shape::Template(Rc::clone(match entries.entry(word) {
                    hash_map::Entry::Occupied(known) => known.into_mut(),
                    hash_map::Entry::Vacant(new) => {
                        new.insert(Rc::new(Entry::read(table, word, budget)?))
                    }
                })))
            }
            Tag::Sequence => Some(Shape::Sequence),
            Tag::List => Some(Shape::List),
            Tag::Set => Some(Shape::Set),
            Tag::Map => Some(Shape::Map),
            _ => None,
        };
        let stream = streams.entry(tasklet).or_default();
        stream.take(tag, shape, word, &mut sorted).ok_or_else(damaged)?;
        stream.close_templates(tasklet.into(), &mut sorted).ok_or_else(damaged)?;
    }
    let open = streams.values().flat_map(|stream| &stream.open);
    sorted.unfinished = open.filter(|open| is_line(open.tag)).count() as u32;
    Ok(sorted)
}

fn is_line(tag: Tag) -> bool {
    matches!(tag, Tag::Line | Tag::Failure)
}

impl<'a> Stream<'a> {
    /// Takes a cell, which opens a value of `shape` if there is one. `None` if it cannot come here.
    fn take(
        &mut self,
        tag: Tag,
        shape: Option<Shape<'a>>,
        word: u32,
        sorted: &mut Sorted<'a>,
    ) -> Option<()> {
        if self.open.is_empty() && !is_line(tag) {
            return None;
        }
        match (tag, shape) {
            (_, Some(shape)) => {
                // A failure can follow a value that lost its end to a full buffer.
                self.parts.clear();
                self.open.push(Open { tag, shape, contents: Vec::new() });
            }
            (Tag::Part, _) => self.parts.extend(word.to_le_bytes()),
            (Tag::End, _) => {
                let group = self.open.pop_if(|open| !matches!(open.shape, Shape::Template(_)))?;
                self.add(Value::Compound(group.shape, group.contents), sorted)?;
            }
            _ => {
                let scalar = Scalar::read(tag, &mem::take(&mut self.parts), word)?;
                self.add(Value::Scalar(scalar), sorted)?;
            }
        }
        Some(())
    }

    /// Closes the templates and lines that have all their arguments.
    fn close_templates(&mut self, tasklet: u32, sorted: &mut Sorted<'a>) -> Option<()> {
        while let Some(Open { shape: Shape::Template(entry), contents, .. }) = self.open.last()
            && contents.len() == entry.arguments
        {
            let entry = Rc::clone(entry);
            let Open { tag, shape, contents } = self.open.pop()?;
            let value = Value::Compound(shape, contents);
            if is_line(tag) {
                let is_failure = tag == Tag::Failure;
                sorted.lines.push(Line { tasklet, is_failure, entry, value: sorted.values.len() });
                sorted.values.push(value);
            } else {
                self.add(value, sorted)?;
            }
        }
        Some(())
    }

    fn add(&mut self, value: Value<'a>, sorted: &mut Sorted<'a>) -> Option<()> {
        self.open.last_mut()?.contents.push(sorted.values.len());
        sorted.values.push(value);
        Some(())
    }
}
