"use strict";

const GONE = "panelist is not answering. Start it again, and open the address that it prints. Your studies are kept.";
const STALE = "This was changed or started in another tab. Applying your changes puts them in a copy.";
const DELETED = "This was deleted in another tab, so your changes cannot be saved.";
const all = (selector) => document.querySelectorAll(selector);

function showProblem(within, text) {
  const problem = within.querySelector(".problem");
  if (problem) Object.assign(problem, { textContent: text, hidden: !text });
}

// The cookie holds the token from here on, which keeps it out of the history and of screenshots.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);

for (const zone of all(".drop")) {
  const input = zone.querySelector("input"), chosen = zone.querySelector(".chosen");
  const show = () => {
    chosen.textContent = [...input.files].map((file) => file.name).join(", ") || chosen.dataset.empty;
    zone.classList.toggle("filled", input.files.length > 0);
  };
  input.addEventListener("change", show);
  addEventListener("pageshow", show);
  for (const name of ["dragenter", "dragleave", "drop"]) {
    zone.addEventListener(name, () => zone.classList.toggle("over", name === "dragenter"));
  }
}

// A file that misses the zones would otherwise replace the page.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const input = (event.target.closest(".drop") ?? document.querySelector(".drop"))?.querySelector("input");
  if (!input?.checkVisibility()) return;
  // Files that are dropped one after another add up, and a click chooses afresh.
  const files = new DataTransfer(), dropped = [...event.dataTransfer.files];
  const earlier = [...input.files].filter((file) => !dropped.some(({ name }) => name === file.name));
  for (const file of input.multiple ? [...earlier, ...dropped] : dropped.slice(0, 1)) files.items.add(file);
  input.files = files.files;
  input.dispatchEvent(new Event("change"));
});

// Sent from here, an upload shows its progress, and a refusal keeps the chosen files.
for (const form of all("form.upload")) {
  const button = form.querySelector("button"), bar = form.querySelector("progress");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.responseType = "document";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.onloadend = () => {
      button.disabled = false;
      bar.hidden = true;
      if (request.status === 200) location.assign(request.responseURL);
      else showProblem(form, request.response?.querySelector(".problem")?.textContent ?? GONE);
    };
    showProblem(form, "");
    button.disabled = true;
    bar.hidden = false;
    request.send(new FormData(form));
  });
}

for (const list of all(".repeats")) {
  list.addEventListener("input", () => {
    const last = list.lastElementChild;
    if (!last.value) return;
    const another = Object.assign(last.cloneNode(), { value: "", placeholder: "another" });
    another.removeAttribute("id");
    another.ariaLabel = last.ariaLabel ?? last.labels[0].textContent;
    list.append(another);
  });
}

// What is typed is saved at once, so that closing the tab loses nothing.
const settings = document.getElementById("settings"), unapplied = document.getElementById("unapplied");
let saving = Promise.resolve();
function saveDraft() {
  if (!settings.dataset.draft) return;
  const body = new URLSearchParams(new FormData(settings));
  const send = async () => {
    const response = await fetch(settings.dataset.draft, { method: "POST", body, keepalive: true }).catch(() => null);
    if (response?.ok || isLeaving) return;
    unapplied.firstElementChild.textContent = { 404: DELETED, 409: STALE }[response?.status] ?? GONE;
  };
  saving = saving.then(send);
}

addEventListener("change", ({ target }) => {
  if ("column" in target.dataset) {
    const value = JSON.stringify([target.dataset.column, target.value]);
    settings.append(Object.assign(document.createElement("input"), { type: "hidden", name: "role", value }));
  } else if (!settings || target.form !== settings || target.closest("#columns")) return;
  unapplied.hidden = false;
  if (!("unsaved" in target.dataset)) saveDraft();
});

// The server sends a few rows of the table of columns at a time, however many there are.
const columns = document.getElementById("columns"), find = document.getElementById("find");
let latestRows;
async function showRows({ among = settings.elements.among.value, start = 0 }) {
  const address = (latestRows = `${columns.dataset.rows}?${new URLSearchParams({ find: find.value, among, start })}`);
  await saving;
  const response = await fetch(address), rows = await response.text();
  if (!response.ok || address !== latestRows) return;
  const place = document.getElementById("column-rows"), hadFocus = place.contains(document.activeElement);
  place.innerHTML = rows;
  for (const { value } of settings.querySelectorAll("[name=role]")) {
    const [name, role] = JSON.parse(value);
    for (const select of place.querySelectorAll(`[data-column="${CSS.escape(name)}"]`)) select.value = role;
  }
  if (hadFocus) [...place.querySelectorAll(start ? "[data-start]" : "[aria-pressed=true]")].at(-1)?.focus();
}
columns?.addEventListener("click", ({ target }) => target.matches("[data-among], [data-start]") && showRows(target.dataset));
find?.addEventListener("input", () => showRows({}));
find?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
find?.addEventListener("paste", (event) => {
  event.preventDefault();
  const names = event.clipboardData.getData("text").trim().split(/\s*[\n\t;]\s*/);
  find.setRangeText(names.join(", "), find.selectionStart, find.selectionEnd, "end");
  showRows({});
});

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}

function showProgress(within, { stage, done, tasks, left, notes }) {
  const bar = within.querySelector("progress");
  if (!bar || !stage) return;
  if (tasks) bar.value = done / tasks;
  else bar.removeAttribute("value");
  for (const [id, text] of Object.entries({ stage, left: left && `about ${left} left in this step`, notes: notes.join(" ") })) {
    const place = document.getElementById(id);
    if (place.textContent !== text) place.textContent = text;
  }
}

// A reload would abort the answer to the form, such as Cancel, that changed the state.
let isLeaving = false;
addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));
addEventListener("pageshow", (event) => event.persisted && isLeaving && location.reload());
const reload = () => isLeaving || location.reload();

async function follow(watched) {
  const isListed = watched.closest(".entries");
  try {
    const response = await fetch(watched.dataset.status);
    if (response.status === 404) return reload();
    const status = await response.json();
    if (status.state !== watched.dataset.state) {
      // A list shares its page with an upload, which a reload would lose.
      return isListed ? refreshRow(watched) : reload();
    }
    showProblem(watched, "");
    showProgress(watched, status);
  } catch {
    showProblem(watched, GONE);
  }
  setTimeout(follow, isListed ? 1500 : 300, watched);
}

async function refreshRow(watched) {
  const row = watched.closest("li"), link = row.querySelector(".name").getAttribute("href");
  const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
  const fresh = page.querySelector(`.entries .name[href="${link}"]`).closest("li");
  row.replaceWith(fresh);
  fresh.querySelectorAll("[data-status]").forEach(follow);
}

all("[data-status]").forEach(follow);
