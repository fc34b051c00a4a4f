// What a search means. Each word must match, in any case; double quotes keep words together.

/** @typedef {(text: string) => boolean} Matcher */

/** @param {string} query */
function wordsOf(query) {
    return [...query.matchAll(/(["'])(.+?)\1(?!\S)|\S+/g)].map(([token, , quoted]) => quoted ?? token);
}

/**
 * How exactly the query names a result: 0 if it is the name or the title, 1 if it is so in another
 * letter case or one of its words is, and else 2.
 * @param {string} query
 * @returns {(result: Result) => number}
 */
function readExactly(query) {
    const whole = query.trim();
    const names = [whole, ...wordsOf(query)].map(text => text.toLowerCase());
    return result => {
        const {name} = result;
        if (whole.endsWith(name) && (whole === name || whole === titleOf(result))) return 0;
        return names.some(text => text.length === name.length && text === name.toLowerCase()) ? 1 : 2;
    };
}

/**
 * A word is read loosely only if nothing matches it closely. Else "scan" would find all results of
 * a job with project=scanbits, and "Scan.*" would find DeviceScan.Empty.
 * @param {Result[]} results
 * @param {string} query
 */
function findWords(results, query) {
    let found = results;
    for (const word of wordsOf(query)) {
        const close = found.filter(readClosely(word));
        found = close.length > 0 ? close : found.filter(readLoosely(word));
    }
    return found;
}

/**
 * A part of the result's own texts, a glob on one of its names, or a whole tag of its job.
 * @param {string} word
 * @returns {(result: Result) => boolean}
 */
function readClosely(word) {
    // Unlike toLowerCase, this copies none of the texts.
    const part = new RegExp(escapePattern(word), "i");
    /** @type {Matcher} */
    const hasPart = text => part.test(text);
    const isWhole = globMatcher(word);
    const isGlob = /[*?]/.test(word);
    const matchesName = isGlob ? isWhole : hasPart;
    const spansTitle = word.includes(":");
    const matchesJob = jobMatcher(isWhole);
    return result => someText(result, hasPart) || matchesJob(result.job) ||
        (isGlob && [result.name, result.program, result.type, result.value].some(isWhole)) ||
        (spansTitle && [": ", ":"].some(joint => matchesName(result.program + joint + result.name))) ||
        (spansTitle && word.endsWith(":") && matchesName(`${result.program}:`));
}

/**
 * Any of the globs of a filter such as "A.*:B.*", anywhere in what is known of the result.
 * @param {string} word
 * @returns {(result: Result) => boolean}
 */
function readLoosely(word) {
    const isFilter = /^[^:]+\.[^:]+(:[^:]+\.[^:]+)+$/.test(word);
    const globs = (isFilter ? word.split(":") : [word]).map(glob => globMatcher(`*${glob}*`));
    /** @type {Matcher} */
    const matches = text => text !== "" && globs.some(glob => glob(text));
    const matchesJob = jobMatcher(matches);
    const matchesFrame = remember((/** @type {Frame} */ frame) =>
        matches(describeFrame(frame)) || matches(frame.function ?? ""));
    const matchesStack = remember((/** @type {Frame[]} */ frames) => frames.some(matchesFrame));
    /** @param {Stacks} stacks */
    const matchesStacks = ({kernels, threads}) => matchesStack(kernels) || threads.some(each => matchesStack(each.frames));
    return result => someText(result, matches) || matchesJob(result.job) || (!!result.stacks && matchesStacks(result.stacks)) ||
        matches(result.run) || matches(result.device) || matches(result.detail.output ?? "");
}

/**
 * @param {Result} result
 * @param {Matcher} matches
 */
function someText(result, matches) {
    const {detail} = result;
    if (matches(result.name) || matches(result.program) || matches(result.type) || matches(result.value) ||
        matches(result.tags))
        return true;
    return detail !== NO_DETAIL && [
        detail.message,
        detail.reason,
        detail.file && `${baseName(detail.file)}:${detail.line ?? ""}`,
        result.stacks && describePlace(result),
        ...(detail.attempts ?? []).map(attempt => attempt.message),
        ...Object.entries(detail.properties ?? {}).map(pair => pair.join("=")),
    ].some(text => text !== undefined && matches(text));
}

/**
 * Whether a job's tag matches, as VALUE or as KEY=VALUE.
 * @param {Matcher} matches
 */
function jobMatcher(matches) {
    return remember((/** @type {Job} */ job) =>
        Object.entries(job.tags).some(([key, value]) => matches(value) || matches(`${key}=${value}`)));
}

/**
 * Many results share a job or a stack, which is then looked at once.
 * @template T
 * @param {(thing: T) => boolean} test
 * @returns {(thing: T) => boolean}
 */
function remember(test) {
    /** @type {Map<T, boolean>} */
    const known = new Map();
    return thing => {
        if (!known.has(thing)) known.set(thing, test(thing));
        return known.get(thing) === true;
    };
}

/**
 * @param {string} glob  with * and ?
 * @returns {Matcher}
 */
function globMatcher(glob) {
    const [first, ...rest] = glob.split(/\*+/).map(part => part.split("?").map(escapePattern).join("."));
    const last = rest.pop();
    // A lookahead is never tried again, so that no glob can make the page hang.
    const middle = rest.map((part, index) => `(?=(.*?${part}))\\${index + 1}`).join("");
    const pattern = new RegExp(`^${first}${middle}${last === undefined ? "$" : last && `.*${last}$`}`, "is");
    return text => pattern.test(text);
}

/** @param {string} text */
function escapePattern(text) {
    return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
