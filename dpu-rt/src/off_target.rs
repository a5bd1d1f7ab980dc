//! The `main` of a kernel that is built for the host, as `cargo build --workspace` does.

#[doc(hidden)]
#[macro_export]
#[cfg(target_os = "dpurte")]
macro_rules! __main_off_target {
    () => {};
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(target_os = "dpurte"))]
macro_rules! __main_off_target {
    () => {
        #[unsafe(export_name = "main")]
        extern "C" fn __dpu_main_off_target() -> ::core::ffi::c_int {
            $crate::__private::explain(::core::cfg!(test))
        }
    };
}

/// Says how to run the kernel or its tests, and returns the exit status.
#[cfg(not(target_os = "dpurte"))]
pub fn explain(is_test: bool) -> core::ffi::c_int {
    if is_test {
        std::eprintln!(
            "note: skipped, because a kernel's tests run on a DPU: use `cargo dpu test`"
        );
        0
    } else {
        std::eprintln!("error: this is a DPU kernel, built for the host: use `cargo dpu run`");
        1
    }
}
