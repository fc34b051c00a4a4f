// The scripts of this folder are joined into one, so they share a scope. This one starts the page.

function showContents() {
    for (const section of document.querySelectorAll("section:not([hidden])"))
        byId("contents").append(makeLink(section.id, () => ({}), section.querySelector("h2")?.textContent ?? ""));
}

document.addEventListener("DOMContentLoaded", () => {
    const report = readReport();
    byId("no-script").remove();
    byId("page").hidden = false;
    showVerdict(report);
    showNotices(report);
    const fitFailures = showFailures(report);
    showChanges(report);
    showExcused(report);
    showNowhere(report);
    showMatrix(report);
    showResults(report);
    showRankings(report);
    showTimeline(report);
    showContents();
    followAddress(report, fitFailures());
});
