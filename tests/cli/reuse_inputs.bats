#!/usr/bin/env bats
# --reuse never gives a stale pass, however an input changes.
#
# A failure of the last test names its seed. REUSE_SEEDS chooses others:
#     make cli-test CLI_TESTS=tests/cli/reuse_inputs.bats REUSE_SEEDS="$(seq -s ' ' 100)"
# shellcheck disable=SC2016,SC2034,SC2154 # inner shells expand; roll and pick share variables

load helpers
load case_helpers
load reuse_helpers

PYTHON=/usr/bin/python3

# way NAME SET_UP CHECK CHANGE: a test in a folder of its own, which passes until the change.
way() {
    mkdir "build/$1"
    (cd "build/$1" && eval "$2")
    shell_test "$1" "$3" "WORKING_DIRECTORY $PWD/build/$1"
    names+=("$1")
    changes+=("cd build/$1 && $4")
}

all_are_noticed() {
    local change
    testset '<run>ctest</run>'
    expect_run 0 --reuse=store -t s -j2
    expect_run 0 --reuse=store -t s -j2
    reused_are "${names[@]}"
    for change in "${changes[@]}"; do (eval "$change"); done
    expect_run 1 --reuse=store -t s -j2
    results_are "${names[@]/%/=failed}"
}

@test "files, links and folders" {
    local rewrite='touch -r f time; echo evil > f; touch -r time f'
    way bytes 'echo good > f' 'grep -q good f' "$rewrite"
    way removed 'touch f' 'test -e f' 'rm f'
    way added : 'test ! -e a/b/f' 'mkdir -p a/b; touch a/b/f'
    way size 'touch f' 'test ! -s f' 'echo > f'
    way mode 'touch f' 'test ! -x f' 'chmod +x f'
    way type 'touch f' 'test -f f' 'rm f; mkdir f'
    way listed 'mkdir d; touch d/a' 'test "$(echo d/*)" = d/a' 'touch d/b'
    way deep 'mkdir -p d/e' 'test -z "$(find d -type f)"' 'touch d/e/f'
    way link 'echo good > a; echo evil > b; ln -s a f' 'grep -q good f' 'ln -sf b f'
    way target 'ln -s a f' 'test "$(readlink f)" = a' 'ln -sf b f'
    way folder_link 'mkdir a b; echo good > a/f; echo evil > b/f; ln -s a d' 'cd d && grep -q good f' 'ln -sfn b d'
    way above_link 'mkdir -p a/d; echo good > a/f; ln -s a/d l' 'grep -q good l/../f' 'echo evil > a/f'
    way through 'mkdir d; echo good > f' 'grep -q good d/../f' 'rmdir d'
    way by_proc 'echo good > f' 'grep -q good /proc/self/cwd/f' 'echo evil > f'
    way by_descriptor 'echo good > f' 'exec 7< .; grep -q good /dev/fd/7/f' 'echo evil > f'
    way odd_name $'echo good > "\n\377 f"' 'cat ./*f | grep -q good' 'for f in ./*f; do echo evil > "$f"; done'
    way both_ways 'echo good > f' 'grep -q good <> f' 'echo evil > f'
    way copied 'echo good > f' 'cp f g && grep -q good g && rm g' 'echo evil > f'
    way moved 'echo good > f' 'mv f g; grep -q good g; s=$?; mv g f; exit $s' 'echo evil > f'
    way linked 'echo good > f' 'ln f g; grep -q good g; s=$?; rm g; exit $s' 'echo evil > f'
    way room 'mkdir d' 'echo > d/f && rm d/f' 'rmdir d'
    way in_the_way : 'mkdir d && rmdir d' 'touch d'
    way cleaned 'mkdir d; echo good > f; cp f d' 'rm -r d; mkdir d; cat f > d/f; grep -q good d/f' 'echo evil > f'
    way root 'touch f' 'ls /dev > /dev/null; test -e f' 'rm f'
    way log : 'echo >> log' 'rm log; mkdir log'
    way scratch 'echo good > f' 'd=$(mktemp -d); cat f >> $d/g; grep -q good $d/g; s=$?; rm -r $d; exit $s' 'echo evil > f'
    all_are_noticed
}

@test "programs, their libraries and their interpreters" {
    local script='printf "#!/bin/sh\nexit 0\n" > s; chmod +x s'
    local library='echo "int f(void) { return VALUE; }" | cc -x c -shared -fPIC -o libf.so -'
    way script "$script" ./s 'sed -i s/0/1/ s'
    way interpreter 'cp /bin/true i; echo "#!./i" > s; chmod +x s' ./s 'cp /bin/false i'
    way on_path 'mkdir bin' 'PATH=$PWD/bin:$PATH; env true' 'cp /bin/false bin/true'
    way library "$library -DVALUE=0; echo 'int f(void); int main(void) { return f(); }' | cc -x c -o p - -L. -lf" \
        'LD_LIBRARY_PATH=. ./p' "$library -DVALUE=1"
    way static 'echo "int access(const char *, int); int main(void) { return access(\"f\", 0); }" | cc -x c -static -o p -; touch f' \
        ./p 'rm f'
    way symbols "$library -DVALUE=0" 'grep -q symtab libf.so' 'strip libf.so'
    # Python reads only the module's byte code, and takes the time of its source on trust.
    way module "echo 'ok = 1' > m.py; $PYTHON -c 'import m'" "$PYTHON -Sc 'import m; assert m.ok'" \
        "echo 'ok = 0' > m.py; touch -d 2001-01-01 m.py"
    all_are_noticed
}

