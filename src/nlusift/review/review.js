// The list of rows, and what each key does to it.
const PAGE_ROWS = 100;
const { audit } = content;
const toSettle = content.rows.filter((row) => !audit || row.tags);
const marked = new Set();
let shown = [];
let current = content.rows.find((row) => row.number === storage.read(`${content.id} row`));
let lastIntent = null;

const intentOf = (row) => (audit ? row.intent : row.guess);
const FILTERS = [
  { name: "intent", title: audit ? "intent" : "guess", values: intentOf },
  { name: "tag", title: audit ? "issue" : "group", values: (row) => row.tags ?? [] },
];
const SHOW = [
  ["", audit ? "flagged rows" : "all", (row) => !audit || row.tags || isSettled(row)],
  ["open", "to do", (row) => (!audit || row.tags) && !isSettled(row)],
  ["settled", "settled", isSettled],
  ["skipped", "skipped", (row) => answers.of(row).review === "skipped"],
  ...(audit ? [["every", "every row", () => true]] : []),
];
// An order that is `grouped` gets a heading wherever its value changes.
const ORDERS = [
  { name: "intent", title: audit ? "intent" : "guess", value: intentOf, grouped: true },
  { name: "suggestion", title: "suggestion", value: (row) => audit && row.guess && `${row.intent} → ${row.guess}`, grouped: true },
  { name: "tag", title: audit ? "issue" : "group", value: (row) => row.tags?.[0], grouped: true },
  { name: "-confidence", title: "surest first", value: (row) => row.confidence },
  { name: "confidence", title: "least sure first", value: (row) => row.confidence },
  { name: "-count", title: "most logged first", value: (row) => row.count },
  { name: "quality", title: "label quality", value: (row) => row.quality },
  { name: "row", title: "row number", value: (row) => audit && row.number },
  { name: "text", title: "text", value: (row) => row.text },
].filter(({ value }) => content.rows.some(value));
const order = () => ORDERS.find(({ name }) => name === view.get("sort"));

const targets = () => (marked.size ? shown.filter((row) => marked.has(row)) : current ? [current] : []);

// Give each row the entry that `answer` returns, if any, and move on to the next row that is not settled.
function settle(answer, rows = targets()) {
  const changes = rows.map((row) => [row, answer(row)]).filter(([, entry]) => entry);
  if (!changes.length) return;
  const last = shown.indexOf(changes.at(-1)[0]);
  answers.give(changes.map(([row, entry]) => [row, { text: answers.of(row).text, slots: answers.of(row).slots, ...entry }]));
  const next = [...shown.slice(last + 1), ...shown.slice(0, last)].find((row) => !isSettled(row));
  marked.clear();
  moveTo(next ?? shown[last]);
  announce(`${plural(changes.length, "row")} settled.${next ? "" : " None is left in this view."}`);
}

const labelled = (row, intent, review = "chosen") => ({ review: audit && intent === row.intent ? "kept" : review, intent });

function suggestion(row) {
  if (row.remove) return { review: "removed" };
  const intent = row.guess ?? row.intent;
  if (!intent) return null;
  const slots = answers.of(row).slots ?? row.guessed_slots;
  return { ...labelled(row, intent, "accepted"), ...(row.guessed_slots && { review: "accepted" }), slots };
}

function suggestionText(row) {
  if (row.remove) return "Remove";
  if (row.guess && row.guess !== row.intent) return row.guess;
  return row.guessed_slots ? "Mark these slots" : audit ? "Keep" : "Choose an intent";
}

const others = (row) => (row.choices ?? []).filter((intent) => row.remove || intent !== row.guess).slice(0, 9);
const choose = (intent, rows) => ((lastIntent = intent), settle((row) => labelled(row, intent), rows));
const ask = (rows = targets()) => rows.length && chooseIntent(rows, (intent) => choose(intent, rows));
const accept = (rows = targets()) => (rows.some(suggestion) ? settle(suggestion, rows) : ask(rows));

function edit(row = current) {
  if (!row) return;
  editRow(row, (text, slots) => {
    const entry = { ...(audit && labelled(row, row.intent)), ...answers.of(row), text, slots };
    answers.give([[row, entry.review === "kept" ? { ...entry, review: "edited" } : entry]]);
    moveTo(row);
  });
}

function travel(from, to) {
  const rows = answers.step(from, to);
  if (rows.length) moveTo(rows[0]), announce(`${plural(rows.length, "row")} restored.`);
}

