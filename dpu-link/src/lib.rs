//! The linker and compiler back end for UPMEM DPUs: LLVM bitcode in, DPU ELF out.
