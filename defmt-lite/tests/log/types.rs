//! Derived and built-in implementations agree with `Debug`.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque},
    num::{NonZero, Wrapping},
    ops::{Bound, ControlFlow},
    rc::Rc,
    sync::atomic::AtomicI32,
};

use defmt_lite::{Debug2Format, Display2Format, Format, Formatter, println};

use crate::texts;

#[derive(Debug, Format)]
struct Unit;

#[derive(Debug, Format)]
struct Pair<'a, T: ?Sized, const N: usize>(&'a T, [u8; N]);

#[derive(Debug, Format)]
struct Named<I: Iterator> {
    r#type: f32,
    f: Option<I::Item>,
    rest: I,
}

#[derive(Clone, Copy, Debug, Format)]
#[repr(C, packed)]
struct Packed {
    small: u8,
    large: u64,
}

#[derive(Debug, Format)]
enum Tree<T> {
    Empty,
    Bare {},
    Leaf(T),
    Fork { left: Box<Tree<T>>, right: Box<Tree<T>> },
}

#[derive(Debug, Format)]
enum Never {}

#[test]
fn derives_match_debug() {
    let named = Named { r#type: 1.0, f: Some(17), rest: 1..20 };
    let tree = Tree::Fork { left: Tree::Leaf("a\n").into(), right: Tree::Empty.into() };
    same_as_std!("{:?} {:?} {named:?} {tree:?}", Unit, Pair("text", [1, 2]));
    same_as_std!("{named:04x?} {named:.2?} {:?}", Packed { small: 1, large: u64::MAX });
    same_as_std!("{:?} {:?}", Tree::<u8>::Bare {}, Ok::<_, Never>(1));
}

#[test]
fn the_types_of_core_match_debug() {
    same_as_std!("{:?}", (Some('a'), None::<u8>, Ok::<_, ()>(-1i8), Err::<(), _>("no"), (1,), ()));
    same_as_std!("{:?}", (1..2, 3..=4, 5.., ..6, ..=7, .., Bound::Excluded(8), 1.cmp(&2)));
    same_as_std!("{:?}", (Wrapping(1), Reverse(2), NonZero::new(3u64), AtomicI32::new(-4)));
    same_as_std!("{:?}", (Cell::new(1), RefCell::new(2), ControlFlow::<u8>::Break(3)));
    same_as_std!("{:?}", (u8::try_from(256), <[u8; 2]>::try_from(&[1][..])));
    same_as_std!("{:?}", ["", "x", "200", "-200"].map(str::parse::<i8>));
    same_as_std!("{:?}", str::from_utf8(std::hint::black_box(b"a\xFF")));
    same_as_std!("{:?}", (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
}

#[test]
fn collections_match_debug() {
    same_as_std!("{:?}", (vec![Rc::new(1)], String::from("é"), Cow::from("a"), Vec::<u8>::new()));
    same_as_std!("{:?}", (VecDeque::from([1, 2]), LinkedList::from([3]), BinaryHeap::from([4, 5])));
    same_as_std!("{:x?}", (BTreeMap::from([("a", 10), ("b", 11)]), BTreeSet::from([12, 13])));

    let mut deque = heapless::Deque::<u8, 2>::new();
    deque.push_front(1).unwrap();
    let text = heapless::String::<8>::try_from("text");
    same_as_std!("{:?} {deque:?} {text:?}", heapless::Vec::<u8, 4>::from([1, 2]));
    same_as_std!("{:?}", heapless::LinearMap::<_, _, 2>::from_iter([(1, 'a'), (2, 'b')]));
    same_as_std!("{:?}", heapless::index_map::FnvIndexMap::<_, _, 2>::from_iter([(1, 2)]));
    same_as_std!("{:?}", heapless::index_set::FnvIndexSet::<_, 2>::from_iter([1, 2]));
}

#[test]
fn an_implementation_by_hand_writes_any_number_of_parts() {
    struct Path(&'static [&'static str]);
    impl Format for Path {
        fn format(&self, f: Formatter<'_>) {
            for name in self.0 {
                defmt_lite::write!(f, "/{name}");
            }
        }
    }
    struct Register(u8);
    impl Format for Register {
        fn format(&self, f: Formatter<'_>) {
            defmt_lite::write!(f, "{} = {0:#b} ", self.0);
            f.list(0..2);
        }
    }
    let paths: [&dyn Format; 2] = [&Path(&["a", "b"]), &Path(&[])];
    let lines = texts(|| println!("{paths:?} {:02x}", Register(10)));
    assert_eq!(lines, ["[/a/b, ] 0a = 0b1010 [00, 01]"]);
}

#[test]
fn adapters_use_core_fmt() {
    let time = std::time::Duration::from_millis(1500);
    let lines = texts(|| println!("{:9?}", (Debug2Format(&time), Display2Format("a\"b"))));
    assert_eq!(lines, ["(1.5s, a\"b)"]);
}

#[test]
fn deep_values_are_cut_off() {
    let fork = |left, _| Tree::Fork { left: Box::new(left), right: Tree::Empty.into() };
    let tree = (0..200).fold(Tree::Leaf(1), fork);
    let text = texts(|| println!("{tree}")).remove(0);
    assert_eq!(text.matches("Fork").count(), 127);
    assert!(text.contains("{ left: .., right: .. }"), "{text}");
}
