# Copy to .github/workflows/tfmod.yml, and set the repository variables TFMOD_GIT_URL and TFMOD_REV.
name: tfmod

on: [pull_request]

permissions:
  contents: read
  # These two are only for the SARIF upload.
  actions: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/tfmod
          key: tfmod-${{ runner.os }}-${{ vars.TFMOD_REV }}

      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$URL" --rev "$REV" tfmod
        env:
          URL: ${{ vars.TFMOD_GIT_URL }}
          REV: ${{ vars.TFMOD_REV }}

      - name: Annotate the pull request
        run: tfmod check --format github

      - name: Write SARIF
        if: ${{ !cancelled() }}
        run: tfmod check --format sarif > tfmod.sarif || test $? -eq 1

      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: tfmod.sarif
