// Builds the page's parts. A string only ever becomes a text node, so no test can inject markup.

/** @typedef {Node | string | false | undefined} Child */

/** Whether style.css lays the page out for a phone. */
const IS_NARROW = matchMedia("(max-width: 46rem)").matches;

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
 * @param {() => void} onChange
 */
function fillSelect(element, labels, onChange) {
    const select = /** @type {HTMLSelectElement} */ (element);
    for (const label of labels) select.append(make("option", "", label));
    select.addEventListener("change", onChange);
    return select;
}

/**
 * A disclosure whose body is built when it is first opened.
 * @param {HTMLElement} summary
 * @param {() => HTMLElement} makeBody
 */
function makeFold(summary, makeBody) {
    const fold = make("details", "", summary);
    fold.addEventListener("toggle", () => fold.children.length > 1 || fold.append(makeBody()));
    return fold;
}

/**
 * Builds only the first items, and a button that adds more: a list may have a million.
 * `reach` gives the element of an item, and builds the list as far as that.
 * @template T
 * @param {T[]} items
 * @param {number} firstCount
 * @param {(item: T, index: number) => HTMLElement} makeItem
 */
function makePagedList(items, firstCount, makeItem) {
    const STEP = 100;
    const list = make("div", "list");
    /** @type {HTMLElement[]} */
    const built = [];
    const more = makeButton("more", () => {
        const first = built.length;
        extendTo(first + STEP);
        /** @type {HTMLElement} */ (built[first].querySelector("summary, a") ?? built[first]).focus();
    });
    /** @param {number} count */
    function extendTo(count) {
        while (built.length < Math.min(count, items.length))
            built.push(list.appendChild(makeItem(items[built.length], built.length)));
        const left = items.length - built.length;
        if (left === 0) more.remove();
        more.textContent = left > STEP ? `Show ${STEP} more of ${formatCount(left)}` : `Show ${left} more`;
    }
    const card = make("div", "card", list, more);
    extendTo(firstCount);
    /** @param {number} index */
    const reach = index => (extendTo(index + 1), built[index]);
    return Object.assign(card, {reach});
}

/**
 * @param {string} id
 * @param {Child[]} children
 */
function showSection(id, ...children) {
    for (const child of children) if (child) byId(id).append(child);
    byId(id).hidden = false;
}
