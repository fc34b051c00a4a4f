#!/usr/bin/env bats
# --changed-since.
# shellcheck disable=SC2154 # bats sets $output

load helpers

PROJECTS='<project name="app" paths="app" needs="cub"/>
<project name="cub" paths="cub/ cmake/cub*" needs="thrust"/>
<project name="thrust" paths="./thrust/" needs="core cub"/>
<project name="core" paths="core/"/>
<project name="solo" paths="solo/"/>
<ignore-changes>docs/ *.md *.xml *.skip</ignore-changes>
<exclude file="slow.skip" reason="slow"/>'

commit() {
    git add --all
    git -c user.name=Test -c user.email=test@example.com commit --quiet --message change
}

# A branch that has just left `main`, with a run for each project and one for none.
repository() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    local name runs=
    mkdir docs cmake
    for name in app cub thrust core solo; do
        mkdir $name
        echo $name > $name/file
        runs+="<run name=\"$name\" project=\"$name\">echo $name >> ran</run>"
    done
    testset "$runs<run name=\"always\">echo always >> ran</run>" "$PROJECTS"
    echo 'Slow.*' > slow.skip
    printf '%s\n' build 'out.*' > .gitignore
    git init --quiet
    git symbolic-ref HEAD refs/heads/main
    commit
    git checkout --quiet -b topic
}

# runs_are NAMES [OPTION...]
runs_are() {
    same "$(rtest plan -t s --changed-since main --json - "${@:2}" | jq -r '[.runs[].name] | join(" ")')" "$1" "the runs"
}

EVERYTHING='app cub thrust core solo always'

@test "committed, staged, unstaged, deleted and untracked files all count" {
    repository
    runs_are always
    echo more >> solo/file
    runs_are 'solo always'
    git add solo
    echo solo > solo/file
    runs_are 'solo always'
    git reset --quiet --hard
    rm solo/file
    runs_are 'solo always'
    commit
    runs_are 'solo always'
    touch 'app/ünï "code"'
    runs_are 'app solo always'
}

@test "a change spreads through needs, cycles included" {
    repository
    touch cmake/cub-config.cmake
    runs_are 'app cub thrust always'
    touch core/new
    runs_are 'app cub thrust core always'
}

@test "a renamed file counts on both sides" {
    repository
    git mv solo/file app/moved
    commit
    runs_are 'app solo always'
}

@test "what the other branch has changed since does not count" {
    repository
    git checkout --quiet main
    touch core/new
    commit
    git checkout --quiet topic
    runs_are always
}

@test "an unowned file, the testset or an exclusion file runs everything; an ignored file nothing" {
    repository
    touch docs/page NOTES.md
    runs_are always
    local file
    for file in application rtest.xml slow.skip; do
        echo >> $file
        runs_are "$EVERYTHING"
        expect_exit 0 rtest plan -t s --changed-since main
        says "everything runs, because $file has changed"
        git clean --quiet --force && git reset --quiet --hard
    done
}

@test "a submodule counts, although git is told to ignore it" {
    repository
    git init --quiet solo/vendor
    (cd solo/vendor && touch a && commit)
    commit 2> /dev/null
    git branch --force main
    git config diff.ignoreSubmodules all
    (cd solo/vendor && touch b && commit)
    runs_are 'solo always'
}

@test "paths are relative to a testset in a subdirectory" {
    repository
    mkdir -p sub/solo
    (cd sub && testset '<run name="in" project="in">true</run><run name="out" project="out">true</run>' \
        '<project name="in" paths="solo/"/><project name="out" paths="../core/"/>')
    commit
    git branch --force main
    git config diff.relative true
    echo more >> core/file
    runs_are out -f sub/rtest.xml
    git checkout --quiet core
    touch sub/solo/new
    runs_are in -f sub/rtest.xml
    (cd sub && runs_are in)
    mv sub/solo/new core
    runs_are out -f sub/rtest.xml
    mv core/new solo
    (cd sub && runs_are 'in out')
}

@test "run, list and plan agree, and the Markdown has both tables" {
    repository
    touch thrust/new
    expect_run 0 -t s --changed-since main --markdown out.md
    ran app cub thrust always
    same "$(rtest list -t s --changed-since main | cut -f 1 | xargs)" 'app cub thrust always'
    same "$(grep -E '^\*\*Modif|^\| \+/- ' out.md)" '**Modifications in project?**
| +/- | thrust |
**Modifications in project or dependencies?**
| +/- | app |
| +/- | cub |
| +/- | thrust |'
    same "$(grep -c '^|  | solo |' out.md)" 2
    rtest plan --changed-since main --json out.json
    json_is .affected '["app","cub","thrust"]'
}

@test "a set that no change affects passes, needs no build, and adds up as shards" {
    repository
    rmdir build
    expect_run 0 -t s --name solo --changed-since main
    says 'runs left out as unaffected: solo'
    for k in 1 2; do rtest -t s --name solo --changed-since main --shard $k/2 --results out.$k; done
    expect_exit 0 rtest report out.1 out.2
}

@test "an unknown ref or a shallow clone exits 2 and says what to fetch" {
    repository
    expect_exit 2 rtest -t s --changed-since origin/develop
    says 'git fetch origin develop:refs/remotes/origin/develop'
    expect_exit 2 rtest -t s --changed-since=--all
    touch solo/new
    commit
    git clone --quiet --depth 1 --no-single-branch "file://$PWD" ../shallow
    cd ../shallow
    expect_exit 2 rtest plan -t s --changed-since origin/main
    says 'git fetch --unshallow'
    git fetch --quiet --unshallow
    git branch --quiet main origin/main
    runs_are 'solo always'
    rm -rf .git
    GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR expect_exit 2 rtest plan -t s --changed-since main
    says 'not a git repository'
}

@test "an unknown project or a bad <project> is an error, for lint too" {
    repository
    testset '<run name="r" project="cubb">true</run>' '<project name="cub" paths="cub/"/>'
    expect_exit 2 rtest -t s --changed-since main
    says "rtest.xml:3: there is no <project> named 'cubb'"
    expect_exit 1 rtest lint --json out.json
    json_is '[.findings[] | [.code, .line]]' '[["unknown-project",3]]'
    local bad
    for bad in '<project name="a" needs="b"/>' '<project paths="a/"/>' '<project name="a"/><project name="a"/>'; do
        testset '<run name="r">true</run>' "$bad"
        expect_exit 2 rtest -t s --changed-since main
        expect_exit 1 rtest lint --json out.json
        json_is '[.findings[] | [.code, .line]]' '[["invalid-project",5]]'
    done
}