function clear() {
  const changes = targets().filter((row) => row.number in answers.entries).map((row) => [row, null]);
  if (changes.length) answers.give(changes), moveTo(current);
}

function mark(rows, on = !rows.every((row) => marked.has(row))) {
  for (const row of rows) if (row) on ? marked.add(row) : marked.delete(row);
  moveTo(current);
}

const groupOf = (row) => (order()?.grouped ? order().value : intentOf)(row);
const openOrAll = (rows) => (rows.every(isSettled) ? rows : rows.filter((row) => !isSettled(row)));
const markGroup = (row = current) => mark(openOrAll(shown.filter((each) => groupOf(each) === groupOf(row))));
const move = (step) => moveTo(shown[Math.max(0, Math.min(shown.indexOf(current) + step, shown.length - 1))]);
const extend = (step) => (mark([current], true), move(step), mark([current], true));
const save = () => (saveAnswers(), draw(), byId("next").scrollIntoView({ block: "nearest" }));

// [keys as `keyOf` gives them, the key shown, what it does, the action, the text of its button if it has one]
const KEYS = [
  [["Enter"], "Enter", audit ? "take the suggestion" : "accept the guess", () => accept()],
  [[], "1 – 9", "choose another of the likely intents"],
  [["i"], "I", "find or create an intent", () => ask(), "Other intent…"],
  [["."], ".", "give the intent that you chose last", () => lastIntent && choose(lastIntent)],
  audit && [["c"], "C", "correct as it is: keep it", () => settle((row) => ({ ...labelled(row, row.intent), text: undefined, slots: undefined })), "Correct as it is"],
  [["o"], "O", "out of scope", () => settle(() => ({ review: "out_of_scope" })), "Out of scope"],
  audit && [["d", "Delete"], "D", "remove from the training data", () => settle(() => ({ review: "removed" })), "Remove"],
  [["s"], "S", audit ? "skip" : "skip, and never pick it again", () => settle(() => ({ review: "skipped" })), "Skip"],
  [["e"], "E", "edit the text and its slots", () => edit(), "Edit text and slots…"],
  [["u", "Control+z"], "U", "undo", () => travel(answers.done, answers.undone)],
  [["Shift+u", "Control+Shift+z", "Control+y"], "Shift U", "redo", () => travel(answers.undone, answers.done)],
  [["Backspace"], "Backspace", "take the answer back", clear],
  [["ArrowDown", "j"], "↓ or J", "next row", () => move(1)],
  [["ArrowUp", "k"], "↑ or K", "previous row", () => move(-1)],
  [[" ", "x"], "Space", "mark the row; an answer then goes to every marked row", () => mark([current])],
  [["Shift+ArrowDown", "Shift+j"], "Shift ↓", "mark downward", () => extend(1)],
  [["Shift+ArrowUp", "Shift+k"], "Shift ↑", "mark upward", () => extend(-1)],
  [["g"], "G", "mark the open rows of this row's group or intent", () => current && markGroup()],
  [["a"], "A", "mark every open row that the filters show", () => mark(openOrAll(shown))],
  [["Escape"], "Esc", "unmark all", () => mark([...marked], false)],
  [[], "/", "search; Enter leads back to the rows"],
  [["Control+s"], "Ctrl S", "save the answers as a file", save],
  [["?"], "?", "this help", () => byId("help").showModal()],
].filter(Boolean);

function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const shifts = shiftKey && /^([a-z]|Arrow\w+)$/i.test(key);
  return `${ctrlKey || metaKey ? "Control+" : ""}${shifts ? "Shift+" : ""}${key.length === 1 ? key.toLowerCase() : key}`;
}

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const leavesSearch = event.target.id === "search" && ["Enter", "ArrowDown"].includes(key);
  const presses = ["Enter", " "].includes(key) && event.target.closest?.("button, a, summary, input");
  if (leavesSearch) return event.preventDefault(), moveTo(current);
  if (event.altKey || presses || (isTyping(event) && key !== "Control+s")) return;
  const other = /^[1-9]$/.test(key) && current && others(current)[key - 1];
  const action = other ? () => choose(other) : KEYS.find(([keys]) => keys.includes(key))?.[3];
  if (action) event.preventDefault(), action();
});

