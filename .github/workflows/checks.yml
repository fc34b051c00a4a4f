name: Checks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    # The findings of clang-format and clang-tidy differ between versions, and the sources follow Debian 12's.
    container:
      image: debian:12
      # The first collects orphans, and the second lets gdb and LeakSanitizer trace a process.
      options: --init --cap-add=SYS_PTRACE --hostname=localhost
    timeout-minutes: 45
    steps:
      # Without git, the checkout would be a plain folder, which cannot be packaged.
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      # The checkout belongs to the runner's user, and the container runs as root.
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
