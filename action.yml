name: proctor
description: Check that the claims of a study still rest on its evidence
inputs:
  directory:
    description: The study's folder
    default: "."
  gate:
    description: Check only this gate, and what it rests on
    default: ""
  allow-pending:
    description: With true, unfinished work passes as long as nothing fails
    default: "false"
  signers:
    description: The text of an allowed_signers file, from outside the repository
    default: ""
  require-signers:
    description: With true, an empty `signers` fails, as when a variable is not set
    default: "false"
  sarif:
    description: Also write SARIF to this file
    default: ""
outputs:
  exit-code:
    description: 0 holds, 1 fails, 2 config error, 3 not finished
    value: ${{ steps.check.outputs.exit-code }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install proctor
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/proctor"
        bin=$RUNNER_TEMP/proctor/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$bin/python" -m pip install -q "$GITHUB_ACTION_PATH"
        echo "PROCTOR=$bin/proctor" >>"$GITHUB_ENV"
    - id: check
      name: proctor check
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        GATE: ${{ inputs.gate }}
        ALLOW_PENDING: ${{ inputs.allow-pending }}
        SIGNERS: ${{ inputs.signers }}
        REQUIRE_SIGNERS: ${{ inputs.require-signers }}
        SARIF: ${{ inputs.sarif }}
      run: |
        check=("$PROCTOR" check -C "$DIRECTORY")
        if [ -n "$GATE" ]; then check+=("$GATE"); fi
        if [ "$ALLOW_PENDING" = true ]; then check+=(--allow-pending); fi
        if [ -n "$SIGNERS" ] || [ "$REQUIRE_SIGNERS" = true ]; then
          printf '%s\n' "$SIGNERS" >"$RUNNER_TEMP/allowed_signers"
          check+=(--signers "$RUNNER_TEMP/allowed_signers")
        fi
        code=0
        "${check[@]}" --format github || code=$?
        "${check[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
        if [ -n "$SARIF" ]; then "${check[@]}" --format sarif >"$SARIF" 2>/dev/null || true; fi
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        exit "$code"
