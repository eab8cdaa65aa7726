name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install as a user does, and try each main job
        run: |
          python -m pip install -q .
          python tests/smoke.py
      - name: The whole suite, which needs fork and pseudo-terminals
        if: runner.os != 'Windows'
        env:
          CHROMIUM: ${{ runner.os == 'macOS' && '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' || '/usr/bin/google-chrome' }}
          OBJC_DISABLE_INITIALIZE_FORK_SAFETY: "YES"
        run: |
          python -m pip install -q -c constraints.txt -e '.[dev]'
          python -m pytest
