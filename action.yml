name: sprag
description: Refuse a change that makes the code worse. Needs a checkout with `fetch-depth` 0.

inputs:
  base:
    description: The revision to judge against. By default the base that the event names.
    default: ""
  approved-by:
    description: The maintainer who approved the waivers that this change adds.
    default: ""
  override-by:
    description: The maintainer who lets this change through with no waiver.
    default: ""

runs:
  using: composite
  steps:
    # Away from the checkout, whose toolchain and package settings must have no say.
    - name: Install sprag
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        cargo install --locked --path . --root "$RUNNER_TEMP/sprag"
        echo "$RUNNER_TEMP/sprag/bin" >> "$GITHUB_PATH"

    - name: Judge the change
      shell: bash
      env:
        BASE: ${{ inputs.base || github.base_ref && format('refs/remotes/origin/{0}', github.base_ref) || github.event.merge_group.base_sha || github.ref_name == github.event.repository.default_branch && !github.event.created && github.event.before || '' }}
        APPROVED_BY: ${{ inputs.approved-by }}
        OVERRIDE_BY: ${{ inputs.override-by }}
      run: sprag check --format github ${BASE:+--base "$BASE"} ${APPROVED_BY:+--approved-by "$APPROVED_BY"} ${OVERRIDE_BY:+--override-by "$OVERRIDE_BY"}
