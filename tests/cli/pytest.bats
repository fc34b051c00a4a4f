#!/usr/bin/env bats
# pytest, with rtest's plugin. Each start of Python takes a while, so a test covers several things.

load helpers

# The Python that has pytest, which need not be the first on PATH.
PYTHON=$(sed -n '1s/^#! *\([^ ]*\).*/\1/p' "$(command -v pytest)")

# module NAME: build/NAME.py, from standard input.
module() {
    { echo 'import os, pytest, subprocess, sys, time, unittest' && cat; } > "build/$1.py"
}

good_and_bad() {
    module t <<'END'
def test_good(): pass
def test_bad(): assert 9 == 27
def test_last(): pass
END
}

are_good_and_bad() {
    results_are t.py::test_good=passed t.py::test_bad=failed t.py::test_last=passed
}

# Each pytest process adds a line to build/ran.
count_starts() {
    echo "print('start', file=open('$PWD/build/ran', 'a'))" > build/conftest.py
}

result_is() {
    json_is ".results[] | select(.name == \"$1\") | $2" "$3"
}

@test "each kind of outcome, in the one process that the command starts" {
    count_starts
    module t <<'END'
@pytest.fixture
def no_start(): raise OSError("no database")
@pytest.fixture
def no_end():
    yield
    raise OSError("still locked")
def test_good(record_property): record_property("size", 3)
@pytest.mark.skip(reason="no GPU")
def test_skips(): pass
@pytest.mark.xfail(reason="bug 1")
def test_xfail(): assert 0
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
def test_set_up(no_start): pass
def test_tear_down(no_end): pass
def documented():
    """
    >>> 3 * 3
    27
    """
class Old(unittest.TestCase):
    def test_equal(self):
        print("comparing")
        self.assertEqual(9, 27)
END
    echo 'import pytest; pytest.importorskip("absent")' > build/u.py
    cd build
    expect_run 1 -- pytest --doctest-modules t.py u.py
    results_are t.py::test_good=passed t.py::test_skips=skipped t.py::test_xfail=known_failure \
        t.py::test_xpass=passed t.py::test_strict=failed t.py::test_set_up=failed t.py::test_tear_down=failed \
        t.py::t.documented=failed t.py::Old::test_equal=failed u.py=skipped
    same "$(cat ran)" start
    result_is t.py::test_good .properties.size 3
    result_is t.py::test_skips .message 'no GPU'
    result_is t.py::test_xfail .reason 'bug 1'
    result_is t.py::test_tear_down .message 'error in teardown: OSError: still locked'
    result_is t.py::Old::test_equal '[.message, .line]' '["AssertionError: 9 != 27",27]'
    result_is t.py::Old::test_equal '.output | contains("comparing")' true
    result_is t.py::Old::test_equal .reproduce 'pytest --doctest-modules t.py::Old::test_equal'
}

@test "every way to call it" {
    good_and_bad
    cd build
    printf '#!%s -E\nimport sys, pytest\nsys.exit(pytest.main())\n' "$PYTHON" > py.test
    chmod +x py.test
    local call
    for call in "timeout 100 $PYTHON -X dev -m pytest" "cmake -E env PYTHONPATH=/none $PYTHON -Impytest" ./py.test \
        "env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $PYTHON $(command -v pytest)"; do
        # shellcheck disable=SC2086 # several words
        expect_run 1 -- $call t.py
        are_good_and_bad
    done
    expect_run 0 -- pytest --collect-only t.py
    json_is '.results | length' 1
}

@test "a declared wrapper" {
    good_and_bad
    tool wrap 'exec pytest t.py'
    testset '<run framework="pytest">wrap</run>' '<exclude reason="r">*::test_bad</exclude>'
    expect_run 0 -t s
    results_are t.py::test_good=passed t.py::test_last=passed
}