@test "a launcher that comes earlier in PATH" {
    program p A.One
    expect_run 0 --reuse -- nice build/p
    tool nice 'exit 1'
    expect_run 1 --reuse -- nice build/p
}

@test "a rebuild that changes only symbols and the build id is reused" {
    build() {
        echo 'int f(void) { return 0; }' > "$1.c"
        echo 'int f(void); int main(void) { return f(); }' > "$1_main.c"
        cc -shared -fPIC -Wl,--build-id=uuid -o build/libf.so "$1.c"
        cc -Wl,--build-id=uuid,-rpath,"$PWD/build" -o build/p "$1_main.c" -Lbuild -lf
    }
    build first
    expect_run 0 --reuse -- build/p < /dev/null
    build second
    expect_run 0 --reuse -- build/p < /dev/null
    reused_are p
}

# never_kept REASON SCRIPT
never_kept() {
    rm -f build/CTestTestfile.cmake
    shell_test t "$2"
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    says 'cannot keep the passes of t'
    why_is "$1" -t s t
}

@test "nothing is kept after an input that rtest cannot see" {
    never_kept io_uring "$PYTHON -Sc 'import ctypes; ctypes.CDLL(None).syscall(425, 0, 0)'"
    never_kept 'System V' "$PYTHON -Sc 'import ctypes; ctypes.CDLL(None).shmget(0x72746573, 0, 0)'"
    never_kept 'leaves a process running' 'sleep 60 > /dev/null 2>&1 &'
    never_kept 'as it found it' 'test -e flag || touch flag'
    echo > build/log
    never_kept 'after adding to it' 'echo >> log; cat log'
    mkfifo build/fifo
    never_kept 'no plain file' 'exec 7<> fifo'
    printf 'exit 0\n' > build/bare
    chmod +x build/bare
    never_kept 'whose interpreter' ./bare
    exec 7< <(echo good)
    never_kept 'cannot follow' 'grep -q good /dev/fd/7'
    mv build pytest-of-me
    ln -s pytest-of-me build
    never_kept 'no inputs' true
}

@test "an inherited descriptor stops the reuse only of a test that reads it" {
    echo good > data
    shell_test copies '! grep -q evil <&7'
    shell_test reads "$PYTHON -Sc 'import os; assert os.pread(12, 4, 0) == b\"good\"'"
    shell_test maps "$PYTHON -Sc 'import mmap; assert mmap.mmap(12, 4, prot=1)[:] == b\"good\"'"
    shell_test reopens "$PYTHON -Sc 'import os; os.dup2(os.open(\"/bin/sh\", 0), 7); os.read(7, 1)'"
    shell_test ignores true
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s 7<&- 12< data
    expect_run 0 --reuse -t s 7< data 12< data
    reused_are
    expect_run 0 --reuse -t s 7< data 12< data 13< <(echo unread)
    reused_are reopens ignores
    why_is 'uses descriptor 12' -t s reads 7< data 12< data
    echo evil > data
    expect_run 1 --reuse -t s 7< data 12< data
    results_are {copies,reads,maps}=failed {reopens,ignores}=passed

    rm build/CTestTestfile.cmake
    shell_test drains '! grep -q evil /dev/fd/7'
    expect_run 1 --reuse -t s 7< <(echo evil)
}

@test "a server of the test's own is no obstacle, but another's is" {
    cat > build/talk.py << 'END'
import socket, sys
for family, address in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "\0rtest-" + sys.argv[1]):
    server = socket.socket(family)
    server.bind(address)
    server.listen()
    socket.socket(family).connect(server.getsockname())
END
    shell_test own "$PYTHON -S talk.py $$"
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are own

    (cd build && exec "$PYTHON" -Sc 'import os, socket, time
inet, local = socket.create_server(("127.0.0.1", 0)), socket.create_server("socket", family=socket.AF_UNIX)
print(inet.getsockname()[1], file=open("draft", "w"), flush=True)
os.rename("draft", "port")
time.sleep(120)') 3>&- &
    local server=$! address
    wait_for test -e build/port
    address="(\"127.0.0.1\", $(cat build/port))"
    never_kept 'server that it did not start' "$PYTHON -Sc 'import socket; socket.socket().connect($address)'"
    never_kept 'server that it did not start' "$PYTHON -Sc 'import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b\"x\", $address)'"
    never_kept "connects to $PWD/build/socket" "$PYTHON -Sc 'import socket; socket.socket(socket.AF_UNIX).connect(\"socket\")'"
    never_kept 'server that it did not start' "$PYTHON -Sc 'import socket
try: socket.socket().bind($address)
except OSError: socket.socket().connect($address)'"
    kill "$server"
}

