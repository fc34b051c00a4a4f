// One result, or one failure that several jobs share: a line that unfolds into all that is known.

/**
 * The class that gives a result its colour.
 * @param {Result} result
 */
function toneOf(result) {
    return result.detail.refused ? "failed" : result.status.name;
}

/** @param {Result} result */
function titleOf(result) {
    return result.name === result.program ? result.name : `${result.program}: ${result.name}`;
}

/**
 * @param {TestReport} report
 * @param {Result[]} results  of one test, at least one
 * @param {{isOpen?: boolean, extras?: Child[]}} [options]
 */
function makeResult(report, results, options = {}) {
    const {isOpen, extras = []} = options;
    const [result] = results;
    const jobs = new Set(results.map(each => each.job));
    const where = jobs.size > 1 ? formatCount(jobs.size, "job") : result.job.name;
    const summary = make("summary", "result",
        make("span", `status ${toneOf(result)}`, result.status.word),
        make("span", "title",
            result.name !== result.program && make("span", "quiet", `${result.program} `),
            make("span", "name", result.name),
            result.type && make("span", "quiet", ` ${result.type}`)),
        make("span", "aside", ...extras,
            results.some(each => each.isNew) && make("span", "badge", "new"),
            report.jobs.length > 1 && make("span", "where", where),
            results.length === 1 && make("span", "time", formatSeconds(result.seconds))),
        make("span", "gist", result.detail.message?.slice(0, 300)));
    return makeFold(summary, () => makeResultBody(report, results), isOpen);
}

/**
 * @param {TestReport} report
 * @param {Result[]} results
 */
function makeResultBody(report, results) {
    const body = make("div", "body", makeDetail(report, results[0]));
    if (results.length === 1) return body;
    const choices = results.map(result => {
        const choice = makeButton("chip", () => {
            for (const other of choices) other.setAttribute("aria-pressed", String(other === choice));
            body.lastElementChild?.replaceWith(makeDetail(report, result));
        }, report.jobs.length > 1 ? result.job.name : result.run);
        choice.setAttribute("aria-pressed", String(result === results[0]));
        return choice;
    });
    body.prepend(make("div", "controls choices", ...choices));
    return body;
}

/**
 * @param {TestReport} report
 * @param {Result} result
 */
function makeDetail(report, result) {
    const {detail} = result;
    const list = make("dl", "");
    /** @type {(label: string, content: Child) => void} */
    const add = (label, content) => {
        if (content) list.append(make("dt", "", label), make("dd", "", content));
    };
    add("Message", makeText(detail.message));
    add("Location", detail.file && make("code", "", detail.file, !!detail.line && `:${detail.line}`));
    add("Verdict", detail.refused && "An option of the run makes this a failure.");
    add("Declared", detail.reason);
    add("Cause", detail.cause);
    add("Failed after", detail.culprit);
    add("Output", makeText(detail.output));
    detail.attempts?.forEach((attempt, index) => {
        const word = report.statuses.find(status => status.name === attempt.status)?.word;
        add(`Attempt ${index + 1}`, make("div", "attempt",
            `${word} after ${formatSeconds(attempt.seconds)}`,
            makeText(attempt.message), makeText(attempt.output)));
    });
    add("Reproduce", detail.reproduce && makeCommand(detail.reproduce));
    add("Log", detail.log && make("code", "", detail.log));
    add("Run", [
        result.run,
        report.jobs.length > 1 && (describeTags(result.job, report.axes) || result.job.name),
        result.worker && `worker ${result.worker}`,
        result.device && `device ${result.device}`,
        formatSeconds(result.seconds),
        detail.gpu_memory && `${formatMemory(detail.gpu_memory)} of GPU memory`,
    ].filter(Boolean).join(" · "));
    return list;
}

/** @param {string | undefined} text */
function makeText(text) {
    if (!text) return undefined;
    const block = make("pre", "", text.trimEnd());
    // So that the keyboard can scroll it.
    if (text.length > 600 || text.split("\n").length > 15) block.tabIndex = 0;
    return block;
}

/** @param {string} command */
function makeCommand(command) {
    const text = make("pre", "", command);
    const copy = makeButton("chip", async () => {
        getSelection()?.selectAllChildren(text);
        try {
            await navigator.clipboard.writeText(command);
            copy.textContent = "Copied";
        } catch {
            // A page that came over plain HTTP has no clipboard.
            copy.textContent = "Selected";
        }
    }, "Copy");
    copy.addEventListener("blur", () => (copy.textContent = "Copy"));
    return make("div", "command", text, copy);
}
