name: Upheld
description: Judge a pull request by the contract of its base, with a summary and annotations.

inputs:
  base:
    description: The commit whose contract judges the change.
    default: origin/${{ github.base_ref || github.event.repository.default_branch }}
  claim:
    description: A message whose claims are judged too.
    default: ${{ github.event.pull_request.body }}
  prove:
    description: Whether to run the experiments. Unless it is set, they run if the contract lets them.
    default: ""
  signing-key:
    description: The content of CI's key file. Without it, runs are signed by a throwaway key.
    default: ""
  share:
    description: Whether to push the evidence with `upheld sync`. It needs `contents` to be writable.
    default: "false"

outputs:
  verdict:
    description: PASS, CONDITIONAL, UNKNOWN or FAIL.
    value: ${{ steps.report.outputs.verdict }}

# Inputs reach the shell only as variables, so that a description stays text.
runs:
  using: composite
  steps:
    - name: Install Upheld
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/upheld"
        "$RUNNER_TEMP/upheld/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../../.."

    # The key goes to no process that code under test could meet. This step ends before any check.
    - name: Name the key
      shell: bash
      env:
        UPHELD_SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        if [ -n "$UPHELD_SIGNING_KEY" ]; then
          "$RUNNER_TEMP/upheld/bin/upheld" trust export
        fi > "$RUNNER_TEMP/public-key"

    # GitHub throws its own runners away, so experiments need no confinement there.
    # With `exec` no shell is left that holds the key, and Upheld hides its own copy.
    - name: Verify
      shell: bash
      env:
        UPHELD_BASE: ${{ inputs.base }}
        UPHELD_CLAIM: ${{ inputs.claim }}
        UPHELD_PROVE: ${{ inputs.prove }}
        UPHELD_SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        printf '%s' "$UPHELD_CLAIM" > "$RUNNER_TEMP/claim"
        set -- --base "$UPHELD_BASE" --claim -
        if [ "$UPHELD_PROVE" = true ]; then set -- "$@" --prove; fi
        if [ "$UPHELD_PROVE" = false ]; then set -- "$@" --no-prove; fi
        if [ "${RUNNER_ENVIRONMENT-}" = github-hosted ]; then
          export UPHELD_CONFINEMENT="${UPHELD_CONFINEMENT:-disposable}"
        fi
        unset UPHELD_BASE UPHELD_CLAIM UPHELD_PROVE
        exec "$RUNNER_TEMP/upheld/bin/upheld" verify "$@" \
          < "$RUNNER_TEMP/claim" > "$RUNNER_TEMP/verdict"

    # A check may have left a process behind, so the steps from here on get only the public half.
    - name: Report
      id: report
      if: ${{ !cancelled() }}
      shell: bash
      env:
        UPHELD_BASE: ${{ inputs.base }}
      run: |
        cat "$RUNNER_TEMP/verdict"
        read -r verdict _ < "$RUNNER_TEMP/verdict" || verdict=UNKNOWN
        echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
        UPHELD_SIGNING_KEY=$(cat "$RUNNER_TEMP/public-key") \
          "$RUNNER_TEMP/upheld/bin/upheld" report --base "$UPHELD_BASE" --claim - \
          --annotations --markdown "$RUNNER_TEMP/summary.md" < "$RUNNER_TEMP/claim"
        cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"

    # A fork or Dependabot gets no secret, and a throwaway key's runs are of use to nobody.
    - name: Share the evidence
      if: ${{ !cancelled() && inputs.share == 'true' && inputs.signing-key != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        gh auth setup-git
        UPHELD_SIGNING_KEY=$(cat "$RUNNER_TEMP/public-key") "$RUNNER_TEMP/upheld/bin/upheld" sync