const button = (kind, text, key, action) =>
  el(`button.${kind}`, { onclick: (event) => (event.stopPropagation(), action()) }, el("bdi", {}, text), " ", key && el("kbd", {}, key));
const commonButtons = () => KEYS.filter(([, key, , , text]) => text && !(marked.size && key === "E")).map(([, key, , action, text]) => button("", text, key, action));

function verdict(row) {
  const { review, intent } = answers.of(row);
  const from = audit && row.intent !== (review ? intent : row.remove ? null : (row.guess ?? row.intent)) && el("span.faint", {}, el("bdi", {}, row.intent), " → ");
  if (review === "skipped") return el("span.faint", {}, "skipped");
  if (review) return [from, el("b.right", {}, "✓ ", el("bdi", {}, intent ?? review.replaceAll("_", " ")), intent && !knownIntents.has(intent) && " (new)")];
  const figure = audit ? `quality ${row.quality.toFixed(2)}` : row.confidence && `${Math.round(100 * row.confidence)}%`;
  const guess = row.remove ? "remove" : (row.guess ?? row.intent);
  return [from, el("bdi.label", {}, guess ?? ""), figure && el("span.faint", {}, `  ${figure}`.replace(/ /g, "\u00a0"))];
}

function details(row) {
  const likely = [button("primary", suggestionText(row), "Enter", () => accept()), others(row).map((intent, at) => button("", intent, String(at + 1), () => choose(intent)))];
  const again = lastIntent && ![row.guess, ...others(row)].includes(lastIntent) && button("", lastIntent, ".", () => choose(lastIntent));
  const examples = row.guess && row.guess !== row.intent && knownIntents.get(row.guess)?.map((text) => `“${text}”`).join(", ");
  const notes = [...(row.notes ?? []), examples && `${row.guess} has ${examples}`].filter(Boolean);
  return [
    !marked.size && [el("div.actions", {}, likely, again), el("div.actions.lesser", {}, commonButtons())],
    notes.map((note) => el("p.why.faint.small", {}, note)),
  ];
}

function rowItem(row) {
  const states = { current: row === current, marked: marked.has(row), settled: isSettled(row), removed: answers.of(row).review === "removed" };
  const tick = (event) => {
    event.stopPropagation();
    const ends = [shown.indexOf(event.shiftKey ? current : row), shown.indexOf(row)].sort((a, b) => a - b);
    for (const each of shown.slice(ends[0], ends[1] + 1)) event.target.checked ? marked.add(each) : marked.delete(each);
    moveTo(row, false);
  };
  const tags = [row.count > 1 && `logged ${count(row.count)} times`, ...(row.tags ?? []), textOf(row) !== row.text && "edited"];
  return el(`li.row.${Object.keys(states).filter((name) => states[name]).join(".")}`,
    { tabIndex: states.current ? 0 : -1, key: states.current && "current", onclick: () => states.current || moveTo(row, false) },
    el("input", { type: "checkbox", checked: states.marked, tabIndex: -1, ariaLabel: `Mark row ${row.number}`, onclick: tick }),
    el("span.number.faint.small", {}, row.number),
    el("div.text", {}, el("bdi.said", {}, withSlots(textOf(row), slotsOf(row))), tags.map((tag) => tag && el("span.tag", {}, tag))),
    el("div.verdict.small", {}, verdict(row)),
    states.current && details(row));
}

function groupHeading(row) {
  const members = shown.filter((each) => groupOf(each) === groupOf(row));
  const open = members.filter((each) => !isSettled(each) && suggestion(each));
  return el("li.group", {}, el("b", {}, groupOf(row) || "others"), el("span.faint.small", {}, plural(members.length, "row")),
    button("link.small", "Mark", "", () => ((current = row), markGroup(row))),
    open.length > 0 && button("link.small", `Accept ${count(open.length)}`, "", () => accept(open)));
}

function drawBar() {
  const settled = toSettle.filter(isSettled).length;
  const any = content.rows.some(isSettled);
  Object.assign(byId("progress"), { max: toSettle.length || 1, value: settled });
  byId("tally").textContent = `${count(settled)} of ${count(toSettle.length)} settled`;
  byId("undo").disabled = !answers.done.length;
  byId("save").disabled = !any;
  byId("fragile").hidden = answers.kept;
  byId("next").hidden = !any || (answers.unsaved && settled < toSettle.length);
  byId("saved").textContent = answers.unsaved ? "Every row is settled. Save the answers, then run" : "Saved to your downloads. With the path of the newest such file, run";
  byId("marked").hidden = !marked.size;
  const all = button("primary", audit ? "Take each suggestion" : "Accept each guess", "Enter", () => accept());
  redraw(byId("marked"), el("b", {}, `${count(marked.size)} marked`), all, commonButtons(), button("", "Unmark", "Esc", () => mark([...marked], false)));
}

