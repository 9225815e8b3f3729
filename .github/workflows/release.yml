name: Wheels and archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build the wheel, on Linux against an old C library
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --manifest-path crates/cli/Cargo.toml --features fleet --out wheels
      - name: Install it and run a workflow
        run: |
          python -m venv installed
          PATH="$PWD/installed/bin:$PWD/installed/Scripts:$PATH"
          pip install --no-index wheels/*.whl
          cd "$RUNNER_TEMP"
          tapline init
          tapline run hello.json -d sim
          tapline fleet worker --help
      - name: Pack the same binary as an archive
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir tapline archives
          cp LICENSE unpacked/*.data/scripts/tapline* tapline/
          chmod +x tapline/tapline*
          tar -czf "archives/tapline-$TARGET.tar.gz" tapline
      - uses: actions/upload-artifact@v7
        with:
          name: tapline-${{ matrix.target }}
          path: |
            wheels/*.whl
            archives/*.tar.gz
          if-no-files-found: error
