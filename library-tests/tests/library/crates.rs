//! Published crates give the same answers on the DPU as on the host.

use miniz_oxide::deflate::compress_to_vec_zlib;

use crate::{
    call::Call,
    device::{Device, Reply, args},
    inputs::Random,
    native,
    suite::Suite,
};

type Calls = Vec<Vec<Vec<u8>>>;

/// Declares cases by a list of `function, the page's cell, calls;`, each with an optional further
/// check before the `;`.
macro_rules! agree {
    ($suite:ident: $($module:ident::$name:ident, $cell:literal, $calls:expr $(, $check:expr)?;)*) => {$(
        let path = concat!("crates::", stringify!($module), "::", stringify!($name));
        $suite.function(path, $cell, |device| {
            for arguments in &$calls {
                let native = Reply::native(arguments, |slots, result| {
                    Call::call(native::$module::$name, slots, &mut |byte| result.push(byte));
                });
                assert_eq!(device.call(arguments), native, "for {arguments:02x?}");
            }
            $($check(device);)?
        });
    )*};
}

pub fn all(suite: &mut Suite) {
    agree! { suite:
        collections::vec, "`Vec`: push, pop, insert, remove, retain", messages();
        collections::string, "`String`: push, pop, remove", messages();
        collections::index_map, "`FnvIndexMap`: insert, get, remove, iterate", messages();
        collections::linear_map, "`LinearMap`: the same", messages();
        collections::deque_and_heap, "`Deque` and `BinaryHeap`: push, pop", messages();
        hashes::crc32, "CRC-32, with a 1 KiB table", messages();
        hashes::crc64, "CRC-64, with a 2 KiB table", messages();
        hashes::crc16_without_table, "CRC-16, with no table", messages();
        hashes::sha256, "`Sha256`", split_messages();
        hashes::sha512, "`Sha512`", split_messages();
        numbers::fixed32, "`I16F16`: multiply, divide, square root, round", pairs(32);
        numbers::fixed64, "`I32F32`: the same", pairs(64);
        numbers::fixed_from_float, "`I16F16` from and to `f32`", floats();
        numbers::xoshiro128, "`Xoshiro128PlusPlus`: seed, fill, next", seeds();
        numbers::xoshiro256, "`Xoshiro256StarStar`: the same, and jump", seeds();
        decompress::zlib, "zlib, by `inflate::core::decompress`", damaged(zlib), restores(zlib);
        decompress::lz4, "`block::decompress_into`", damaged(lz4), restores(lz4);
    }

    let entry = "#[dpu_rt::entry(tasklets = 2)]\n\
                 fn main(me: dpu_rt::Tasklet) { library_kernels::crates::queue::relay(me) }";
    suite.kernel("crates-queue", entry, "`spsc::Queue`, between two tasklets", |device| {
        messages().iter().for_each(|message| device.returns(message, &message[0][..]));
    });
}

/// The lengths lie around the block sizes of SHA-2, and where its padding takes another block.
fn messages() -> Calls {
    let mut random = Random::new();
    let lens = [0, 1, 3, 55, 56, 63, 64, 65, 111, 112, 127, 128, 129, 300, 1000, 2048];
    lens.map(|len| vec![random.bytes(len)]).into()
}

fn split_messages() -> Calls {
    let mut random = Random::new();
    let mut calls = messages();
    for call in &mut calls {
        let middle = random.below(call[0].len() + 1);
        let tail = call[0].split_off(middle);
        call.push(tail);
    }
    calls
}

fn pairs(width: usize) -> Calls {
    let mut random = Random::new();
    let (least, one) = (i64::MIN >> (64 - width), 1 << (width / 2));
    let corners = [0, 1, -1, one, -one, one / 2, least, !least];
    let mut pairs: Vec<_> = corners.iter().flat_map(|&x| corners.map(|y| (x, y))).collect();
    pairs.extend((0..300).map(|_| (random.integer(width), random.integer(width))));
    pairs.iter().map(|(x, y)| args![x, y].to_vec()).collect()
}

fn floats() -> Calls {
    let mut random = Random::new();
    let corners = [0.0, -0.0, 32768.0, -32768.0, 1e-40, f32::INFINITY, f32::NAN];
    let others = (0..300).map(|_| (random.moderate_float().powi(3)) as f32);
    corners.into_iter().chain(others).map(|x| args![x].to_vec()).collect()
}

fn seeds() -> Calls {
    let mut random = Random::new();
    (0..20).map(|len| args![&vec![0; len * 3][..], random.integer(64)].to_vec()).collect()
}

/// The levels give stored blocks, and both fixed and dynamic codes.
fn zlib(text: &[u8]) -> Vec<Vec<u8>> {
    [0, 1, 9].map(|level| compress_to_vec_zlib(text, level)).into()
}

fn lz4(text: &[u8]) -> Vec<Vec<u8>> {
    let mut packed = vec![0; lz4_flex::block::get_maximum_output_size(text.len())];
    let len = lz4_flex::block::compress_into(text, &mut packed).unwrap();
    vec![packed[..len].to_vec()]
}

fn restores(compress: fn(&[u8]) -> Vec<Vec<u8>>) -> impl Fn(&mut Device) {
    move |device| {
        let mut random = Random::new();
        for text in [0, 1, 30, 500, 2000].map(|len| random.text(len)) {
            for packed in compress(&text) {
                let reply = device.call(&[vec![0; text.len()], packed]);
                assert_eq!(reply.result, args![Some(text.len())][0]);
                assert_eq!(reply.arguments[0], text);
            }
        }
    }
}

/// Streams with a wrong bit, cut short, or with too little room for the output.
fn damaged(compress: fn(&[u8]) -> Vec<Vec<u8>>) -> Calls {
    const LEN: usize = 400;
    let mut random = Random::new();
    let mut calls = Vec::new();
    for _ in 0..10 {
        for packed in compress(&random.text(LEN)) {
            let mut flipped = packed.clone();
            flipped[random.below(packed.len())] ^= 1 << random.below(8);
            calls.push(vec![vec![0; LEN], flipped]);
            calls.push(vec![vec![0; LEN], packed[..random.below(packed.len())].to_vec()]);
            calls.push(vec![vec![0; random.below(LEN)], packed]);
        }
    }
    calls
}
