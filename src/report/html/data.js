// Reads what src/report/html.c wrote.

/**
 * @typedef {{name: string, word: string, count: number}} Status
 * @typedef {{verdict: string, warning?: boolean, message: string}} Notice
 * @typedef {{status: string, seconds: number, message?: string, output?: string}} Attempt
 *
 * @typedef {object} Job
 * @property {string} verdict  or "missing"
 * @property {string} [source]
 * @property {number} started  in seconds since 1970; 0 if unknown
 * @property {number} seconds
 * @property {string[]} sets
 * @property {Record<string, string>} tags
 * @property {{reason: string, cases: number}[]} excluded
 * @property {number[]} [new_failures]  positions among its results
 * @property {string} name  added here: what tells it from the other jobs
 * @property {Result[]} results  added here
 *
 * @typedef {object} Detail
 * @property {string} verdict
 * @property {string} [message]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [reason]
 * @property {string} [culprit]
 * @property {string} [cause]  why a flaky result is excused
 * @property {string} [log]
 * @property {string} [reproduce]
 * @property {string} [output]
 * @property {number} [gpu_memory]  in MiB
 * @property {boolean} [refused]
 * @property {Attempt[]} [attempts]
 *
 * @typedef {object} Result
 * @property {Job} job
 * @property {string} run
 * @property {string} program
 * @property {string} name
 * @property {string} type
 * @property {string} device
 * @property {Status} status
 * @property {number} seconds
 * @property {number} worker  from 1; 0 if it ran on none
 * @property {number} started  in seconds into the job
 * @property {Detail} detail
 * @property {boolean} [isNew]  a failure that the baseline does not have
 *
 * @typedef {object} TestReport
 * @property {string} version
 * @property {string} verdict
 * @property {number} seconds
 * @property {Status[]} statuses
 * @property {string} [pattern]
 * @property {Notice[]} notices
 * @property {{key: string, title: string, cases: string[]}[]} [changes]  since the baseline
 * @property {Job[]} jobs
 * @property {string[]} axes  added here: the tags on which jobs differ
 * @property {Result[]} results  added here
 *
 * A text on its first use, and after that its number.
 * @typedef {string | number} Word
 * @typedef {[program: Word, name: Word, type: Word, device: Word, status: number, seconds: number,
 *            worker: number, started: number, detail?: Detail]} Row
 * @typedef {{job: number, run: string, rows: Row[]}} Block
 */

/** @type {Detail} */
const NO_DETAIL = {verdict: "passed"};

/** @returns {TestReport} */
function readReport() {
    /** @type {TestReport} */
    const report = JSON.parse(byId("overview-data").textContent ?? "");
    const keys = new Set(report.jobs.flatMap(job => Object.keys(job.tags)));
    for (const job of report.jobs) {
        // A tag may be called "constructor".
        Object.setPrototypeOf(job.tags, null);
        job.results = [];
    }
    report.axes = [...keys].filter(key => isAxis(report.jobs, key));
    const telling = tellingKeys(report.jobs, report.axes);
    report.jobs.forEach((job, index) => {
        job.name = describeTags(job, telling) || job.source || `job ${index + 1}`;
    });
    for (const twins of groupBy(report.jobs, job => job.name).filter(jobs => jobs.length > 1))
        twins.forEach((job, index) => (job.name += ` (${job.source ?? index + 1})`));
    report.results = readResults(report);
    for (const job of report.jobs)
        for (const position of job.new_failures ?? []) job.results[position].isNew = true;
    return report;
}

/**
 * A missing job has only the tags that were expected of it, not the detected ones.
 * @param {Job[]} jobs
 * @param {string} key
 */
function isAxis(jobs, key) {
    return tagValues(jobs.filter(job => job.verdict !== "missing" || key in job.tags), key).length > 1;
}

/**
 * Leaves out the keys that are not needed to tell the jobs apart, such as cxx_family beside cxx.
 * @param {Job[]} jobs
 * @param {string[]} keys
 */
function tellingKeys(jobs, keys) {
    /** @param {string[]} some */
    const kinds = some => new Set(jobs.map(job => describeTags(job, some))).size;
    let kept = keys;
    for (const key of [...keys].reverse().sort((a, b) => kinds([a]) - kinds([b]))) {
        const others = kept.filter(other => other !== key);
        if (kinds(others) === kinds(keys)) kept = others;
    }
    return kept;
}

/** @param {TestReport} report */
function readResults(report) {
    /** @type {Block[]} */
    const blocks = JSON.parse(byId("results-data").textContent ?? "");
    const texts = [""];
    /** @param {Word} word */
    const text = word => (typeof word === "number" ? texts[word] : (texts.push(word), word));
    /** @type {Result[]} */
    const results = [];
    for (const block of blocks) {
        const job = report.jobs[block.job];
        for (const row of block.rows) {
            const result = {
                job,
                run: block.run,
                program: text(row[0]),
                name: text(row[1]),
                type: text(row[2]),
                device: text(row[3]),
                status: report.statuses[row[4]],
                seconds: row[5],
                worker: row[6],
                started: row[7],
                detail: row[8] ?? NO_DETAIL,
            };
            job.results.push(result);
            results.push(result);
        }
    }
    return results;
}

/**
 * In natural order. "" stands for jobs without the tag.
 * @param {Job[]} jobs
 * @param {string} key
 */
function tagValues(jobs, key) {
    const values = [...new Set(jobs.map(job => job.tags[key] ?? ""))];
    return values.sort((a, b) => a.localeCompare(b, "en", {numeric: true}));
}

/**
 * @param {Job} job
 * @param {string[]} keys
 */
function describeTags(job, keys) {
    return keys.filter(key => key in job.tags).map(key => `${key}=${job.tags[key]}`).join(" ");
}

/**
 * Whether the result keeps the verdict from being "passed".
 * @param {Result} result
 */
function isFailure(result) {
    return result.detail.verdict !== "passed";
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} keyOf
 * @returns {T[][]} in the order of their first items
 */
function groupBy(items, keyOf) {
    /** @type {Map<unknown, T[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        const group = groups.get(key);
        if (group) group.push(item);
        else groups.set(key, [item]);
    }
    return [...groups.values()];
}
