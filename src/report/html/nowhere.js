// The tests that no job ran.

/** @param {TestReport} report */
function showNowhere({ran_nowhere: nowhere}) {
    if (!nowhere) return;
    const count = nowhere.groups.reduce((sum, group) => sum + group.titles.length, 0);
    byId("counts").append(make("li", "status nowhere",
        makeLink("nowhere", () => ({}), make("b", "", formatCount(count)), " ran nowhere")));
    showSection("nowhere",
        make("p", "quiet", `Every job that knows these tests skipped or excluded them. ${nowhere.caveat ?? ""}`),
        makePagedList(nowhere.groups, 10, ({reasons, titles}) => makeFold(
            make("summary", "result change",
                make("span", "status nowhere", formatCount(titles.length, "test")),
                make("span", "", reasons),
                make("span", "gist name", titles.slice(0, 5).join(", ") + (titles.length > 5 ? ", …" : ""))),
            () => make("div", "body cases", makePagedList(titles, 20, title => make("p", "title", title))))));
}
