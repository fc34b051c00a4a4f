// The scripts of this folder are joined into one, so they share a scope. This one starts the page.

function showContents() {
    for (const section of document.querySelectorAll("section:not([hidden])")) {
        const link = make("a", "", section.querySelector("h2")?.textContent ?? "");
        link.href = `#${section.id}`;
        byId("contents").append(link);
    }
}

document.addEventListener("DOMContentLoaded", () => {
    const report = readReport();
    showVerdict(report);
    showNotices(report);
    showFailures(report);
    showChanges(report);
    showRankings(report);
    const turnTimelineTo = showTimeline(report);
    const turnResultsTo = showResults(report);
    showMatrix(report, job => {
        turnTimelineTo(job);
        turnResultsTo(job);
    });
    showContents();
    byId("no-script").remove();
    byId("page").hidden = false;
});
