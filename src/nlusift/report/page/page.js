// The tabs of a run's page.
const PAGE_ROWS = 50;
const TOP_WORDS = 10;

const figure = (value) => (typeof value !== "number" ? "" : Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3));
const plain = (parts) => parts.map((part) => (Array.isArray(part) ? part[0] : part)).join("");
const marks = (parts) => parts.filter(Array.isArray);
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
const meter = (share) => el("span.meter", { style: `width:${100 * share}%` });
const text = (parts, mark) => el("div.text", { dir: "auto" }, parts.map((part) => (Array.isArray(part) ? mark(part) : part)));

function shaded(word, value, scale) {
  const style = `background:rgb(var(--${value < 0 ? "away" : "toward"})/${((0.6 * Math.abs(value)) / scale).toFixed(3)})`;
  return el("mark", { style, title: figure(value) }, word);
}

const legend = (words, sign) => Object.assign(shaded(words, sign, 1), { title: "" });

function pair(row, trueText, predictedText) {
  const line = (side, kind, shown) => [el("span.faint.small", {}, side), el(kind, {}, row[side]), shown];
  const predicted = row.true === row.predicted ? "span.label" : "span.label.wrong";
  return el("div.pair", {}, line("true", "span.label", trueText), line("predicted", predicted, predictedText));
}

function heatMap(row) {
  const scale = largest(marks(row.parts).flatMap(([, toward]) => toward));
  return pair(row, ...[0, 1].map((side) => text(row.parts, ([word, toward]) => shaded(word, toward[side], scale))));
}

function slots(parts, otherParts) {
  const keys = (some) => new Map(some.map((part, index) => [part, `${plain(some.slice(0, index)).length} ${JSON.stringify(part)}`]));
  const [own, others] = [keys(parts), new Set(keys(otherParts).values())];
  return text(parts, (part) => el(others.has(own.get(part)) ? "mark.slot" : "mark.slot.differs", { title: part[1] }, part[0]));
}

function errorRow(row) {
  const predicted = row.predicted_parts;
  return pair(row, slots(row.parts, predicted ?? row.parts), predicted ? slots(predicted, row.parts) : el("span"));
}

function wordCard(row) {
  const found = searchFor(view.get("q"));
  const matching = row.words.filter(([word]) => found({}, () => [row.label, word]));
  const words = matching.length ? matching : row.words;
  const shown = view.get("class") ? words : words.slice(0, TOP_WORDS);
  const lines = shown.map(([word, score]) => [el("bdi", {}, word), meter(score / row.words[0][1]), el("span.number.small", {}, figure(score))]);
  const more = el("a.small", { href: view.address({ class: row.label }) }, `and ${count(words.length - shown.length)} more`);
  return el("section.card", {}, el("h2", {}, row.label), el("div.scores", {}, lines), shown.length < words.length && more);
}

function pickRow(row) {
  const scale = largest(marks(row.parts).map(([, score]) => score));
  const earned = row.words?.map(({ word, score }) => `${word}\u00a0${figure(score)}`).join("  ·  ");
  return [text(row.parts, ([word, score]) => shaded(word, score, scale)), el("div.text.faint.small", {}, earned ?? row.reason)];
}

const fate = (row) => (row.kept ? "kept" : row.shared ? `shares vector ${row.shared}` : "dropped");

const behind = (row) =>
  (row.errors ?? []).map((error) => el("div.text", {}, el("bdi", {}, error.text), el("span.faint", {}, ` → ${error.predicted}`)));

// As in the figure at the top of the page, a vector that several words share counts as one word.
function vocabularySize(words) {
  const [own, sharing] = [words.filter((row) => row.kept).length, words.map((row) => row.shared).filter(Boolean)];
  const shared = new Set(sharing).size;
  const total = `The model keeps ${count(own + shared)} vectors for ${count(words.length)} training words (${((100 * (own + shared)) / words.length).toFixed(1)}%)`;
  return shared ? `${total}: ${count(own)} for one word each, and ${count(shared)} that ${count(sharing.length)} others share.` : `${total}.`;
}

// Both directions of a confusion have one name.
const between = (one, other) => [one, other].sort().join(" ↔ ");
const LABEL_FILTERS = [
  { name: "true", values: (row) => row.true },
  { name: "predicted", values: (row) => row.predicted },
  { name: "confusion", values: (row) => row.true !== row.predicted && between(row.true, row.predicted) },
];
const SET_FILTER = { name: "set", values: (row) => row.set };
const ROW = { name: "row", value: (row) => row.row, kind: "number.faint" };
const TRUE_CLASS = { name: "true", title: "true class", value: (row) => row.true, kind: "wide" };
const anyPick = (name) => content.picks.some((row) => name in row);

function confusedRows(row) {
  const filters = { confusion: between(row.true, row.predicted), set: row.tab === "errors" ? row.set : "", q: "" };
  return el("a", { href: view.address(filters, row.tab), ariaLabel: `Show the rows of ${filters.confusion}` }, "show");
}

function figuresSwitch() {
  const onchange = (event) => view.set({ figures: event.target.checked ? "on" : "", page: view.get("page") });
  return el("label", {}, el("input", { type: "checkbox", key: "figures", checked: Boolean(view.get("figures")), onchange }), "show each word's figure");
}