@test "an address at which a test finds no server is an input" {
    local name="\"\\0rtest-$$\""
    shell_test t "$PYTHON -Sc 'import socket; assert socket.socket(socket.AF_UNIX).connect_ex($name)'"
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are t
    "$PYTHON" -Sc "import socket, time; s = socket.create_server($name, family=socket.AF_UNIX); open('up', 'w'); time.sleep(120)" 3>&- &
    local server=$!
    wait_for test -e up
    why_is "socket @rtest-$$ has changed" -t s t
    expect_run 1 --reuse -t s
    kill "$server"
}

@test "the time to read a test's inputs is not the test's" {
    uses_clock
    truncate -s $((SCALE * 2))G build/large
    shell_test t 'test -f large' "TIMEOUT $((SCALE / 10)).$((SCALE % 10))"
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    never_says 'cannot keep'
}

@test "a file that changes while its test runs is not kept as it ends up" {
    echo good > build/f
    # The test waits for the end of this process, which is no input.
    sleep 120 3>&- &
    local gate=$!
    shell_test t "grep -q good f; s=\$?; echo >> has_read; while kill -0 $gate 2> /dev/null; do sleep 0.01; done; exit \$s"
    testset '<run>ctest</run>'
    rtest --reuse -t s > log 3>&- &
    local job=$!
    wait_for test -e build/has_read
    echo evil > build/f
    kill "$gate"
    wait "$gate" || true
    wait "$job"
    why_is 'changed meanwhile' -t s t
    expect_run 1 --reuse -t s
}

pick_path() {
    pick a b c d d/a d/b l l/a
}

# Sets $check to a command that passes in about half of all worlds, and leaves them as they are.
pick_check() {
    pick_path
    pick "grep -qs good $picked" "test -e $picked" "test -f $picked" "test -s $picked" "test -x $picked" \
        "test -L $picked" "test \$(ls $picked 2> /dev/null | wc -l) -gt 1" "cd $picked 2> /dev/null" \
        "(./$picked) 2> /dev/null" "find -L $picked -size +0 2> /dev/null | grep -q a" 'test "$MODE" = 1' \
        "t=\$(mktemp); cat $picked > \$t 2>&1; grep -q evil \$t; s=\$?; rm \$t; exit \$s"
    check="cd world; ($picked)"
}

change_world() {
    pick_path
    local path=build/world/$picked
    pick_path
    pick "echo '#!/bin/true good' > $path" "echo '#!/bin/false evil' > $path" "rm -rf $path" "rm -rf $path; mkdir $path" \
        ": > $path" "chmod +x $path" "chmod -x $path" "rm -rf $path; ln -s $PWD/build/world/$picked $path" \
        "mv -T $path build/world/$picked" "export MODE=$((seed / 256 % 2))"
    echo "$picked"
    eval "$picked" 2> /dev/null || true
}

# Every check is turned so that it passes at first.
add_check() {
    pick_check
    (cd build && sh -c "$check") || check="! ($check)"
    echo "$check" > "build/$1.sh"
}

outcomes() {
    jq -c '[.verdict, (.results[] | [.name, .status])]' out.json
}

try_seed() {
    local seed=$1 i step with jobs
    rm -rf build store .rtest
    mkdir -p build/world/d
    for i in {1..12}; do change_world; done
    for i in 1 2 3 4; do
        add_check "s$i"
        shell_test "s$i" ". ./s$i.sh"
        add_check "a$i"
        add_check "b$i"
        if one_in_two; then make=ctest_program; else make=discovered_program; fi
        $make "p$i" "P$i.a | shell sh a$i.sh" "P$i.b | shell sh b$i.sh"
    done
    testset '<run>ctest</run>'
    for step in {1..7}; do
        pick -j1 -j2 --split=process
        jobs=$picked
        rtest --json out.json -t s "$jobs" --reuse=store > log || true
        with=$(outcomes)
        reused=$((reused + $(jq .summary.reused out.json)))
        rtest --json out.json -t s "$jobs" --state-dir plain > log || failed=$((failed + 1))
        same "$with" "$(outcomes)" "the outcome of step $step with seed $1"
        change_world
    done
}

one_in_two() {
    roll 2
    [ "$rolled" = 0 ]
}

@test "after random changes to random inputs, the results are those without --reuse" {
    local reused=0 failed=0 each
    for each in ${REUSE_SEEDS:-1 2 3}; do try_seed "$each"; done
    ((reused > 0 && failed > 0))
}
