// The live page: the server renders every view, and this fetches them with the launch's token.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.token = given;
  history.replaceState(null, "", "/");
}
const [view, dialog, dialogBody, problem] = ["view", "dialog", "dialog-body", "problem"].map(byId);
let [shownStamp, watching, shownRun, typed] = [null, false, "", {}];

async function ask(path, body) {
  const headers = { "X-Proctor-Token": sessionStorage.token ?? "", "Content-Type": "application/json" };
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`/api/${path}`, { headers, ...sent }).catch(() => {
    throw new Error("proctor ui has stopped, so this page is out of date.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function complain(error) {
  problem.textContent = error.message;
  problem.hidden = false;
  (dialog.open ? dialog : document.body).append(problem);
}

// Swaps only the parts that changed, and keeps the focus and whatever the reader had unfolded.
const sources = new WeakMap();
function replace(parent, html) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  const unfolded = all("details[open][id]", parent).map((details) => details.id);
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const [old, fresh] = [[...parent.children], [...template.content.children]];
  fresh.forEach((part, index) => {
    if (old[index] && sources.get(old[index]) === part.outerHTML) return;
    sources.set(part, part.outerHTML);
    old[index] ? old[index].replaceWith(part) : parent.append(part);
  });
  old.slice(fresh.length).forEach((part) => part.remove());
  unfolded.map(byId).forEach((details) => details && (details.open = true));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const state = await (await ask("state")).json();
  if (state.running && shownStamp === null) watching = true;
  if (watching) {
    const html = await (await ask("run")).text();
    if (html !== shownRun) await present((shownRun = html));
    watching = state.running;
  }
  if (state.stamp !== shownStamp) {
    const chosen = document.querySelector(".number[aria-current]")?.id;
    replace(view, await (await ask("view")).text());
    choose(byId(chosen) ?? document.querySelector("[data-first]"));
    document.title = `${state.title} · proctor`;
    shownStamp = state.stamp;
  }
}

async function present(html) {
  replace(dialogBody, html);
  if (!dialog.open) dialog.showModal();
  else if (!dialog.contains(document.activeElement)) dialog.querySelector("button").focus();
  all("[name]", dialog).forEach((field) => (field.value = typed[field.name] ?? field.value));
  all("[data-follow]", dialog).forEach((text) => watching && (text.scrollTop = text.scrollHeight));
  dialog.querySelector("tr[aria-current]")?.scrollIntoView({ block: "center" });
  for (const frame of all("[data-pdf]", dialog)) {
    const bytes = await (await ask(`pdf?${new URLSearchParams({ name: frame.dataset.pdf })}`)).arrayBuffer();
    frame.src = URL.createObjectURL(new Blob([bytes], { type: "application/pdf" }));
  }
}

async function act(button, work) {
  problem.hidden = true;
  button.ariaBusy = "true";
  await work().catch(complain);
  button.ariaBusy = null;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-open], [data-do], [data-close]");
  if (!button || button.ariaBusy) return;
  const { open, do: action, close, ...values } = button.dataset;
  act(button, async () => {
    if (open) {
      watching = open === "run";
      const filled = Object.entries(values).filter(([, value]) => value);
      return present(await (await ask(`${open}?${new URLSearchParams(filled)}`)).text());
    }
    if (action) await ask(action, values);
    watching = action === "run" || action === "stop";
    if (!watching) dialog.close();
    await refresh();
  });
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  typed = Object.fromEntries(new FormData(event.target));
  act(event.submitter, async () => present(await (await ask(event.target.dataset.form, typed)).text()));
});
dialog.addEventListener("close", () => {
  [watching, shownRun, problem.hidden] = [false, "", true];
  document.body.append(problem);
});

(async function poll() {
  if (!document.hidden || shownStamp === null) await refresh().catch(complain);
  setTimeout(poll, watching ? 300 : 1500);
})();
