"""rtest's plugin for pytest. It lists cases, runs chosen ones, and reports them while they run.

framework/pytest/plugin.h says what rtest asks of it, and framework/pytest/report.h what it answers.
It runs in the user's Python, so it keeps to Python 3.6. In a pytest before 6.2 it does nothing.

PYTEST_DONT_REWRITE
"""

# pluggy before 1.3 has no types.
# mypy: allow-untyped-decorators

import faulthandler
import gc
import json
import os
import re
import signal
import sys
from json import dumps  # Names that are bound here are safe from a test's mocks.
from os import getpid
from types import FunctionType
from typing import TYPE_CHECKING, Any, Dict, Generator, List, Optional, Sequence, Set, Tuple

import pytest

if TYPE_CHECKING:
    from pytest import CollectReport, Config, ExceptionInfo, Item, Session, TestReport

Record = Dict[str, Any]

HOME = os.path.dirname(__file__).replace(os.sep, "/")  # as rtest spells it
ORDERS, REPORT, TESTS = "RTEST_PYTEST_ORDERS", "RTEST_PYTEST_REPORT", "RTEST_PYTEST_TESTS"
# What rtest may have added to a variable, and the separator there.
ADDITIONS = {
    "PYTHONPATH": (HOME, os.pathsep),
    "PYTEST_PLUGINS": (__name__, ","),
    "PYTEST_ADDOPTS": ("--collect-only", " "),
}
# Options of pytest and of common plugins, each of which writes one report of the whole session.
REPORT_OPTIONS = ("xmlpath", "cov_source", "htmlpath", "report_log", "json_report")
# These markers do not classify a case, so they are no tags.
PLAIN_MARKERS = {"parametrize", "usefixtures", "filterwarnings", "skipif"}
LIBRARY = re.compile(r"[/\\](site-packages|dist-packages|lib(64)?/(python|pypy)[\d.t]+)[/\\]|^<")
OUTPUT_LIMIT = 64 * 1024
MESSAGE_LIMIT = 4096


def take_environment() -> Dict[str, str]:
    """Removes rtest's settings, so that no pytest that a test starts sees them. Returns them."""
    taken = {name: os.environ.pop(name) for name in (ORDERS, REPORT, TESTS) if name in os.environ}
    for name, (addition, separator) in ADDITIONS.items():
        parts = os.environ.get(name, "").split(separator)
        if addition not in parts or (name != "PYTHONPATH" and ORDERS not in taken):
            continue
        taken[name] = os.environ.pop(name)
        parts.remove(addition)
        if parts:
            os.environ[name] = separator.join(parts)
    return taken


def read_records(path: str) -> List[Record]:
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def find_own_report(table: str) -> Optional[str]:
    """Behind real ctest: a new report for the test that this process is, if that is certain."""
    tests = [
        test
        for test in read_records(table)
        if test["arguments"] == sys.argv[1:]
        and os.path.realpath(test["directory"]) == os.path.realpath(os.getcwd())
    ]
    names = {name for test in tests for name in test["variables"]}
    if len(tests) > 1:
        tests = [
            test
            for test in tests
            if all(test["variables"].get(name) == os.environ.get(name) for name in names)
        ]
    if len(tests) != 1:
        return None
    round_ = 1
    while os.path.exists("{}.{}".format(tests[0]["report"], round_)):
        round_ += 1
    return "{}.{}".format(tests[0]["report"], round_)


class Report:
    def __init__(self, path: str) -> None:
        # It stays open until the process ends, and Python is not to warn of that.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.file = open(descriptor, "wb", buffering=0, closefd=False)
        self.process = getpid()

    def write(self, kind: str, **record: Any) -> None:
        # A child that a test forks may run on through the other tests.
        if getpid() == self.process:
            record["kind"] = kind
            self.file.write(("\n" + dumps(record) + "\n").encode())


def as_text(value: object, limit: int = MESSAGE_LIMIT) -> str:
    """Text that JSON and C can hold. Of a long one, the start and the end."""
    text = str(value)
    if len(text) > limit:
        text = text[: limit // 2] + "\n[...]\n" + text[-limit // 2 :]
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")


def name_of(config: "Config", node_id: str) -> str:
    """A case's name, which is the same in a listing and in each process."""
    # xdist's --dist loadgroup appends "@GROUP".
    if "@" in node_id and (
        config.getoption("dist", None) == "loadgroup" or config.getoption("loadgroup", False)
    ):
        node_id = re.sub(r"@[^\]/:]*$", "", node_id)
    if node_id.isprintable():
        return node_id or "."
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in node_id)


