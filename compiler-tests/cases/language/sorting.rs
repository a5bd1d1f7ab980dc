//! The standard library's sorts and searches.

pub fn sort_words(seed: u32, length: u8) -> u32 {
    let mut words = Noise(seed).words::<48>().map(|word| word >> (seed % 32));
    words[..length as usize % 49].sort_unstable();
    words.into_iter().fold(0, mix)
}

pub fn sort_records(seed: u32) -> u32 {
    let mut index = 0u8;
    let mut records = Noise(seed).words::<24>().map(|word| {
        index += 1;
        (word as i8 >> 4, index)
    });
    records.sort_unstable_by_key(|&(key, index)| (key as i32) << 8 | index as i32);
    records.into_iter().fold(0, |hash, (key, index)| mix(mix(hash, key as u32), index as u32))
}

pub fn median(seed: u32) -> u8 {
    *Noise(seed).bytes::<31>().select_nth_unstable(15).1
}

pub fn binary_search(needle: u8) -> (bool, u32) {
    let squares: [u8; 16] = core::array::from_fn(|index| (index * index) as u8);
    let found = core::hint::black_box(&squares[..]).binary_search(&needle);
    (found.is_ok(), found.unwrap_or_else(|index| index) as u32)
}
