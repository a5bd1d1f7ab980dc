//! `miniz_oxide` and `lz4_flex`. Both give the length of the output, unless the input is bad.

use miniz_oxide::inflate::{
    TINFLStatus,
    core::{
        DecompressorOxide, decompress,
        inflate_flags::{TINFL_FLAG_PARSE_ZLIB_HEADER, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF},
    },
};

pub fn zlib(output: &mut [u8], input: &[u8]) -> Option<usize> {
    let flags = TINFL_FLAG_PARSE_ZLIB_HEADER | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (status, _, written) = decompress(&mut DecompressorOxide::new(), input, output, 0, flags);
    (status == TINFLStatus::Done).then_some(written)
}

pub fn lz4(output: &mut [u8], input: &[u8]) -> Option<usize> {
    lz4_flex::block::decompress_into(input, output).ok()
}