def compile_globs(globs: Sequence[str]) -> "re.Pattern[str]":
    wildcards = {"*": ".*", "?": "."}
    patterns = ("".join(wildcards.get(c) or re.escape(c) for c in glob) for glob in globs)
    return re.compile("|".join(patterns) or "(?!)", re.DOTALL)


class Selector:
    """Leaves out the cases that rtest did not ask for. Under xdist, it works in each worker."""

    def __init__(self, config: "Config", orders: Record) -> None:
        self.config = config
        self.names: Optional[Set[str]] = set(orders["cases"]) if "cases" in orders else None
        self.positive = compile_globs(orders.get("positive", ["*"]))
        self.negative = compile_globs(orders.get("negative", []))
        self.may_run_nothing = self.names is not None

    def wants(self, node_id: str) -> bool:
        name = name_of(self.config, node_id)
        if self.names is not None:
            return name in self.names
        return bool(self.positive.fullmatch(name)) and not self.negative.fullmatch(name)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        """A file that skips itself, or whose error stops no other file, counts as a case."""
        report = (yield).get_result()
        is_case = report.skipped or (
            report.failed and self.config.getoption("continue_on_collection_errors")
        )
        if not is_case or self.wants(report.nodeid):
            return
        insides = (report.nodeid + "::", report.nodeid + "/")
        if report.skipped or not any(name.startswith(insides) for name in self.names or ()):
            report.outcome, report.longrepr = "passed", None

    # This comes after -k, -m and every plugin that selects or orders cases.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: "Session") -> None:
        wanted: List["Item"] = []
        others: List["Item"] = []
        for item in session.items:
            (wanted if self.wants(item.nodeid) else others).append(item)
        session.items[:] = wanted
        if others:
            self.may_run_nothing = True
            self.config.hook.pytest_deselected(items=others)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: "Session") -> None:
        if self.may_run_nothing and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK


class Pruner:
    """Saves a batch from making cases of the functions that it does not run.

    That is most of the time of a collection. Every file is still imported, since a test may depend
    on what another file does then.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.members: Dict[str, Set[str]] = {}  # the wanted ones of each file and class
        for name in names:
            file, _, rest = name.partition("::")
            *parents, function = [file] + rest.partition("[")[0].split("::")
            self.members.setdefault("::".join(parents), set()).add(function)
        self.is_plain: Dict[str, bool] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: Any, name: str, obj: object
    ) -> Optional[List[Any]]:
        parent = collector.nodeid
        wanted = self.members.get(parent, set())
        if name in wanted or not isinstance(obj, FunctionType):
            return None
        # A plugin may name a case otherwise than its function.
        if parent not in self.is_plain:
            self.is_plain[parent] = all(hasattr(collector.obj, member) for member in wanted)
        return [] if self.is_plain[parent] and collector.istestfunction(obj, name) else None


class Lister:
    def __init__(self, config: "Config", report: Report) -> None:
        self.config = config
        self.report = report
        self.files: List["CollectReport"] = []  # that skipped themselves, or failed
        self.left_out: List["Item"] = []

    def add(self, item: "Item", is_taken: bool) -> None:
        markers = sorted({marker.name for marker in item.iter_markers()} - PLAIN_MARKERS)
        tags = "".join("[{}]".format(marker) for marker in markers)
        self.report.write("case", name=name_of(self.config, item.nodeid), tags=tags, taken=is_taken)

    def pytest_collectreport(self, report: "CollectReport") -> None:
        if not report.passed:
            self.files.append(report)

    def pytest_deselected(self, items: Sequence["Item"]) -> None:
        if orders.get("wants_all"):
            self.left_out.extend(items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: "Session") -> None:
        # Without any case to run, pytest fails. Only a run of the whole command shows that.
        for file in self.files if session.items else ():
            self.report.write("case", name=name_of(self.config, file.nodeid), taken=True)
        for item in session.items:
            self.add(item, True)
        for item in self.left_out:
            self.add(item, False)
        del session.items[:]  # Printing them would only take time.

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: "Session") -> None:
        codes = pytest.ExitCode
        if session.exitstatus in (codes.OK, codes.NO_TESTS_COLLECTED) or (
            session.exitstatus == codes.TESTS_FAILED
            and self.config.getoption("continue_on_collection_errors")
        ):
            session.exitstatus = codes.OK
            self.report.write("end")


def place_of(directory: str, failure: Any) -> Record:
    """The innermost line of a traceback that is the project's own."""
    entries = getattr(getattr(failure, "reprtraceback", None), "reprentries", [])
    places = [getattr(entry, "reprfileloc", None) for entry in reversed(entries)]
    places.append(getattr(failure, "reprcrash", None))
    for place in (place for place in places if place):
        path = os.path.normpath(os.path.join(directory, str(place.path)))
        if not LIBRARY.search(path) and not LIBRARY.search(str(place.path)):
            return {"file": as_text(path), "line": place.lineno}
    return {}


