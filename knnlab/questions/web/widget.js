// Runs quiz.js in a notebook, where Python deals the cards and keeps the record.

const PATIENCE = 2000; // ms without an answer, before a notice says so

function render({ model, el }) {
  const outline = model.get("outline"), waiting = new Map();
  const notice = element("p", { className: "reply wrong", role: "alert", hidden: true }, outline.words.silent);
  const root = element("div", { className: "knnlab-quiz mathjax_ignore" });
  const { context, rendermime } = model.widget_manager ?? {}; // only JupyterLab has these
  model.on("msg:custom", (reply) => waiting.get(reply.id)?.(reply));

  async function ask(request) {
    const id = Math.random(), timer = setTimeout(() => { notice.hidden = false; }, PATIENCE);
    const reply = await new Promise((replied) => { waiting.set(id, replied); model.send({ ...request, id }); });
    waiting.delete(id);
    clearTimeout(timer);
    notice.hidden = true;
    return reply;
  }
  // Cells that are out of sight may not be in the page, so read the notebook itself.
  const headings = () => [...(context?.model.cells ?? [])]
    .filter(({ type }) => type === "markdown")
    .flatMap(({ id, sharedModel }) => [...sharedModel.source.matchAll(/^(#+) (.*)/gm)]
      .map(([, marks, text]) => ({ level: marks.length, text, id })));
  // Notebook 7 would follow a link into a second tab, but it has every cell in the page.
  function link(anchor, { id, text }) {
    anchor.href = `#cell-id=${id}`;
    const drawn = [...root.closest(".jp-Notebook")?.querySelectorAll(".jp-MarkdownCell h2") ?? []]
      .find((heading) => heading.offsetParent && parseInt(heading.textContent) === parseInt(text));
    if (!drawn) return rendermime.linkHandler.handleLink(anchor, context.path, anchor.hash);
    anchor.onclick = (event) => {
      event.preventDefault();
      for (const ms of [0, 200]) setTimeout(() => drawn.scrollIntoView(), ms); // cells resize as they appear
    };
  }
  el.append(root);
  runQuiz(root, outline, { ask, headings, link });
  root.append(notice);

  // Keys work the quiz, and not the notebook, except to save. The window hears them first.
  const removed = new AbortController();
  window.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    if (!root.contains(target)) return;
    target.toggleAttribute("data-lm-suppress-shortcuts", !((ctrlKey || metaKey) && key === "s"));
    if (key === "Escape") root.closest(".jp-Cell")?.focus();
  }, { capture: true, signal: removed.signal });
  return () => removed.abort();
}

export default { render };
