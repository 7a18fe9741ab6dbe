name: Nightly campaign

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  campaign:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - run: ci/build release
      - uses: actions/cache/restore@v4
        with:
          path: nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - name: Fuzz, and fail only for tonight's new findings
        run: |
          mkdir -p nightly/findings
          build/release/bin/oracle fuzz --time 4h --out nightly --known nightly --seeds corpus/seeds
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: campaign
          path: |
            nightly/report.html
            nightly/findings
