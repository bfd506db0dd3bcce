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
    description: Whether to run the experiments of `upheld prove`.
    default: "false"
  signing-key:
    description: The content of CI's key file. Without it, runs are signed by a throwaway key.
    default: ""
  share:
    description: Whether to push the evidence with `upheld sync`. It needs `contents` to be writable.
    default: "false"

outputs:
  verdict:
    description: PASS, CONDITIONAL, UNKNOWN or FAIL.
    value: ${{ steps.verify.outputs.verdict }}

# Inputs reach the shell only as variables, so that a description stays text.
runs:
  using: composite
  steps:
    - name: Install Upheld
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/upheld"
        "$RUNNER_TEMP/upheld/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../../.."

    - name: Verify
      id: verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CLAIM: ${{ inputs.claim }}
        PROVE: ${{ inputs.prove }}
        UPHELD_SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        upheld="$RUNNER_TEMP/upheld/bin/upheld"
        printf '%s' "$CLAIM" > "$RUNNER_TEMP/claim"
        options=(--base "$BASE" --claim -)
        [ "$PROVE" = true ] && prove=--prove || prove=
        status=0
        "$upheld" verify "${options[@]}" $prove < "$RUNNER_TEMP/claim" \
          | tee "$RUNNER_TEMP/verdict" || status=$?
        read -r verdict _ < "$RUNNER_TEMP/verdict" || verdict=UNKNOWN
        echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
        "$upheld" report "${options[@]}" --annotations --markdown "$RUNNER_TEMP/summary.md" \
          < "$RUNNER_TEMP/claim"
        cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"

    # A fork or Dependabot gets no secret, and a throwaway key's runs are of use to nobody.
    - name: Share the evidence
      if: ${{ !cancelled() && inputs.share == 'true' && inputs.signing-key != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        UPHELD_SIGNING_KEY: ${{ inputs.signing-key }}
      run: gh auth setup-git && "$RUNNER_TEMP/upheld/bin/upheld" sync