def describe_failure(config: "Config", report: Any) -> Record:
    """The message and the place of a report that did not pass."""
    failure = report.longrepr
    if isinstance(failure, (tuple, list)):  # a skip
        reason = re.sub("^Skipped:? ?", "", failure[2])
        return {"message": as_text(reason), "file": as_text(failure[0]), "line": failure[1]}
    message = getattr(getattr(failure, "reprcrash", None), "message", None)
    if message is None:
        # pytest marks the lines that matter with an E. Earlier ones are of earlier exceptions.
        blocks = re.findall(r"(?m)(?:^E .*\n?)+", report.longreprtext) or [report.longreprtext]
        message = re.sub(r"(?m)^E +", "", blocks[-1]).rstrip()
    if hasattr(report, "context"):
        message = "{}\nin the subtest {}".format(message, report.head_line)
    elif report.when in ("setup", "teardown"):
        message = "error in {}: {}".format(report.when, message)
    place = place_of(str(config.invocation_params.dir), failure)
    file, line, _ = report.location or (None, None, None)
    if not place and file and line is not None:
        place = {"file": as_text(config.rootpath / file), "line": line + 1}
    return {"message": as_text(message), **place}


def judge(reports: Sequence[Any]) -> Tuple[str, List[Any]]:
    """The status of a case, and those of its reports that explain it."""
    retries = [i for i, report in enumerate(reports) if is_retry(report)]
    last_try = reports[retries[-1] + 1 :] if retries else reports
    failed = [report for report in last_try if report.failed]
    if failed:
        # xdist makes up such a report when a worker dies.
        return "crashed" if failed[-1].when == "???" else "failed", failed
    skipped = [report for report in last_try if report.skipped and not hasattr(report, "context")]
    if skipped:
        return "known_failure" if hasattr(skipped[0], "wasxfail") else "skipped", skipped
    if retries:
        return "flaky", [reports[retries[-1]]]
    has_run = any(report.when == "call" for report in reports)
    return "passed" if has_run else "not_run", []


def is_retry(report: Any) -> bool:
    """Plugins that try a case again have an outcome of their own for a failed try."""
    return report.outcome not in ("passed", "failed", "skipped")


