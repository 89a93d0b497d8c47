# Tests Couchlink on real Windows, also with the lowest libraries that it allows, then builds the package and tests that.
name: Windows

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: windows-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python check.py

  lowest:
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        shell: bash # which stops at the first line that fails
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: |
          python -m pip install -c constraints.txt uv
          uv venv build/lowest
          uv pip install -p build/lowest --resolution lowest-direct -r pyproject.toml --extra directory
          uv pip install -p build/lowest -e '.[dev]'
          build/lowest/Scripts/python -m pytest

  package:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # as under Wine, where the package is tried with the real game
      - run: python package.py
      - name: Test the package
        shell: pwsh
        run: |
          $env:WINDOWS_PACKAGE = (Get-Item dist/*.zip).FullName
          .venv/Scripts/python -m pytest tests/package
      - uses: actions/upload-artifact@v5
        with:
          name: Couchlink-windows
          path: dist/*.zip
          if-no-files-found: error
