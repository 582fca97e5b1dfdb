fn main() -> std::process::ExitCode {
    evt::cli::main()
}
