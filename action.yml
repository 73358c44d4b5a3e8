name: cudalint
description: Annotate a pull request with what will break in its CUDA sources and build files.

inputs:
  args:
    description: More flags and paths, separated by white space.
    default: ""
  changed-since:
    description: Report only what is new since this commit. The checkout needs its history.
    default: ""
  sarif-file:
    description: Also write the findings there, for code scanning.
    default: ""
  package:
    description: The path or URL of the wheel. Without it, pip looks only in PIP_FIND_LINKS.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh"'
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_PACKAGE: ${{ inputs.package }}
