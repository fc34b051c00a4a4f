#!/bin/sh
# debian-source.sh PACKAGE...: unpacks the system's source packages of these names in the current folder.
# With lists of its own, apt needs no root, and the system needs no deb-src lines.
set -eu
command -v apt-get > /dev/null || { echo "Fetching the sources of $* needs Debian or Ubuntu" >&2 && exit 1; }

own=$PWD/apt
private_apt() {
    apt-get -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$own/parts" \
        -o Dir::State::Lists="$own/lists" -o Dir::Cache="$own/cache" "$@" >> "$own/log" 2>&1
}

mkdir -p "$own/parts" "$own/cache" "$own/lists/partial"
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [ ! -r "$file" ] ||
        sed -e '/^deb-src/d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "$file" > "$own/parts/${file##*/}"
done
# A vendor's repository may have no sources, which is no fault unless the next step fails.
private_apt update || true
private_apt source "$@" || { cat "$own/log" >&2 && exit 1; }
