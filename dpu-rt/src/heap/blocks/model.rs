//! The buddy algorithm against a model that knows only which blocks are taken.

use std::{cell::RefCell, collections::BTreeMap, vec::Vec};

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use super::{Arena, Blocks, MAX_ORDER, MIN_ORDER, Order, block_around};

/// An arena of any size, which stores only nodes and refuses any access to a block that is taken.
#[derive(Default)]
struct Model {
    capacity: u32,
    nodes: RefCell<BTreeMap<u32, [u32; 2]>>,
    taken: BTreeMap<u32, Order>,
    peak: usize,
}

impl Arena for &Model {
    fn capacity(self) -> u32 {
        self.capacity
    }

    fn children(self, block: u32) -> [u32; 2] {
        self.nodes.borrow()[&block]
    }

    fn set_children(self, block: u32, children: [u32; 2]) {
        assert!(self.is_free(block, MIN_ORDER), "{block} is written");
        self.nodes.borrow_mut().insert(block, children);
    }
}

impl Model {
    fn is_free(&self, block: u32, order: Order) -> bool {
        let end = block + (1 << order);
        let last = self.taken.range(..end).next_back();
        end <= self.capacity && last.is_none_or(|(start, order)| start + (1 << order) <= block)
    }

    /// Whether any aligned block of `order` is free. Only perfect merging finds them all.
    fn has_room(&self, order: Order) -> bool {
        let gaps = self.taken.iter().map(|(start, order)| start + (1 << order)).chain([0]);
        gaps.map(|gap| gap.next_multiple_of(1 << order)).any(|block| self.is_free(block, order))
    }

    fn take(&mut self, block: u32, order: Order) {
        assert!(block.is_multiple_of(1 << order) && self.is_free(block, order));
        self.nodes.get_mut().retain(|&node, _| block_around(node, order) != block);
        self.taken.insert(block, order);
    }

    fn check(&mut self, blocks: &Blocks) {
        let used = self.taken.values().map(|order| 1 << order).sum();
        self.peak = self.peak.max(used);
        let largest = (MIN_ORDER..=MAX_ORDER).rfind(|&order| self.has_room(order));
        let found = blocks.statistics(&*self);
        assert_eq!(
            (found.used, found.peak, found.allocations, found.largest_free),
            (used, self.peak, self.taken.len(), largest.map_or(0, |order| 1 << order))
        );
    }

    fn apply(&mut self, blocks: &Blocks, step: Step) {
        let pick = |index: Index| self.taken.iter().nth(index.index(self.taken.len().max(1)));
        match step {
            Step::Allocate(order) => match blocks.allocate(&*self, order) {
                Some(block) => self.take(block, order),
                None => assert!(!self.has_room(order)),
            },
            Step::Free(index) => {
                let Some((&block, &order)) = pick(index) else { return };
                self.taken.remove(&block);
                blocks.free(&*self, block, order);
            }
            Step::Resize(index, to) => {
                let Some((&block, &from)) = pick(index) else { return };
                self.taken.remove(&block);
                let expected = Some(block_around(block, to)).filter(|&new| self.is_free(new, to));
                self.taken.insert(block, from.min(to));
                assert_eq!(blocks.resize(&*self, block, from, to), expected);
                self.taken.remove(&block);
                self.take(expected.unwrap_or(block), if expected.is_some() { to } else { from });
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Allocate(Order),
    Free(Index),
    Resize(Index, Order),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let order =
        || prop_oneof![4 => MIN_ORDER..6, 2 => MIN_ORDER..12, 1 => MIN_ORDER..MAX_ORDER + 3];
    let step = prop_oneof![
        4 => order().prop_map(Step::Allocate),
        2 => any::<Index>().prop_map(Step::Free),
        1 => (any::<Index>(), order()).prop_map(|(index, order)| Step::Resize(index, order)),
    ];
    vec(step, 0..150)
}

proptest! {
    #![proptest_config(Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn blocks_are_disjoint_and_aligned_and_all_merge_back(
        words in prop_oneof![0..600u32, 0..1u32 << 23, Just(1 << 23)],
        steps in steps(),
        last_frees in vec(any::<Index>(), 150),
    ) {
        let (blocks, mut model) = (Blocks::new(), Model { capacity: words * 8, ..Model::default() });
        for step in steps.into_iter().chain(last_frees.into_iter().map(Step::Free)) {
            model.apply(&blocks, step);
            model.check(&blocks);
        }
        for order in (MIN_ORDER..=MAX_ORDER).filter(|order| (words * 8) >> order & 1 == 1) {
            model.apply(&blocks, Step::Allocate(order));
        }
        prop_assert_eq!(blocks.statistics(&model).free(), 0);
    }
}
