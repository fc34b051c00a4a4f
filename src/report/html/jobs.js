// What tells the jobs apart: their tags, and the names that are made of those.

/** In characters. */
const LABEL_ROOM = IS_NARROW ? 32 : 48;

/** @param {Job[]} jobs */
function findAxes(jobs) {
    const keys = new Set(jobs.flatMap(job => Object.keys(job.tags)));
    // A missing job has only the tags that were expected of it, not the detected ones.
    return [...keys].filter(
        key => tagValues(jobs.filter(job => job.verdict !== "missing" || key in job.tags), key).length > 1);
}

/**
 * How little a tag says about what was tested: 2 for where the job ran, 1 for any other tag that
 * differs in every job, as a host's name or a build's number does, and else 0.
 * @param {Job[]} jobs
 * @param {string} key
 */
function noiseOf(jobs, key) {
    if (key === "runner") return 2;
    const values = jobs.filter(job => key in job.tags).map(job => job.tags[key]);
    return Number(values.length > 1 && new Set(values).size === values.length);
}

/**
 * Leaves out the keys that are not needed to tell the jobs apart, such as cxx_family beside cxx.
 * @param {Job[]} jobs
 * @param {string[]} keys
 */
function tellingKeys(jobs, keys) {
    /** @param {string[]} some */
    const kinds = some => new Set(jobs.map(job => describeTags(job, some))).size;
    const leastUsefulFirst = [...keys].reverse()
        .sort((a, b) => noiseOf(jobs, b) - noiseOf(jobs, a) || kinds([a]) - kinds([b]));
    let kept = keys;
    for (const key of leastUsefulFirst) {
        const others = kept.filter(other => other !== key);
        if (kinds(others) === kinds(keys)) kept = others;
    }
    return kept;
}

/** @param {TestReport} report */
function nameJobs({jobs, axes}) {
    const telling = tellingKeys(jobs, axes);
    const sources = shorten(jobs.map(job => job.source ?? ""));
    const labels = labelJobs(jobs, telling);
    jobs.forEach((job, index) => {
        job.name = describeTags(job, telling) || job.source || `job ${index + 1}`;
        job.label = labels[index] || sources[index] || job.name;
    });
    for (const twins of groupBy(jobs, job => job.name).filter(group => group.length > 1)) {
        const hasOwnFiles = new Set(twins.map(job => job.source)).size === twins.length;
        twins.forEach((job, index) => {
            const mark = ` (${(hasOwnFiles && sources[jobs.indexOf(job)]) || index + 1})`;
            job.name += mark;
            job.label += mark;
        });
    }
}

/**
 * An id has all the job's tags, since those that tell jobs apart in one report may not in the next.
 * Where the job ran, and its file, are part of it only if another job has the same tags.
 * @param {Job[]} jobs
 */
function identifyJobs(jobs) {
    /** @type {((job: Job) => string)[]} */
    const marks = [
        job => describeTags(job, ["runner"]),
        job => (job.source ? `(${job.source})` : ""),
        job => `(${jobs.indexOf(job) + 1})`,
    ];
    for (const job of jobs) job.id = describeTags(job, Object.keys(job.tags).filter(key => key !== "runner").sort());
    for (const markOf of marks) {
        const unclear = groupBy(jobs, job => job.id).filter(twins => twins.length > 1 || (!twins[0].id && jobs.length > 1));
        for (const job of unclear.flat()) job.id = `${job.id} ${markOf(job)}`.trim();
    }
}

/**
 * The jobs that an id may mean. It can come from another report, where it had more marks or fewer,
 * or be a job's name that someone typed. A missing job has only the tags that were expected of it.
 * @param {TestReport} report
 * @param {string} id
 */
