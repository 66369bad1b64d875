"use strict";
// Users' text reaches the document only as text nodes and attribute values, never as markup.
const content = JSON.parse(document.getElementById("content").textContent);
const byId = (id) => document.getElementById(id);
const count = (value) => value.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const announce = (sentence) => (byId("status").textContent = sentence);

// `key` names an element across redraws, so that it keeps the focus.
function el(name, { key, label, ...properties } = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), { className: classes.join(" ").trim() }, properties);
  if (key) node.dataset.key = key;
  if (label) node.dataset.label = label;
  for (const child of children.flat(3)) if (child || child === 0) node.append(child);
  return node;
}

function redraw(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...children.flat().filter(Boolean));
  if (!focused) return;
  const again = [...container.querySelectorAll("[data-key]")].find((node) => node.dataset.key === focused.dataset.key);
  if (!again) container.tabIndex = -1;
  (again ?? container).focus({ preventScroll: true });
}

// A browser may refuse its storage, or have none left. `write` says whether the value was kept.
const storage = {
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(`nlusift ${key}`));
    } catch {
      return null;
    }
  },
  write(key, value) {
    try {
      localStorage.setItem(`nlusift ${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = dark ? "light" : "dark";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
  byId("theme").onclick = () => (storage.write("theme", other), setTheme(other));
}
setTheme(storage.read("theme"));

// The view is the address: `#tab?q=words&sort=-name`.
const view = {
  tab: "",
  params: new URLSearchParams(),
  get: (name) => view.params.get(name) ?? "",
  address(changes, tab = view.tab) {
    const params = new URLSearchParams(tab === view.tab ? view.params : { q: view.get("q") });
    for (const [name, value] of Object.entries({ page: "", ...changes })) params.set(name, value);
    const query = String(new URLSearchParams([...params].filter(([, value]) => value)));
    return `#${tab}${query && "?"}${query}`;
  },
  set(changes, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", view.address(changes));
    view.show();
  },
  start(draw, tabs = [""]) {
    const search = byId("search");
    view.show = () => {
      const [, tab, query] = /^#?([^?]*)\??(.*)/s.exec(location.hash);
      Object.assign(view, { tab: tabs.includes(tab) ? tab : tabs[0], params: new URLSearchParams(query) });
      if (search.value !== view.get("q")) search.value = view.get("q");
      draw();
    };
    // One search is one step of the history, however many keys it took.
    search.oninput = () => view.set({ q: search.value }, { replace: Boolean(view.get("q") && search.value) });
    addEventListener("popstate", view.show);
    addEventListener("keydown", (event) => {
      if (event.key === "/" && !isTyping(event)) event.preventDefault(), search.focus(), search.select();
    });
    view.show();
  },
};
const isTyping = (event) => Boolean(event.target.closest?.("input:not([type=checkbox]), select, textarea, dialog[open]"));

// Search matches whole words. Scripts written without spaces have a word a character.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
const spaced = (text) => ` ${(fold(text).match(WORD) ?? []).join(" ")} `;

// What a search looks through. The parts of `PlayMusic` are words too.
function haystack(...fields) {
  const texts = fields.flat(3).filter((field) => field || field === 0).map(String);
  const split = texts.map((text) => text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));
  return { raw: fold(texts.join("\n")), words: [...new Set([...texts, ...split])].map(spaced).join("|") };
}

// Every term must be there: a word, "a phrase", the start of a wor*, or a symbol.
function searchFor(query) {
  const tests = (query.match(/"[^"]+"|\S+/g) ?? []).map((term) => {
    const words = spaced(term);
    if (!words.trim()) return ({ raw }) => raw.includes(fold(term));
    const needle = term.endsWith("*") ? words.trimEnd() : words;
    return (stack) => stack.words.includes(needle);
  });
  return (row, fields) => !tests.length || tests.every((test) => test((row.haystack ??= haystack(fields(row)))));
}

const nothingFound = () =>
  el("p", {}, "Nothing matches. ", view.get("q") && "Search finds whole words; end one with * to find its start. ",
    el("a", { href: `#${view.tab}`, key: "all" }, "Show all"));

const collator = new Intl.Collator("en", { numeric: true });

// `order` is a name, with a minus sign for descending. Rows without a value come last either way.
function sorted(rows, order, valueOf) {
  if (!valueOf) return rows;
  const sign = order.startsWith("-") ? -1 : 1;
  const missing = (value) => value === null || value === undefined || value === "" || Number.isNaN(value);
  const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
  const pairs = rows.map((row) => [valueOf(row), row]);
  pairs.sort(([a], [b]) => (missing(a) || missing(b) ? missing(a) - missing(b) : sign * compare(a, b)));
  return pairs.map(([, row]) => row);
}

function sortedBy(rows, columns, param = "sort") {
  const order = view.get(param);
  return sorted(rows, order, columns.find((column) => column.name === order.replace(/^-/, ""))?.value);
}

// A column is {name, cell(row), value(row), kind}; one with a value sorts. `param` is the order's name in the address.
function table(rows, columns, param = "sort") {
  const heading = ({ name, value, kind = "", title = name }) => {
    const direction = { [name]: "ascending", [`-${name}`]: "descending" }[view.get(param)];
    const next = direction === "ascending" ? `-${name}` : direction === "descending" ? "" : name;
    const button = el("button", { key: `${param} ${name}`, onclick: () => view.set({ [param]: next }) }, title);
    const sorts = value && typeof direction === "string" ? { ariaSort: direction } : {};
    return el(`th.${kind.includes("number") ? "number" : ""}`, { scope: "col", ...sorts }, value ? button : title);
  };
  const cell = (row, { name, value, cell = value, kind = "", title = name }) => el(`td.${kind}`, { label: title }, cell(row));
  const line = (row) => el(row.heading === true ? "tr.heading" : "tr", {}, columns.map((column) => cell(row, column)));
  return el("table", {}, el("thead", {}, el("tr", {}, columns.map(heading))), el("tbody", {}, rows.map(line)));
}

// A drop-down whose choice is in the address. Options are [value, text].
function choice(name, title, options) {
  const onchange = (event) => view.set({ [name]: event.target.value });
  const chosen = view.get(name);
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const nodes = all.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("label", {}, title, el("select", { name, key: `choice ${name}`, onchange }, nodes));
}

// A filter is {name, values(row)}: it keeps the rows that have the chosen value.
const passes = (row, filters) =>
  filters.every(({ name, values }) => !view.get(name) || [values(row)].flat().includes(view.get(name)));

function filterChoices(rows, filters) {
  return filters.map(({ name, title = name, values }) => {
    const counts = new Map();
    for (const row of rows) for (const value of new Set([values(row)].flat())) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    const options = [...counts].sort(([a], [b]) => collator.compare(a, b)).map(([value, n]) => [value, `${value} (${count(n)})`]);
    const useful = options.length > 1 || view.get(name) || [...counts.values()][0] < rows.length;
    return useful ? choice(name, title, [["", "all"], ...options]) : null;
  });
}

function pager(start, size, total, turn) {
  const end = Math.min(start + size, total);
  const button = (text, step, off) => el("button", { key: text, ariaDisabled: String(off), onclick: () => off || turn(step) }, text);
  const range = `${count(start + 1)}–${count(end)} of ${count(total)}`;
  return total > size && el("div.pager", {}, button("Previous", -1, !start), range, button("Next", 1, end === total));
}

// The rows on the address's page, and the buttons that turn it.
function paged(rows, size) {
  const page = Math.max(1, Math.min(parseInt(view.get("page"), 10) || 1, Math.ceil(rows.length / size)));
  const turn = (step) => (view.set({ page: page + step > 1 ? page + step : "" }), scrollTo(0, 0));
  return [rows.slice((page - 1) * size, page * size), pager((page - 1) * size, size, rows.length, turn)];
}

// Tabs are [name, title, rows found]. The search follows from one to the next.
function drawTabs(tabs) {
  const link = ([name, title, found]) =>
    el("a", { href: view.address({}, name), key: name, ariaCurrent: String(name === view.tab) }, title, el("span.faint", {}, count(found)));
  redraw(byId("tabs"), tabs.map(link));
}
