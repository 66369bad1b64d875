"use strict";
// Users' text reaches the document only as text nodes and attribute values, never as markup.
const content = JSON.parse(document.getElementById("content").textContent);
const PAGE_ROWS = 50;
const TOP_WORDS = 10;

function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), { className: classes.join(" ") }, properties);
  node.append(...children.flat().filter((child) => child !== null && child !== undefined));
  return node;
}

const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
const count = (value) => value.toLocaleString("en");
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

// Columns are [heading, cell of a row, class].
function table(rows, columns) {
  const line = (tag, cell) => el("tr", {}, columns.map((column) => el(`${tag}.${column[2] ?? ""}`, {}, cell(column))));
  const body = rows.map((row) => line("td", ([, cell]) => cell(row)));
  return el("table", {}, el("thead", {}, line("th", ([heading]) => heading)), el("tbody", {}, body));
}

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
  const found = row.words.filter(([word]) => matches(fold(`${row.label} ${word}`)));
  const words = found.length ? found : row.words;
  const lines = words.slice(0, TOP_WORDS).flatMap(([word, score]) => [
    el("bdi", {}, word),
    meter(score / row.words[0][1]),
    el("span.number.small", {}, figure(score)),
  ]);
  const rest = words.length > TOP_WORDS ? el("div.faint.small", {}, `and ${count(words.length - TOP_WORDS)} more`) : null;
  return el("section.card", {}, el("h2", {}, row.label), el("div.scores", {}, lines), rest);
}

function pickRow(row) {
  const scale = largest(marks(row.parts).map(([, score]) => score));
  const earned = row.words?.map(({ word, score }) => `${word}\u00a0${figure(score)}`).join("  ·  ");
  return [text(row.parts, ([word, score]) => shaded(word, score, scale)), el("div.text.faint.small", {}, earned)];
}

const sharing = (words) => {
  const vectors = words.map((row) => row.shared).filter(Boolean);
  return vectors.length ? `, and ${count(vectors.length)} others share ${count(new Set(vectors).size)} vectors` : "";
};
const fate = (row) => (row.kept ? "kept" : row.shared ? `shares vector ${row.shared}` : "dropped");

const behind = (row) =>
  (row.errors ?? []).map((error) => el("div.text", {}, el("bdi", {}, error.text), el("span.faint", {}, ` → ${error.predicted}`)));

const TABS = {
  heat: {
    title: "Heat maps",
    about: () => [
      "Integrated Gradients of each word, for the true class and for the predicted one: ",
      shaded("toward the class", 1, 1), " or ", shaded("away from it", -1, 1),
      ". Shades compare within a row; point at a word for its figure. In a run, these are the base model's validation rows.",
    ],
    searched: (row) => [plain(row.parts), row.true, row.predicted],
    show: (rows) => table(rows, [["row", (row) => row.row, "number.faint"], ["attributions", heatMap]]),
  },
  words: {
    title: "Top words",
    about: () => "By class, the words that led the model away from it. Pool rows of that class with these words are worth adding.",
    searched: (row) => [row.label, ...row.words.map(([word]) => word)],
    show: (rows) => el("div.cards", {}, rows.map(wordCard)),
  },
  confusions: {
    title: "Confusions",
    about: () => "The classes that the model mistakes for each other, commonest first.",
    searched: (row) => [row.set, row.true, row.predicted],
    show: (rows) =>
      table(rows, [
        ["set", (row) => row.set, "faint"],
        ["true", (row) => row.true, "label"],
        ["predicted", (row) => row.predicted, "label"],
        ["rows", (row) => count(row.rows), "number"],
        ["", (row) => meter(row.rows / content.confusions[0].rows)],
        ["", (row) => el("button.link", { onclick: () => go({ tab: row.tab, only: row }) }, "show")],
      ]),
  },
  errors: {
    title: "Errors",
    about: () => "Test rows with a wrong intent, then those with only a wrong slot. Slots that differ are coloured.",
    searched: (row) => [plain(row.parts), row.set, row.true, row.predicted, ...marks([...row.parts, ...(row.predicted_parts ?? [])]).flat()],
    show: (rows) =>
      table(rows, [
        ["row", (row) => `${row.set} ${row.row}`, "number.faint"],
        ["labels", errorRow],
        ["confidence", (row) => row.confidence?.toFixed(2), "number"],
      ]),
  },
  picks: {
    title: "Picks",
    about: () =>
      "The pool rows chosen, in the order picked. Where the strategy goes by words, each shows what its words earned." +
      ("need" in (content.picks[0] ?? {}) ? " Need is how far the model is from the label, and trust how well the rest of the pool bears it out." : ""),
    searched: (row) => [plain(row.parts), row.label, row.labels ?? "", ...(row.errors ?? []).map((error) => error.text)],
    show: (rows) =>
      table(rows, [
        ["pick", (row) => count(row.rank), "number.faint"],
        ["label", (row) => [el("div.label", {}, row.label), el("div.faint.small", {}, row.labels)]],
        ["utterance", pickRow],
        ...("score" in content.picks[0] ? [["score", (row) => figure(row.score), "number"]] : []),
        ...["need", "trust"].filter((name) => name in content.picks[0]).map((name) => [name, (row) => figure(row[name]), "number"]),
        ...("predicted" in content.picks[0] ? [["the model says", (row) => row.predicted, "small"]] : []),
        ...("errors" in content.picks[0] ? [["validation errors behind it", behind, "small"]] : []),
      ]),
  },
  vocabulary: {
    title: "Vocabulary",
    about: () =>
      `The model keeps ${count(content.vocabulary.filter((row) => row.kept).length)} of ${count(content.vocabulary.length)} ` +
      `training words${sharing(content.vocabulary)}. The norm is that of a word's embedding. Search for “kept” or “dropped” to see one kind.`,
    searched: (row) => [row.word, fate(row)],
    show: (rows) =>
      table(rows, [
        ["rank", (row) => count(row.rank), "number.faint"],
        ["word", (row) => el("bdi", {}, row.word), "text"],
        ["norm", (row) => figure(row.norm), "number"],
        ["count", (row) => count(row.count), "number"],
        ["", (row) => el(row.kept ? "span" : "span.faint", {}, fate(row))],
      ]),
  },
};

