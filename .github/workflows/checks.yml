name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: ${{ matrix.targets }} (${{ matrix.python }})
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11"]
        targets:
          - test lint lint-platforms lint-page
          - test-browsers
          - test-wheel
          - test-examples test-cluster
          - test-rllib
        include:
          - python: "3.13"
            targets: test test-wheel
    container:
      image: python:${{ matrix.python }}-bookworm
      # Ray's tests and the read-only install each make a namespace.
      options: --init --privileged --shm-size 2g
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # torch without CUDA
      TARGETS: ${{ matrix.targets }}
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: echo "$TARGETS" | xargs .ci/run
