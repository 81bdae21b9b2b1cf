const COMMENT_KEYS = "QWERTYUIOP";
const works = new Map(); // promises of drawn work, for the answers around this one
const commentsOn = {}; // by question
let undoable = []; // the mark as it was before each key, since this answer was shown
let questions = [], groups = []; // a group holds the identical answers to one question
let group, answer, work; // what is on the screen. `work` is null until it has been drawn
let targets; // the answers that a mark goes to
let markBefore, isTypingMark, edits = 0;

const $ = (id) => document.getElementById(id);
const say = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const sum = (ticks) => +Object.values(ticks).reduce((a, b) => a + b, 0).toFixed(6);
const isUnmarked = (one) => one.value === null;
const allAnswers = () => questions.flatMap((question) => question.answers);
const nameOf = (one) => ($("hide").checked ? say(SAY.hidden, one) : one.who);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Drawn text goes into a shadow root, where no style or id of the screen's is within its reach.
const workStyle = new CSSStyleSheet();
workStyle.replaceSync($("work-style").textContent);
function draw(host, html) {
  if (!host.shadowRoot) host.attachShadow({ mode: "open" }).adoptedStyleSheets = [workStyle];
  host.shadowRoot.innerHTML = html;
  return host;
}

function withoutNames(text) {
  if (!$("hide").checked || !work) return text;
  const patterns = work.names.map((name) => {
    const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/(?<=\p{sc=Han})\s*(?=\p{sc=Han})/gu, "\\s*");
    // An id such as 7 is hidden only between quotation marks, or her results would be too.
    if (/^(\d{3}|\w\w?)$/.test(name)) return `(?<=["'])${literal}(?=["'])`;
    return /^[a-z ]+$/i.test(name) ? `(?<![a-z])${literal}(?![a-z])` : literal;
  });
  return text.replace(RegExp(patterns.join("|"), "gi"), "•••");
}

function drawHers(host, html) {
  const texts = document.createTreeWalker(draw(host, html).shadowRoot, NodeFilter.SHOW_TEXT);
  while ($("hide").checked && texts.nextNode()) texts.currentNode.data = withoutNames(texts.currentNode.data);
}

// Loading, and moving about

async function load() {
  const editsBefore = edits, loaded = (await request("marks")).questions;
  for (const { answers } of loaded) {
    answers.forEach((one, at) => Object.assign(one, { n: at + 1 }, unsaved.get(one.key)));
  }
  if (edits !== editsBefore || JSON.stringify(loaded) === JSON.stringify(questions)) return;
  questions = loaded;
  groups = questions.flatMap((question) => {
    const byWords = new Map();
    for (const one of question.answers) {
      if (!byWords.has(one.words)) byWords.set(one.words, { question, members: [] });
      byWords.get(one.words).members.push(one);
    }
    return [...byWords.values()];
  });
  const all = allAnswers(), same = all.find((one) => one.key === answer?.key);
  if (!same) return show(all.find(isUnmarked) ?? all[0]);
  choose(same, $("alone").checked);
  showMark();
}

function choose(one, isAlone = false) {
  answer = one;
  group = groups.find(({ members }) => members.includes(one));
  $("alone").checked = isAlone;
  // A member who already has another mark or comment keeps it, even if it doesn't count yet.
  const isAlike = (other) =>
    other.value === one.value && other.comment === one.comment && !(isUnmarked(other) && other.notes.length);
  targets = group.members.filter((other) => other === one || (!isAlone && isAlike(other)));
  draw($("question"), group.question.text);
  draw($("model"), group.question.model);
  draw($("advice"), group.question.advice);
}

function fetchWork({ key }) {
  const promise = works.get(key) ?? request(`work/${key}`);
  promise.catch(() => works.delete(key));
  works.delete(key);
  works.set(key, promise);
  if (works.size > 12) works.delete(works.keys().next().value);
  return promise;
}

async function show(one, isAlone) {
  document.activeElement.blur();
  choose(one, isAlone);
  [work, markBefore, isTypingMark, undoable] = [null, one.value, false, []];
  for (const id of ["answer", "notebook"]) draw($(id), "");
  $("files").textContent = "";
  document.querySelector("main").hidden = false;
  showMark();
  const drawn = await fetchWork(one).catch((error) => showProblem(error.message));
  if (answer.key !== one.key || !drawn) return;
  work = drawn;
  if (!unsaved.size) showProblem("");
  drawHers($("answer"), work.answer);
  drawHers($("notebook"), work.cells.map((cell) => `<div>${cell}</div>`).join(""));
  const files = work.files.map((name) => ($("hide").checked ? name.replace(/^.*?(\.\w{1,5})?$/s, "•••$1") : name));
  $("files").textContent = files.join("  ·  ");
  $("answer-pane").scrollTop = 0;
  showMark();
  const { shadowRoot } = $("notebook"), [at, block] = work.evidence;
  const scroll = () => work === drawn && shadowRoot.children[at]?.scrollIntoView({ block });
  scroll();
  for (const picture of shadowRoot.querySelectorAll("img")) picture.onload = scroll;
  [...unmarkedAhead().slice(0, 3), beside(1), beside(-1)].filter(Boolean).forEach(fetchWork);
}

