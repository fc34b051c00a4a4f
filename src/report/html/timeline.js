// What each worker of one job ran, and when.

/** @typedef {{start: number, end: number, tone: string}} Bar */

/** @param {TestReport} report */
function showTimeline(report) {
    const jobs = report.jobs.filter(job => job.processes.length > 0 || job.results.some(result => result.worker > 0));
    if (jobs.length === 0) return;
    const choice = fillSelect(byId("timeline-job"), jobs.map(job => job.label),
        () => choose("timeline", {timeline: jobs[choice.selectedIndex].id}));
    choice.hidden = report.jobs.length < 2;
    // Until it is turned to another, it shows the job that Results does.
    followChoices(["timeline", "job"], (own, filter) => {
        const id = own || filter;
        const named = jobs.find(job => job === findJob(report, id));
        const job = named ?? jobs.find(each => each.verdict === "failed") ?? jobs[0];
        byId("timeline-absent").textContent = id && !named
            ? `${describeAbsence(report, id) || `The job ${id} has no timeline.`} Below is that of ${job.name}.`
            : "";
        choice.selectedIndex = jobs.indexOf(job);
        drawTimeline(report, job);
    });
    showSection("timeline");
}

/**
 * @param {TestReport} report
 * @param {Job} job
 */
function drawTimeline(report, job) {
    const lanes = findLanes(report, job);
    const length = lanes.reduce(
        (most, lane) => lane.reduce((end, span) => Math.max(end, span.end), most), job.seconds || 0.001);
    const bars = lanes.map(lane => mergeBars(lane, length));
    const tracks = bars.map(own => make("div", "track",
        ...own.map(bar => placeBar(make("span", `bar ${bar.tone}`), bar, length))));
    const rows = lanes.map((lane, index) => make("div", "lane", make("span", "", `worker ${lane[0].worker}`),
        tracks[index], make("span", "quiet", `${Math.round((100 * busySeconds(lane)) / length)}% busy`)));
    const ticks = [0, 0.25, 0.5, 0.75, 1].map(part => make("span", "", part ? formatSeconds(part * length) : "0"));
    byId("chart").replaceChildren(...rows, make("div", "lane", make("div", "ticks quiet", ...ticks)),
        makeLegend(report, new Set(bars.flat().map(bar => bar.tone))));
    byId("timeline-facts").textContent = [
        report.jobs.length > 1 && job.name,
        `${describeDuration(job)} on ${formatCount(lanes.length, "worker")}`,
        job.processes.length > 0
            ? formatCount(job.processes.length, "start")
            : "its journal has the times of cases only",
    ].filter(Boolean).join(" · ");
    followCursor(report, lanes, tracks, length);
}

/**
 * @param {TestReport} report
 * @param {Set<string>} tones  that the chart has
 */
function makeLegend(report, tones) {
    const keys = [
        ...report.statuses,
        ...["listing", "start-up", "recheck", "experiment"].map(name => ({name, word: name})),
        {name: "process", word: "outside cases"},
    ];
    return make("p", "legend quiet",
        ...keys.filter(key => tones.has(key.name)).map(key => make("span", key.name, key.word)));
}

/**
 * Joins neighbours of one colour that are too thin to see, so that a lane has few elements.
 * @param {Span[]} lane
 * @param {number} length
 */
function mergeBars(lane, length) {
    const thin = length / 400;
    /** @type {Map<string, Bar>} */
    const latest = new Map();
    /** @type {Bar[]} */
    const bars = [];
    for (const {start, end, tone} of lane) {
        const last = latest.get(tone);
        if (last && end - start < thin && start - last.start < thin) {
            last.end = Math.max(last.end, end);
        } else {
            const bar = {start, end, tone};
            bars.push(bar);
            latest.set(tone, bar);
        }
    }
    return bars;
}

/**
 * @param {HTMLElement} element
 * @param {Bar} bar
 * @param {number} length
 */
function placeBar(element, bar, length) {
    element.style.left = formatPercent(bar.start / length);
    element.style.width = formatPercent((bar.end - bar.start) / length);
    return element;
}

/**
 * Marks and describes the span that the pointer, a finger or the arrow keys choose.
 * @param {TestReport} report
 * @param {Span[][]} lanes
 * @param {HTMLElement[]} tracks
 * @param {number} length
 */
function followCursor(report, lanes, tracks, length) {
    const [chart, readout] = [byId("chart"), byId("readout")];
    const cursor = make("span", "cursor");
    let lane = 0;
    let position = -1;
    // A click holds the cursor, so that the pointer can cross other bars on its way to the link.
    let isHeld = false;
    /** @param {number} wanted */
    function moveTo(wanted) {
        position = Math.max(0, Math.min(wanted, lanes[lane].length - 1));
        const span = lanes[lane][position];
        const {owner} = span;
        tracks[lane].append(placeBar(cursor, span, length));
        readout.replaceChildren(
            "status" in owner ? makeResultLink(owner, titleOf(owner)) : owner.program, ` · ${describeSpan(span)}`);
    }
    /** @type {(wanted: number, time: number, reach: number) => void} */
    const moveToLane = (wanted, time, reach) => {
        lane = Math.max(0, Math.min(wanted, lanes.length - 1));
        moveTo(findSpan(lanes[lane], time, reach));
    };
    tracks.forEach((track, index) => {
        /** @param {PointerEvent} event */
        const point = event => {
            const box = track.getBoundingClientRect();
            const pixel = length / box.width;
            moveToLane(index, (event.clientX - box.left) * pixel, (event.pointerType === "touch" ? 10 : 3) * pixel);
        };
        track.onpointermove = event => isHeld || point(event);
        track.onpointerdown = event => (isHeld = true, point(event));
    });
    chart.onpointerleave = () => (isHeld = false);
    chart.onkeydown = event => {
        if (event.altKey || event.ctrlKey || event.metaKey || lanes.length === 0) return;
        const time = lanes[lane][position]?.start ?? 0;
        switch (event.key) {
        case "ArrowLeft": moveTo(position - 1); break;
        case "ArrowRight": moveTo(position + 1); break;
        case "Home": moveTo(0); break;
        case "End": moveTo(Infinity); break;
        case "ArrowUp": moveToLane(lane - 1, time, 0); break;
        case "ArrowDown": moveToLane(lane + 1, time, 0); break;
        case "Enter": readout.querySelector("a")?.click(); break;
        default: return;
        }
        event.preventDefault();
    };
    readout.textContent = "Point at a bar or tap it, or use the arrow keys in the chart.";
}
