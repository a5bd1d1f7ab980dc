//! A little of everything in the language. The tests compile it for the host too.

use core::fmt::{self, Write};

trait Stage {
    fn apply(&self, value: u64) -> u64;
}

struct Divide(u64);
struct Scale(f32);

impl Stage for Divide {
    fn apply(&self, value: u64) -> u64 {
        value / self.0 + value % self.0
    }
}

impl Stage for Scale {
    fn apply(&self, value: u64) -> u64 {
        value ^ u64::from((f32::from(value as u16) * self.0) as u32)
    }
}

struct Hasher(u64);

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
        Ok(())
    }
}

fn tree_sum(values: &[u32]) -> u32 {
    match values {
        [] => 0,
        [value] => *value,
        _ => {
            let (left, right) = values.split_at(values.len() / 2);
            tree_sum(left).rotate_left(3) ^ tree_sum(right)
        }
    }
}

/// Mixes the values in many ways.
pub fn digest(values: &mut [u32]) -> u64 {
    for end in 1..values.len() {
        let place = values[..end].partition_point(|&value| value <= values[end]);
        let value = values[end];
        values.copy_within(place..end, place + 1);
        values[place] = value;
    }
    let stages: [&dyn Stage; 2] = [&Divide(u64::from(values[0] | 1)), &Scale(1.75)];
    let mut hasher = Hasher(tree_sum(values).into());
    for &value in values.iter() {
        let product = u128::from(hasher.0) * u128::from(value);
        hasher.0 = stages[value as usize % 2].apply((product >> 17) as u64) ^ u64::from(value);
    }
    write!(hasher, "{:>12}", values[1]).unwrap();
    hasher.0
}
