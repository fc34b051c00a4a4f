// The jobs as a grid. Two tags are its axes, and the others tell apart the jobs of one cell.

/**
 * @param {TestReport} report
 * @param {(job: Job) => void} onChoice
 */
function showMatrix(report, onChoice) {
    if (report.jobs.length < 2) return;
    const [rowAxis, columnAxis] = chooseAxes(report);
    const keys = [...report.axes, ""];
    const labels = keys.map(key => key || "(none)");
    const draw = () => drawGrid(report, keys[rows.selectedIndex], keys[columns.selectedIndex], onChoice);
    const rows = fillSelect(byId("row-axis"), labels, keys.indexOf(rowAxis), draw);
    const columns = fillSelect(byId("column-axis"), labels, keys.indexOf(columnAxis), draw);
    byId("axes").hidden = report.axes.length === 0;
    draw();
    showSection("matrix");
}

/**
 * The pair of tags that spreads the jobs over the most cells, and of those the smallest grid.
 * @param {TestReport} report
 */
function chooseAxes({jobs, axes}) {
    const MOST_COLUMNS = 8;
    const sizes = new Map(axes.map(key => [key, tagValues(jobs, key).length]));
    let best = {pair: ["", ""], filled: 0, area: 0};
    for (const [row, height] of sizes) {
        for (const [column, width] of new Map([["", 1], ...sizes])) {
            if (row === column || width > Math.min(height, MOST_COLUMNS)) continue;
            const filled = groupBy(jobs, job => describeTags(job, [row, column])).length;
            const area = height * width;
            if (filled > best.filled || (filled === best.filled && area < best.area))
                best = {pair: [row, column], filled, area};
        }
    }
    return best.pair;
}

/**
 * @param {TestReport} report
 * @param {string} rowAxis  "" for a single row
 * @param {string} columnAxis
 * @param {(job: Job) => void} onChoice
 */
function drawGrid(report, rowAxis, columnAxis, onChoice) {
    const columns = tagValues(report.jobs, columnAxis);
    const otherAxes = report.axes.filter(key => key !== rowAxis && key !== columnAxis);
    /** @type {(scope: string, axis: string, value: string) => HTMLElement} */
    const makeHeader = (scope, axis, value) =>
        Object.assign(make("th", "", axis && (value || `no ${axis}`)), {scope});
    const head = make("tr", "", make("td", "quiet", [rowAxis, columnAxis].filter(Boolean).join(" \\ ")),
        ...columns.map(value => makeHeader("col", columnAxis, value)));
    const rows = tagValues(report.jobs, rowAxis).map(row => {
        const inRow = report.jobs.filter(job => (job.tags[rowAxis] ?? "") === row);
        const cells = columns.map(column => {
            const jobs = inRow.filter(job => (job.tags[columnAxis] ?? "") === column);
            const telling = tellingKeys(jobs, otherAxes);
            return make("td", "", make("div", "cell", ...jobs.map(job => {
                const label = jobs.length > 1 && (describeTags(job, telling) || job.source);
                return makeJobButton(job, label, onChoice);
            })));
        });
        return make("tr", "", makeHeader("row", rowAxis, row), ...cells);
    });
    byId("grid").replaceChildren(make("thead", "", head), make("tbody", "", ...rows));
}

/**
 * @param {Job} job
 * @param {Child} label
 * @param {(job: Job) => void} onChoice
 */
function makeJobButton(job, label, onChoice) {
    const failed = job.results.filter(result => result.detail.verdict === "failed").length;
    const outcome = failed > 0 ? `${formatCount(failed)} failed` : job.verdict;
    const button = makeButton(`job ${job.verdict}`, () => onChoice(job),
        make("span", `status ${job.verdict}`, outcome), label && make("span", "quiet", " ", label));
    button.title = `${describeTags(job, Object.keys(job.tags)) || job.name}: ${outcome}`;
    return button;
}
