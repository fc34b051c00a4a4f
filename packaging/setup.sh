#!/bin/sh
# Installs the packages of the named groups that are missing. Where it cannot, says what to install.
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make pkg-config libxml2-dev libpcre2-dev libcjson-dev libdw-dev libxxhash-dev g++ ;;
    test) echo cmake libgtest-dev catch2 doctest-dev libcmocka-dev bats jq libxml2-utils procps git zsh \
        libboost-test-dev valgrind openmpi-bin gdb python3 python3-pytest python3-pytest-xdist ccache ninja-build ;;
    upstream) echo googletest ;;
    deb) echo build-essential debhelper git ;;
    static) echo cmake dpkg-dev ;;
    windows) echo gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-posix ;;
    windows-test) echo wine wine64 googletest ;;
    static-test) echo busybox-static ;;
    zip) echo zip unzip mandoc ;;
    package-test) echo clang lintian ;;
    bench) echo hyperfine time jq ;;
    coverage) echo gcc ;; # which has gcov
    fuzz) echo clang libclang-rt-dev ;;
    lint) echo mypy python3-pytest clang-format clang-tidy shellcheck mandoc node-typescript ;;
    browser) echo chromium chromium-driver curl jq ;;
    slurm) echo slurmctld slurmd slurm-client munge ;;
    *) echo "setup.sh: no group '$1'" >&2 && return 1 ;;
    esac
}

# Asks for the thing itself, not for the package, so that it works on any system.
is_present() {
    case $1 in
    libc6-dev) echo '#include <stdio.h>' | "${CC:-cc}" -E - ;;
    libxml2-dev) pkg-config --exists libxml-2.0 ;;
    libpcre2-dev) pkg-config --exists libpcre2-8 ;;
    libcjson-dev) pkg-config --exists libcjson ;;
    libdw-dev) pkg-config --exists libdw ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    libgtest-dev) pkg-config --exists gtest ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    googletest) [ -d /usr/src/googletest ] ;;
    catch2) pkg-config --exists catch2 ;;
    doctest-dev) [ -d /usr/include/doctest ] ;;
    libboost-test-dev) [ -f "$("${CXX:-c++}" -print-file-name=libboost_unit_test_framework.so)" ] ;;
    libxml2-utils) command -v xmllint ;;
    python3-pytest) command -v pytest ;;
    python3-pytest-xdist) pytest --help | grep -e --numprocesses ;;
    node-typescript) command -v tsc ;;
    chromium-driver) command -v chromedriver ;;
    slurm-client) command -v sbatch ;;
    build-essential) dpkg-query --show --showformat='${Status}' "$1" | grep 'ok installed' ;;
    gcc-mingw-w64-x86-64-win32) command -v x86_64-w64-mingw32-gcc-win32 ;;
    g++-mingw-w64-x86-64-posix) command -v x86_64-w64-mingw32-g++-posix ;;
    wine64) wine --version ;;
    ninja-build) command -v ninja ;;
    dpkg-dev) command -v dpkg-source ;;
    busybox-static) command -v busybox && ! ldd "$(command -v busybox)" ;;
    debhelper) command -v dh ;;
    openmpi-bin) command -v mpirun ;;
    procps) command -v ps ;;
    libclang-rt-dev) ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer* ;;
    gcc) command -v "${CC:-cc}" ;;
    g++) command -v "${CXX:-c++}" ;;
    time) [ -x /usr/bin/time ] ;;
    *) PATH=$PATH:/usr/sbin command -v "$1" ;;
    esac > /dev/null 2>&1
}

missing=
for group in "$@"; do
    packages=$(packages_of "$group")
    for package in $packages; do
        case "$missing " in *" $package "*) continue ;; esac
        is_present "$package" || missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get > /dev/null; then
    echo "Please install your system's equivalents of these Debian packages:$missing" >&2
    echo "docs/installing.md has the names for RHEL." >&2
    exit 1
fi
echo "Installing:$missing"
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
if ! $as_root true 2> /dev/null; then
    echo "That needs root, and sudo is absent or refuses. Have this run as root, and try again:" >&2
    echo "    apt-get update && apt-get install --no-install-recommends$missing" >&2
    exit 1
fi

# Shows the command's output only if it fails.
quietly() {
    output=$($as_root env DEBIAN_FRONTEND=noninteractive "$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

quietly apt-get update
# The tests start a private cluster, so Slurm's packages must not start the system's daemons.
policy=/usr/sbin/policy-rc.d
case $missing in *slurm* | *munge*)
    if [ ! -e $policy ]; then
        trap '$as_root rm -f $policy' EXIT
        trap 'exit 1' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | $as_root tee $policy > /dev/null
        $as_root chmod +x $policy
    fi
    ;;
esac
# shellcheck disable=SC2086 # one word for each package
quietly apt-get install --yes --no-install-recommends $missing
