// Builds the page's parts. A string only ever becomes a text node, so no test can inject markup.

/** @typedef {Node | string | false | undefined} Child */

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves out the children that are false, undefined or empty.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    for (const child of children) if (child) element.append(child);
    return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
function makeButton(className, action, ...children) {
    const button = make("button", className, ...children);
    button.type = "button";
    button.addEventListener("click", action);
    return button;
}

/**
 * @param {HTMLElement} element  a select
 * @param {string[]} labels
 * @param {number} chosen
 * @param {() => void} onChange
 */
function fillSelect(element, labels, chosen, onChange) {
    const select = /** @type {HTMLSelectElement} */ (element);
    for (const label of labels) select.append(make("option", "", label));
    select.selectedIndex = chosen;
    select.addEventListener("change", onChange);
    return select;
}

/**
 * A disclosure whose body is built when it is first opened.
 * @param {HTMLElement} summary
 * @param {() => HTMLElement} makeBody
 */
function makeFold(summary, makeBody, isOpen = false) {
    const fold = make("details", "", summary, isOpen && makeBody());
    fold.open = isOpen;
    fold.addEventListener("toggle", () => fold.children.length > 1 || fold.append(makeBody()));
    return fold;
}

/**
 * Builds only the first items, and a button that adds more: a list may have a million.
 * @template T
 * @param {T[]} items
 * @param {number} firstCount
 * @param {(item: T, index: number) => HTMLElement} makeItem
 */
function makePagedList(items, firstCount, makeItem) {
    const STEP = 100;
    const list = make("div", "list");
    const more = makeButton("more", () => extend(STEP)[0].querySelector("summary")?.focus());
    /** @param {number} count */
    function extend(count) {
        const from = list.children.length;
        const added = items.slice(from, from + count).map((item, i) => makeItem(item, from + i));
        list.append(...added);
        const left = items.length - list.children.length;
        more.hidden = left === 0;
        more.textContent = left > STEP ? `Show ${STEP} more of ${formatCount(left)}` : `Show ${left} more`;
        return added;
    }
    extend(firstCount);
    return make("div", "card", list, more);
}

/**
 * @param {string} id
 * @param {Child[]} children
 */
function showSection(id, ...children) {
    for (const child of children) if (child) byId(id).append(child);
    byId(id).hidden = false;
}

/**
 * @param {number} count
 * @param {string} [noun]  in the singular
 */
function formatCount(count, noun) {
    const digits = String(count).replace(/\B(?=(\d{3})+$)/g, ",");
    return noun ? `${digits} ${noun}${count === 1 ? "" : "s"}` : digits;
}

/** @param {number} seconds */
function formatSeconds(seconds) {
    if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
    if (seconds < 59.95) return `${Number(seconds.toPrecision(3))} s`;
    const whole = Math.round(seconds);
    const [units, large, small] = whole < 3600 ? [whole, "m", "s"] : [Math.floor(whole / 60), "h", "m"];
    return `${Math.floor(units / 60)}${large} ${String(units % 60).padStart(2, "0")}${small}`;
}

/** @param {number} mebibytes */
function formatMemory(mebibytes) {
    return mebibytes < 1024 ? `${mebibytes} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}

/** @param {number} fraction */
function formatPercent(fraction) {
    return `${100 * fraction}%`;
}
