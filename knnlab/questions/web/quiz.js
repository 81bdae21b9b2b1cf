// The quiz, for both a notebook and an exported page. It knows no kNN: cards.py supplies the cards.

const DOUBLE_PRESS = 600; // ms after a reply appears, in which a press is the tail of the last one
const DECIMAL = String.raw`([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)`;
const NUMBER = new RegExp(`^${DECIMAL}(?: */ *${DECIMAL})? *(%)?$`, "i");
const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;

// Return what was typed as a value, or else the name of the slip of format.
function readNumber(typed, decimals) {
  let text = typed
    .replace(/[！-～]|\s/g, (wide) => wide.normalize("NFKC")) // not all of it: 10² would become 102
    .replace(/[−–—]/g, "-").replaceAll("。", ".").trim().replace(/^([+-]) +/, "$1");
  // 1,250 may mean 1.25, unless it has a point as well, or a whole number is wanted.
  if (THOUSANDS.test(text) && (!decimals || text.includes("."))) text = text.replaceAll(",", "");
  const [, top, bottom = 1, percent] = text.match(NUMBER) ?? [];
  const value = top / bottom / (percent ? 100 : 1);
  if (Number.isFinite(value)) return { value, percent };
  return { slip: /\d,\d/.test(text) ? "comma" : "number" };
}

// Return whether a value is right, with the reply to its misconception. Or else name a slip.
function mark({ value, percent }, { answer, tolerance, wrong }) {
  const gap = (a, b) => (typeof a === "string" ? Number(a !== b) : Math.abs(a - b));
  const match = (given) => [[answer], ...wrong]
    .filter(([known]) => gap(known, given) <= tolerance + 1e-9)
    .sort(([a], [b]) => (b === answer) - (a === answer) || gap(a, given) - gap(b, given))[0];
  const found = match(value);
  if (found) return { right: found[0] === answer, reply: found[1] };
  if (percent && Math.abs(answer) > 1 && match(100 * value)) return { slip: "noPercent" };
  if (!percent && tolerance && value > 1 && value <= 100 && match(value / 100)) return { slip: "percent" };
  return { right: false };
}

// Find a numbered section, in any language, unless the notebook's title has another lesson's number.
function findSection(headings, lesson, section) {
  const titled = headings.find(({ level }) => level === 1)?.text.match(/\d+/)?.[0] ?? lesson;
  if (Number(titled) !== lesson) return undefined;
  return headings.find(({ level, text }) => level === 2 && parseInt(text) === section);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Focus alone would scroll the control to the middle of the window, and the question out of it.
function focus(control, inSight) {
  control.focus({ preventScroll: true });
  inSight.scrollIntoView({ block: "nearest" });
}

function questionParts({ text, table, picture, options, hint }, words) {
  const row = (cells, n) => element("tr", {}, ...cells.map((cell) => element(n ? "td" : "th", {}, cell)));
  const option = (value) => element("label", {}, element("input", { type: "radio", name: "answer", value }), value);
  const box = element("input", { name: "answer", autocomplete: "off", maxLength: 40, ariaLabel: words.answer });
  return [
    element("p", { className: "question" }, text),
    table.length && element("div", { className: "table" }, element("table", {}, ...table.map(row))),
    picture && element("img", { src: picture, alt: text }),
    ...(options?.map(option) ?? [element("label", {}, box, element("small", {}, hint))]),
  ];
}

// `dealer.ask` takes the requests of widget.py's `reply`. `dealer.link` leads an <a> to a heading.
async function runQuiz(root, { lesson, topics, inARow, words }, dealer) {
  const [header, stage, footer] = ["header", "div", "small"].map((tag) => element(tag));
  root.append(header, stage, footer);
  let streaks = {};
  const streak = (topic) => streaks[topic.name] ?? 0;
  const isLeft = (topic) => streak(topic) < inARow;

  async function ask(request) {
    const reply = await dealer.ask(request);
    streaks = reply.streaks;
    footer.textContent = reply.note;
    return reply;
  }

  function showTopics(current) {
    const chip = (topic) => element(
      "span", { className: isLeft(topic) ? "" : "mastered", ariaCurrent: String(topic === current) },
      "".padEnd(Math.min(streak(topic), inARow), "●").padEnd(inARow, "○"), " ", topic.title);
    const status = topics.some(isLeft) ? element("small", {}, words.rule) : element("b", {}, words.finished);
    header.replaceChildren(...topics.map(chip), element("div", {}, status));
  }

  // The next topic that is not yet mastered, or else simply the next.
  function after(topic) {
    const start = topics.indexOf(topic) + 1;
    const inTurn = [...topics.slice(start), ...topics.slice(0, start)];
    return inTurn.find(isLeft) ?? inTurn[0];
  }

  function advice(topic) {
    const heading = findSection(dealer.headings(), lesson, topic.section);
    const link = element(heading ? "a" : "span", {}, topic.advice);
    if (heading) dealer.link(link, heading);
    return element("p", {}, link);
  }

  // Show a card, and return the verdict on her first answer that is not a slip.
  async function answered({ front, number }, takeFocus) {
    const fields = element("fieldset", {}, ...questionParts(front, words));
    const [check, slip] = [element("button", {}, words.check), element("span", { role: "alert" })];
    const form = element("form", { onsubmit: (event) => event.preventDefault() }, fields, check, slip);
    fields.onkeydown = (event) => { // JupyterLab stops Enter from submitting a form by itself
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    };
    stage.replaceChildren(form);
    if (takeFocus) focus(form.querySelector("input"), form);
    while (true) {
      await new Promise((submitted) => form.addEventListener("submit", submitted, { once: true }));
      const { value } = form.elements.answer;
      const given = front.options ? { value, slip: !value && "choose" } : readNumber(value, front.decimals);
      const { back } = given.slip ? {} : await ask({ turn: number });
      const verdict = given.slip ? given : mark(given, back);
      slip.textContent = words[verdict.slip] ?? "";
      if (verdict.slip) continue;
      fields.disabled = check.disabled = true;
      return { ...verdict, back };
    }
  }

  // Show the reply and the working, until she asks for the next question.
  function read({ right, reply, back }, topic) {
    const next = element("button", {}, words.next), shown = performance.now();
    const hadFocus = root.contains(document.activeElement) || document.activeElement === document.body;
    stage.append(element(
      "div", { className: right ? "reply right" : "reply wrong", role: "status" },
      element("b", {}, right ? words.right : words.wrong.split("{}").join(back.written)),
      !right && !back.steps.some((step) => step.startsWith(reply)) && element("p", {}, reply ?? words.unforeseen),
      element("ol", {}, ...back.steps.map((step) => element("li", {}, step))),
      !right && advice(topic)), next);
    if (hadFocus) focus(next, next);
    next.onkeydown = (event) => !(event.repeat && event.key === "Enter");
    const isDeliberate = () => performance.now() - shown > DOUBLE_PRESS;
    root.onmousedown = isDeliberate; // or a double click would take the focus away
    return new Promise((done) => { next.onclick = () => isDeliberate() && done(); });
  }

  await ask({});
  let topic = after(undefined), card = await ask({ draw: topic.name });
  for (let begun = false; ; begun = true) {
    showTopics(topic);
    const verdict = await answered(card, begun);
    const finishedReading = read(verdict, topic);
    await ask({ record: topic.name, streak: verdict.right ? streak(topic) + 1 : 0 });
    showTopics(topic);
    if (verdict.right) topic = after(topic);
    card = await ask({ draw: topic.name }); // while she reads, so that it appears at once
    await finishedReading;
  }
}
