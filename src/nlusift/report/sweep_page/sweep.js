// The tabs of a sweep's page.
const PAGE_ROWS = 100;
const DIFFERENCE = /^\*?([+-][\d.]+)%? \(±([\d.]+)\)/;
const OUTCOMES = { reproduced: "right", "seen on a stand-in": "right", contradicted: "wrong", "not seen on a stand-in": "wrong" };

const spansZero = (cell) => Boolean((cell = DIFFERENCE.exec(cell)) && Math.abs(cell[1]) <= Number(cell[2]));
const sortValue = (cell) => (/^\*?[+-]?\d/.test(cell) ? parseFloat(cell.replace(/[*,]/g, "")) : cell);

function shownCell(cell, name) {
  const outcome = name === "verdict" && OUTCOMES[cell.split(",")[0]];
  return outcome ? el(`span.verdict.${outcome}`, {}, cell) : [cell, spansZero(cell) && el("span.unclear", {}, " spans zero: no clear difference")];
}

// A table's lines, each knowing its table and the heading above it.
const lines = content.tables.flatMap((table, index) => {
  let section = null;
  return table.lines.flatMap((line) => (line.heading ? ((section = line), []) : [{ ...line, table: index, title: table.title, section }]));
});

function tableFigure([index, own]) {
  const { title, header, text_columns: texts } = content.tables[index];
  const columns = header.map((name, at) => ({
    name: header.indexOf(name) === at && name ? name : `column ${at + 1}`,
    title: name || (at ? "" : "name"),
    value: (line) => (at < texts ? line.cells[at] : sortValue(line.cells[at])),
    cell: (line) => shownCell(line.cells[at], name),
    kind: at < texts ? "wide" : name === "verdict" ? "number.prose" : "number",
  }));
  const param = `sort${index + 1}`;
  const sections = [...Map.groupBy(own, (line) => line.section)];
  const rows = sections.flatMap(([heading, members]) => [...(heading ? [heading] : []), ...sortedBy(members, columns, param)]);
  return el("figure", {}, el("figcaption", {}, title), table(rows, columns, param));
}

function plotSection([section, plots]) {
  const picture = (plot) => el("img", { src: plot.picture, alt: `${section}: ${plot.title}, ${plot.measure}` });
  return [el("h2", {}, section), el("div.grid", {}, plots.map((plot) => el("figure", {}, el("figcaption", {}, plot.title), picture(plot))))];
}

function runsTable(runs) {
  const score = (run, name) => run.scores.find(([metric]) => metric === name)?.[1];
  const metrics = [...new Set(content.runs.flatMap((run) => run.scores.map(([metric]) => metric)))];
  const columns = [
    { name: "arm", value: (run) => run.arm, cell: (run) => (run.page ? el("a", { href: run.page }, run.arm) : run.arm), kind: "wide" },
    { name: "setting", value: (run) => run.setting, kind: "wide" },
    { name: "seed", value: (run) => run.seed, kind: "number" },
    ...metrics.map((name) => ({ name, value: (run) => score(run, name), cell: (run) => score(run, name) !== undefined && (100 * score(run, name)).toFixed(2), kind: "number" })),
  ];
  const [shown, pages] = paged(sortedBy(runs, columns), PAGE_ROWS);
  const about = content.runs.some((run) => run.page) ? "An arm's name leads to that run's errors, picks and words." : "These records were kept without their pages.";
  return [el("p.about", {}, about), table(shown, columns), pages];
}

const TABS = {
  tables: {
    title: "Tables",
    rows: lines,
    searched: (line) => [line.title, line.section?.cells[0], line.cells],
    filters: [{ name: "table", values: (line) => line.title }, { name: "section", values: (line) => line.section?.cells[0] }],
    show: (rows) => el("div.grid", {}, [...Map.groupBy(rows, (line) => line.table)].map(tableFigure)),
  },
  plots: {
    title: "Plots",
    rows: content.plots,
    searched: (plot) => [plot.section, plot.title, plot.measure],
    filters: [{ name: "section", values: (plot) => plot.section }],
    show: (plots) => [...Map.groupBy(plots, (plot) => plot.section)].flatMap(plotSection),
  },
  runs: {
    title: "Runs",
    rows: content.runs,
    searched: (run) => [run.setting, run.arm, `seed ${run.seed}`],
    filters: ["setting", "arm", "seed"].map((name) => ({ name, values: (run) => String(run[name]) })),
    show: runsTable,
  },
};
const names = Object.keys(TABS).filter((name) => TABS[name].rows.length);

function draw() {
  const found = searchFor(view.get("q"));
  const rows = Object.fromEntries(names.map((name) => [name, TABS[name].rows.filter((row) => found(row, TABS[name].searched))]));
  drawTabs(names.map((name) => [name, TABS[name].title, rows[name].length]));
  const tab = TABS[view.tab];
  const shown = rows[view.tab].filter((row) => passes(row, tab.filters));
  byId("main").className = view.tab;
  redraw(byId("main"), el("div.filters", {}, filterChoices(tab.rows, tab.filters)), shown.length ? tab.show(shown) : nothingFound());
}

if (names.length) view.start(draw, names);
else byId("bar").hidden = true;
