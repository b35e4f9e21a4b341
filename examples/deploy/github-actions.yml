# Copy to .github/workflows/ in the repository that has driftscan.yaml.
# docs/deploy.md lists the variables and the role that it needs.
name: drift

on:
  schedule:
    # Off the hour, when GitHub delays and drops the most scheduled runs.
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: drift

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.DRIFTSCAN_REPOSITORY }}
          ref: ${{ vars.DRIFTSCAN_COMMIT }}
          token: ${{ secrets.DRIFTSCAN_READ_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o "$RUNNER_TEMP/driftscan" ./examples/driftscan
      - uses: actions/upload-artifact@v4
        with:
          name: driftscan
          path: ${{ runner.temp }}/driftscan
          retention-days: 1

  scan:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The role trusts only this environment: see iam/trust-github.json.
    environment: drift
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: driftscan
          path: ${{ runner.temp }}
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false # it would copy the state into the step's outputs
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.DRIFTSCAN_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Scan
        env:
          INDEX: ${{ matrix.shard }}
          COUNT: ${{ strategy.job-total }}
        # Only the merge can judge drift. The time limit is within that of the credentials.
        run: |
          chmod +x "$RUNNER_TEMP/driftscan"
          "$RUNNER_TEMP/driftscan" scan --shard "$INDEX/$COUNT" --timeout 50m --fail-on none \
            --format json > "$RUNNER_TEMP/shard-$INDEX.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          overwrite: true
          retention-days: 7

  merge:
    needs: scan
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5 # for the rules in driftscan.yaml
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: ${{ runner.temp }}
          merge-multiple: true
      - name: Merge
        run: |
          chmod +x "$RUNNER_TEMP/driftscan"
          "$RUNNER_TEMP/driftscan" report "$RUNNER_TEMP"/shard-*.json