const beside = (step) => groups[groups.indexOf(group) + step]?.members[0];

function unmarkedAhead() {
  const next = groups.indexOf(group) + 1, inTurn = [...groups.slice(next), ...groups.slice(0, next)];
  return inTurn.map(({ members }) => members.find(isUnmarked)).filter(Boolean);
}

function go(one, isAlone) {
  if ($("value").reportValidity() && one) show(one, isAlone);
}

function goOn() {
  const restOfGroup = group.members.find((one) => isUnmarked(one) && !targets.includes(one));
  go((!isUnmarked(answer) && restOfGroup) || unmarkedAhead()[0]);
}

// Showing the mark

function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

function showSaved(saved, refusals) {
  showProblem("");
  const byKey = new Map(allAnswers().map((one) => [one.key, one]));
  for (const one of saved) Object.assign(byKey.get(one.key) ?? {}, one, unsaved.get(one.key));
  for (const [key, { value, comment }] of refusals) {
    const one = byKey.get(key), title = questions.find(({ answers }) => answers.includes(one))?.title;
    $("refused").append(element("p", {}, [title, one ? nameOf(one) : key, value, comment].join("  ·  ")));
    if (one) show(one);
    if (!$("refusals").open) $("refusals").showModal();
  }
  edits++;
  showMark();
}

// The ticks are shown only while they are this rubric's, and explain the mark.
function ticksOf({ ticks, value }) {
  const fits = ([text, marks]) =>
    group.question.points.some((point) => point.text === text && [1, 2].includes(point.marks / marks));
  return sum(ticks) === value && Object.entries(ticks).every(fits) ? ticks : {};
}

// In the order of the class, so that each keeps its key at the next sitting. One being typed has none yet.
function earlierComments() {
  const known = (commentsOn[group.question.name] ??= new Set());
  const typing = document.activeElement === $("comment") && answer.comment;
  for (const { comment } of group.question.answers) if (comment && comment !== typing) known.add(comment);
  return [...known];
}

function showMark() {
  const { question, members } = group, ticks = ticksOf(answer);
  const button = (isPressed, onclick, ...children) =>
    element("button", { ariaPressed: String(isPressed), onclick }, ...children);
  const key = (name) => element("kbd", { hidden: !name }, name);
  $("questions").replaceChildren(...questions.map((one) => {
    const left = one.answers.filter(isUnmarked), count = one.answers.length;
    const parts = [one.title, `${count - left.length}/${count}`].map((text) => element("span", {}, text));
    return button(one === question, () => go(left[0] ?? one.answers[0]), ...parts);
  }));
  $("done").hidden = allAnswers().some(isUnmarked);
  const its = groups.filter((one) => one.question === question);
  $("place").textContent = `${its.indexOf(group) + 1}/${its.length}`;
  $("who").textContent = nameOf(answer);
  $("group").hidden = members.length === 1;
  $("share").textContent = say(SAY.share, { all: members.length, n: targets.length });
  $("members").replaceChildren(...members.map((one) =>
    element("option", { selected: one === answer }, `${nameOf(one)} (${one.value ?? "–"})`)));

  const notes = [...answer.notes, ...(work?.notes ?? [])];
  if (markBefore !== null && markBefore !== answer.value) notes.unshift(say(SAY.was, { mark: markBefore }));
  if (sum(answer.ticks) === answer.value && ticks !== answer.ticks) notes.unshift(SAY.rubric);
  $("notes").replaceChildren(...notes.map((note) => element("p", {}, withoutNames(note))));

  $("points").replaceChildren(...question.points.map(({ text, html, marks }, at) => {
    const words = draw(element("span", { className: "words" }), html);
    const whole = button(ticks[text] === marks, () => tick(at, 1), key(at < 9 ? at + 1 : ""), words, `${marks}`);
    whole.className = "point";
    return element("div", { className: "row" }, whole, button(ticks[text] === marks / 2, () => tick(at, 0.5), "½"));
  }));
  $("most").textContent = question.most;
  if (!isTypingMark) {
    $("value").value = answer.value ?? "";
    $("value").setCustomValidity("");
  }
  if (document.activeElement !== $("comment")) $("comment").value = answer.comment;
  $("comments").replaceChildren(...earlierComments().map((text, at) => {
    const label = element("span", { title: text }, text);
    return button(answer.comment === text, () => reuse(text), key(COMMENT_KEYS[at] ?? ""), label);
  }));
}

// Giving the mark

function give(parts, isTyped = false) {
  isTypingMark = isTyped;
  if (!work) return showMark(); // he has not seen this answer yet
  const { value, comment, ticks } = answer;
  undoable.push({ value, comment, ticks });
  change(parts);
}

function change(parts) {
  for (const one of targets) {
    const { version, value, comment, ticks } = Object.assign(one, parts);
    keep(one.key, { version, value, comment, ticks });
  }
  edits++;
  showMark();
  save();
}

function tick(at, share) {
  const point = group.question.points[at], ticks = { ...ticksOf(answer) };
  if (!point) return;
  if (ticks[point.text] === point.marks * share) delete ticks[point.text];
  else ticks[point.text] = point.marks * share;
  give({ ticks, value: Object.keys(ticks).length ? sum(ticks) : null });
}