@test "a crash, an early exit and a hang lose no other case, and show Python's stack" {
    uses_clock
    module t <<'END'
def test_first(): pass
def test_dies(): os.abort()
def test_leaves(): os._exit(0)
def test_hangs(): time.sleep(600)
def test_last(): pass
END
    cd build
    expect_run 1 --case-timeout "$SCALE" -- pytest t.py
    results_are t.py::test_first=passed t.py::test_dies=crashed t.py::test_leaves=crashed t.py::test_hangs=timeout \
        t.py::test_last=passed
    result_is t.py::test_dies '[.line, .threads[0].frames[0].function]' '[3,"test_dies"]'
    result_is t.py::test_hangs '[.line, .threads[0].frames[0].function]' '[5,"test_hangs"]'
}

@test "rtest selects within the command's own selection, by names as pytest spells them" {
    module t <<'END'
@pytest.mark.parametrize("a, b", [(1, 2), (3, 4), ("x: y", "é\n")])
def test_pair(a, b): pass
@pytest.mark.slow
def test_slow(): pass
def test_unwanted(): assert 0
END
    printf '[pytest]\nmarkers = slow\naddopts = -k "not unwanted"\n' > build/pytest.ini
    testset '<run>pytest t.py</run>' '<exclude reason="r">t.py::test_pair[1-2]</exclude><exclude reason="r" tag="slow">*</exclude>'
    expect_exit 0 rtest explain -t s test_unwanted
    says "the command's selection (t.py) leaves it out"
    same "$(ls -A build)" $'pytest.ini\nt.py' 'what the listing left'
    expect_run 0 -t s -j2
    results_are 't.py::test_pair[3-4]=passed' 't.py::test_pair[x: y-\xe9\n]=passed'
    expect_run 0 -t s --filter 't.py::test_pair[3-4]'
    results_are 't.py::test_pair[3-4]=passed'
}

@test "shards divide the cases, and --rerun-failed tries the failure alone" {
    good_and_bad
    testset '<run>pytest t.py</run>'
    run rtest -t s --shard 1/2 --results 1.jsonl
    run rtest -t s --shard 2/2 --results 2.jsonl
    expect_exit 1 rtest report --json out.json 1.jsonl 2.jsonl
    are_good_and_bad
    expect_run 1 -t s
    expect_run 1 -t s --rerun-failed
    results_are t.py::test_good=not_run t.py::test_bad=failed
}

@test "a known failure does not cover a session fixture's error" {
    module t <<'END'
@pytest.fixture(scope="session", autouse=True)
def database():
    yield
    assert not os.environ.get("LOCKED")
def test_good(): pass
def test_bad(): assert 9 == 27
END
    testset '<run>pytest t.py</run>' '<known-failure reason="r" message="9 == 27">t.py::test_bad</known-failure>'
    expect_run 0 -t s
    results_are t.py::test_good=passed t.py::test_bad=known_failure
    LOCKED=1 expect_run 1 -t s
}

@test "a file that cannot be collected stops the others, unless the command says otherwise" {
    echo 'def test_good(): pass' > build/t.py
    echo 'import absent' > build/u.py
    cd build
    expect_run 1 -j2 -- pytest t.py u.py
    results_are u.py=failed t.py::test_good=not_run
    message_has u.py "No module named 'absent'"
    expect_run 1 --split process -- pytest --continue-on-collection-errors t.py u.py
    results_are u.py=failed t.py::test_good=passed
}

@test "--rerun-failed runs the cases of a file that could not be collected" {
    echo 'def test_good(): pass' > build/t.py
    echo 'import absent' > build/u.py
    testset '<run>pytest t.py u.py</run>'
    expect_run 1 -t s --filter '*'
    never_says 'cannot list'
    echo 'def test_bad(): assert 0' > build/u.py
    expect_run 1 -t s --rerun-failed
    results_are t.py::test_good=passed u.py::test_bad=failed
    never_says 'no longer exist'
}

@test "batches neither lose nor follow each other's last failures" {
    module t <<'END'
@pytest.mark.parametrize("n", [1, 2, 3])
def test_bad(n):
    open(f"started{n}", "w").close()
    while n == 1 and not os.path.exists("started3"): time.sleep(0.01)
    assert 0
END
    cd build
    expect_run 1 -j2 --split process --case-timeout 60s -- pytest --lf t.py
    results_are 't.py::test_bad[1]=failed' 't.py::test_bad[2]=failed' 't.py::test_bad[3]=failed'
    never_says 'ran whole'
    same "$(jq length .pytest_cache/v/cache/lastfailed)" 3
}

