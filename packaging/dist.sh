#!/bin/sh
# dist.sh TARBALL VERSION: builds the static file for Linux and the zip for Windows from the tarball, so that they
# hold nothing that is not committed, and puts them beside it.
set -eu
out=$(cd "$(dirname "$1")" && pwd) name=rtest-$2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
tar -xzf "$1" -C "$scratch"
cd "$scratch/$name"

make BUILD=build static
cp build/static/rtest "$out/$name-linux-$(uname -m)"

make BUILD=build LDFLAGS=-s windows
folder=$name-windows-x86_64
mkdir -p "$folder/licenses"
cp build/windows/rtest.exe packaging/rtest.py packaging/rtest.xsd "$folder"
cp -R ./*.md LICENSE docs examples "$folder"
# Windows has no `man`.
for page in man/*; do
    mandoc -T html -I os=rtest "$page" > "$folder/${page#man/}.html"
done
# These libraries are linked in, and their licences ask that their notices go along.
cp build/windows/libraries/licenses/* "$folder/licenses"
cp /usr/share/doc/mingw-w64-common/copyright "$folder/licenses/mingw-w64.txt"
rm -f "$out/$folder.zip"
zip --quiet --recurse-paths -X "$out/$folder.zip" "$folder"
