name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The bundle runs on systems whose C library is no older than that of this one.
          - os: ubuntu-24.04
            self-test: xvfb-run -a -s "-screen 0 1366x768x24" dist/narm-desktop/narm-desktop
          - os: windows-2022
            self-test: dist/narm-desktop/narm-desktop.exe
          # Apple silicon.
          - os: macos-15
            self-test: '"dist/NARM Desktop.app/Contents/MacOS/narm-desktop"'
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: python scripts/run.py lint
      - run: python scripts/run.py test
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - run: python scripts/run.py build
      - name: Self-test the built application
        run: ${{ matrix.self-test }} --self-test
      - if: runner.os == 'Linux'
        name: Self-test an install with the newest dependencies
        run: xvfb-run -a -s "-screen 0 1366x768x24" python scripts/run.py fresh
      - if: runner.os == 'Windows'
        name: Install, open a project by its file type, and uninstall
        run: python packaging/windows/try_installer.py dist/*-setup.exe
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/narm-desktop-*
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
