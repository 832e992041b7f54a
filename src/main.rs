fn main() -> std::process::ExitCode {
    guard_eval::main()
}