function giveFull() {
  const { points, most } = group.question;
  give({ value: most, ticks: Object.fromEntries(points.map(({ text, marks }) => [text, marks])) });
}

function giveTyped() {
  const text = $("value").value.normalize("NFKC").replace(/[,。]/, ".").trim(), { most } = group.question;
  const isValid = /^(\d+\.?\d*|\.\d+|)$/.test(text) && +text <= most;
  $("value").setCustomValidity(isValid ? "" : say(SAY.range, { most }));
  give({ value: isValid && text ? +text : null, ticks: {} }, true); // or a refused 15 would leave its 1
}

const reuse = (text) => text && give({ comment: answer.comment === text ? "" : text });

// Keys and buttons

const scrollWork = (pages) => $("notebook-pane").scrollBy(0, pages * $("notebook-pane").clientHeight);
const click = (id) => () => $(id).click();
const KEYS = {
  Enter: goOn, ArrowLeft: click("back"), ArrowRight: click("on"),
  F: giveFull, 0: click("zero"), Delete: () => give({ value: null, ticks: {} }),
  C: () => $("comment").focus(), M: () => { $("value").focus(); $("value").select(); },
  H: click("hide"), A: () => group.members.length > 1 && $("alone").click(),
  G: () => go(group.members[(group.members.indexOf(answer) + 1) % group.members.length], $("alone").checked),
  Escape: () => { isTypingMark = false; showMark(); },
};
const SCROLLS = { ArrowUp: -0.25, ArrowDown: 0.25, PageUp: -0.9, PageDown: 0.9 };

// An input method or a keyboard's layout changes what a key types, but not its code.
function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  const name = code.replace(/^(Key|Digit|Numpad)/, "");
  return ["Period", "Comma", "Decimal"].includes(name) ? "." : name;
}

addEventListener("keydown", (event) => {
  const name = keyName(event);
  if (name === "Z" && (event.ctrlKey || event.metaKey) && event.target !== $("comment") && undoable.length) {
    event.preventDefault();
    isTypingMark = false;
    change(undoable.pop());
  }
  if (!answer || event.ctrlKey || event.altKey || event.metaKey) return;
  if ($("refusals").open) return name === "Escape" || event.preventDefault();
  if (event.target === $("comment") || event.target === $("value")) {
    // Enter and Escape belong to an input method while it composes. Safari says so only by 229.
    if (event.isComposing || event.keyCode === 229 || event.shiftKey) return;
    if (name !== "Enter" && name !== "Escape") return;
    event.target.blur();
    if (name === "Enter" && isUnmarked(answer) && event.target === $("comment")) return event.preventDefault();
  }
  let action = KEYS[name];
  if (name in SCROLLS) action = () => scrollWork(SCROLLS[name]);
  else if (!group.question.points.length && /^([\d.]|Backspace)$/.test(name)) action = () => {
    const typed = isTypingMark ? $("value").value : "";
    $("value").value = name === "Backspace" ? typed.slice(0, -1) : typed + name;
    giveTyped();
  };
  else if (/^[1-9]$/.test(name)) action = () => tick(name - 1, event.shiftKey ? 0.5 : 1);
  else if (name.length === 1 && COMMENT_KEYS.includes(name)) action = () => reuse(earlierComments()[COMMENT_KEYS.indexOf(name)]);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || name.startsWith("Arrow")) action();
});

$("back").onclick = () => go(beside(-1));
$("on").onclick = () => go(beside(1));
$("next").onclick = goOn;
$("full").onclick = giveFull;
$("zero").onclick = () => give({ value: 0, ticks: {} });
$("value").oninput = (event) => event.isComposing || giveTyped();
$("value").addEventListener("compositionend", giveTyped);
const giveComment = () => give({ comment: $("comment").value.trim() }, isTypingMark);
$("comment").oninput = (event) => event.isComposing || giveComment();
$("comment").addEventListener("compositionend", giveComment);
$("members").onchange = ({ target }) => go(group.members[target.selectedIndex], $("alone").checked);
$("alone").onchange = ({ target }) => { undoable = []; choose(answer, target.checked); showMark(); };
$("hide").onchange = ({ target }) => {
  history.replaceState(null, "", target.checked ? "#hidden" : location.pathname);
  show(answer, $("alone").checked);
};
$("close").onclick = () => $("refusals").close();
$("refusals").onclose = () => $("refused").replaceChildren();
$("finish").onclick = async () => {
  while (isSaving) await new Promise((resume) => setTimeout(resume, 50));
  await request("finish", {});
  answer = null;
  document.body.replaceChildren(element("p", { id: "done" }, SAY.finished));
};
addEventListener("unhandledrejection", (event) => showProblem(event.reason.message));
addEventListener("focus", () => answer && !isSaving && load()); // he may come from a sheet or another tab

history.replaceState(null, "", location.pathname + location.hash); // a cookie now stands for the token
$("hide").checked ||= location.hash === "#hidden";
recoverUnsaved();
await load();
save();
