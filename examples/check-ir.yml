# Copy this to .github/workflows/, and set the repository variable IRLSP_GIT to the address of irlsp's repository.
name: Check LLVM IR
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$IRLSP_GIT" irlsp
        env:
          IRLSP_GIT: ${{ vars.IRLSP_GIT }}
      - run: irlsp --check --format github --llvm-version 22 .
