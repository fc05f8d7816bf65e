// Reviewing a topic's sites by keyboard.
(() => {
  const sites = () => all(".site");
  const focusOn = (site, name, options) =>
    (site?.querySelector(`[name=${name}]`) ?? site?.querySelector("button"))?.focus(options);

  // After a decision the focus is on the next site, so that the same key decides on it too.
  on("submit", "#review", (form, event) => {
    const at = sites().indexOf(event.submitter?.closest(".site"));
    if (at >= 0) focusOn(sites()[at + 1] ?? sites()[at - 1], event.submitter.name, { preventScroll: true });
  });

  // By the key's place, so that a Russian layout works too.
  on("keydown", "body", (body, event) => {
    const isTyping = event.target.closest("input, textarea, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const site = event.target.closest(".site");
    const step = { KeyJ: 1, KeyK: -1 }[event.code];
    if (step) focusOn(sites()[site ? sites().indexOf(site) + step : 0], "accept");
    if (event.repeat) return;
    if (event.code === "KeyA") site?.querySelector("[name=accept]")?.click();
    if (event.code === "KeyR") site?.querySelector("[name=reject]")?.click();
    if (event.code === "KeyU") byId("undo-decision")?.click();
  });
})();