const TABS = {
  heat: {
    title: "Heat maps",
    about: () => [
      "Integrated Gradients of each word, for the true class and for the predicted one: ",
      legend("toward the class", 1), " or ", legend("away from it", -1),
      ". Shades compare within a row. In a run, these are the base model's validation rows.",
    ],
    searched: (row) => [plain(row.parts), row.true, row.predicted],
    filters: LABEL_FILTERS,
    controls: figuresSwitch,
    columns: () => [ROW, { ...TRUE_CLASS, cell: heatMap }],
  },
  words: {
    title: "Top words",
    about: () => "By class, the words that led the model away from it. Pool rows of that class with these words are worth adding.",
    searched: (row) => [row.label, row.words.map(([word]) => word)],
    filters: [{ name: "class", values: (row) => row.label }],
    controls: () => choice("sort", "sort by", [["", "top score"], ["class", "class"]]),
    columns: () => [{ name: "class", value: (row) => row.label }],
    show: (rows) => el("div.cards", {}, rows.map(wordCard)),
  },
  confusions: {
    title: "Confusions",
    about: () => "The pairs of classes that the model mistakes for each other, with both directions added up, commonest first.",
    searched: (row) => [row.set, row.true, row.predicted],
    filters: [SET_FILTER, { name: "class", values: (row) => [row.true, row.predicted] }],
    columns: () => [
      { name: "set", value: (row) => row.set, kind: "faint.short" },
      { name: "A", title: "class A", value: (row) => row.true, kind: "label" },
      { name: "B", title: "class B", value: (row) => row.predicted, kind: "label" },
      { name: "rows", value: (row) => row.rows, cell: (row) => el("b", {}, count(row.rows)), kind: "number" },
      { name: "", cell: (row) => meter(row.rows / content.confusions[0].rows) },
      { name: "forth", title: "A taken for B", value: (row) => row.rows - row.back, kind: "number" },
      { name: "back", title: "B taken for A", value: (row) => row.back, kind: "number" },
      { name: "", cell: confusedRows, kind: "short" },
    ],
  },
  errors: {
    title: "Errors",
    about: () => "Test rows with a wrong intent, then those with only a wrong slot. Slots that differ are coloured.",
    searched: (row) => [plain(row.parts), row.set, row.true, row.predicted, marks([...row.parts, ...(row.predicted_parts ?? [])])],
    filters: [SET_FILTER, { name: "wrong", values: (row) => (row.confused ? "intent" : "slots only") }, ...LABEL_FILTERS],
    columns: () => [
      { ...ROW, cell: (row) => `${row.set} ${row.row}` },
      { ...TRUE_CLASS, cell: errorRow },
      { name: "confidence", value: (row) => row.confidence, cell: (row) => row.confidence?.toFixed(2), kind: "number" },
    ],
  },
  picks: {
    title: "Picks",
    about: () =>
      "The pool rows chosen, in the order picked. Where the strategy goes by words, each shows what its words earned." +
      (anyPick("need") ? " Need is how far the model is from the label, and trust how well the rest of the pool bears it out." : ""),
    searched: (row) => [plain(row.parts), row.label, row.labels, row.predicted, row.errors?.map((error) => error.text)],
    filters: [{ name: "label", values: (row) => row.label }],
    columns: () =>
      [
        { name: "pick", value: (row) => row.rank, kind: "number.faint" },
        { name: "label", value: (row) => row.label, cell: (row) => [row.label, el("div.faint", {}, row.labels)], kind: "label" },
        { name: "utterance", value: (row) => plain(row.parts), cell: pickRow, kind: "wide" },
        ...["score", "need", "trust"].filter(anyPick).map((name) => ({ name, value: (row) => row[name], cell: (row) => figure(row[name]), kind: "number" })),
        anyPick("predicted") && { name: "predicted", title: "the model says", value: (row) => row.predicted, kind: "label" },
        anyPick("errors") && { name: "validation errors behind it", cell: behind, kind: "small.wide" },
      ].filter(Boolean),
  },
  vocabulary: {
    title: "Vocabulary",
    about: () => `${vocabularySize(content.vocabulary)} The norm is that of a word's embedding.`,
    searched: (row) => [row.word],
    filters: [{ name: "fate", values: (row) => (row.kept ? "kept" : row.shared ? "shared" : "dropped") }],
    columns: () => [
      { name: "rank", value: (row) => row.rank, cell: (row) => count(row.rank), kind: "number.faint" },
      { name: "word", value: (row) => row.word, cell: (row) => el("bdi", {}, row.word), kind: "text" },
      { name: "norm", value: (row) => row.norm, cell: (row) => figure(row.norm), kind: "number" },
      { name: "count", value: (row) => row.count, cell: (row) => count(row.count), kind: "number" },
      { name: "fate", value: fate, cell: (row) => el(row.kept ? "span" : "span.faint", {}, fate(row)) },
    ],
  },
};
const names = Object.keys(TABS).filter((name) => name in content);

function draw() {
  const found = searchFor(view.get("q"));
  const rows = Object.fromEntries(names.map((name) => [name, content[name].filter((row) => found(row, TABS[name].searched))]));
  drawTabs(names.map((name) => [name, TABS[name].title, rows[name].length]));
  const [tab, all] = [TABS[view.tab], content[view.tab]];
  const columns = tab.columns();
  const [shown, pages] = paged(sortedBy(rows[view.tab].filter((row) => passes(row, tab.filters)), columns), PAGE_ROWS);
  const list = shown.length ? (tab.show?.(shown) ?? table(shown, columns)) : all.length ? nothingFound() : el("p", {}, "There are none.");
  byId("main").className = `${view.tab} ${view.get("figures") && "figures"}`;
  redraw(byId("main"), el("p.about", {}, tab.about()), el("div.filters", {}, filterChoices(all, tab.filters), tab.controls?.()), list, pages);
}

if (names.length) view.start(draw, names);
