//! The handle through which values reach the log.

use core::marker::PhantomData;

use crate::{Format, transport, wire::Tag};

/// Where a [`Format`] implementation puts its value, with [`write!`](crate::write).
#[derive(Clone, Copy, Debug)]
pub struct Formatter<'a>(PhantomData<*mut &'a ()>);

impl Formatter<'_> {
    /// Shows `elements` as a slice is shown: `[a, b]`.
    #[inline]
    pub fn list(self, elements: impl IntoIterator<Item: Format>) {
        self.group(Tag::List, || elements.into_iter().for_each(|element| self.value(&element)));
    }

    /// Shows `elements` as a set: `{a, b}`.
    #[inline]
    pub fn set(self, elements: impl IntoIterator<Item: Format>) {
        self.group(Tag::Set, || elements.into_iter().for_each(|element| self.value(&element)));
    }

    /// Shows `entries` as a map: `{a: 1, b: 2}`.
    #[inline]
    pub fn map<K: Format, V: Format>(self, entries: impl IntoIterator<Item = (K, V)>) {
        self.group(Tag::Map, || {
            for (key, value) in entries {
                self.value(&key);
                self.value(&value);
            }
        });
    }

    /// Starts a line. Not part of the API.
    #[doc(hidden)]
    #[inline(always)]
    pub fn line(tag: Tag, entry: &'static [u8]) -> Self {
        transport::cell(tag, transport::table_offset(entry));
        Self(PhantomData)
    }

    /// Starts a value that has a format string. Not part of the API.
    #[doc(hidden)]
    #[inline(always)]
    pub fn template(self, entry: &'static [u8]) -> Self {
        self.cell(Tag::Template, transport::table_offset(entry));
        self
    }

    /// Appends an argument. Not part of the API.
    #[doc(hidden)]
    #[inline(always)]
    pub fn value<T: Format + ?Sized>(self, value: &T) {
        value.format_as_one_value(self);
    }

    #[inline(always)]
    pub(crate) fn cell(self, tag: Tag, word: u32) {
        transport::cell(tag, word);
    }

    #[inline(always)]
    pub(crate) fn group(self, tag: Tag, contents: impl FnOnce()) {
        self.cell(tag, 0);
        contents();
        self.cell(Tag::End, 0);
    }
}
