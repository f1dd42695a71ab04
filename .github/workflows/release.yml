# A tag such as v0.1.0 builds a binary and a .vsix for each platform, and drafts a release with them.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the binaries need no recent C library.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: windows-2022, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      IRLSP: ${{ github.workspace }}/target/release/irlsp${{ matrix.suffix }}
      NAME: irlsp-${{ github.ref_name }}-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Build
        run: |
          rustup update --no-self-update stable
          cargo +stable build --release --locked --package irlsp
      - name: Try the binary
        run: |
          test "$("$IRLSP" --version)" = "irlsp ${GITHUB_REF_NAME#v}"
          test "v$(jq -r .version editors/vscode/package.json)" = "$GITHUB_REF_NAME"
          test -n "$("$IRLSP" explain dominance)"
          "$IRLSP" opt -O2 examples/collatz.ll | "$IRLSP" --check -
      - name: Package the extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm run package
      - name: Package the binary
        run: |
          mkdir -p "$NAME/completions" dist
          cp -R "$IRLSP" README.md docs examples LICENSE-* editors/vscode/dist/THIRD-PARTY-NOTICES.txt "$NAME"
          "$IRLSP" man >"$NAME/irlsp.1"
          for pair in bash:irlsp.bash zsh:_irlsp fish:irlsp.fish powershell:irlsp.ps1; do
            "$IRLSP" completions "${pair%:*}" >"$NAME/completions/${pair#*:}"
          done
          tar -czf "dist/$NAME.tar.gz" "$NAME"
          cp editors/vscode/irlsp.vsix "dist/$NAME.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- irlsp-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes irlsp-* SHA256SUMS
