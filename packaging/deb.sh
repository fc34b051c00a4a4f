#!/bin/sh
# deb.sh TARBALL VERSION: builds the Debian package in a scratch directory, and puts it beside the
# tarball.
set -eu
tarball=$1 version=$2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
tar -xzf "$tarball" -C "$scratch"

(
    cd "$scratch/rtest-$version"
    mv packaging/debian debian
    # Written here, so that the version has one home. The tarball's files have the commit's date.
    cat > debian/changelog << END
rtest ($version) unstable; urgency=medium

  * Release $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date --utc --rfc-email --reference=Makefile)
END
    # The calling make's variables, such as BUILD, are not meant for this build.
    unset MAKEFLAGS MFLAGS MAKELEVEL BUILD
    DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS-}" dpkg-buildpackage --build=binary --no-sign
)
mv "$scratch"/rtest_*.deb "$(dirname "$tarball")"
