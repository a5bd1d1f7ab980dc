//! The linker that the target specs name, for builds with plain cargo.

fn main() -> std::process::ExitCode {
    dpu_link::command_line::main()
}
