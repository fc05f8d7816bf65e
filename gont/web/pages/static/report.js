// The report: choosing a passage, and editing.
(() => {
  let current = null;
  let opener = null;
  const samePlace = (one, other) =>
    one.dataset.start === other?.start && one.dataset.source === other?.source;
  const passages = () => all(".view:not([hidden]) [data-number]");

  function reveal(element) {
    // Twice: sheets get their true height only once they come into sight.
    element.scrollIntoView();
    requestAnimationFrame(() => requestAnimationFrame(() => element.scrollIntoView()));
  }

  function select(place) {
    current = place;
    for (const each of all(".view .current")) each.classList.remove("current");
    byId("beside").hidden = !place;
    const pieces = place ? all(`.view:not([hidden]) [data-start="${place.start}"]`) : [];
    const chosen = pieces.filter((each) => samePlace(each, place));
    for (const each of chosen) each.classList.add("current");
    return chosen[0];
  }

  async function show({ source, start }, scroll, from) {
    const place = { source, start };
    const first = select(place);
    // On a phone the source is shown over the lower half of the screen.
    const isCovered = getComputedStyle(byId("beside")).position === "fixed";
    if (first && (scroll || isCovered)) reveal(first);
    byId("beside").scrollTop = 0;
    if (from) {
      // The passage's buttons are then one press away.
      opener = from;
      byId("passage").focus({ preventScroll: true });
    }
    const embedded = byId(`beside-${source}-${start}`);
    if (embedded) return byId("passage").replaceChildren(embedded.content.cloneNode(true));
    byId("passage").replaceChildren();
    const address = `${byId("report").dataset.home}/passage?${new URLSearchParams(place)}`;
    const answer = await request(address);
    if (current !== place) return;
    byId("passage").replaceChildren(...(answer?.ok ? answer.page.body.childNodes : [trouble(answer)]));
  }

  function trouble(answer) {
    const told = answer?.page.querySelector("[role=alert], [role=status]");
    const text = told?.textContent ?? byId("report").dataset.failed;
    return Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text });
  }

  /** The passage that starts here, or else the next one, or else the last. */
  function focusNear(start) {
    const found = passages();
    const near = found.find((each) => Number(each.dataset.start) >= start) ?? found.at(-1);
    near?.focus({ preventScroll: true });
    return near;
  }

  function close() {
    const { start } = current;
    select(null);
    if (opener?.isConnected && !opener.closest(".view")) opener.focus();
    else focusNear(Number(start));
  }

  on("click", "[data-source]", (element) => {
    const isInText = element.closest(".view");
    if (!isInText || getSelection().isCollapsed) show(element.dataset, !isInText, element);
  });
  on("keydown", ".view [data-number]", (element, event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    show(element.dataset, false, element);
  });
  on("click", "[data-step]", (button) => {
    const found = passages().filter((each, at, list) => !samePlace(each, list[at - 1]?.dataset));
    const at = found.findIndex((each) => samePlace(each, current)) + Number(button.dataset.step);
    if (found.length) show(found.at(at % found.length).dataset, true);
  });
  on("click", "[data-close]", close);
  on("keydown", "body", (body, event) => event.key === "Escape" && current && !event.target.closest("dialog") && close());
  on("click", "[data-find]", (button) => {
    const found = all(`#text:not([hidden]) [data-flag="${button.dataset.find}"], #pages:not([hidden]) .flag`);
    button.dataset.next = Number(button.dataset.next ?? -1) + 1;
    if (found.length) reveal(found[button.dataset.next % found.length]);
  });
  on("click", "[data-view]", (tab, event) => {
    if (!byId(tab.dataset.view)) return;
    event.preventDefault();
    for (const each of all("[data-view]")) {
      each.ariaCurrent = each === tab ? "page" : null;
      const view = byId(each.dataset.view);
      if (view) view.hidden = each !== tab;
    }
  });

  // An edit renews the report in place, so that the reader stays where they were.
  let editing = Promise.resolve();
  on("submit", "#edits", (form, event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const at = Number(event.submitter.dataset.at ?? current?.start ?? 0);
    editing = editing.then(() => renew(form.action, body, event.submitter.id, at));
  });

  async function renew(address, body, focused, at) {
    byId("report").ariaBusy = "true";
    const answer = await request(address, { method: "POST", body });
    const page = answer?.page;
    byId("report").ariaBusy = null;
    if (!page?.getElementById("report")) return alert(trouble(answer).textContent);
    select(null);
    const scrolled = document.querySelector("aside").scrollTop;
    for (const part of [".summary", "aside"]) {
      document.querySelector(part).replaceWith(page.querySelector(part));
    }
    // Sheets and pictures stay, with the heights that the browser has found for them.
    const fresh = page.querySelectorAll(".sheet, .page svg");
    all(".sheet, .page svg").forEach((old, at) => {
      if (!old.isEqualNode(fresh[at])) old.replaceChildren(...fresh[at].childNodes);
    });
    document.querySelector("aside").scrollTop = scrolled;
    if (byId(focused)) byId(focused).focus({ preventScroll: true });
    else if (!focusNear(at)) (all("#decisions button").at(-1) ?? all("aside .name")[0])?.focus({ preventScroll: true });
  }

  // Pictures far down are lazy, so that the first come quickly. The rest follow one by one, as a
  // browser that prints does not wait for them.

  async function loadPicture(picture) {
    picture.loading = "eager";
    for (let tries = 1; tries <= 4; tries++) {
      if (await picture.decode().then(() => true, () => picture.naturalWidth)) return true;
      await new Promise((resolve) => setTimeout(resolve, 500 * tries));
      picture.src = picture.getAttribute("src");
    }
    return false;
  }

  async function loadPictures() {
    for (const picture of all("#pages:not([hidden]) img")) {
      if (!picture.naturalWidth && !(await loadPicture(picture))) return false;
    }
    return true;
  }

  addEventListener("load", loadPictures);
  // The browser's own menu cannot be made to wait. A page without its picture then says so.
  addEventListener("beforeprint", () => {
    for (const each of all("#pages img")) each.parentElement.classList.toggle("blank", !each.naturalWidth);
  });
  on("keydown", "body", (body, event) => {
    if (!(event.ctrlKey || event.metaKey) || event.code !== "KeyP" || !byId("pages")) return;
    event.preventDefault();
    document.querySelector("[data-print]").click();
  });
  on("click", "[data-print]", async (button) => {
    if (button.ariaBusy) return;
    const label = button.textContent;
    Object.assign(button, { textContent: button.dataset.loading, ariaBusy: "true" });
    const isWhole = await loadPictures();
    Object.assign(button, { textContent: label, ariaBusy: null });
    isWhole ? print() : alert(button.dataset.failed);
  });
})();
