// Adding documents: one request a file, so that each gets its verdict as soon as it is known.
(() => {
  const FORM_BYTES = 4096;
  const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

  function hold(input, files) {
    const kept = new DataTransfer();
    for (const file of files) kept.items.add(file);
    input.files = kept.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function unsent(file) {
    const row = byId("unsent").content.firstElementChild.cloneNode(true);
    row.querySelector("span").textContent = file.name;
    return row;
  }

  async function send(address, fields, file) {
    fields.set("file", file);
    for (let tries = 0; ; tries++) {
      const answer = await request(address, { method: "POST", body: fields });
      if (answer?.status !== 429 || tries === 30) return answer;
      await pause(Number(answer.headers.get("Retry-After")) || 1);
    }
  }

  on("submit", "#adding", async (form, event) => {
    const input = form.elements.file;
    const files = [...input.files];
    if (!files.length) return;
    event.preventDefault();
    const [fields, button] = [new FormData(form), form.querySelector("button")];
    const [rows, bar] = ["#verdicts tbody", "#progress progress"].map((each) => document.querySelector(each));
    if (files.length > 1) fields.set("several", "1");
    const stay = (leaving) => leaving.preventDefault();
    addEventListener("beforeunload", stay);
    for (const old of all("[data-code]")) old.remove();
    for (const old of all("[aria-invalid]")) old.removeAttribute("aria-invalid");
    button.disabled = input.disabled = true;
    byId("verdicts").hidden = byId("progress").hidden = bar.hidden = false;
    byId("progress").scrollIntoView({ block: "nearest" });
    let done = 0;
    const tell = () => {
      byId("done").textContent = `${done} / ${files.length}`;
      byId("current").textContent = files[done]?.name ?? "";
      if (done) Object.assign(bar, { max: files.length, value: done });
      else bar.removeAttribute("value");
    };
    for (const file of files) {
      tell();
      if (file.size > input.dataset.mostBytes - FORM_BYTES) rows.append(unsent(file));
      else {
        const answer = await send(form.getAttribute("action"), fields, file);
        if (answer?.ok) rows.append(...answer.page.querySelectorAll("#verdicts tbody > tr"));
        else if (answer?.status === 413) rows.append(unsent(file));
        else {
          // The trouble is not this file's, so it and the rest stay chosen for another try.
          showError(form, answer?.page);
          break;
        }
      }
      done++;
    }
    tell();
    byId("current").textContent = "";
    bar.hidden = true;
    byId("verdicts").hidden = !rows.children.length;
    button.disabled = input.disabled = false;
    hold(input, files.slice(done));
    if (done === files.length) button.focus({ preventScroll: true });
    removeEventListener("beforeunload", stay);
  });
})();
