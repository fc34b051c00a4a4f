// Reads what src/report/html.c wrote.

/**
 * @typedef {{name: string, word: string, count: number}} Status
 * @typedef {{verdict: string, warning?: boolean, message: string}} Notice
 * @typedef {{status: string, seconds?: number, message?: string, output?: string,
 *            worker?: number, started?: number}} Attempt
 * @typedef {{text: string, job?: number, position?: number}} Change  `position` is among the job's results
 *
 * @typedef {object} Job
 * @property {string} verdict  or "missing"
 * @property {string} [source]
 * @property {number} started  in seconds since 1970; 0 if unknown
 * @property {number} seconds  0 if unknown
 * @property {string[]} sets
 * @property {Record<string, string>} tags
 * @property {{reason: string, cases: number}[]} excluded
 * @property {string} name  added here, as is what follows: what tells it from the other jobs
 * @property {string} id  what names it in an address, and does not depend on the other jobs
 * @property {string} label  the name, short enough for the window
 * @property {Result[]} results
 * @property {Process[]} processes  none in an imported file
 * @property {boolean} [lacksBaseline]
 *
 * @typedef {object} Process
 * @property {Job} job
 * @property {string} program
 * @property {string} kind  one of PROCESS_KINDS, or "recheck"
 * @property {number} worker
 * @property {number} started
 * @property {number} seconds
 * @property {number} startUp  until its first case began; 0 if unknown
 * @property {number} caseSeconds
 *
 * @typedef {object} Frame
 * @property {string} name  the function, shortened
 * @property {string} [function]
 * @property {string} [file]
 * @property {number} line  0 if unknown
 * @property {string} [module]
 * @property {boolean} [own]  it is the project's code
 *
 * Threads with one stack: how many, in how many processes, and the ids of the first.
 * @typedef {[stack: number, threads: number, processes: number, thread: number, process: number]} ThreadRow
 * @typedef {{frames: Frame[], count: number, processes: number, thread: number, process: number}} Threads
 * @typedef {{kernels: Frame[], threads: Threads[]}} Stacks  the first of `threads` is the one that matters
 *
 * @typedef {{job: number, kind: string, reason: string}} Omission  why a job did not run a case
 * @typedef {{omissions: Omission[], cases: [program: string, name: string][]}} UnrunCases
 *
 * @typedef {object} Detail
 * @property {string} verdict
 * @property {number} [signature]  equal for failures with one cause, as src/report/causes.c decides
 * @property {boolean} [is_place]  that cause is a place in the project's code, such as that of a crash
 * @property {ThreadRow[]} [threads]
 * @property {number} [kernels]  the number of a stack
 * @property {string} [message]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [reason]
 * @property {string} [culprit]
 * @property {string} [cause]  why a flaky result is excused
 * @property {string} [log]
 * @property {string} [reproduce]
 * @property {string} [replay]
 * @property {string} [output]
 * @property {number} [gpu_memory]  in MiB
 * @property {number} [rounds]
 * @property {number} [failed_rounds]
 * @property {boolean} [refused]
 * @property {number} [reused]  when the pass was that it stands for, in seconds since 1970
 * @property {Record<string, string>} [properties]
 * @property {Attempt[]} [attempts]
 *
 * @typedef {object} Result
 * @property {Job} job
 * @property {string} run
 * @property {string} program
 * @property {string} name
 * @property {string} type
 * @property {string} value
 * @property {string} tags  as "[gpu][large]"
 * @property {string} device
 * @property {Status} status
 * @property {number} [seconds]  of its last attempt, if that was measured
 * @property {number} worker  from 1; 0 if it ran on none
 * @property {number} started  in seconds into the job
 * @property {Detail} detail
 * @property {string} [change]  the key of its kind of change since the baseline
 * @property {Stacks} [stacks]
 * @property {Omission[]} [omissions]  only in the stand-in for a case that ran nowhere
 * @property {Result} [culprit]
 * @property {Result[]} [followers]  those that name it as their culprit
 *
 * @typedef {object} TestReport
 * @property {string} version
 * @property {string} verdict
 * @property {number} seconds
 * @property {number} reused  how many of the passes
 * @property {Status[]} statuses
 * @property {string} [pattern]
 * @property {Notice[]} notices
 * @property {{key: string, title: string, items: Change[]}[]} [changes]  since the baseline
 * @property {string} [shared_baseline]  the one file that jobs with other tags were compared with
 * @property {{caveat?: string, groups: {reasons: string, parts: UnrunCases[]}[]}} [ran_nowhere]
 * @property {Job[]} jobs
 * @property {string[]} axes  added here: the tags on which jobs differ
 * @property {Result[]} results  added here
 *
 * A text on its first use, and after that its number.
 * @typedef {string | number} Word
 * @typedef {[program: Word, name: Word, type: Word, value: Word, tags: Word, device: Word, status: number,
 *            seconds: number | null, worker: number, started: number, detail?: Detail]} Row
 * @typedef {[program: Word, kind: number, worker: number, started: number, seconds: number,
 *            startUp: number, caseSeconds: number, isRecheck: number]} ProcessRow
 * A block's `frames` and `stacks` continue two tables, in which a number is a position.
 * @typedef {{job: number, run: string, rows?: Row[], processes?: ProcessRow[],
 *            frames?: Frame[], stacks?: number[][]}} Block
 */

