# Copy to .github/workflows/cudalint.yml, and fill in OWNER and WHEEL_URL.
name: cudalint

on: pull_request

permissions:
  contents: read
  security-events: write # only for code scanning

jobs:
  cudalint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/cudalint@v0.1.0
        with:
          package: WHEEL_URL
          changed-since: ${{ github.event.pull_request.base.sha }}
          sarif-file: cudalint.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: cudalint.sarif
