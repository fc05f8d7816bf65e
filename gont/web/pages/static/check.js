// The form for a check. A browser restores its fields after Back, but not whether they are in view.
(() => {
  function inForce(field) {
    const label = field.closest("label");
    const name = label.querySelector("[data-name]")?.textContent;
    if (field.type === "checkbox") return !field.checked && `${field.closest("fieldset").dataset.unticked} ${label.textContent.trim()}`;
    const value = field.type === "file" ? field.files[0]?.name : field.value.trim().split("\n").join("; ");
    return value && `${name}: ${value.length > 80 ? `${value.slice(0, 80)}…` : value}`;
  }

  function showOptions() {
    const lines = all("#options :is(input, select, textarea)").map(inForce).filter(Boolean);
    const tag = (line) => Object.assign(document.createElement("span"), { className: "tag pending", textContent: line });
    byId("in-force").replaceChildren(...lines.map(tag));
    return lines.length;
  }

  on("input", "#options", showOptions);
  // Fields are restored only after this event.
  addEventListener("pageshow", () =>
    setTimeout(() => {
      if (!byId("options")) return;
      if (showOptions()) byId("options").open = true;
      byId("check").elements.file.dispatchEvent(new Event("change", { bubbles: true }));
    }),
  );
})();
