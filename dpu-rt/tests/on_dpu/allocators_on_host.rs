//! The WRAM allocators' public API against models, on the host. The buddy algorithm itself has its
//! model in `src/heap/blocks`.

use std::{ops::Range, rc::Rc};

use dpu_rt::heap::{Buddy, BuddyBox, Bump, Error, Pool, PoolBox};
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
struct Wide(u8);

fn assert_disjoint(mut ranges: Vec<Range<usize>>) {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{ranges:?}");
}

/// Where a value lies, which must be aligned for it and for DMA.
fn place<T: ?Sized>(value: &T) -> Range<usize> {
    let start = (&raw const *value).addr();
    assert!(size_of_val(value) == 0 || start.is_multiple_of(align_of_val(value).max(8)));
    start..start + size_of_val(value)
}

/// Each step resizes one of a few slices, and a `Vec` that it must stay equal to.
fn resize_as_vecs<T: Clone + PartialEq>(steps: &[(Index, usize)], make: fn(u8) -> T) {
    let heap = Buddy::<3000>::new();
    let mut pairs: Vec<(BuddyBox<[T]>, Vec<T>)> =
        (0..6).map(|_| (heap.alloc_slice(0, make(0)).unwrap(), Vec::new())).collect();
    for (&(index, len), mark) in steps.iter().zip(1..) {
        let (slice, model) = index.get_mut(&mut pairs);
        let (len, before) = (len / size_of::<T>(), heap.statistics());
        match slice.resize(len, make(mark)) {
            Ok(()) => model.resize(len, make(mark)),
            Err(error) => {
                assert!(error == Error::Full && len > model.len());
                assert_eq!(heap.statistics(), before);
            }
        }
        assert!(pairs.iter().all(|(slice, model)| **slice == **model));
        assert_disjoint(pairs.iter().map(|(slice, _)| place(&**slice)).collect());
    }
    drop(pairs);
    assert_eq!((heap.statistics().used, heap.statistics().largest_free), (0, 2048));
}

proptest! {
    #![proptest_config(Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn slices_of_a_buddy_resize_as_vecs(
        steps in vec((any::<Index>(), prop_oneof![0..20usize, 0..300usize, 0..2100usize]), 0..50),
    ) {
        resize_as_vecs(&steps, |mark| [mark; 3]);
        resize_as_vecs(&steps, Wide);
    }

    #[test]
    fn a_pool_is_full_only_when_all_its_blocks_are_taken(steps in vec(any::<Option<Index>>(), 0..80)) {
        let pool = Pool::<[usize; 3], 5>::new();
        let mut taken = Vec::new();
        for (mark, step) in steps.into_iter().enumerate() {
            if let Some(index) = step.filter(|_| !taken.is_empty()) {
                let (block, mark) = taken.swap_remove(index.index(taken.len()));
                prop_assert_eq!(PoolBox::into_inner(block), [mark; 3]);
            } else {
                let block = pool.alloc([mark; 3]);
                prop_assert_eq!(block.is_ok(), taken.len() < 5);
                taken.extend(block.map(|block| (block, mark)));
            }
            prop_assert_eq!(pool.available(), 5 - taken.len());
            assert_disjoint(taken.iter().map(|(block, _)| place(&**block)).collect());
        }
    }

    #[test]
    fn a_bump_allocator_wastes_only_padding(lens in vec(0..60usize, 0..30)) {
        #[expect(unsafe_code, reason = "there is no `#[entry]` on the host")]
        // SAFETY: it serves only to limit the boxes' lifetimes.
        let me = unsafe { dpu_rt::__private::tasklet(&()) };
        let bump = Bump::<500>::new();
        let wide = bump.alloc(&me, Wide(1)).unwrap();
        let mut slices = Vec::new();
        for len in lens {
            let before = bump.statistics();
            let slice = bump.alloc_slice(&me, len, 0u8);
            prop_assert_eq!(slice.is_ok(), len <= before.largest_free);
            prop_assert!(bump.statistics().used < before.used + len + 8);
            slices.extend(slice);
        }
        assert_disjoint(slices.iter().map(|slice| place(&**slice)).chain([place(&*wide)]).collect());
        drop(slices);
        prop_assert_eq!(bump.reset(), Err(Error::InUse));
        drop(wide);
        prop_assert_eq!((bump.reset(), bump.statistics().largest_free), (Ok(()), 500));
    }
}

#[test]
fn every_value_is_dropped_once() {
    let (heap, counted) = (Buddy::<256>::new(), Rc::new(()));
    let copies = || Rc::strong_count(&counted) - 1;
    let mut slice = heap.alloc_slice(4, counted.clone()).unwrap();
    let nested = heap.alloc(heap.alloc(counted.clone()).unwrap()).unwrap();
    assert_eq!((slice.resize(1000, counted.clone()), copies()), (Err(Error::Full), 5));
    assert_eq!((slice.resize(1, counted.clone()), copies()), (Ok(()), 2));
    drop((slice, nested));
    assert_eq!((copies(), heap.statistics().used), (0, 0));
}

#[test]
fn a_slice_grows_in_place_and_into_a_lower_neighbour() {
    let heap = Buddy::<256>::new();
    let mut lower = heap.alloc_slice(8, 1u8).unwrap();
    let start = lower.as_ptr();
    lower.resize(128, 1).unwrap();
    assert_eq!(lower.as_ptr(), start);

    let mut upper = heap.alloc_slice(128, 2u8).unwrap();
    drop(lower);
    upper.resize(256, 2).unwrap();
    assert_eq!((upper.as_ptr(), &*upper), (start, &[2; 256][..]));
}

#[test]
fn sizes_that_overflow_are_refused_and_empty_values_take_no_room() {
    let heap = Buddy::<0>::new();
    for len in [1, usize::MAX / 8, usize::MAX] {
        assert_eq!(heap.alloc_slice(len, 0u32), Err(Error::Full));
    }
    assert_eq!(heap.alloc_slice(3, ()).unwrap().len(), 3);
    assert_eq!(Pool::<u8, 0>::new().alloc(1), Err(Error::Full));
}

#[test]
fn an_allocator_can_move_when_it_has_no_box() {
    let (heap, pool) = (Buddy::<64>::new(), Pool::<u8, 2>::new());
    BuddyBox::leak(heap.alloc(1u8).unwrap());
    drop((pool.alloc(1), pool.alloc(2)));
    let (heap, pool) = (Box::new(heap), Box::new(pool));
    let block = heap.alloc([7u8; 32]).unwrap();
    assert!(place(&*heap).contains(&place(&*block).start));
    assert_eq!(
        [3, 4, 5].map(|value| pool.alloc(value)).map(|block| block.is_ok()),
        [true, true, false]
    );
}