class Reporter:
    """Tells when each case starts and how it ends. Under xdist, it works in the controller."""

    def __init__(self, config: "Config", report: Report) -> None:
        self.config = config
        self.report = report
        self.session: Optional["Session"] = None
        self.collected: List[str] = []
        self.told: Set[str] = set()
        # The reports of each case that is running, and what made pytest stop early.
        self.running: Dict[str, List[Any]] = {}
        self.stop: Optional[BaseException] = None
        self.failures = 0

    def start(self, node_id: str) -> None:
        if node_id not in self.running:
            self.running[node_id] = []
            self.report.write("start", name=name_of(self.config, node_id))

    def finish(self, node_id: str, stop: Optional[str] = None) -> None:
        reports = self.running.pop(node_id)
        status, causes = judge(reports)
        remarks = [describe_failure(self.config, report) for report in causes]
        result: Record = {"seconds": sum(getattr(report, "duration", 0) for report in reports)}
        if stop or status == "not_run":
            status = "failed" if stop else status
            remarks.append({"message": stop or "pytest set it up, but did not call it"})
        if remarks:
            result["remarks"] = remarks
        if status == "known_failure":
            result["reason"] = as_text(re.sub("^reason: ", "", causes[0].wasxfail) or "xfail")
        output = [report.longreprtext + "\n" for report in causes if not report.skipped]
        for title, text in reports[-1].sections if reports else ():
            output.append("----- {} -----\n{}\n".format(title, text.rstrip("\n")))
        if output:
            result["output"] = as_text("".join(output), OUTPUT_LIMIT)
        properties = getattr(reports[-1], "user_properties", None) if reports else None
        if properties:
            result["properties"] = {as_text(pair[0]): as_text(pair[-1]) for pair in properties}
        self.told.add(node_id)
        self.report.write("result", name=name_of(self.config, node_id), status=status, **result)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: "Session") -> None:
        self.session = session

    def pytest_collectreport(self, report: "CollectReport") -> None:
        self.failures += report.failed
        if not report.passed and report.nodeid not in self.told:
            self.start(report.nodeid)
            self.running[report.nodeid].append(report)
            self.finish(report.nodeid)

    def pytest_collection_finish(self, session: "Session") -> None:
        self.pytest_xdist_node_collection_finished([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self.collected = list(ids)
        self.report.write("collected", count=len(ids))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.start(nodeid)

    # Other plugins may still change a report's outcome in this hook.
    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: "TestReport") -> None:
        self.failures += report.failed
        self.start(report.nodeid)
        self.running[report.nodeid].append(report)
        if str(report.when) == "???" and report.failed:
            self.finish(report.nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        reports = self.running.get(nodeid, [])
        steps = [report for report in reports if report.when != "teardown" or is_retry(report)]
        if steps and not is_retry(steps[-1]):
            self.finish(nodeid)

    def pytest_keyboard_interrupt(self, excinfo: "ExceptionInfo[BaseException]") -> None:
        self.stop = excinfo.value

    def pytest_internalerror(self, excinfo: "ExceptionInfo[BaseException]") -> None:
        self.stop = excinfo.value

    def describe_stop(self, session: "Session") -> Optional[str]:
        """Why the session ended early, unless the results of its cases explain that."""
        if isinstance(self.stop, pytest.exit.Exception):
            return as_text("pytest.exit() was called: {}".format(self.stop.msg))
        if self.stop and not (isinstance(self.stop, KeyboardInterrupt) and self.failures):
            return as_text("pytest stopped with {!r}".format(self.stop))
        if session.testsfailed > self.failures:
            return "a plugin failed the session, as pytest-cov does for too little coverage"
        return None

    def pytest_unconfigure(self) -> None:
        session = self.session
        if not session or session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            self.report.write("refused")
            return
        if type(self.stop) is KeyboardInterrupt:
            return  # The case that it interrupted stays open.
        stop = self.describe_stop(session)
        outside = None if self.running else stop
        for node_id in list(self.running):
            self.finish(node_id, stop or "pytest ended in the middle of this case")
        left = [node_id for node_id in self.collected if node_id not in self.told]
        reason = as_text(stop or session.shouldfail or self.stop or "pytest did not run it")
        has_run_any = len(left) < len(self.collected)
        is_resumable = bool(orders.get("may_resume")) and self.failures > 0 and has_run_any
        for node_id in () if is_resumable else left:
            name = name_of(self.config, node_id)
            remarks = [{"message": "not run: " + reason}]
            self.report.write("result", name=name, status="not_run", remarks=remarks)
        self.report.write(
            "end",
            failure=outside,
            gave_up=is_resumable and bool(left),
            is_empty=session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED,
        )


def drop_reports(options: object) -> None:
    """For a process that runs only a part of the session. pytest also empties its --basetemp."""
    for name in REPORT_OPTIONS + ("basetemp",):
        if getattr(options, name, None):
            setattr(options, name, [] if name == "cov_source" else None)


def lock(descriptor: int) -> None:
    """Waits until no other process holds the file. Closing it lets go."""
    if sys.platform == "win32":
        import msvcrt

        # A lock there keeps out readers too, so it is on a byte past the file's end.
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)


def share_last_failures(cache: Any, at_start: Set[str]) -> None:
    """Has a batch save only its own changes to what --last-failed reads, and so undo no other's."""
    save = cache.set

    def save_changes(key: str, value: Any) -> None:
        if key != "cache/lastfailed":
            save(key, value)
            return
        with open(__file__, "rb+") as shared:
            lock(shared.fileno())
            kept = set(cache.get(key, {})) - (at_start - set(value))
            save(key, dict.fromkeys(sorted(kept | (set(value) - at_start)), True))

    cache.set = save_changes


def describe_session(config: "Config") -> Record:
    return {
        "root": as_text(config.rootpath),
        "way_to_root": as_text(os.path.relpath(config.rootpath, config.invocation_params.dir)),
        "targets": [as_text(word) for word in config.option.file_or_dir or ()],
        "interpreter": as_text(sys.executable),
        "script": as_text(sys.argv[0]),
        "has_workers": config.getoption("dist", "no") != "no" and bool(config.getoption("tx", [])),
        "writes_report": any(config.getoption(name, None) for name in REPORT_OPTIONS),
    }


# pytest-cov starts in this hook.
@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: "Config") -> Generator[None, None, None]:
    if orders.get("is_part"):
        drop_reports(early_config.known_args_namespace)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: "Config") -> None:
    # xdist has noted the path for its workers by now.
    sys.path[:] = [path for path in sys.path if path.replace(os.sep, "/") != HOME]
    if sessions:
        return  # A test runs a pytest of its own in this process.
    sessions.append(config)
    if not own_report and not orders:
        return
    # pytest-randomly would draw another seed in each process.
    if config.getoption("randomly_seed", None) == "default" and "seed" in orders:
        config.option.randomly_seed = orders["seed"]
    if own_report:
        own_report.write("session", **describe_session(config))
    if orders.get("is_part"):
        drop_reports(config.option)
    if "cases" in orders or "positive" in orders:
        config.pluginmanager.register(Selector(config, orders))
    # The cases were chosen by the last failures as they were before any batch had changed them.
    if "cases" in orders:
        config.option.lf = False
    # pytest refuses a node id that it does not find.
    if "cases" in orders and not any("::" in str(argument) for argument in config.args):
        config.pluginmanager.register(Pruner(orders["cases"]))
    if own_report and orders.get("lists"):
        gc.disable()  # It would take a fifth of the time, and find little to free.
        config.option.collectonly = True
        config.option.log_file = os.devnull
        config.option.cacheclear = False
        config.pluginmanager.register(Lister(config, own_report))
    elif own_report:
        config.pluginmanager.register(Reporter(config, own_report))


