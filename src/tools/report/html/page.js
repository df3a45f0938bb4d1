// Model text reaches the page only as text nodes, through `element`.
const $ = (id) => document.getElementById(id);
const { totals, answers } = JSON.parse($("data").textContent);
const [slider, decoder] = [$("slider"), new TextDecoder("utf-8", { ignoreBOM: true })];
let turn, timer;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function fill(id, children) {
  const all = document.createDocumentFragment();
  for (const child of children) all.append(child);
  $(id).replaceChildren(all);
}

function button(onclick, ...children) {
  return Object.assign(element("button", "", ...children), { onclick });
}

function showTotals() {
  const rate = (100 * totals.passed) / Math.max(totals.answers, 1);
  $("rate").textContent = `${rate.toFixed(1)}% pass`;
  $("rate-bar").style.width = `${rate}%`;
  $("counts").textContent = [
    `${totals.passed} of ${totals.answers} answers have no error`,
    totals.unreadable && `${totals.unreadable} could not be read`,
    totals.leftOut && `${totals.leftOut} are counted but not shown`,
    ...Object.entries(totals.catalogs).map(([id, hash]) => `${id} (${hash.slice(0, 12)})`),
  ].filter(Boolean).join("\n");
  const rows = totals.rows.slice(0, 100).map((row) => {
    const amount = element("span", `amount ${row.class}`);
    amount.style.width = `${(100 * row.answers) / totals.rows[0].answers}%`;
    const where = element("span", "dim", " ", [row.component, row.property].filter(Boolean).join("."));
    const choose = () => (($("filter").value = row.code), showList());
    return button(choose, element("span", "", row.code, where), amount, `${row.answers}`, element("span", "dim", row.reading));
  });
  fill("chart", rows.length ? rows : ["None."]);
}

function showList() {
  const wanted = $("filter").value.toLowerCase();
  const options = answers.flatMap(({ source, summary, turns }, value) => {
    const codes = turns.flatMap(({ happenings }) => happenings.map(([, { fault }]) => fault?.code ?? ""));
    if (!`${source} ${codes}`.toLowerCase().includes(wanted) || ($("only-failed").checked && !summary.errors)) return [];
    const label = `${summary.errors ? "✗" : "✓"} ${source.split("/").slice(-2).join("/")}`;
    return Object.assign(element("option", summary.errors ? "error" : "", label), { value, title: source });
  });
  fill("answers", options);
  $("answers").selectedIndex = Math.max(options.findIndex((option) => option.className), 0);
  showAnswer();
}

function showAnswer() {
  const answer = answers[$("answers").value];
  document.querySelector("main").hidden = !answer;
  if (!answer) return;
  $("source").textContent = answer.source;
  fill("turn", answer.turns.map((_, at) => element("option", "", `Turn ${at + 1}`)));
  $("turn").hidden = answer.turns.length < 2;
  showTurn();
}

function showTurn() {
  pause();
  const chosen = answers[$("answers").value].turns[$("turn").selectedIndex];
  let end = 0;
  turn = { ...chosen, bytes: new TextEncoder().encode(chosen.text), ends: [0, ...chosen.chunks.map(([size]) => (end += size))] };
  fill("ticks", turn.happenings.filter(([, { fault }]) => fault).map(([value]) => Object.assign(element("option", ""), { value })));
  slider.max = turn.chunks.length;
  seek(slider.max);
}

function seek(tokens) {
  slider.value = tokens;
  const at = slider.valueAsNumber;
  const past = turn.happenings.filter(([chunks]) => chunks <= at);
  const seconds = ((turn.chunks[at - 1]?.[1] ?? 0) / 1000).toFixed(2);
  $("position").textContent = `token ${at} of ${slider.max} · ${turn.assumed ? "about " : ""}${seconds} s`;
  showText(turn.ends[at], past.flatMap(([, { fault }]) => fault ?? []));
  fill("events", past.filter(([, { screen }]) => !screen).map(showHappening));
  $("events").scrollTop = $("events").scrollHeight;
  showScreen(past.findLast(([, { screen }]) => screen)?.[1].screen ?? []);
}

function showText(read, faults) {
  const whole = (at) => ((turn.bytes[at] & 0xc0) === 0x80 ? whole(at - 1) : at);
  const slice = (from, to) => decoder.decode(turn.bytes.subarray(whole(from), whole(to)));
  const [parts, cursor] = [[], element("span", "cursor")];
  let at = 0;
  for (const fault of faults.sort((a, b) => a.start - b.start)) {
    const [start, end] = [fault.start, fault.end].map((offset) => Math.min(Math.max(offset, at), read));
    parts.push(slice(at, start), Object.assign(element("mark", fault.severity), { textContent: slice(start, end), title: fault.message }));
    at = end;
  }
  fill("text", [...parts, slice(at, read), cursor, element("span", "unread", slice(read, turn.bytes.length))]);
  const focus = (read === turn.bytes.length && $("text").querySelector("mark")) || cursor;
  $("text").scrollTop = focus.offsetTop - $("text").clientHeight / 2;
}

function showHappening([chunks, { accepted, fault }]) {
  const what = fault
    ? [element("b", fault.severity, fault.code), ` ${fault.message} `, element("span", "dim", fault.hint ?? "")]
    : [accepted ? `accepted ${accepted}` : element("b", "good", "first paint")];
  const go = () => (seek(chunks), slider.focus());
  return element("li", "", button(go, element("span", "dim", `${chunks}`), element("span", "", ...what)));
}

function showScreen(surfaces) {
  const row = ([depth, id, type]) => element("div", "", "  ".repeat(depth + 1), `${id} `, element("span", type ? "dim" : "warning", type ?? "not yet"));
  const title = ({ id }) => element("div", "", element("b", "", id));
  fill("tree", surfaces.length ? surfaces.flatMap((surface) => [title(surface), ...surface.tree.map(row)]) : [element("span", "dim", "No surface")]);
  fill("model", surfaces.flatMap((surface) => [title(surface), element("div", surface.data ? "" : "dim", surface.data || "Empty")]));
}

function pause() {
  timer = clearInterval(timer);
  $("play").textContent = "Play";
}

$("play").onclick = () => {
  if (timer) return pause();
  if (slider.value === slider.max) seek(0);
  $("play").textContent = "Pause";
  timer = setInterval(() => (slider.value === slider.max ? pause() : seek(slider.valueAsNumber + 1)), 20);
};
$("previous").onclick = () => seek(turn.happenings.findLast(([chunks]) => chunks < slider.valueAsNumber)?.[0] ?? 0);
$("next").onclick = () => seek(turn.happenings.find(([chunks]) => chunks > slider.valueAsNumber)?.[0] ?? slider.max);
slider.oninput = () => seek(slider.value);
$("filter").oninput = $("only-failed").onchange = showList;
$("answers").onchange = showAnswer;
$("turn").onchange = showTurn;
showTotals();
showList();
