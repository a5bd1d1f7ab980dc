//! The usual types of `core`, shown as their `Debug` shows them.

use core::{
    array::TryFromSliceError,
    cell::{Cell, Ref, RefCell, RefMut},
    cmp::{Ordering, Reverse},
    convert::Infallible,
    marker::PhantomData,
    mem::ManuallyDrop,
    num::{IntErrorKind, NonZero, ParseIntError, Saturating, TryFromIntError, Wrapping},
    ops::{
        Bound, ControlFlow, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
    },
    ptr::NonNull,
    str::Utf8Error,
    sync::atomic::{self, Ordering::Relaxed},
};

use crate::{Format, write};

formats! {
    [T: Format] Option<T> => |option, f| match option {
        Some(value) => write!(f, "Some({value:?})"),
        None => write!(f, "None"),
    };
    [T: Format, E: Format] Result<T, E> => |result, f| match result {
        Ok(value) => write!(f, "Ok({value:?})"),
        Err(error) => write!(f, "Err({error:?})"),
    };
    [B: Format, C: Format] ControlFlow<B, C> => |flow, f| match flow {
        ControlFlow::Continue(value) => write!(f, "Continue({value:?})"),
        ControlFlow::Break(value) => write!(f, "Break({value:?})"),
    };
    #[inline] [] Ordering => |ordering, f| match ordering {
        Ordering::Less => write!(f, "Less"),
        Ordering::Equal => write!(f, "Equal"),
        Ordering::Greater => write!(f, "Greater"),
    };

    [T: Format] Range<T> => |range, f| write!(f, "{:?}..{:?}", range.start, range.end);
    [T: Format] RangeInclusive<T> => |range, f| write!(f, "{:?}..={:?}", range.start(), range.end());
    [T: Format] RangeFrom<T> => |range, f| write!(f, "{:?}..", range.start);
    [T: Format] RangeTo<T> => |range, f| write!(f, "..{:?}", range.end);
    [T: Format] RangeToInclusive<T> => |range, f| write!(f, "..={:?}", range.end);
    #[inline] [] RangeFull => |_, f| write!(f, "..");
    [T: Format] Bound<T> => |bound, f| match bound {
        Bound::Included(value) => write!(f, "Included({value:?})"),
        Bound::Excluded(value) => write!(f, "Excluded({value:?})"),
        Bound::Unbounded => write!(f, "Unbounded"),
    };

    [T: Format] Wrapping<T> => |number, f| f.value(&number.0);
    [T: Format] Saturating<T> => |number, f| f.value(&number.0);
    [T: Format] Reverse<T> => |value, f| write!(f, "Reverse({:?})", value.0);
    [T: Format + ?Sized] ManuallyDrop<T> => |value, f| f.value::<T>(value);
    [T: Format + Copy] Cell<T> => |cell, f| write!(f, "Cell {{ value: {:?} }}", cell.get());
    [T: Format + ?Sized] RefCell<T> => |cell, f| match cell.try_borrow() {
        Ok(value) => write!(f, "RefCell {{ value: {value:?} }}"),
        Err(_) => write!(f, "RefCell {{ value: <borrowed> }}"),
    };
    [T: Format + ?Sized] Ref<'_, T> => |value, f| f.value::<T>(value);
    [T: Format + ?Sized] RefMut<'_, T> => |value, f| f.value::<T>(value);
    [T: ?Sized] NonNull<T> => |pointer, f| f.value(&pointer.as_ptr());
    [T: ?Sized] PhantomData<T> => |_, f| write!(f, "PhantomData");

    #[inline] [] () => |_, f| write!(f, "()");
    #[inline] [] Infallible => |never, _| match *never {};
    #[inline] [] TryFromIntError => |_, f| write!(f, "TryFromIntError(())");
    #[inline] [] TryFromSliceError => |_, f| write!(f, "TryFromSliceError(())");
    #[inline] [] ParseIntError => |error, f| match error.kind() {
        IntErrorKind::Empty => write!(f, "ParseIntError {{ kind: Empty }}"),
        IntErrorKind::InvalidDigit => write!(f, "ParseIntError {{ kind: InvalidDigit }}"),
        IntErrorKind::PosOverflow => write!(f, "ParseIntError {{ kind: PosOverflow }}"),
        IntErrorKind::NegOverflow => write!(f, "ParseIntError {{ kind: NegOverflow }}"),
        IntErrorKind::Zero => write!(f, "ParseIntError {{ kind: Zero }}"),
        _ => write!(f, "ParseIntError"),
    };
    #[inline] [] Utf8Error => |error, f| write!(
        f,
        "Utf8Error {{ valid_up_to: {:?}, error_len: {:?} }}",
        error.valid_up_to(),
        error.error_len(),
    );
}

macro_rules! non_zero {
    ($($integer:ty)*) => {
        formats!($(#[inline] [] NonZero<$integer> => |number, f| f.value(&number.get());)*);
    };
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! atomics {
    ($($name:ident)*) => {
        formats!($(#[inline] [] atomic::$name => |atomic, f| f.value(&atomic.load(Relaxed));)*);
    };
}

atomics!(AtomicBool AtomicU8 AtomicU16 AtomicU32 AtomicUsize AtomicI8 AtomicI16 AtomicI32 AtomicIsize);
#[cfg(target_has_atomic = "64")]
atomics!(AtomicU64 AtomicI64);

macro_rules! tuples {
    ($($template:tt: $($element:ident $index:tt)*;)*) => {
        formats!($(
            [$($element: Format),*] ($($element,)*) => |tuple, f| write!(f, $template, $(tuple.$index),*);
        )*);
    };
}

tuples! {
    "({:?},)": A 0;
    "({:?}, {:?})": A 0 B 1;
    "({:?}, {:?}, {:?})": A 0 B 1 C 2;
    "({:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3;
    "({:?}, {:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3 E 4;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3 E 4 F 5;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})": A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})":
        A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})":
        A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10;
    "({:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?}, {:?})":
        A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11;
}