/** @type {Detail} */
const NO_DETAIL = {verdict: "passed"};
const PROCESS_KINDS = ["tests", "listing", "experiment"];

/** @returns {TestReport} */
function readReport() {
    /** @type {TestReport} */
    const report = JSON.parse(byId("overview-data").textContent ?? "");
    for (const job of report.jobs) {
        // A tag may be called "constructor".
        Object.setPrototypeOf(job.tags, null);
        job.results = [];
        job.processes = [];
    }
    report.results = [];
    report.axes = findAxes(report.jobs);
    nameJobs(report);
    identifyJobs(report.jobs);
    readBlocks(report);
    markChanges(report);
    report.jobs.forEach(linkCulprits);
    return report;
}

/** @param {TestReport} report */
function readBlocks(report) {
    /** @type {Block[]} */
    const blocks = JSON.parse(byId("results-data").textContent ?? "");
    const texts = [""];
    /** @param {Word} word */
    const text = word => (typeof word === "number" ? texts[word] : (texts.push(word), word));
    const frames = blocks.flatMap(block => block.frames ?? []);
    const stacks = blocks.flatMap(block => block.stacks ?? []).map(stack => stack.map(number => frames[number]));
    for (const block of blocks) {
        const job = report.jobs[block.job];
        for (const row of block.rows ?? []) {
            const result = {
                job,
                run: block.run,
                program: text(row[0]),
                name: text(row[1]),
                type: text(row[2]),
                value: text(row[3]),
                tags: text(row[4]),
                device: text(row[5]),
                status: report.statuses[row[6]],
                seconds: row[7] ?? undefined,
                worker: row[8],
                started: row[9],
                detail: row[10] ?? NO_DETAIL,
                stacks: row[10] && readStacks(row[10], stacks),
            };
            job.results.push(result);
            report.results.push(result);
        }
        for (const [program, kind, worker, started, seconds, startUp, caseSeconds, isRecheck] of block.processes ?? [])
            job.processes.push({job, program: text(program), kind: isRecheck ? "recheck" : PROCESS_KINDS[kind],
                worker, started, seconds, startUp, caseSeconds});
    }
}

/**
 * @param {Detail} detail
 * @param {Frame[][]} stacks
 * @returns {Stacks | undefined}
 */
function readStacks({threads, kernels = 0}, stacks) {
    return threads && {
        kernels: stacks[kernels],
        threads: threads.map(
            ([stack, count, processes, thread, process]) => ({frames: stacks[stack], count, processes, thread, process})),
    };
}

/** @param {TestReport} report */
function markChanges(report) {
    for (const {key, items} of report.changes ?? []) {
        for (const change of items) {
            const result = resultOfChange(report, change);
            if (result) result.change = key;
            if (key === "jobs_without_baseline") report.jobs[change.job ?? 0].lacksBaseline = true;
        }
    }
}

/**
 * @param {TestReport} report
 * @param {Change} change
 * @returns {Result | undefined}
 */
function resultOfChange(report, {job = -1, position = -1}) {
    return report.jobs[job]?.results[position];
}

/** @param {Job} job */
function linkCulprits(job) {
    const followers = job.results.filter(result => result.detail.culprit);
    if (followers.length === 0) return;
    const unpassed = new Map(job.results.filter(result => result.status.name !== "passed")
        .map(result => [`${result.run}\n${result.program}\n${result.name}`, result]));
    for (const follower of followers) {
        follower.culprit = unpassed.get(`${follower.run}\n${follower.program}\n${follower.detail.culprit}`);
        if (follower.culprit === follower) follower.culprit = undefined; // its twin
        if (follower.culprit) (follower.culprit.followers ??= []).push(follower);
    }
}

/** @param {{program: string, name: string}} result */
function titleOf(result) {
    return result.name === result.program ? result.name : `${result.program}: ${result.name}`;
}

/**
 * The class that gives a result its colour.
 * @param {Result} result
 */
function toneOf(result) {
    return result.detail.refused ? "failed" : result.status.name;
}

/**
 * Whether the result keeps the verdict from being "passed".
 * @param {Result} result
 */
function isFailure(result) {
    return result.detail.verdict !== "passed";
}

/**
 * Whether it was shown to fail only after its culprit. A failure with a culprit only may be a victim.
 * @param {Result} result
 */
function isVictim(result) {
    return result.detail.cause === "victim";
}

/**
 * The measured time of all its attempts.
 * @param {Result} result
 */
function totalSeconds({seconds = 0, detail}) {
    return detail.attempts?.reduce((sum, attempt) => sum + (attempt.seconds ?? 0), seconds) ?? seconds;
}

/**
 * @param {TestReport} report
 * @param {Attempt} attempt
 */
function wordOf(report, attempt) {
    return report.statuses.find(status => status.name === attempt.status)?.word ?? attempt.status;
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
