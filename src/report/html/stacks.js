// Where a case crashed or hung. The project's own frames show, and all else is folded.

/** @typedef {{frame: Frame, times: number}} Call  a frame, and how often it stands there in a row */

/**
 * The frame that a reader wants first: a kernel's, or that of the result's location, or the project's innermost.
 * @param {Result} result
 * @returns {string} "" if nothing is known
 */
function describePlace({stacks, detail: {file, line}}) {
    const own = stacks?.threads[0]?.frames.filter(frame => frame.own) ?? [];
    const frame = stacks?.kernels.find(each => each.own) ?? own.find(each => each.file === file && each.line === line) ?? own[0];
    return frame ? describeFrame(frame) : file ? `${baseName(file)}${line ? `:${line}` : ""}` : "";
}

/** @param {Frame} frame */
function describeFrame(frame) {
    return frame.name + describeSite(frame);
}

/** @param {Frame} frame */
function describeSite({file, line, module}) {
    if (file) return ` at ${baseName(file)}${line > 0 ? `:${line}` : ""}`;
    return module ? ` in ${baseName(module)}` : "";
}

/**
 * @param {Stacks} stacks
 * @returns {[label: string, content: Child][]}
 */
function makeStackRows({kernels, threads: [first, ...others]}) {
    const count = others.reduce((sum, each) => sum + each.count, 0);
    return [
        [kernels.length > 1 ? "GPU kernels" : "GPU kernel", kernels.length > 0 && makeStack(kernels, () => true)],
        ["Stack", first && makeThreadStack(first.frames)],
        ["Other threads", count > 0 && makeFold(
            make("summary", "", formatCount(count, "thread"), others.length < count && ` with ${formatCount(others.length, "stack")}`),
            () => makePagedList(others, 10, each => make("div", "threads",
                make("p", "quiet", describeThreads(each, first)), makeThreadStack(each.frames))))],
    ];
}

/**
 * @param {Threads} threads
 * @param {Threads} first  of the result
 */
function describeThreads({count, processes, thread, process}, first) {
    const who = count > 1 ? formatCount(count, "thread") : thread ? `Thread ${thread}` : "1 thread";
    if (processes > 1) return `${who} of ${formatCount(processes)} processes`;
    return process && process !== first.process ? `${who} of process ${process}` : who;
}

/**
 * A stack with none of the project's code shows its innermost frames, so that it still says something.
 * @param {Frame[]} frames
 */
function makeThreadStack(frames) {
    const INNERMOST = 3;
    if (frames.length === 0) return make("p", "quiet", "Its frames could not be read.");
    return makeStack(frames, frames.some(frame => frame.own) ? frame => !!frame.own : (_, index) => index < INNERMOST);
}

/**
 * Shows the first few frames that are wanted. Each stretch between and after them is one fold.
 * @param {Frame[]} frames
 * @param {(frame: Frame, index: number) => boolean} isWanted
 */
function makeStack(frames, isWanted) {
    const MOST_SHOWN = 8;
    /** @type {Call[]} */
    const calls = [];
    for (const frame of frames) {
        if (calls[calls.length - 1]?.frame === frame) calls[calls.length - 1].times++;
        else calls.push({frame, times: 1});
    }
    const shown = calls.filter((call, index) => isWanted(call.frame, index)).slice(0, MOST_SHOWN);
    const stack = make("div", "stack");
    let next = 0;
    for (const call of [...shown, undefined]) {
        const end = call ? calls.indexOf(call) : calls.length;
        if (end > next) stack.append(makeFoldedCalls(calls.slice(next, end)));
        if (call) stack.append(makeCall(call));
        next = end + 1;
    }
    return stack;
}

/** @param {Call[]} calls */
function makeFoldedCalls(calls) {
    const count = calls.reduce((sum, call) => sum + call.times, 0);
    // The two ends often say enough, as "futex_wait … std::mutex::lock" does.
    const names = [calls[0], calls[calls.length - 1]].map(({frame}) => (frame.function ? frame.name : describeFrame(frame)));
    return makeFold(make("summary", "quiet", `${formatCount(count, "frame")}: ${[...new Set(names)].join(" … ")}`),
        () => make("div", "folded", ...calls.map(makeCall)));
}

/**
 * It unfolds into the whole name and paths.
 * @param {Call} call
 */
function makeCall({frame, times}) {
    const {file, line, module} = frame;
    return makeFold(
        make("summary", "frame", make("span", frame.own ? "own" : "", frame.name), describeSite(frame),
            times > 1 && make("span", "quiet", ` (${times} times)`)),
        () => make("div", "in-full", ...[frame.function ?? "Its name is unknown.", file && line > 0 ? `${file}:${line}` : file, module]
            .map(text => text && make("p", "", text))));
}
