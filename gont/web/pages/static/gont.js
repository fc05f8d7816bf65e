"use strict";
// What every page needs. The other scripts follow this one, and use its functions.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
const asHtml = { Accept: "text/html" };

// Forms

on("click", "[data-confirm]", (button, event) => {
  if (!confirm(button.dataset.confirm)) event.preventDefault();
});
on("focusin", "[data-select]", (input) => input.select());
on("submit", "form", (form, event) => {
  const button = event.submitter;
  if (!button?.dataset.busy || "inPlace" in form.dataset) return;
  const label = button.textContent;
  Object.assign(button, { textContent: button.dataset.busy, disabled: true });
  const restore = () => Object.assign(button, { textContent: label, disabled: false });
  addEventListener("pageshow", restore, { once: true });
});
on("change", ".drop input", (input) => {
  const label = input.parentElement.querySelector("[data-chosen]");
  label.dataset.chosen ||= label.textContent;
  label.textContent = [...input.files].map((file) => file.name).join(", ") || label.dataset.chosen;
});
on("dragover", "form:has(.drop)", (form, event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
on("drop", "form:has(.drop)", (form, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  form.elements.file.files = event.dataTransfer.files;
  form.elements.file.dispatchEvent(new Event("change", { bubbles: true }));
});

addEventListener("load", () => {
  for (const each of all(".panned")) each.scrollLeft = (each.scrollWidth - each.clientWidth) / 2;
});

addEventListener("DOMContentLoaded", () => {
  // A page that answers a post takes the address of its form's page, which can be loaded again.
  if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);
  pointAtErrors(document);
  keepLive();
});

function pointAtErrors(root) {
  for (const error of root.querySelectorAll("[data-field]")) {
    const named = error.closest("form")?.querySelector(`[name="${error.dataset.field}"]`);
    error.closest("details")?.setAttribute("open", "");
    named?.setAttribute("aria-invalid", "true");
    named?.focus();
  }
}

// Requests from a script

/** The answer, with its HTML as `.page`; null if there is none. */
async function load(address, options = {}) {
  try {
    const answer = await fetch(address, { headers: asHtml, ...options });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    return Object.assign(answer, { page });
  } catch {
    return null;
  }
}

/** As `load`. If the session has ended, it asks for the key over the page, and tries again. */
async function request(address, options = {}) {
  let answer = await load(address, options);
  const isStale = () => answer?.page.querySelector("[data-code=cross_site]");
  if (answer?.status === 401 && (await signInAgain(answer.page))) answer = await load(address, options);
  // Each sign-in, in any tab, gives forms a new token.
  const token = isStale() && answer.page.querySelector("[name=token]")?.value;
  if (!token) return answer;
  for (const each of all("[name=token]")) each.value = token;
  options.body.set("token", token);
  return load(address, options);
}

function signInAgain(page) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const offer = (from) => {
    dialog.replaceChildren(from.getElementById("sign-in").cloneNode(true));
    dialog.querySelector("[name=back]").value = "/sign-in";
    dialog.querySelector("[name=key]").focus();
  };
  offer(page);
  dialog.showModal();
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(event.target));
    const answer = await load("/sign-in", { method: "POST", body });
    if (answer?.ok) dialog.close("signed in");
    else if (answer?.status === 401) offer(answer.page);
  });
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(Boolean(dialog.returnValue));
    }),
  );
}

// A form that is sent in place keeps its text and files after an error, and the page its scroll.

let sending = Promise.resolve();
on("submit", "form[data-in-place]", (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  if (button?.ariaBusy) return;
  const fields = new FormData(form, button);
  const body = form.enctype.startsWith("multipart") ? fields : new URLSearchParams(fields);
  const label = button?.textContent;
  if (button) Object.assign(button, { textContent: button.dataset.busy ?? label, ariaBusy: "true" });
  sending = sending.then(async () => {
    const answer = await request(form.getAttribute("action"), { method: "POST", body });
    if (button) Object.assign(button, { textContent: label, ariaBusy: null });
    if (!answer?.ok) showError(byId(form.getAttribute("id")) ?? form, answer?.page);
    else if (answer.redirected && new URL(answer.url).pathname !== location.pathname) location.assign(answer.url);
    else showAnswer(form, button, answer);
  });
});

function showError(form, page) {
  for (const old of all("[data-code]")) old.remove();
  for (const old of all("[aria-invalid]")) old.removeAttribute("aria-invalid");
  const error = page?.querySelector("[data-code]") ?? byId("no-answer").content.firstElementChild.cloneNode(true);
  const field = form.querySelector(`[name="${error.dataset.field}"]`);
  field ? field.after(error) : form.prepend(error);
  pointAtErrors(form);
  error.scrollIntoView({ block: "nearest" });
}

function showAnswer(form, button, answer) {
  const focused = document.activeElement.id || button?.id;
  const top = scrollY;
  const status = answer.page.querySelector("main [role=status]:not([data-live])");
  // What is half typed in the page's other forms stays.
  const isUnsaved = (each) => each.dataset.typed || each.querySelector("[data-unsaved]");
  for (const other of all("main form[id]").filter((each) => each !== form && isUnsaved(each))) {
    answer.page.getElementById(other.getAttribute("id"))?.replaceWith(other);
  }
  // The link to the other language names the page's address, which may have changed.
  for (const part of ["main", ".account"]) {
    document.querySelector(part).replaceWith(answer.page.querySelector(part));
  }
  document.title = answer.page.title;
  history.replaceState(null, "", answer.page.body.dataset.address ?? answer.url);
  scrollTo(scrollX, top);
  byId(focused)?.focus({ preventScroll: true });
  status?.scrollIntoView({ block: "nearest" });
}
on("input", "form", (form) => (form.dataset.typed = "true"));

// A part with `data-live` and an id is loaded again each second, from that address or the page's.
// When it is live no longer, the parts with `data-renewed` are loaded again too.

function replaceParts(parts, page) {
  const focused = document.activeElement.id;
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  if (document.activeElement.id !== focused) byId(focused)?.focus({ preventScroll: true });
}

async function keepLive() {
  for (const address of new Set(all("[data-live]").map((part) => part.dataset.live))) {
    const parts = all("[data-live]").filter((part) => part.dataset.live === address);
    const answer = !document.hidden && (await load(address || location.href));
    if (!answer?.ok || document.querySelector("main button:is(:active, [aria-busy])")) continue;
    const isOver = !answer.page.querySelector("[data-live]");
    replaceParts(parts, answer.page);
    const whole = isOver && (await load(location.href));
    if (whole?.ok) replaceParts(all("[data-renewed]"), whole.page);
  }
  setTimeout(keepLive, 1000);
}
