// All that is known of one result. What to do about it comes before its output, which can be long.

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
    add("Message", makeText(detail.message, "message"));
    if (result.stacks) for (const [label, content] of makeStackRows(result.stacks)) add(label, content);
    add("Location", detail.file && make("code", "", detail.file, !!detail.line && `:${detail.line}`));
    add("Parameter", result.value && make("code", "", result.value));
    add("Verdict", detail.refused && "An option of the run makes this a failure.");
    add("Rounds", !!detail.rounds && describeRounds(detail));
    add("Declared", detail.reason);
    add("Cause", detail.cause);
    add("Failed after", result.culprit ? makeResultLink(result.culprit, detail.culprit) : detail.culprit);
    add("Reproduce", detail.reproduce &&
        makeCommand(detail.reproduce, "Runs it alone, from the top of the checkout."));
    add("Replay", detail.replay && makeCommand(detail.replay, "Runs it after the same cases."));
    add("Output", makeOutput(detail.output, detail));
    detail.attempts?.forEach((attempt, index) => add(`Attempt ${index + 1}`, make("div", "attempt",
        wordOf(report, attempt) + (attempt.seconds === undefined ? "" : ` after ${formatSeconds(attempt.seconds)}`),
        makeText(attempt.message, "message"), makeOutput(attempt.output, {...detail, message: attempt.message}))));
    add("Took down", makeFollowers(result.followers?.filter(isVictim)));
    add("Failed after it", makeFollowers(result.followers?.filter(each => !isVictim(each))));
    add("Diagnose", detail.reproduce && detail.verdict === "failed" &&
        make("code", "", `rtest diagnose '${result.name.replaceAll("'", "'\\''")}'`));
    add("Tags", result.tags);
    add("Properties", Object.entries(detail.properties ?? {}).map(pair => pair.join("=")).join(" · "));
    add("Log", detail.log && make("code", "", detail.log));
    add("Run", describeRun(report, result));
    return list;
}

/**
 * @param {TestReport} report
 * @param {Result} result
 */
function describeRun(report, result) {
    const {gpu_memory: memory, reused} = result.detail;
    return [
        result.run,
        report.jobs.length > 1 && (describeTags(result.job, report.axes) || result.job.name),
        result.worker && `worker ${result.worker}`,
        result.device && `device ${result.device}`,
        result.seconds !== undefined && formatSeconds(result.seconds),
        reused && `reused from ${new Date(reused * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`,
        memory && `${formatMemory(memory)} of GPU memory`,
    ].filter(Boolean).join(" · ");
}

/** @param {Result[]} followers */
function makeFollowers(followers = []) {
    return followers.length > 0 && makeFold(make("summary", "", formatCount(followers.length, "case")),
        () => make("div", "cases", makePagedList(followers, 10,
            each => make("p", "title", makeResultLink(each, each.name)))));
}

/**
 * @param {string} command
 * @param {string} [remark]
 */
function makeCommand(command, remark) {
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
    return make("div", "command", text, copy, remark && make("span", "quiet", remark));
}