function draw() {
  const found = searchFor(view.get("q"));
  const inView = content.rows.filter((SHOW.find(([name]) => name === view.get("show")) ?? SHOW[0])[2]);
  const fields = (row) => [row.text, row.intent, row.guess, row.tags, row.slots.map((slot) => slot.type)];
  shown = sorted(inView.filter((row) => passes(row, FILTERS) && found(row, fields)), view.get("sort"), order()?.value);
  // An answer must never reach a row that the filters hide.
  const visible = new Set(shown);
  for (const row of marked) if (!visible.has(row)) marked.delete(row);
  if (!visible.has(current)) current = shown.find((row) => !isSettled(row)) ?? shown[0];
  const start = Math.max(0, shown.indexOf(current) - (shown.indexOf(current) % PAGE_ROWS));
  const opensGroup = (row, at) => order()?.grouped && (!at || groupOf(row) !== groupOf(shown[start + at - 1]));
  const items = shown.slice(start, start + PAGE_ROWS).map((row, at) => [opensGroup(row, at) && groupHeading(row), rowItem(row)]);
  const orders = [["", audit ? "worst first" : "pick order"], ...ORDERS.map(({ name, title }) => [name, title])];
  const empty = inView.length ? nothingFound() : el("p", {}, toSettle.length ? "No row is left in this view." : "There is no row to settle.");
  drawBar();
  redraw(byId("filters"), choice("show", "show", SHOW), filterChoices(inView, FILTERS), choice("sort", "sort by", orders));
  redraw(byId("main"), shown.length ? el("ol.rows", {}, items) : empty, pager(start, PAGE_ROWS, shown.length, (step) => moveTo(shown[start + step * PAGE_ROWS])));
}

// The list scrolls under the current row, so that the eye and the mouse can stay in one place.
function moveTo(row, scroll = true) {
  current = row;
  draw();
  storage.write(`${content.id} row`, current?.number);
  const node = document.querySelector(".row.current");
  node?.focus({ preventScroll: true });
  if (!node || !scroll) return;
  const [top, highest] = [node.getBoundingClientRect().top, byId("bar").offsetHeight + 40];
  scrollBy(0, top - Math.max(highest, Math.min(top, 0.4 * innerHeight)));
}

function findingItem({ title, text, examples = [], filters }) {
  const link = (filter) => el("a", { href: `#?${new URLSearchParams(filter)}` }, filter.intent ?? "Show its picks");
  return el("li", {}, el("b", {}, `${title}. `), text, filters.map(link), el("div.faint.small", {}, examples.join("  ·  ")));
}

byId("findings")?.append(el("ul", {}, content.findings.map(findingItem)));
byId("key-list").append(...KEYS.flatMap(([, key, about]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, about)]));
byId("undo").onclick = () => travel(answers.done, answers.undone);
byId("keys").onclick = () => byId("help").showModal();
byId("save").onclick = save;
byId("load").onchange = async ({ target }) => {
  try {
    byId("loaded").textContent = `Loaded ${plural(loadAnswers(await target.files[0].text()), "answer")} about these rows.`;
  } catch {
    byId("loaded").textContent = "That is not a file of saved answers. Nothing was changed.";
  }
  target.value = "";
  draw();
};
// The same page may be open in another tab.
addEventListener("storage", ({ key }) => key === `nlusift ${content.id}` && (answers.restore(), draw()));
addEventListener("beforeunload", (event) => !answers.kept && answers.unsaved && event.preventDefault());
// A choice made with the mouse hands the keys back to the rows.
let byMouse = false;
addEventListener("pointerdown", () => (byMouse = true));
addEventListener("keydown", () => (byMouse = false));
answers.keep(answers.unsaved);
let lastOrder = null;
view.start(() => {
  if (lastOrder !== null && lastOrder !== view.get("sort")) current = null;
  lastOrder = view.get("sort");
  byMouse && document.activeElement.matches("select") ? moveTo(current, false) : draw();
});
moveTo(current, current !== shown[0]);
