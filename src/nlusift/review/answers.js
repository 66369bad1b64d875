// The answers: kept in the browser as they are given, and saved as the file that `nlusift merge` reads.
// An entry is {review, intent, text, slots}. One without `review` is an edit to a row that is not yet settled.

// Files count offsets in code points, and JavaScript in UTF-16 units.
const converted = (slots, convert) => slots.map((slot) => ({ ...slot, start: convert(slot.start), end: convert(slot.end) }));
const inUnits = (text, slots) => converted(slots, (at) => [...text].slice(0, at).join("").length);
const inCodePoints = (text, slots) => converted(slots, (at) => [...text.slice(0, at)].length);

for (const row of content.rows) {
  row.slots = inUnits(row.text, row.slots ?? []);
  if (row.guessed_slots) row.guessed_slots = inUnits(row.text, row.guessed_slots);
}

const knownIntents = new Map(content.intents);
const answers = {
  entries: {},
  unsaved: false,
  kept: true,
  undone: [],
  done: [],
  of: (row) => answers.entries[row.number] ?? {},
  restore() {
    const stored = storage.read(content.id);
    Object.assign(answers, { entries: stored?.entries ?? {}, unsaved: Boolean(stored?.unsaved) });
  },
  keep(unsaved) {
    answers.unsaved = unsaved;
    answers.kept = storage.write(content.id, { entries: answers.entries, unsaved });
  },
  // Changes are [row, entry or null]. Returns those that would reverse them.
  apply(changes) {
    const reverse = changes.map(([row]) => [row, answers.entries[row.number] ?? null]);
    for (const [row, entry] of changes) entry ? (answers.entries[row.number] = entry) : delete answers.entries[row.number];
    answers.keep(true);
    return reverse;
  },
  give(changes) {
    answers.done.push(answers.apply(changes));
    answers.undone = [];
  },
  // Undo or redo one step, and return its rows.
  step(from, to) {
    const changes = from.pop() ?? [];
    if (changes.length) to.push(answers.apply(changes));
    return changes.map(([row]) => row);
  },
};
answers.restore();

const isSettled = (row) => Boolean(answers.of(row).review);
const textOf = (row) => answers.of(row).text ?? row.text;
const slotsOf = (row) => answers.of(row).slots ?? (isSettled(row) ? row.slots : (row.guessed_slots ?? row.slots));
const createdIntents = () => [...new Set(Object.values(answers.entries).map(({ intent }) => intent))].filter((intent) => intent && !knownIntents.has(intent));

function answerLine(row) {
  const entry = answers.of(row);
  const { review } = entry;
  const gone = review === "skipped" || review === "removed";
  const [text, slots] = gone ? [row.text, []] : [textOf(row), review === "out_of_scope" && !content.audit ? [] : slotsOf(row)];
  return {
    text,
    intent: review === "out_of_scope" ? "out_of_scope" : (entry.intent ?? ""),
    ...(row.domain && !content.audit && entry.intent === row.guess && { domain: row.domain }),
    slots: inCodePoints(text, slots),
    review,
    ...(text !== row.text && { original_text: row.text }),
    ...(content.audit && { original_intent: row.intent }),
    ...(entry.intent && !knownIntents.has(entry.intent) && { new_intent: true }),
  };
}

// An answer about a training text comes with the text's other rows, so that `merge` knows which of them to leave alone.
function answerLines() {
  const changes = (row) => isSettled(row) && answers.of(row).review !== "skipped";
  const sameText = (row) => row.text.trim().replace(/\s+/g, " ");
  const touched = new Set(content.audit ? content.rows.filter(changes).map(sameText) : []);
  return content.rows.flatMap((row) => {
    if (changes(row) || !touched.has(sameText(row))) return isSettled(row) ? [answerLine(row)] : [];
    const { text, intent, slots } = row;
    return [{ text, intent, slots: inCodePoints(text, slots), review: "unchanged", original_intent: intent }];
  });
}

function saveAnswers() {
  const file = new Blob(answerLines().map((line) => `${JSON.stringify(line)}\n`), { type: "application/x-ndjson" });
  el("a", { href: URL.createObjectURL(file), download: content.file }).click();
  answers.keep(false);
}

// Take in a saved file's answers, as one step that can be undone. Returns how many were about this page's rows.
function loadAnswers(source) {
  const key = (text, intent) => JSON.stringify([text, intent ?? null]);
  const waiting = Map.groupBy(content.rows, (row) => key(row.text, row.intent));
  const changes = source.split("\n").filter((line) => line.trim()).flatMap((json) => {
    const line = JSON.parse(json);
    const row = waiting.get(key(line.original_text ?? line.text, line.original_intent))?.shift();
    if (!row || typeof line.review !== "string" || line.review === "unchanged") return [];
    const intent = line.review === "out_of_scope" || !line.intent ? undefined : String(line.intent);
    const slots = line.intent && line.review !== "out_of_scope" ? inUnits(line.text, line.slots ?? []) : undefined;
    return [[row, { review: line.review, intent, slots, text: line.original_text ? String(line.text) : undefined }]];
  });
  if (changes.length) answers.give(changes);
  return changes.length;
}
