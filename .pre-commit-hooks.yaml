# pre-commit cannot build a Cargo workspace, so these use the irlsp on PATH.
- id: irlsp-check
  name: irlsp --check
  description: Check textual LLVM IR
  entry: irlsp --check --format short
  language: system
  files: \.ll$
- id: irlsp-fmt
  name: irlsp fmt
  description: Give textual LLVM IR LLVM's spacing
  entry: irlsp fmt
  language: system
  files: \.ll$
