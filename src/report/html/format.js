// Numbers and texts as people read them.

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

/**
 * @param {string} text
 * @param {number} limit
 */
function cutShort(text, limit) {
    return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/**
 * The first few that differ.
 * @param {string[]} texts
 * @param {number} limit
 */
function listSome(texts, limit) {
    const distinct = [...new Set(texts)];
    return distinct.slice(0, limit).join(", ") + (distinct.length > limit ? ", …" : "");
}

/** @param {string} path */
function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}
