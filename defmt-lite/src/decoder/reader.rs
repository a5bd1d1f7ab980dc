//! A cursor over bytes that may be cut short.

pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn cell(&mut self) -> Option<(u32, u32)> {
        Some((self.word()?, self.word()?))
    }

    pub fn text(&mut self, len: u32) -> Option<&'a str> {
        str::from_utf8(self.bytes(len as usize)?).ok()
    }
}
