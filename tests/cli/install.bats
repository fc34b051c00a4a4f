#!/usr/bin/env bats
# make install.

load helpers

# With the program under test, which must not be rebuilt while other tests use it.
make_target() {
    MAKEFLAGS='' make -s -C "$ROOT" -o "$RTEST" BUILD="${RTEST%/*}" DESTDIR="$PWD/stage area" PREFIX=/opt/tools "$1"
}

@test "install honours PREFIX and DESTDIR, and uninstall undoes it" {
    make_target install
    same "$(cd 'stage area/opt/tools' && find . -type f ! -path '*/doc/*' -printf '%m %P\n' | sort)" \
        "$(printf '%s\n' '755 bin/rtest' '755 share/rtest/rtest.py' '644 share/'{man/man1/rtest.1,man/man5/rtest.xml.5,rtest/rtest.xsd} \
            '644 share/'{bash-completion/completions/rtest,zsh/site-functions/_rtest} | sort)"
    diff -r "$ROOT/docs" 'stage area/opt/tools/share/doc/rtest/docs'
    expect_exit 0 'stage area/opt/tools/bin/rtest' -- true
    make_target uninstall
    same "$(find 'stage area' -type f)" ''
}
