#!/usr/bin/env bats
# Stacks in the HTML report.
# shellcheck disable=SC2016 # jq's variables

load html_helpers

# stacks_journal FILE RESULTS: as `journal`, with functions that make frames and crashes.
stacks_journal() {
    journal "$1" '{}' 'def own($name; $line): {function: $name, file: "/src/db.cc", line: $line, module: "/build/p", own: true};
        def libc($name): {function: $name, module: "/lib/libc.so.6"};
        def crash($name; $line): {name: $name, status: "crashed", message: "died of SIGSEGV", file: "/src/db.cc", line: $line,
            threads: [{process: 7, thread: 7, frames: [own("read()"; $line), own($name + "()"; 90), libc("start")]}]};'"$2"
}

# lines_are SELECTOR TEXT...: the frames and folds that can be seen in it.
lines_are() {
    is "all('$1 .stack summary').filter(line => line.checkVisibility()).map(line => line.textContent).join('\n')" "$(printf '%s\n' "${@:2}")"
}

@test "a stack shows the project's frames, and unfolds into the others and into whole names" {
    stacks_journal j '{name: "A.a", status: "timeout", message: "hung", reproduce: "./p", file: "/src/db.cc", line: 12, threads: [{frames: [
        libc("wait"), {module: "/lib/libc.so.6"}, libc("lock"), own("int db::Table<std::pair<int, int> >::find(int) const"; 12),
        {function: "body()", module: "/build/p", own: true}, {}]}]}'
    open_page 1 report j
    texts_are '#failures dt' Message Stack Location Reproduce Diagnose Run
    lines_are '#failures' '3 frames: wait … lock' 'db::Table<>::find at db.cc:12' 'body in p' '1 frame: ??'
    texts_are '#matches .gist' 'db::Table<>::find at db.cc:12 · hung'
    click '#failures .frame'
    shows '#failures .stack' 'int db::Table<std::pair<int, int> >::find(int) const' /src/db.cc:12 /build/p
    click '#failures .stack summary'
    shows '#failures .stack' 'wait in libc.so.6' '?? in libc.so.6'
}

@test "kernels come first, and other threads are folded and counted by their stacks" {
    stacks_journal j '{name: "A.a", status: "timeout", message: "hung", kernels: [own("spin(int*)"; 5)], threads: [
        {process: 7, thread: 7, frames: [own("launch()"; 20)]}, {process: 7, thread: 8, frames: [own("feed()"; 30)]},
        (range(300) | {process: (7 + . % 2), thread: (9 + .), frames: [libc("poll")]}), {process: 6, thread: 6, frames: []}]}'
    open_page 1 report j
    texts_are '#failures dt' Message 'GPU kernel' Stack 'Other threads' Run
    lines_are '#failures' 'spin at db.cc:5' 'launch at db.cc:20'
    texts_are '#matches .gist' 'spin at db.cc:5 · hung'
    shows '#failures' '302 threads with 3 stacks'
    click '#failures dd > details > summary'
    texts_are '#failures .threads > p' 'Thread 8' '300 threads of 2 processes' 'Thread 6 of process 6' 'Its frames could not be read.'
    lines_are '#failures .threads' 'feed at db.cc:30' 'poll in libc.so.6'
}

@test "a runaway recursion takes a few lines" {
    stacks_journal j '{name: "A.a", status: "crashed", message: "m", threads: [{frames: [
        (range(28) | own("self()"; 1)), (range(50) | own("ping()"; 2), own("pong()"; 3))]}]}'
    open_page 1 report j
    is 'all("#failures .stack summary").map(line => line.textContent).filter(text => !/^p.ng at/.test(text))' \
        '["self at db.cc:1 (28 times)","93 frames: pong"]'
}

@test "crashes at one place are one entry, which leads to each case and which a search finds" {
    stacks_journal j 'crash("A.n\(range(32))"; 6), crash("B.other"; 40)'
    open_page 1 report j
    texts_are '#failures .title' '32 tests in read at db.cc:6' 'p B.other'
    browser_open 'page.html#failures?test=p:+A.n30'
    texts_are '#failures [aria-pressed=true]' A.n30
    lines_are '#failures' 'read at db.cc:6' 'A.n30 at db.cc:90' '1 frame: start'
    press / d b . c c : 4
    texts_are '#matches .name' B.other
    click h1
    press / l i b c
    texts_are '#match-count' '33 of 33 results'
}

@test "frames stay text, and fit a phone" {
    export TEXT='</script><img/src=x/onerror="window.ran=1">'
    stacks_journal j '{name: "A.a", status: "crashed", message: "m",
        threads: [{frames: [{function: env.TEXT, file: env.TEXT, module: env.TEXT, own: true}, own("x" * 300; 1)]}]}'
    width=360 open_page 1 report j
    click '#failures .frame'
    texts_are '#failures .in-full p' "$TEXT" "$TEXT" "$TEXT"
    is '[window.ran, all("img").length, document.documentElement.scrollWidth]' '[null,0,360]'
}

@test "a frame or a stack that results share is stored once, also across the blocks of the data" {
    stacks_journal j 'range(2100) as $n | crash("A.a"; 6) + {name: "A.n\($n)"} |
        .threads += [{frames: [libc("idle_in_the_pool")]}] | if $n == 2099 then .threads[0].frames[1].line = 91 else . end'
    open_page 1 report j
    same "$(grep -o '"function":"idle_in_the_pool"' page.html | wc -l)" 1
    is 'all("#page *").length < 1000' true
    browser_open 'page.html#results?test=p:+A.n2099'
    lines_are '#matches' 'read at db.cc:6' 'A.a at db.cc:91' '1 frame: start'
}

@test "a real run's crashes are one entry with their stack" {
    program p A.{a,b}' | segv'
    open_page 1 run -- "$PWD/build/p"
    shows '#failures' '2 tests in' Stack
}
