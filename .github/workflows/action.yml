# Runs the action on this repository's own samples.
name: action

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  samples:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: ./
        with:
          paths: manifests/samples
