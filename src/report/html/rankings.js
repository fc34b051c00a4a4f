// The tests that took the most time, and the most GPU memory.

/** @param {TestReport} report */
function showRankings(report) {
    showRanking(report, "slowest", result => result.seconds);
    showRanking(report, "hungriest", result => result.detail.gpu_memory ?? 0, formatMemory);
}

/**
 * @param {TestReport} report
 * @param {string} section
 * @param {(result: Result) => number} amountOf
 * @param {(amount: number) => string} [format]  for an amount that a result's line does not show
 */
function showRanking(report, section, amountOf, format) {
    const COUNT = 10;
    /** @type {Result[]} */
    let top = [];
    for (const result of report.results) {
        if (amountOf(result) <= (top.length < COUNT ? 0 : amountOf(top[COUNT - 1]))) continue;
        // A test counts once, where it took most; else one test of a matrix would fill the list.
        const twin = top.find(each => each.name === result.name && each.program === result.program);
        if (twin && amountOf(twin) >= amountOf(result)) continue;
        top = [...top.filter(each => each !== twin), result]
            .sort((a, b) => amountOf(b) - amountOf(a)).slice(0, COUNT);
    }
    if (top.length === 0) return;
    showSection(section, makePagedList(top, COUNT, result => {
        const bar = make("span", "");
        bar.style.width = formatPercent(amountOf(result) / amountOf(top[0]));
        const amount = format && make("span", "amount", format(amountOf(result)));
        return makeResult(report, [result], {extras: [make("span", "gauge", bar), amount]});
    }));
}