@test "-x stops at a failure, unless that is excused" {
    good_and_bad
    testset '<run>pytest -x t.py</run>'
    expect_run 1 -t s
    results_are t.py::test_good=passed t.py::test_bad=failed t.py::test_last=not_run
    expect_run 1 -t s --filter '*bad:*last'
    results_are t.py::test_bad=failed t.py::test_last=not_run
    testset '<run>pytest -x t.py</run>' '<known-failure reason="r">*::test_bad</known-failure>'
    expect_run 0 -t s
    results_are t.py::test_good=passed t.py::test_bad=known_failure t.py::test_last=passed
}

@test "a session that ends early with status 0 is not green" {
    module t <<'END'
def test_stops(): pytest.exit("no licence", returncode=0)
def test_last(): pass
END
    echo 'import os; os._exit(0)' > build/u.py
    cd build
    expect_run 1 -- pytest t.py
    results_are t.py::test_stops=failed t.py::test_last=not_run
    message_has t.py::test_stops 'no licence'
    expect_run 1 -- pytest u.py
    says 'in the collection of its cases'
}

@test "no case to run is an empty run, and a failure for ctest" {
    good_and_bad
    ctest_file "add_test(py pytest t.py -k nothing)"
    cd build
    expect_run 0 --allow-empty -- pytest t.py -k nothing
    expect_run 1 -j1 -- ctest
    message_has py 'status 5, since it found no case to run'
    expect_run 1 -- pytest absent.py
    says 'file or directory not found'
}

@test "a plugin's retry is flaky, and its failure of the session stands" {
    echo 'def test_good(): pass' > build/t.py
    module conftest <<'END'
from _pytest.runner import runtestprotocol
@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    failure = runtestprotocol(item, log=False)[1]
    failure.outcome, failure.longrepr = "rerun", "a race"
    item.ihook.pytest_runtest_logreport(report=failure)
    item._initrequest()
    item.session.testsfailed += len(os.environ.get("UNCOVERED", ""))
END
    cd build
    expect_run 0 -- pytest -p no:terminal t.py
    results_are t.py::test_good=flaky
    message_has t.py::test_good 'a race'
    UNCOVERED=1 expect_run 1 -- pytest -p no:terminal t.py
    says 'a plugin failed the session'
}

@test "a batch imports every file, but makes only its own cases" {
    good_and_bad
    echo 'import os; os.environ["READY"] = "1"' > build/u.py
    module v <<'END'
def pytest_generate_tests(metafunc): open("ran", "a").write(metafunc.function.__name__ + "\n")
def test_needs(): assert os.environ["READY"]
def test_other(): pass
END
    cd build
    expect_run 0 --filter '*needs' -- pytest u.py v.py
    same "$(cat ran)" $'test_needs\ntest_other\ntest_needs'
    expect_run 0 --filter '*good' -- pytest t.py::test_good t.py::test_bad
    results_are t.py::test_good=passed
}

@test "names that differ in each process" {
    module t <<'END'
@pytest.mark.parametrize("pid", [os.getpid()])
def test_own(pid): pass
def test_good(): pass
END
    cd build
    expect_run 0 --split process -- pytest t.py
    says 'so it ran whole'
    json_is '[.results[].status]' '["passed","passed"]'
}

@test "a pytest that a test starts sees nothing of rtest" {
    good_and_bad
    module outer <<'END'
def test_environment():
    assert os.environ["PYTHONPATH"] == "/own" and not [name for name in os.environ if "RTEST_PYTEST" in name]
    assert not [path for path in sys.path if path.endswith("/pytest")]
def test_inside(pytester):
    pytester.makepyfile("def test_inner(): assert 0")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
END
    cd build
    PYTHONPATH=/own expect_run 0 -j1 -- pytest -p pytester outer.py
    results_are outer.py::test_environment=passed outer.py::test_inside=passed
}

