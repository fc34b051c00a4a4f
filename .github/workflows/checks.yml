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
      # The first collects orphans, the second lets gdb and LeakSanitizer trace a process, and the
      # third lets tests/windows/wine.sh turn off random addresses.
      options: --init --cap-add=SYS_PTRACE --security-opt=seccomp=unconfined --hostname=localhost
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

  # The job above runs rtest.exe only under Wine. This one shows that it builds and works on Windows itself.
  windows:
    runs-on: windows-2022
    timeout-minutes: 30
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
          install: make
          pacboy: gcc:p pkgconf:p libxml2:p pcre2:p cjson:p xxhash:p cmocka:p cmake:p ninja:p gtest:p
      - run: make -j "$(nproc)"
      - run: make -j "$(nproc)" unit-test
      - run: make demo
      - name: Run the example's cases side by side
        working-directory: examples/scanbits
        run: ../../build/rtest.exe -t smoke -j 4
      # This tree has several configurations, and its programs take GoogleTest from a DLL.
      - name: Build the example with MSVC
        shell: bash
        run: |
          vcpkg install gtest:x64-windows
          cmake -S examples/scanbits -B build/msvc --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          cmake --build build/msvc --config Release --parallel
      - run: build/rtest.exe -j 4 -- ctest --test-dir build/msvc -C Release