const names = Object.keys(TABS).filter((name) => name in content);
const state = { tab: names.includes(location.hash.slice(1)) ? location.hash.slice(1) : names[0], terms: [], only: null, page: 0 };
const matches = (haystack) => state.terms.every((term) => haystack.includes(term));

function found(name) {
  const only = state.only?.tab === name && state.only;
  return content[name].filter(
    (row) =>
      (!only || ["true", "predicted", "set"].every((key) => !(key in row) || row[key] === only[key])) &&
      (!state.terms.length || matches((row.haystack ??= fold(TABS[name].searched(row).join(" "))))),
  );
}

function go(change) {
  Object.assign(state, { page: 0 }, change);
  const rows = Object.fromEntries(names.map((name) => [name, found(name)]));
  for (const button of document.querySelectorAll("#tabs button")) {
    button.ariaCurrent = button.name === state.tab;
    button.lastChild.textContent = count(rows[button.name].length);
  }
  const [tab, shown, start] = [TABS[state.tab], rows[state.tab], state.page * PAGE_ROWS];
  const end = Math.min(start + PAGE_ROWS, shown.length);
  const turn = (label, step, disabled) =>
    el("button", { disabled, onclick: () => (go({ page: state.page + step }), scrollTo(0, 0)) }, label);
  const pager = [turn("Previous", -1, !start), `${count(start + 1)}–${count(end)} of ${count(shown.length)}`, turn("Next", 1, end === shown.length)];
  const { only } = state;
  const showAll = el("button.link", { onclick: () => go({ only: null }) }, "Show all");
  document.getElementById("main").replaceChildren(
    el(`div.${state.tab}`, {},
      el("p.about", {}, tab.about()),
      only ? el("p", {}, `Only ${only.true} taken for ${only.predicted}, in ${only.set}. `, showAll) : null,
      shown.length ? tab.show(shown.slice(start, end)) : el("p", {}, content[state.tab].length ? "Nothing matches." : "There are none."),
      shown.length > PAGE_ROWS ? el("div.pager", {}, pager) : null),
  );
}

if (names.length) {
  const open = (name) => (go({ tab: name, only: null }), location.replace(`#${name}`));
  const buttons = names.map((name) => el("button", { name, onclick: () => open(name) }, TABS[name].title, el("span.faint")));
  document.getElementById("tabs").append(...buttons);
  document.getElementById("search").oninput = (event) => go({ terms: fold(event.target.value).split(/\s+/).filter(Boolean) });
  go({});
}
