//! The `emitgate` command.

fn main() -> std::process::ExitCode {
    emitgate::cli::main()
}
