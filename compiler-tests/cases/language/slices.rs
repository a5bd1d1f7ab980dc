//! Slices and iterators.

pub fn indexing(seed: u32, i: u8, j: u8) -> (Option<u32>, Option<u8>) {
    let mut noise = Noise(seed);
    let (words, bytes) = (noise.words::<9>(), noise.bytes::<13>());
    let tail = bytes.get(i as usize % 16..).and_then(|tail| tail.get(j as usize % 8));
    (words.get(i as usize % 12).copied(), tail.copied())
}

pub fn adapters(seed: u32, length: u8) -> (u32, u64) {
    let words = Noise(seed).words::<24>();
    let words = &words[..length as usize % 25];
    let odd = words.iter().filter(|&&word| word & 1 == 1).map(|word| word >> 3).fold(0, mix);
    let pairs = words.iter().zip(words.iter().rev().skip(1)).step_by(2);
    (odd, pairs.map(|(&a, &b)| a as u64 + b as u64).sum())
}

pub fn chunks_and_windows(seed: u32, size: u8) -> (u32, u32) {
    let bytes = Noise(seed).bytes::<29>();
    let size = size as usize % 7 + 1;
    let rising = bytes.windows(size).filter(|window| window.is_sorted()).count();
    (bytes.chunks(size).map(digest).fold(0, mix), rising as u32)
}

pub fn searching(seed: u32, needle: u8) -> (Option<u32>, Option<u8>, bool) {
    let bytes = Noise(seed).bytes::<40>().map(|byte| byte & 63);
    let position = bytes.iter().rposition(|&byte| byte == needle & 63);
    (
        position.map(|index| index as u32),
        bytes.iter().copied().max(),
        bytes.contains(&(needle & 63)),
    )
}

pub fn rearranging(seed: u32, middle: u8) -> u32 {
    let mut bytes = Noise(seed).bytes::<21>();
    let middle = middle as usize % 22;
    bytes[..middle].reverse();
    bytes.rotate_left(middle);
    let (left, right) = bytes.split_at_mut(10);
    left.swap_with_slice(&mut right[1..]);
    digest(&bytes)
}

pub fn nested_ranges(a: u8, b: i8) -> u32 {
    let cells = (0..a % 6).flat_map(|row| (b / 32..=2).map(move |column| (row, column)));
    let numbered = cells.chain([(9, -9)]).enumerate().take_while(|&(index, _)| index < 25);
    numbered.fold(0, |hash, (index, (row, column))| {
        mix(hash, index as u32 ^ row as u32 ^ column as u32)
    })
}

pub fn matrix_product(seed: u32) -> u32 {
    let mut noise = Noise(seed);
    let mut matrix = || [(); 4].map(|()| noise.bytes::<4>().map(|byte| byte as i8));
    let (a, b) = (matrix(), matrix());
    let mut hash = 0;
    for row in &a {
        for column in 0..4 {
            let dot: i32 = row.iter().zip(&b).map(|(&x, y)| x as i32 * y[column] as i32).sum();
            hash = mix(hash, dot as u32);
        }
    }
    hash
}

pub fn histogram(seed: u32) -> u32 {
    let mut counts = [0u16; 16];
    for byte in Noise(seed).bytes::<50>() {
        counts[byte as usize >> 4] += 1;
    }
    counts
        .iter()
        .scan(0, |sum, count| Some(*sum + count).inspect(|&next| *sum = next))
        .fold(0, |hash, sum| mix(hash, sum as u32))
}

pub fn wide_elements(seed: u32, factor: u64) -> (u64, u128) {
    let mut values = Noise(seed).words::<10>().map(|word| (word as u64) << 20 | 7);
    values.iter_mut().for_each(|value| *value = value.wrapping_add(factor));
    (values.iter().fold(0, |all, value| all ^ value), values.iter().map(|&v| v as u128).sum())
}