function jobsCalled({jobs}, id) {
    if (!id) return [];
    /** @param {Job} job */
    const partsOf = job => Object.entries(job.tags).map(([key, value]) => ` ${key}=${value} `);
    /** @param {Job} job */
    const hasTagsOf = job => partsOf(job).every(part => part.startsWith(" runner=") || ` ${id} `.includes(part));
    /** @param {Job} job */
    const hasNoMore = job =>
        ![...partsOf(job), ` (${job.source}) `].reduce((rest, part) => rest.replace(part, " "), ` ${id} `).trim();
    /** @type {((job: Job) => boolean)[]} */
    const tests = [
        job => job.id === id,
        job => hasTagsOf(job) && (hasNoMore(job) || job.verdict === "missing"),
        job => job.name === id,
    ];
    return tests.map(test => jobs.filter(test)).find(found => found.length > 0) ?? [];
}

/**
 * @param {TestReport} report
 * @param {string} id
 */
function findJob(report, id) {
    const jobs = jobsCalled(report, id);
    return jobs.length === 1 ? jobs[0] : undefined;
}

/**
 * Why an address that names this job shows nothing of it; "" if it does.
 * @param {TestReport} report
 * @param {string} id
 */
function describeAbsence(report, id) {
    const jobs = jobsCalled(report, id);
    if (id && jobs.length === 0) return `The job ${id} is not in this report.`;
    if (jobs.length > 1) return `The link does not say which of the ${jobs.length} jobs with ${id} it means.`;
    return jobs[0]?.verdict === "missing" ? `The job ${id} is missing: it was expected, but left no journal.` : "";
}

/**
 * Each job's tags, without their keys if those take too much room.
 * @param {Job[]} jobs
 * @param {string[]} keys
 */
function labelJobs(jobs, keys) {
    const columns = keys.map(key => ({key, values: shorten(jobs.map(job => job.tags[key] ?? ""))}));
    const tags = jobs.map((_, index) =>
        columns.map(({key, values}) => ({key, value: values[index]})).filter(tag => tag.value));
    const full = tags.map(own => own.map(tag => `${tag.key}=${tag.value}`).join(" "));
    const bare = tags.map(own => own.map(tag => tag.value).join(" "));
    const fits = full.every(label => label.length <= LABEL_ROOM);
    return fits || new Set(bare).size < new Set(full).size ? full : bare;
}

/**
 * Of long texts, leaves out the words that all begin and end with, and so keeps the part that differs.
 * @param {string[]} texts
 */
function shorten(texts) {
    const LEAST_SAVED = 6;
    /** @param {string} text */
    const split = text => text.split(/(?=[-_/:. ])/);
    const all = [...new Set(texts)].filter(Boolean).map(split);
    if (all.length < 2 || texts.every(text => text.length <= LABEL_ROOM / 2)) return texts;
    /** @type {(lists: string[][], most: number) => number} */
    const countShared = (lists, most) => {
        let count = 0;
        while (count < most && lists.every(words => words[count] === lists[0][count])) count++;
        // A number needs the word beside it, as "-13" needs "gcc".
        while (count > 0 && /^.?\d/.test(lists[0][count])) count--;
        return lists[0].slice(0, count).join("").length < LEAST_SAVED ? 0 : count;
    };
    const spare = Math.min(...all.map(words => words.length)) - 1;
    const head = countShared(all, spare);
    const tail = countShared(all.map(words => [...words].reverse()), spare - head);
    return texts.map(text => {
        const kept = split(text).slice(head, -tail || undefined).join("");
        return head && text ? `…${kept.slice(1)}` : kept;
    });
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
 * Of a job that was cut off, only the time of its last record is known. "" if nothing is.
 * @param {Job} job
 */
function describeDuration(job) {
    if (job.seconds > 0) return formatSeconds(job.seconds);
    const end = [...job.results, ...job.processes]
        .reduce((last, each) => (each.worker > 0 ? Math.max(last, each.started + (each.seconds ?? 0)) : last), 0);
    return end > 0 ? `≥ ${formatSeconds(end)}` : "";
}
