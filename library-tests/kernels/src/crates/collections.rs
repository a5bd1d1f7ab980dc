//! `heapless`. Each function obeys a script of (operation, operand) pairs, and returns a hash of
//! all that the collection answered.

use heapless::{
    BinaryHeap, Deque, LinearMap, String, Vec, binary_heap::Min, index_map::FnvIndexMap,
};

/// Folds answers into a number that depends on each, and on their order.
#[derive(Default)]
struct Answers(u32);

impl Answers {
    fn add(&mut self, answer: Option<impl Into<u32>>) {
        let answer = answer.map_or(u32::MAX, Into::into);
        self.0 = self.0.rotate_left(5).wrapping_add(self.0) ^ answer;
    }
}

fn steps(script: &[u8]) -> impl Iterator<Item = (u8, u8)> {
    script.as_chunks().0.iter().map(|&[operation, operand]| (operation % 8, operand))
}

pub fn vec(script: &[u8]) -> (u32, Vec<u8, 24>) {
    let (mut vec, mut answers) = (Vec::new(), Answers::default());
    for (operation, x) in steps(script) {
        let at = usize::from(x % 32);
        match operation {
            0 => answers.add(vec.pop()),
            1 if at < vec.len() => answers.add(Some(vec.remove(at))),
            2 if at < vec.len() => answers.add(Some(vec.swap_remove(at))),
            3 if at <= vec.len() => answers.add(vec.insert(at, x).err()),
            4 => vec.retain(|kept| kept % 32 != x % 32),
            _ => answers.add(vec.push(x).err()),
        }
    }
    (answers.0, vec)
}

pub fn string(script: &[u8]) -> (u32, String<40>) {
    let (mut string, mut answers) = (String::new(), Answers::default());
    for (operation, x) in steps(script) {
        // One to four bytes of UTF-8, and some values that are no character.
        let character = char::from_u32(u32::from(x) << (x % 12)).unwrap_or('?');
        match operation {
            0 | 1 => answers.add(string.pop()),
            2 if !string.is_empty() => answers.add(Some(string.remove(0))),
            3 => answers.add(Some(string.push_str("ab").is_ok())),
            _ => answers.add(Some(string.push(character).is_ok())),
        }
    }
    (answers.0, string)
}

macro_rules! map {
    ($name:ident, $map:ty, $remove:ident) => {
        pub fn $name(script: &[u8]) -> (u32, usize) {
            let (mut map, mut answers) = (<$map>::new(), Answers::default());
            for (operation, x) in steps(script) {
                let key = u32::from(x % 32) << 7;
                answers.add(match operation {
                    0 | 1 => map.$remove(&key),
                    2 | 3 => map.get(&key).copied(),
                    _ => map.insert(key, x).unwrap_or(Some(0)),
                });
            }
            for (&key, &value) in &map {
                answers.add(Some(key + u32::from(value)));
            }
            (answers.0, map.len())
        }
    };
}
map!(index_map, FnvIndexMap<u32, u8, 16>, swap_remove);
map!(linear_map, LinearMap<u32, u8, 16>, remove);

pub fn deque_and_heap(script: &[u8]) -> u32 {
    let mut deque = Deque::<u8, 7>::new();
    let mut heap = BinaryHeap::<u8, Min, 20>::new();
    let mut answers = Answers::default();
    for (operation, x) in steps(script) {
        answers.add(match operation {
            0 => deque.pop_front(),
            1 => deque.pop_back(),
            2 => deque.push_front(x).err(),
            3 => deque.push_back(x).err(),
            4 | 5 => heap.pop(),
            _ => heap.push(x).err(),
        });
    }
    answers.0
}
