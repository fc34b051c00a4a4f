// The address holds what the reader chose, so that a link, a reload and Back all lead there:
// #SECTION?KEY=VALUE&... A control only changes the address, and the views follow that.

/**
 * @typedef {{section: string, choices: URLSearchParams}} Address
 * @typedef {Record<string, string>} Choices  "" removes one
 * @typedef {(result: Result) => HTMLDetailsElement | undefined} Revealer  opens a result, if it lists that
 */

/** The choices that name the open result. They belong to the address's section. */
const NO_RESULT = {test: "", in: "", nth: ""};

/** @type {((choices: URLSearchParams) => void)[]} */
const addressFollowers = [];
/** @type {Map<string, Revealer>} */
const revealers = new Map();

/** @returns {Address} */
function readAddress() {
    const [section, ...rest] = location.hash.slice(1).split("?");
    return {section, choices: new URLSearchParams(rest.join("?"))};
}

/**
 * The present address, turned to a section and with some choices changed.
 * @param {string} section
 * @param {Choices} [changes]
 */
function addressWith(section, changes = {}) {
    const {choices} = readAddress();
    for (const [key, value] of Object.entries({...NO_RESULT, ...changes})) {
        if (value) choices.set(key, value);
        else choices.delete(key);
    }
    // These are safe in an address, and it reads better with them.
    const query = String(choices).replace(/%(2C|2F|3A|3D)/g, decodeURIComponent);
    return `#${section}${query && "?"}${query}`;
}

/**
 * Records a choice that was made where the reader already is, so nothing scrolls.
 * @param {string} section
 * @param {Choices} changes
 * @param {boolean} [amends]  it is no step of its own for Back, as a further letter of a search is not
 */
function choose(section, changes, amends = false) {
    const address = addressWith(section, changes);
    if (address === location.hash) return;
    history[amends ? "replaceState" : "pushState"](null, "", address);
    history.scrollRestoration = "manual";
    updateViews();
}

/**
 * @param {string} section
 * @param {Choices} [changes]
 */
function goTo(section, changes) {
    const address = addressWith(section, changes);
    if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
    else location.hash = address;
}

/**
 * A link that keeps the choices which are in force when it is used.
 * @param {string} section
 * @param {() => Choices} getChanges
 * @param {Child[]} children
 */
function makeLink(section, getChanges, ...children) {
    const link = make("a", "", ...children);
    const update = () => (link.href = addressWith(section, getChanges()));
    link.href = `#${section}`;
    for (const type of ["pointerenter", "focus"]) link.addEventListener(type, update);
    link.addEventListener("click", event => {
        update();
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        goTo(section, getChanges());
    });
    return link;
}

/**
 * By name and not by position, so that a link still holds when the report is written again.
 * @param {Result} result
 * @returns {Choices}
 */
function choicesOf(result) {
    const nth = result.job.results
        .filter(each => each.name === result.name && each.program === result.program).indexOf(result) + 1;
    return {test: titleOf(result), in: result.job.id, nth: nth > 1 ? String(nth) : ""};
}

/**
 * Those that show the result among Results, whatever was searched for.
 * @param {Result} result
 * @returns {Choices}
 */
function choicesToFind(result) {
    return {search: titleOf(result), job: "", status: "", ...choicesOf(result)};
}

/**
 * @param {Result} result
 * @param {Child[]} children
 */
function makeResultLink(result, ...children) {
    return isFailure(result)
        ? makeLink("failures", () => choicesOf(result), ...children)
        : makeLink("results", () => choicesToFind(result), ...children);
}

/**
 * Never that of another job than the one that is named.
 * @param {TestReport} report
 * @param {string} title
 * @param {string} jobId  "" for any
 * @returns {Result[]} the results of that title, of which `nth` picks one
 */
function findTwins(report, title, jobId) {
    const pool = (jobId ? findJob(report, jobId) : report)?.results ?? [];
    return title ? pool.filter(result => title.endsWith(result.name) && titleOf(result) === title) : [];
}

/**
 * Calls `show` at the start, and again whenever one of these choices changes.
 * @param {string[]} keys
 * @param {(...values: string[]) => void} show
 */
function followChoices(keys, show) {
    let shown = "";
    addressFollowers.push(choices => {
        const values = keys.map(key => choices.get(key) ?? "");
        if (JSON.stringify(values) !== shown) show(...values);
        shown = JSON.stringify(values);
    });
}

function updateViews() {
    const {choices} = readAddress();
    for (const follow of addressFollowers) follow(choices);
}

/**
 * Brings the window there, and the keyboard too.
 * @param {HTMLElement | undefined} place  a section or an entry
 */
function land(place) {
    if (!place) return;
    const summary = place.querySelector(":scope > summary");
    if (!summary) place.tabIndex = -1;
    place.scrollIntoView();
    /** @type {HTMLElement} */ (summary ?? place).focus({preventScroll: true});
}

/**
 * Shows what the address names, now and whenever the reader or the browser changes it.
 * @param {TestReport} report
 * @param {Result} [opening]  the failure that opens if the address names nothing
 */
function followAddress(report, opening) {
    const home = opening ? addressWith("failures", choicesOf(opening)) : "";
    const homeFold = opening && revealers.get("failures")?.(opening);
    /** @param {boolean} isHome  the page stays at its top, with the verdict in sight */
    function arrive(isHome) {
        const {section, choices} = readAddress();
        history.scrollRestoration = section && !isHome ? "manual" : "auto";
        updateViews();
        for (const fold of document.querySelectorAll("details.chosen"))
            if (fold !== homeFold) fold.removeAttribute("open");
        const [title, jobId, nth] = ["test", "in", "nth"].map(key => choices.get(key) ?? "");
        const twins = findTwins(report, title, jobId);
        const result = twins[Number(nth) - 1] ?? twins[0];
        const fold = result && revealers.get(section)?.(result);
        if (title && !fold && (section !== "results" || choices.get("search") !== title)) {
            // The link is from another report. Results shows what became of the test, or that it is absent.
            location.replace(addressWith("results",
                result ? choicesToFind(result) : {search: title, job: "", status: "", test: title, in: jobId}));
            return;
        }
        if (!isHome) land(fold ?? [...document.querySelectorAll("section")].find(each => each.id === section));
    }
    const isHome = !location.hash ||
        (location.hash === home && !!homeFold && homeFold.getBoundingClientRect().top + scrollY < innerHeight / 2);
    if (home && !location.hash) history.replaceState(null, "", home);
    if (homeFold && location.hash !== home) homeFold.open = false;
    addEventListener("hashchange", () => arrive(false));
    arrive(isHome);
}
