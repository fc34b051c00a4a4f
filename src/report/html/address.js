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
 * @param {TestReport} report
 * @param {Result} result
 * @returns {Choices}
 */
function choicesOf(report, result) {
    const nth = result.job.results
        .filter(each => each.name === result.name && each.program === result.program).indexOf(result) + 1;
    return {test: titleOf(result), in: report.jobs.length > 1 ? result.job.name : "", nth: nth > 1 ? String(nth) : ""};
}

/**
 * Those that show the result among Results, whatever was searched for.
 * @param {TestReport} report
 * @param {Result} result
 * @returns {Choices}
 */
function choicesToFind(report, result) {
    return {search: titleOf(result), job: "", status: "", ...choicesOf(report, result)};
}

/**
 * @param {TestReport} report
 * @param {Result} result
 * @param {Child[]} children
 */
function makeResultLink(report, result, ...children) {
    return isFailure(result)
        ? makeLink("failures", () => choicesOf(report, result), ...children)
        : makeLink("results", () => choicesToFind(report, result), ...children);
}

/**
 * @param {TestReport} report
 * @param {URLSearchParams} choices
 * @returns {Result | undefined}
 */
function findChosenResult(report, choices) {
    const title = choices.get("test");
    if (!title) return undefined;
    const pool = (report.jobs.find(job => job.name === choices.get("in")) ?? report).results;
    const twins = pool.filter(result => title.endsWith(result.name) && titleOf(result) === title);
    return twins[Number(choices.get("nth")) - 1] ?? twins[0];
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
 */
function followAddress(report) {
    function arrive() {
        const {section, choices} = readAddress();
        history.scrollRestoration = section ? "manual" : "auto";
        updateViews();
        for (const fold of document.querySelectorAll("details.chosen")) fold.removeAttribute("open");
        const result = findChosenResult(report, choices);
        const fold = result && revealers.get(section)?.(result);
        const search = choices.get("test");
        if (search && !fold && (section !== "results" || choices.get("search") !== search)) {
            // The link is from another report, in which the test fared differently.
            location.replace(addressWith("results", result ? choicesToFind(report, result) : {search, job: "", status: ""}));
            return;
        }
        land(fold ?? [...document.querySelectorAll("section")].find(each => each.id === section));
    }
    addEventListener("hashchange", arrive);
    arrive();
}
