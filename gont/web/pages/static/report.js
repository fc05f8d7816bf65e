// The report: choosing a passage, and editing.
(() => {
  let current = null;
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

  async function show({ source, start }, scroll) {
    const place = { source, start };
    const first = select(place);
    // On a phone the source is shown over the lower half of the screen.
    const isCovered = getComputedStyle(byId("beside")).position === "fixed";
    if (first && (scroll || isCovered)) reveal(first);
    const embedded = byId(`beside-${source}-${start}`);
    if (embedded) return byId("passage").replaceChildren(embedded.content.cloneNode(true));
    byId("passage").replaceChildren();
    const address = `${byId("report").dataset.home}/passage?${new URLSearchParams(place)}`;
    const answer = await fetch(address, { headers: asHtml }).catch(() => null);
    const html = answer?.ok && (await answer.text());
    if (current !== place) return;
    if (html) byId("passage").innerHTML = html;
    else byId("passage").textContent = byId("report").dataset.failed;
  }

  on("click", "[data-source]", (element) => {
    const isInText = element.closest(".view");
    if (!isInText || getSelection().isCollapsed) show(element.dataset, !isInText);
  });
  on("keydown", ".view [data-number]", (element, event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    show(element.dataset, false);
  });
  on("click", "[data-step]", (button) => {
    const found = passages().filter((each, at, list) => !samePlace(each, list[at - 1]?.dataset));
    const at = found.findIndex((each) => samePlace(each, current)) + Number(button.dataset.step);
    if (found.length) show(found.at(at % found.length).dataset, true);
  });
  on("click", "[data-close]", () => select(null));
  on("keydown", "body", (body, event) => event.key === "Escape" && current && select(null));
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
    editing = editing.then(() => renew(form.action, body, event.submitter.id));
  });

  async function renew(address, body, focused) {
    byId("report").ariaBusy = "true";
    const answer = await fetch(address, { method: "POST", body, headers: asHtml }).catch(() => null);
    const page = new DOMParser().parseFromString(answer ? await answer.text() : "", "text/html");
    byId("report").ariaBusy = null;
    if (!page.getElementById("report")) {
      return alert(page.querySelector("[role=alert]")?.textContent ?? byId("report").dataset.failed);
    }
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
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
})();
