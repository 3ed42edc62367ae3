// Draws the views of ui/view.py, and passes on the clicks in them.
(() => {
  const views = new Map();
  const latest = new Map(); // each view's parts; Gradio makes a view only once its tab or fold is opened

  const make = (tag, className, parent) => parent.appendChild(Object.assign(document.createElement(tag), { className }));

  // Boxes that hold what is typed until it is saved, each by its name and what it began with.
  function fields(slot) {
    const key = (input) => [input.closest("details")?.dataset.key, input.name, input.defaultValue].join("/");
    return [...slot.querySelectorAll("input[name]")].map((input) => [key(input), input]);
  }

  // In a row that scrolls sideways.
  function centreChoice(row) {
    const chosen = row.querySelector("[aria-pressed=true]").getBoundingClientRect();
    row.scrollLeft += chosen.left + chosen.width / 2 - row.getBoundingClientRect().left - row.clientWidth / 2;
  }

  // Open folds stay open, and what is half typed stays in its box.
  function fill(slot, html) {
    if (slot.shown === html) return;
    const folds = () => [...slot.querySelectorAll("details")].map((fold) => [fold.dataset.key, fold]);
    const [before, typed, focused] = [new Map(folds()), new Map(fields(slot)), document.activeElement];
    slot.innerHTML = slot.shown = html;
    for (const [key, fold] of folds()) fold.open = before.get(key)?.open ?? false;
    for (const [key, input] of fields(slot)) {
      if (typed.has(key)) input.value = typed.get(key).value;
      if (typed.get(key) === focused) input.focus({ preventScroll: true });
    }
    for (const name of ["title", "aria-label"]) {
      for (const each of slot.querySelectorAll(`[${name}]`)) each.setAttribute(name, tuiqiao.say(each.getAttribute(name)));
    }
    for (const row of slot.querySelectorAll(".unrolled")) centreChoice(row);
    slot.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  }

  tuiqiao.notice = (message) => {
    const notice = Object.assign(document.createElement("div"), { className: "notice", textContent: tuiqiao.say(message) });
    notice.setAttribute("role", "status");
    return notice.outerHTML;
  };

  class View {
    // `action` is what a click in it calls, and `trigger` fires one of its Gradio events.
    constructor(name, element, action, trigger) {
      Object.assign(this, { name, element, action, trigger });
      const root = element.firstElementChild;
      const [wait, refusal, parts] = ["wait", "refusal", "parts"].map((part) => make("div", part, root));
      const pill = make("div", "pill", wait);
      Object.assign(this, { refusal, parts, doing: make("span", "", pill), stop: make("button", "link", pill) });
      this.stop.textContent = tuiqiao.say("Stop\u241f停止");
      this.stop.addEventListener("click", () => tuiqiao.post(`stop?panel=${name}`).catch(console.error));
      root.addEventListener("click", (event) => this.click(event.target.closest("button[data-act]")));
      root.addEventListener("keydown", ({ key, target }) => {
        if (key === "Enter" && target.matches("input[data-act]")) this.send(target, target.value);
      });
      root.addEventListener("submit", (event) => {
        event.preventDefault();
        const form = event.target;
        this.send(form, JSON.stringify(Object.fromEntries(new FormData(form))));
        if (form.parentElement.matches(".byline, .editor")) form.parentElement.open = false;
      });
    }

    get isInSight() {
      return this.element.offsetParent !== null;
    }

    send(control, value) {
      const subject = control.closest("[data-subject]")?.dataset.subject ?? "";
      this.act({ act: control.dataset.act, value, subject });
    }

    act(click) {
      if (this.action) tuiqiao.act({ ...this.action, click });
    }

    click(button) {
      if (!button) return;
      const { act, value } = button.dataset;
      if ("confirm" in button.dataset && !confirm(tuiqiao.say("Delete it for good?\u241f确定永久删除吗？"))) return;
      if (Object.hasOwn(tuiqiao.local, act)) this.locally(act, value, button);
      else this.send(button, value);
    }

    async locally(act, value, button) {
      try {
        await tuiqiao.local[act](value, button);
        if (act === "download") this.showNotice("");
      } catch (error) {
        this.showNotice(tuiqiao.notice(error.message), true);
      }
    }

    // One that answers a click is scrolled to, and takes back what was typed for that click.
    showNotice(html, isForClick) {
      fill(this.refusal, html);
      if (!html || !isForClick) return;
      this.refusal.scrollIntoView({ block: "nearest" });
      for (const input of this.parts.querySelectorAll("input[data-act]")) input.value = input.defaultValue;
    }

    // Resolves once its figures are painted.
    show(parts) {
      const focus = this.parts.contains(document.activeElement) && { ...document.activeElement.dataset };
      const painted = parts.map((part, index) => this.showPart(part, this.parts.children[index] ?? make("div", "", this.parts)));
      for (const slot of [...this.parts.children].slice(parts.length)) {
        tuiqiao.discard(slot);
        slot.remove();
      }
      if (focus?.act && !this.parts.contains(document.activeElement)) this.refocus(focus);
      return Promise.all(painted);
    }

    showPart(part, slot) {
      if (Boolean(part.figure) !== slot.classList.contains("figure")) {
        tuiqiao.discard(slot);
        slot.replaceWith((slot = document.createElement("div")));
      }
      if (part.figure) return tuiqiao.plot(slot, part.figure, (value) => this.act({ act: "token", value, subject: "" }));
      fill(slot, part.html);
    }

    // Redrawing must not throw a keyboard user back to the top of the page.
    refocus({ act, value }) {
      const buttons = [...this.parts.querySelectorAll("button[data-act]:enabled")];
      const alike = buttons.filter((button) => button.dataset.act === act);
      const same = alike.find((button) => button.dataset.value === value);
      (same ?? alike[0] ?? buttons[0])?.focus({ preventScroll: true });
    }

    setBusy(isBusy) {
      if (this.element.getAttribute("aria-busy") === String(isBusy)) return;
      this.element.setAttribute("aria-busy", isBusy);
      this.doing.textContent = isBusy ? tuiqiao.say("Working…\u241f请稍候……") : "";
      this.stop.hidden = true;
    }

    // Work that reports its progress can be stopped.
    showProgress({ doing, share }) {
      this.doing.textContent = `${tuiqiao.say(doing)} ${Math.round(100 * share)}%`;
      this.stop.hidden = false;
    }

    reveal() {
      tuiqiao.reveal(this.element);
    }
  }

  tuiqiao.reveal = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    const isInWindow = top >= 0 && Math.min(bottom, top + 300) <= innerHeight;
    if (!isInWindow) element.scrollIntoView({ block: "start" });
  };

  tuiqiao.mount = (name, element, { parts, action, panel }, trigger) => {
    tuiqiao.dress();
    const view = new View(name, element, action, trigger);
    views.set(name, view);
    view.show(latest.get(name) ?? parts);
    if (panel) tuiqiao.lead(view, panel);
  };

  tuiqiao.show = (name, parts) => {
    latest.set(name, parts);
    return views.get(name)?.show(parts);
  };

  tuiqiao.trigger = (name, event) => views.get(name).trigger(event);
})();
