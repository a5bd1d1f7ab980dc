//! `crc` and `sha2`.

use crc::{CRC_16_IBM_SDLC, CRC_32_ISO_HDLC, CRC_64_XZ, Crc, NoTable};
use sha2::{Digest, Sha256, Sha512};

pub fn crc32(message: &[u8]) -> u32 {
    static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    CRC.checksum(message)
}

pub fn crc64(message: &[u8]) -> u64 {
    static CRC: Crc<u64> = Crc::<u64>::new(&CRC_64_XZ);
    CRC.checksum(message)
}

pub fn crc16_without_table(message: &[u8]) -> u16 {
    static CRC: Crc<u16, NoTable> = Crc::<u16, NoTable>::new(&CRC_16_IBM_SDLC);
    CRC.checksum(message)
}

pub fn sha256(head: &[u8], tail: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(head).chain_update(tail).finalize().into()
}

pub fn sha512(head: &[u8], tail: &[u8]) -> [u8; 64] {
    Sha512::new().chain_update(head).chain_update(tail).finalize().into()
}
