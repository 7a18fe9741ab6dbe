name: Corpus

on: [push, pull_request]

permissions:
  contents: read

jobs:
  corpus:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: ci/build release
      - run: build/release/bin/oracle diff corpus --junit corpus.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: corpus-results
          path: corpus.xml
