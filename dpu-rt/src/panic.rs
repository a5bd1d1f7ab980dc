//! Panics. Each becomes a `fault`, from which the host builds the report.

#![expect(unsafe_code, reason = "the linker takes the message as core lays it out")]

use core::{
    mem::transmute,
    panic::{Location, PanicInfo, PanicMessage},
};

unsafe extern "C" {
    /// The first two arguments are the words of a `fmt::Arguments`.
    #[expect(improper_ctypes, reason = "the linker knows the layout of `Location`")]
    fn __dpu_panic(template: usize, arguments: usize, location: &Location<'_>) -> !;
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    // SAFETY: in the supported versions of rustc, a `PanicMessage` is a reference to a
    // `fmt::Arguments`, which is two pointers, and every panic has a location.
    unsafe {
        let [template, arguments] = *transmute::<PanicMessage<'_>, &[*const u8; 2]>(info.message());
        __dpu_panic(template.addr(), arguments.addr(), info.location().unwrap_unchecked())
    }
}

/// In the dev profile the linker sends panics that have values here, if the code fits.
#[cfg(debug_assertions)]
mod formatted {
    use core::{
        fmt::{self, Write},
        sync::atomic::{AtomicBool, Ordering},
    };

    use super::{__dpu_panic, Location, transmute};

    /// How long a panic waits for an earlier one to be formatted. The wait must end, because the
    /// formatting may itself have panicked, or may need a lock that this tasklet holds.
    const PATIENCE: u32 = 1 << 16;

    static TAKEN: AtomicBool = AtomicBool::new(false);
    static mut MESSAGE: [u8; 256] = [0; 256];

    /// # Safety
    ///
    /// The first two arguments are the words of a live `fmt::Arguments`.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __dpu_panic_format(
        template: *const u8,
        arguments: *const u8,
        location: &Location<'_>,
    ) -> ! {
        // SAFETY: the words are an `Arguments`, and only the first panic reaches `MESSAGE`. An odd
        // second word makes the first one plain text.
        unsafe {
            if TAKEN.swap(true, Ordering::Acquire) {
                (0..PATIENCE).for_each(|_| dpu_sys::nop());
                __dpu_panic(template.addr(), arguments.addr(), location)
            }
            let message = &raw mut MESSAGE;
            let mut text = Truncating { bytes: &mut *message, len: 0 };
            // What fitted is reported either way.
            let _ = text
                .write_fmt(transmute::<[*const u8; 2], fmt::Arguments<'_>>([template, arguments]));
            __dpu_panic(message.expose_provenance(), text.len << 1 | 1, location)
        }
    }

    struct Truncating<'a> {
        bytes: &'a mut [u8],
        len: usize,
    }

    impl Write for Truncating<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                let slot = self.bytes.get_mut(self.len).ok_or(fmt::Error)?;
                // SAFETY: it is a reference. Only the host reads it, so the store must be kept.
                unsafe { core::ptr::write_volatile(slot, byte) };
                self.len += 1;
            }
            Ok(())
        }
    }
}
