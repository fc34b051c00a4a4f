// The failures, and those that were excused. A test is listed once for each cause, whatever its jobs.

const FIRST_FAILURES = 20;

/**
 * @param {TestReport} report
 * @returns {() => Result | undefined} to call once all that is above them is there: see fitFirstScreen
 */
function showFailures(report) {
    const groups = groupFailures(report.results.filter(isFailure))
        .sort((a, b) => rankFailure(a) - rankFailure(b) || b.length - a.length);
    if (groups.length === 0) return () => undefined;
    const list = makeGroupList(report, "failures", groups, FIRST_FAILURES);
    showSection("failures", list);
    return () => fitFirstScreen(list, groups);
}

/**
 * New failures come first, and what is usually the consequence of another failure comes last.
 * @param {Result[]} group
 */
function rankFailure([first]) {
    if (isVictim(first) || first.detail.verdict !== "failed") return 6;
    const age = first.change === "new_failures" ? 0 : first.change === "old_failures" ? 2 : 1;
    return 2 * age + (first.culprit ? 1 : 0);
}

/**
 * Every failure's reason and one command matter more than one failure's detail. So the first is open
 * only if the others still fit the window. Else it shows its command, and lines close up if need be.
 * @param {ReturnType<typeof makeGroupList>} list
 * @param {Result[][]} groups
 * @returns {Result | undefined} the one that has room, for the address to open
 */
function fitFirstScreen(list, groups) {
    const fits = () => list.getBoundingClientRect().bottom + scrollY <= innerHeight;
    const first = /** @type {Entry} */ (list.reach(0));
    first.show(groups[0][0]);
    const hasRoom = groups.length === 1 || fits();
    first.open = false;
    if (hasRoom) return groups[0][0];
    const index = groups.slice(0, FIRST_FAILURES).findIndex(([result]) => result.detail.reproduce);
    const {replay, reproduce = ""} = groups[index]?.[0].detail ?? NO_DETAIL;
    if (index >= 0)
        list.reach(index).after(make("dl", "lead",
            make("dt", "", replay ? "Replay" : "Reproduce"), make("dd", "", makeCommand(replay ?? reproduce))));
    list.classList.toggle("dense", !fits());
    return undefined;
}

/** @param {TestReport} report */
function showExcused(report) {
    // A case that is flaky by itself is the one that needs a reader.
    /** @param {Result[]} group */
    const rank = ([first]) => (isVictim(first) ? 2 : first.status.name === "known_failure" ? 3
        : first.detail.cause === "retry" ? 0 : 1);
    const groups = groupFailures(report.results.filter(
        result => !isFailure(result) && ["flaky", "known_failure"].includes(result.status.name)));
    if (groups.length > 0)
        showSection("excused", describeCauses(report),
            makeGroupList(report, "excused", groups.sort((a, b) => rank(a) - rank(b)), 10));
}

/** @param {TestReport} report */
function describeCauses(report) {
    const parts = groupBy(report.results.filter(result => result.detail.cause), result => result.detail.cause)
        .map(group => `${group[0].detail.cause} ${formatCount(group.length)}`);
    return parts.length > 0 && make("p", "quiet", `Flaky, by cause: ${parts.join(", ")}.`);
}

/**
 * A group starts with a job in which it is new.
 * @param {Result[]} results
 */
function groupFailures(results) {
    /** @param {Result} result */
    const rank = ({change}) => (change === "new_failures" ? 0 : change === "old_failures" ? 1 : 2);
    return groupBy(results, groupKeyOf).map(group => group.sort((a, b) => rank(a) - rank(b)));
}

/**
 * All victims of one culprit are one group, and so are all that crashed or hung at one place. Other
 * failures stay apart by test, since each has values of its own to show.
 * @param {Result} result
 */
function groupKeyOf(result) {
    const {signature, is_place: isPlace, reason, cause, culprit} = result.detail;
    if (isVictim(result)) return `victim ${result.program}: ${culprit}`;
    return [toneOf(result), signature, cause, reason, isPlace ? "" : titleOf(result)].join("\n");
}

/**
 * @param {TestReport} report
 * @param {string} section
 * @param {Result[][]} groups
 * @param {number} firstCount
 */
function makeGroupList(report, section, groups, firstCount) {
    return makeResultList(section, groups, firstCount,
        group => (isVictim(group[0]) ? makeVictims : countTests(group) > 1 ? makeSharedCause : makeResult)(report, group),
        (group, result) => group.includes(result));
}
