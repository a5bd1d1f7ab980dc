//! A cursor over bytes that may be cut short.

pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn string(&mut self) -> Option<&'a str> {
        let len = self.word()?;
        str::from_utf8(self.bytes(len as usize)?).ok()
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }
}
