// The DPU side. It speaks to the linker directly, so that a failure is never the runtime's.

#[unsafe(no_mangle)]
static __dpu_tasklets: u32 = 1;
#[unsafe(no_mangle)]
static __dpu_recursion_stack: u32 = 24 * 1024;

#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_CASE: u32 = 0;
#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_COUNT: u32 = 0;
/// The record in hand, for the report of a fault.
#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_CURRENT: u32 = 0;
#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_RECORDS: [Record; RECORDS_PER_LAUNCH] =
    [Record { arguments: [0; 4], result: [0; 8] }; RECORDS_PER_LAUNCH];

#[unsafe(no_mangle)]
extern "C" fn __dpu_main() {
    // SAFETY: there is one tasklet, and the host asks for no more records than there are.
    unsafe {
        for index in 0..__dpu_var_COUNT {
            (&raw mut __dpu_var_CURRENT).write_volatile(index);
            let record = (&raw mut __dpu_var_RECORDS).cast::<Record>().add(index as usize);
            run_case(__dpu_var_CASE, &mut *record);
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        fn __dpu_panic(template: usize, arguments: usize, location: &core::panic::Location) -> !;
    }
    // SAFETY: the linker defines the function, and takes a message as its two words.
    unsafe {
        let [template, arguments]: [usize; 2] = core::mem::transmute(format_args!("panic"));
        __dpu_panic(template, arguments, core::panic::Location::caller())
    }
}
