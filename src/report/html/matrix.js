// The jobs as a grid. Two tags are its axes, and the others tell apart the jobs of one cell.

const NO_AXIS = "(none)";

/** @param {TestReport} report */
function showMatrix(report) {
    if (report.jobs.length < 2) return;
    const defaults = chooseAxes(report);
    const keys = [...report.axes, ""];
    const labels = keys.map(key => key || NO_AXIS);
    const record = () => choose("matrix", {rows: labels[rows.selectedIndex], columns: labels[columns.selectedIndex]});
    const rows = fillSelect(byId("row-axis"), labels, record);
    const columns = fillSelect(byId("column-axis"), labels, record);
    followChoices(["rows", "columns"], (...chosen) => {
        [rows.selectedIndex, columns.selectedIndex] = chosen.map(
            (label, axis) => (labels.includes(label) ? labels.indexOf(label) : keys.indexOf(defaults[axis])));
        drawGrid(report, keys[rows.selectedIndex], keys[columns.selectedIndex]);
    });
    byId("axes").hidden = report.axes.length === 0;
    showSection("matrix");
}

/**
 * Of the tags that say the most, the pair that spreads the jobs over the most cells, and of those
 * the smallest grid.
 * @param {TestReport} report
 */
function chooseAxes({jobs, axes}) {
    const MOST_COLUMNS = 8;
    const leastNoise = Math.min(...axes.map(key => noiseOf(jobs, key)));
    const sizes = new Map(axes.filter(key => noiseOf(jobs, key) === leastNoise)
        .map(key => [key, tagValues(jobs, key).length]));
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
 */
function drawGrid(report, rowAxis, columnAxis) {
    const [rows, columns] = [rowAxis, columnAxis].map(axis => tagValues(report.jobs, axis));
    const otherAxes = report.axes.filter(key => key !== rowAxis && key !== columnAxis);
    /** @type {(scope: string, axis: string, values: string[]) => HTMLElement[]} */
    const makeHeaders = (scope, axis, values) => shorten(values).map((text, index) =>
        Object.assign(make("th", "", axis && (text || `no ${axis}`)), {scope, title: values[index]}));
    const head = make("tr", "", make("td", "quiet", [rowAxis, columnAxis].filter(Boolean).join(" \\ ")),
        ...makeHeaders("col", columnAxis, columns));
    const body = makeHeaders("row", rowAxis, rows).map((header, index) => {
        const inRow = report.jobs.filter(job => (job.tags[rowAxis] ?? "") === rows[index]);
        return make("tr", "", header, ...columns.map(
            column => makeCell(inRow.filter(job => (job.tags[columnAxis] ?? "") === column), otherAxes)));
    });
    byId("grid").replaceChildren(make("thead", "", head), make("tbody", "", ...body));
}

/**
 * @param {Job[]} jobs
 * @param {string[]} otherAxes
 */
function makeCell(jobs, otherAxes) {
    const labels = labelJobs(jobs, tellingKeys(jobs, otherAxes));
    const tellApart = new Set(labels).size === jobs.length;
    return make("td", "", make("div", "cell",
        ...jobs.map((job, index) => makeJobButton(job, tellApart ? labels[index] : job.label))));
}

/**
 * @param {Job} job
 * @param {string} label
 */
function makeJobButton(job, label) {
    const failed = job.results.filter(result => result.detail.verdict === "failed").length;
    const outcome = failed > 0 ? `${formatCount(failed)} failed` : job.verdict;
    const duration = describeDuration(job);
    const button = makeButton(`job ${job.verdict}`,
        () => goTo("results", {job: job.id, timeline: "", search: "", status: ""}),
        make("span", `status ${job.verdict}`, outcome),
        label && make("span", "label quiet", label),
        job.lacksBaseline && make("span", "quiet", "without a baseline"),
        duration && make("span", "duration quiet", duration));
    button.title = `${describeTags(job, Object.keys(job.tags)) || job.name}: ${outcome}`;
    return button;
}
