#!/bin/sh
# wine.sh BUILD COMMAND...: runs the command with Wine at hand, and with the variables by which
# tests/cli/helpers.bash tests BUILD/rtest.exe. Wine's files are in BUILD/wine, and nothing that runs
# there outlives this script. $WINDOWS_CTEST may name a ctest.exe.
set -eu

# About one process in 8,000 gets its heap at an address that Wine needs, and then cannot start.
if [ -z "${HAS_FIXED_ADDRESSES-}" ] && setarch --addr-no-randomize true; then
    HAS_FIXED_ADDRESSES=1 exec setarch --addr-no-randomize "$0" "$@"
fi

here=$(cd "$(dirname "$0")" && pwd) build=$(cd "$1" && pwd)
shift

# Wine spells file names by the locale. Its debugger would print into a crashing test's output.
export WINEPREFIX="$build/wine" LC_ALL=C.UTF-8 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=
unset DISPLAY WAYLAND_DISPLAY TMPDIR
REAL_WINE=$(command -v wine)
export REAL_WINE PATH="$here/bin:$PATH"
puppets=${WINDOWS_PUPPETS:-$build/puppets}
export EXE=.exe DRIVE=Z: RTEST="$here/bin/rtest" RTEST_EXE="${RTEST_EXE:-$build/rtest.exe}" PUPPET="$puppets/puppet.exe" \
    CATCH2_PUPPET="$puppets/catch2-puppet.exe" DOCTEST_PUPPET="$puppets/doctest-puppet.exe"
export WINDOWS_PATH="Z:$puppets/bin${WINDOWS_CTEST:+;Z:${WINDOWS_CTEST%/*}}"

# Wine's daemons keep the streams of the command that starts them, so those must not be pipes.
apart() {
    timeout 300 "$@" < /dev/null >> "$build/wine.log" 2>&1 9>&-
}

end_wine() {
    apart wineserver -k || true
    apart wineserver -w || { echo "wine.sh: the server of $WINEPREFIX did not end" >&2 && return 1; }
}

mkdir -p "$WINEPREFIX"
# A second run would end the first one's server.
exec 9> "$build/wine.lock"
flock 9
: > "$build/wine.log"
trap end_wine EXIT
trap 'exit 1' HUP INT TERM
# With this driver, a program can have windows although there is no display.
apart wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f || true
end_wine
{ apart wineserver -p && apart wine winecfg -v win10; } || { cat "$build/wine.log" >&2 && exit 1; }
# Wine's desktop is a child of the first program that needs it, and holds that one's output open, so ctest would
# wait for it. This program keeps the desktop until the server ends, so that no test is the first.
wine notepad < /dev/null >> "$build/wine.log" 2>&1 9>&- &
# It must be up before the command starts. Started after a short command's end, it would bring a new server.
tries=0
until apart wine wmic process get name && tr -d '\000' < "$build/wine.log" | grep -q notepad.exe; do
    [ $((tries += 1)) -lt 100 ] || { echo 'wine.sh: notepad did not start' >&2 && exit 1; }
    sleep 0.1
done
"$@" 9>&-
