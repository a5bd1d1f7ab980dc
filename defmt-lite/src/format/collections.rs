//! The collections of `alloc` and `heapless`.

#[cfg(feature = "alloc")]
mod of_alloc {
    use alloc::{
        borrow::{Cow, ToOwned},
        boxed::Box,
        collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, TryReserveError, VecDeque},
        rc::Rc,
        string::String,
        sync::Arc,
        vec::Vec,
    };

    use crate::Format;

    formats! {
        [T: Format + ?Sized] Box<T> => |value, f| f.value::<T>(value);
        [T: Format + ?Sized] Rc<T> => |value, f| f.value::<T>(value);
        [T: Format + ?Sized] Arc<T> => |value, f| f.value::<T>(value);
        [T: Format + ToOwned + ?Sized] Cow<'_, T> => |value, f| f.value::<T>(value);
        #[inline] [] String => |text, f| f.value(text.as_str());
        [T: Format] Vec<T> => |elements, f| f.value(elements.as_slice());
        [T: Format] VecDeque<T> => |elements, f| f.list(elements);
        [T: Format] LinkedList<T> => |elements, f| f.list(elements);
        [T: Format] BinaryHeap<T> => |elements, f| f.list(elements);
        [T: Format] BTreeSet<T> => |elements, f| f.set(elements);
        [K: Format, V: Format] BTreeMap<K, V> => |entries, f| f.map(entries);
        #[inline] [] TryReserveError => |_, f| crate::write!(f, "TryReserveError");
    }
}

#[cfg(feature = "heapless")]
mod of_heapless {
    use heapless::{
        CapacityError, IndexMap, IndexSet, LenType,
        binary_heap::{BinaryHeapInner, Kind},
        deque::DequeInner,
        history_buf::{HistoryBufInner, HistoryBufStorage},
        linear_map::{LinearMapInner, LinearMapStorage},
        string::{StringInner, StringStorage},
        vec::{VecInner, VecStorage},
    };

    use crate::Format;

    formats! {
        [T: Format, L: LenType, S: VecStorage<T> + ?Sized] VecInner<T, L, S> =>
            |elements, f| f.value(elements.as_slice());
        [L: LenType, S: StringStorage + ?Sized] StringInner<L, S> =>
            |text, f| f.value(text.as_str());
        [T: Format, S: VecStorage<T> + ?Sized] DequeInner<T, S> =>
            |elements, f| f.list(elements.iter());
        [T: Format + Ord, K: Kind, S: VecStorage<T> + ?Sized] BinaryHeapInner<T, K, S> =>
            |elements, f| f.list(elements.iter());
        [T: Format, S: HistoryBufStorage<T> + ?Sized] HistoryBufInner<T, S> =>
            |elements, f| f.value(elements.as_slice());
        [K: Format + Eq, V: Format, S: LinearMapStorage<K, V> + ?Sized] LinearMapInner<K, V, S> =>
            |entries, f| f.map(entries.iter());
        [K: Format, V: Format, S, const N: usize] IndexMap<K, V, S, N> =>
            |entries, f| f.map(entries.iter());
        [T: Format, S, const N: usize] IndexSet<T, S, N> => |elements, f| f.set(elements.iter());
        #[inline] [] CapacityError => |_, f| crate::write!(f, "CapacityError");
    }
}
