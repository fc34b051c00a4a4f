// What a test printed, in a box that opens at the failure.

/**
 * @param {string | undefined} text
 * @param {string} className
 */
function makeText(text, className) {
    if (!text) return undefined;
    const block = make("pre", className, text.trimEnd());
    // So that the keyboard can scroll it.
    if (text.length > 400 || text.split("\n").length > 8) block.tabIndex = 0;
    return block;
}

/**
 * Where the output does not show the failure, as after a crash, its end is nearest to that.
 * @param {string | undefined} output
 * @param {Detail} detail
 */
function makeOutput(output, detail) {
    const block = makeText(output, "output");
    if (!output || !block) return undefined;
    const lines = output.trimEnd().split(/(?<=\n)/);
    const index = findFailure(lines, detail);
    const mark = index < 0 ? undefined : make("mark", "", lines[index]);
    if (mark) block.replaceChildren(lines.slice(0, index).join(""), mark, lines.slice(index + 1).join(""));
    // A box can scroll only once it has been laid out.
    const observer = new ResizeObserver(() => {
        if (block.clientHeight === 0) return;
        block.scrollTop = mark ? mark.offsetTop - block.clientHeight / 3 : block.scrollHeight;
        observer.disconnect();
    });
    observer.observe(block);
    return block;
}

/**
 * The line that names the failure's location, or else the first that its message quotes; or -1.
 * @param {string[]} lines
 * @param {Detail} detail
 */
function findFailure(lines, {file, line, message = ""}) {
    const SHORTEST_QUOTE = 8;
    const name = baseName(file ?? "");
    const site = new RegExp(`${escapePattern(name)}[:(]${Number(line)}\\b`);
    const located = name ? lines.findIndex(text => site.test(text)) : -1;
    if (located >= 0) return located;
    return lines.findIndex(text => text.trim().length >= SHORTEST_QUOTE && message.includes(text.trim()));
}