@test "xdist keeps its workers, which run only what rtest selects" {
    module t <<'END'
def test_good(): assert "PYTEST_XDIST_WORKER" in os.environ and "RTEST_PYTEST_ORDERS" not in os.environ
def test_unwanted(): assert 0
@pytest.mark.xdist_group("g")
def test_dies(): os.abort()
END
    cd build
    expect_run 1 -j2 --filter=-*unwanted -- pytest -n2 --dist loadgroup t.py
    results_are t.py::test_good=passed t.py::test_dies=crashed
    says 'workers of its own'
}

@test "under xdist, a case is held to its own limit beside an older one" {
    uses_clock
    module t <<END
def test_older():
    if not os.path.exists("older"):
        open("older", "w").close()
        while not os.path.exists("slow"): time.sleep(0.01)
def test_waits():
    while not os.path.exists("older"): time.sleep(0.01)
def test_last(): pass
def test_slow():
    time.sleep(2 * $SCALE)
    open("slow", "w").close()
END
    testset '<run>pytest -n2 t.py</run>' "<limits case-timeout=\"$((300 * SCALE))ms\">*slow</limits>"
    expect_run 1 -t s --no-stacks
    results_are t.py::test_{older,waits,last}=passed t.py::test_slow=timeout
}

@test "a sanitizer's report fails its case, although pytest has captured it" {
    module t <<'END'
def test_overflows(): os.write(2, b"scan.c:9:5: runtime error: signed integer overflow\n")
def test_good(): print("fine")
END
    ctest_file 'add_test(t pytest t.py)'
    local command
    for command in 'pytest t.py' ctest; do
        testset "<run>$command</run>"
        expect_run 1 -t s
        results_are t.py::test_overflows=failed t.py::test_good=passed
        message_has t.py::test_overflows 'signed integer overflow'
    done
}

@test "the command's own report has all the cases, also after a retry" {
    good_and_bad
    printf '[pytest]\naddopts = --junitxml=own.xml\n' > build/pytest.ini
    cd build
    expect_run 1 -j2 --retries 1 -- pytest t.py
    are_good_and_bad
    says 'cannot split pytest'
    same "$(xmllint --xpath 'count(//testcase)' own.xml)" 3
}

@test "behind real ctest, tests of one command get their own results" {
    module t <<'END'
def test_size(): assert os.environ["SIZE"] == "9"
END
    ctest_file "add_test(small $PYTHON -m pytest t.py)" "add_test(large cmake -E env SIZE=27 $PYTHON -m pytest t.py)" \
        'set_tests_properties(small PROPERTIES ENVIRONMENT SIZE=9)'
    count_starts
    testset '<run>ctest -j2</run>'
    expect_run 1 -t s
    json_is '[.results[] | [.program, .name, .status]]' '[["small","t.py::test_size","passed"],["large","t.py::test_size","failed"]]'
    ran start start
}

@test "rtest starts a test with its own PYTHONPATH itself, unless it needs real ctest" {
    echo 'def test_good(): pass' > build/t.py
    echo 'def test_leaves(): import os; os._exit(0)' > build/u.py
    ctest_file 'add_test(good pytest t.py)' 'add_test(leaves pytest u.py)' \
        'set_tests_properties(good leaves PROPERTIES ENVIRONMENT PYTHONPATH=/own)'
    cd build
    expect_run 1 -- ctest
    says 'starting the tests without ctest'
    results_are t.py::test_good=passed u.py::test_leaves=crashed
    expect_run 1 -- ctest --repeat until-fail:1
    result_is good .status passed
    result_is leaves .status crashed
    says "plugin did not reach"
}

@test "diagnose finds the case that a failure needs, and debug starts the interpreter" {
    module t <<'END'
def test_spoils(): os.environ["SPOILT"] = "1"
def test_suffers(): assert "SPOILT" not in os.environ
END
    cd build
    expect_run 1 -- pytest t.py
    run rtest diagnose
    says 't.py::test_spoils'
    tool debugger 'echo "debugging $*"'
    run rtest debug --debugger debugger t.py::test_suffers
    says "debugging $PYTHON $(command -v pytest) t.py::test_spoils t.py::test_suffers --pdb"
}
