//! Moves one range of elements between a buffer and MRAM, as the host asks.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

const BYTES: usize = 4800;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Request {
    element_bytes: u32,
    is_write: u32,
    mram_start: u32,
    wram_start: u32,
    len: u32,
}

#[host]
static REQUEST: Request;

/// Declares the two sides for one type of element.
macro_rules! sides {
    ($module:ident: $element:ty, $wram:literal, $mram:literal) => {
        mod $module {
            use super::*;

            const LEN: usize = BYTES / size_of::<$element>();

            #[host(name = $wram)]
            pub static WRAM: [$element; LEN];
            #[mram(name = $mram)]
            pub static MRAM: [$element; LEN];
        }
    };
}

sides!(one: u8, "wram1", "mram1");
sides!(two: u16, "wram2", "mram2");
sides!(three: [u8; 3], "wram3", "mram3");
sides!(four: f32, "wram4", "mram4");
sides!(eight: u64, "wram8", "mram8");
sides!(twelve: [u32; 3], "wram12", "mram12");

#[entry]
fn main() {
    match REQUEST.get().element_bytes {
        1 => transfer(&one::WRAM, one::MRAM),
        2 => transfer(&two::WRAM, two::MRAM),
        3 => transfer(&three::WRAM, three::MRAM),
        4 => transfer(&four::WRAM, four::MRAM),
        8 => transfer(&eight::WRAM, eight::MRAM),
        _ => transfer(&twelve::WRAM, twelve::MRAM),
    }
}

#[inline(never)]
fn transfer<T: Plain, const N: usize>(wram: &Host<[T; N]>, mram: Mram<[T; N]>) {
    let request = REQUEST.get();
    let start = request.mram_start as usize;
    let mut buffer = DmaBuf::<T, N>::zeroed();
    wram.read(0, &mut buffer);
    match (&mut buffer[request.wram_start as usize..][..request.len as usize], request.is_write) {
        ([element], 0) => *element = mram.at(start).get(),
        ([element], _) => mram.at(start).set(*element),
        (part, 0) => mram.read(start, part),
        (part, _) => mram.write(start, part),
    }
    wram.write(0, &buffer);
}
