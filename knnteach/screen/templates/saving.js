// Marks wait in `unsaved`, and in the browser's storage, until the server has them on its disk.
const unsaved = new Map();
const stored = (key) => location.pathname + key;
let isSaving = false, sent = {};

async function request(path, body) {
  const post = { method: "POST", body: JSON.stringify(body), headers: { "X-XSRFToken": XSRF } };
  const reply = await fetch(path, body && post).catch(() => { throw Error(SAY.stopped); });
  if (!reply.ok) throw Error(await reply.text());
  return reply.json();
}

function keep(key, change) {
  // If the tab closes before the reply, the change under way is known by its contents.
  if (change && isSaving && sent[key]) change.follows = [sent[key].value, sent[key].comment];
  if (change) unsaved.set(key, change);
  else unsaved.delete(key);
  try {
    if (change) localStorage.setItem(stored(key), JSON.stringify(change));
    else localStorage.removeItem(stored(key));
  } catch { /* With no storage, the warning on closing the tab still protects it. */ }
}

function recoverUnsaved() {
  try {
    for (const [name, change] of Object.entries(localStorage)) {
      if (name.startsWith(stored(""))) unsaved.set(name.slice(stored("").length), JSON.parse(change));
    }
  } catch { /* There is no storage. */ }
}

async function save() {
  if (isSaving) return;
  isSaving = true;
  while (unsaved.size) {
    $("saved").textContent = SAY.saving;
    sent = Object.fromEntries(unsaved);
    try {
      const { answers, refused } = await request("marks", sent);
      const refusals = refused.map((key) => [key, unsaved.get(key)]);
      for (const key in sent) if (unsaved.get(key) === sent[key] || refused.includes(key)) keep(key, null);
      for (const { key, version } of answers) {
        if (unsaved.has(key)) keep(key, { ...unsaved.get(key), version });
      }
      showSaved(answers, refusals);
    } catch (error) {
      showProblem(`${SAY.unsaved}\n${error.message}`);
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
  $("saved").textContent = SAY.saved;
  isSaving = false;
}

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
