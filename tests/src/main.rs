fn main() -> std::process::ExitCode {
    irlsp::main()
}
