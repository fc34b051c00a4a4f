#!/usr/bin/env bats
# What a build says when something is missing or too old.
# shellcheck disable=SC2016,SC2154 # the tools expand their own variables; bats sets $output

load helpers

# build VARIABLE...: a build that is refused before it compiles anything.
build() {
    MAKEFLAGS='' expect_exit 2 make -C "$ROOT" BUILD="$PWD/build" "$@"
    same "$(find build -name '*.o')" ''
}

@test "a library that is too old or absent is named, with the version that is needed" {
    tool old-pkg-config 'case $2 in libpcre2-8) echo 10.23 ;; libxml-2.0) echo 2.10.0 ;; *) exit 1 ;; esac'
    build PKG_CONFIG=old-pkg-config
    says 'rtest needs PCRE2 10.31 or later, but the build finds 10.23.'
    says 'rtest needs cJSON 1.7.10 or later, but the build finds none.'
    never_says 'needs libxml2'
}

@test "so are an old compiler and an old C library" {
    tool old-cc 'sed -e "s/__GNUC__ __GNUC_MINOR__/4 8/" -e "s/__GLIBC__ __GLIBC_MINOR__/2 17/"'
    build CC=old-cc
    says 'rtest needs gcc 8 or later, but the build finds 4.8.'
    says 'rtest needs glibc 2.28 or later, but the build finds 2.17.'
}

@test "setup that cannot become root says what to install" {
    tool id 'echo 1000'
    tool apt-get 'touch installed'
    PATH=$TOOLS run "$ROOT/packaging/setup.sh" bench browser
    same "$status" 1
    says 'apt-get install --no-install-recommends hyperfine'
    tool sudo 'exit 1'
    PATH=$TOOLS run "$ROOT/packaging/setup.sh" bench
    same "$status" 1
    says 'apt-get install --no-install-recommends hyperfine'
    [ ! -e installed ]
}