def pytest_sessionstart(session: "Session") -> None:
    config = session.config
    if not own_report or config is not sessions[0]:
        return
    seed = config.getoption("randomly_seed", None)
    if isinstance(seed, int):
        own_report.write("seed", value=seed)
    if orders.get("lists") and hasattr(config, "cache"):
        setattr(config.cache, "set", lambda key, value: None)
    last_failures = getattr(config.pluginmanager.get_plugin("lfplugin"), "lastfailed", None)
    if "cases" in orders and last_failures is not None:
        share_last_failures(config.cache, set(last_failures))
    # rtest ends a case that hangs with this signal. xdist's controller runs no case.
    if sys.platform != "win32" and orders and not config.pluginmanager.has_plugin("dsession"):
        faulthandler.register(signal.SIGTERM, own_report.file, chain=True)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: "Config") -> None:
    """xdist's workers get the orders too, and remove them in turn."""
    if orders and config is sessions[0]:
        os.environ.update({name: value for name, value in settings.items() if name != REPORT})


settings = take_environment()
if not hasattr(pytest, "Cache"):  # which 6.2 added
    settings.clear()
orders = read_records(settings[ORDERS])[0] if ORDERS in settings else {}
sessions: List["Config"] = []
report_path = settings.get(REPORT)
if TESTS in settings and not orders:
    report_path = find_own_report(settings[TESTS])
own_report = Report(report_path) if report_path else None
if own_report:
    own_report.write("loaded")
# Such a listing only looks, and must leave no file. That of a run saves its batches some work.
if orders.get("wants_all"):
    sys.dont_write_bytecode = True
