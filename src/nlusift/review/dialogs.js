// The intent chooser, and the editor of a text and its slots.

// A text with its slots marked. Where slots overlap, the first is shown.
function withSlots(text, slots, after = () => null) {
  let done = 0;
  const parts = slots.toSorted((a, b) => a.start - b.start).flatMap((slot) => {
    if (slot.start < done) return [];
    const before = text.slice(done, slot.start);
    done = slot.end;
    return [before, el("mark.slot", { title: slot.type }, text.slice(slot.start, slot.end)), after(slot)];
  });
  return [...parts, text.slice(done)];
}

const bare = (name) => fold(name).replace(/[\s_]+/g, "");

// Intents for what was typed: by their names first, then by their examples, and last a new one.
function intentOptions(typed, likely) {
  const all = new Map([...knownIntents, ...createdIntents().map((name) => [name, []])]);
  const [wanted, words] = [bare(typed), spaced(typed).trim().split(" ")];
  const rank = (name) => {
    if (!wanted) return likely.includes(name) ? likely.indexOf(name) - likely.length : 0;
    const tests = [
      bare(name) === wanted,
      bare(name).startsWith(wanted),
      bare(name).includes(wanted) || (words[0] && words.every((word) => haystack(name).words.includes(` ${word}`))),
      words[0] && all.get(name).some((example) => spaced(example).includes(spaced(typed))),
    ];
    return tests.some(Boolean) ? tests.findIndex(Boolean) : null;
  };
  const ranked = [...all.keys()].map((name) => [rank(name), name]).filter(([place]) => place !== null);
  const options = ranked.sort(([a], [b]) => a - b).map(([, name]) => ({ name, about: all.get(name).join("  ·  ") }));
  if (!/[\p{L}\p{N}]/u.test(typed) || [...all.keys()].some((name) => bare(name) === wanted)) return options;
  const hasSpaces = [...knownIntents.keys()].some((name) => name.includes(" "));
  return [...options, { name: typed.trim().replace(/\s+/g, hasSpaces ? " " : "_"), isNew: true }];
}

function chooseIntent(rows, choose) {
  const [dialog, input] = [byId("chooser"), byId("intent")];
  const likely = rows.length === 1 ? [rows[0].guess, ...(rows[0].choices ?? [])] : [];
  let [options, at] = [[], 0];
  const take = (option) => option && (dialog.close(), choose(option.name));
  const show = (position) => {
    at = position;
    const item = (option, index) =>
      el("li", { id: `option-${index}`, role: "option", ariaSelected: String(index === at), onclick: () => take(option) },
        option.isNew ? ["Create the intent ", el("b", {}, option.name)] : el("b", {}, option.name),
        el("div.faint.small", {}, option.isNew ? "Shift+Enter" : option.about));
    byId("options").replaceChildren(...options.map(item));
    input.setAttribute("aria-activedescendant", `option-${at}`);
    byId(`option-${at}`)?.scrollIntoView({ block: "nearest" });
  };
  // A typo matches nothing, so Enter alone never creates an intent: it takes an arrow key, Shift or a click.
  input.oninput = () => ((options = intentOptions(input.value, likely)), show(options[0]?.isNew ? -1 : 0));
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) show((Math.max(at + step, -1) + options.length) % options.length);
    else take((event.shiftKey && options.find((option) => option.isNew)) || options[at]);
  };
  byId("choosing").textContent = rows.length === 1 ? textOf(rows[0]) : `One intent for ${plural(rows.length, "row")}`;
  input.value = "";
  dialog.showModal();
  input.oninput();
}

// Slots move with their words. An edit inside a slot resizes it, and one across its edge removes it.
function slotsAfterEdit(before, after, slots, cursor) {
  let [start, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (tail < Math.min(shorter, after.length - cursor) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (start < shorter - tail && before[start] === after[start]) start++;
  const [end, grown] = [before.length - tail, after.length - before.length];
  const joins = /^[\p{L}\p{M}\p{N}]+$/u.test(after.slice(start, end + grown));
  return slots.flatMap((slot) => {
    const inside = start >= slot.start && end <= slot.end && (joins || start < end || (start > slot.start && end < slot.end));
    if (inside) return slot.end + grown > slot.start ? [{ ...slot, end: slot.end + grown }] : [];
    if (slot.end <= start) return [slot];
    return slot.start >= end ? [{ ...slot, start: slot.start + grown, end: slot.end + grown }] : [];
  });
}

// The selection without the spaces at its ends, or else the word at the cursor.
function selectedSpan({ value, selectionStart: start, selectionEnd: end }) {
  const chosen = value.slice(start, end);
  if (chosen.trim()) return { start: end - chosen.trimStart().length, end: start + chosen.trimEnd().length };
  const word = [...value.matchAll(WORD)].find((match) => match.index <= start && start <= match.index + match[0].length);
  return word && { start: word.index, end: word.index + word[0].length };
}

function editRow(row, finish) {
  const [dialog, input, other] = [byId("editor"), byId("wording"), byId("type")];
  const used = Object.values(answers.entries).flatMap((entry) => entry.slots ?? []);
  const types = [...new Set([...content.slotTypes, ...used.map((slot) => slot.type)])];
  input.value = textOf(row);
  // A text area changes line ends, so its value stands for the text only once it has been edited.
  let [text, slots] = [textOf(row), slotsOf(row)];
  const update = (changed) => {
    slots = changed;
    const remove = (slot) =>
      el("button", { ariaLabel: `Remove the slot ${slot.type}`, onclick: () => (update(slots.filter((each) => each !== slot)), input.focus()) }, "×");
    byId("preview").replaceChildren(el("span", {}, withSlots(text, slots, remove)));
  };
  const mark = (type) => {
    const span = selectedSpan(input);
    const others = slots.filter((slot) => !span || slot.end <= span.start || slot.start >= span.end);
    if (text === input.value) update(span && type ? [...others, { type, ...span }] : others);
    input.focus();
  };
  const done = () => text.trim() && (dialog.close(), finish(text, slots.toSorted((a, b) => a.start - b.start)));
  input.oninput = () => {
    const before = text;
    text = input.value;
    update(slotsAfterEdit(before, text, slots, input.selectionEnd));
  };
  dialog.onkeydown = (event) => {
    const digit = event.altKey && /^Digit(\d)$/.exec(event.code);
    if (event.isComposing) return;
    if (digit) mark(types[digit[1] - 1]);
    else if (event.key === "Enter" && event.target === input) done();
    else if (event.key === "Enter" && event.target === other) {
      const typed = other.value.trim();
      if (typed) mark(types.find((type) => bare(type) === bare(typed)) ?? typed);
      other.value = "";
    } else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const button = (type, digit) => el("button", { onclick: () => mark(type) }, type ?? "No slot", " ", digit < 10 && el("kbd", {}, `Alt ${digit}`));
  byId("types").replaceChildren(...types.map((type, index) => button(type, index + 1)), button(undefined, 0));
  byId("done").onclick = done;
  update(slots);
  dialog.showModal();
}
