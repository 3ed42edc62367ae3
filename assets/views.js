// Draws the views of ui/view.py, and asks ui/panel.py for a new drawing whenever one is out of date.
(() => {
  const PAUSE = 120; // milliseconds without a change, before a drawing is asked for
  const POLL = 700;
  const views = new Map();
  const saved = new Set();
  let hasBegun = false;

  const make = (className, parent) => parent.appendChild(Object.assign(document.createElement("div"), { className }));

  function fill(slot, html) {
    if (slot.shown === html) return;
    const folds = () => [...slot.querySelectorAll("details")].map((fold, n) => [fold.dataset.key ?? n, fold]);
    const before = new Map(folds());
    slot.innerHTML = slot.shown = html;
    for (const [key, fold] of folds()) fold.open = before.get(key)?.open ?? false;
    for (const name of ["title", "aria-label"]) {
      for (const each of slot.querySelectorAll(`[${name}]`)) each.setAttribute(name, tuiqiao.say(each.getAttribute(name)));
    }
    slot.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
    slot.querySelectorAll("[data-file]").forEach(saveOnce);
  }

  // A small file that came with an answer, in base 64. A view may be shown the same answer again.
  function saveOnce({ dataset: { file, content, once } }) {
    if (saved.has(once)) return;
    saved.add(once);
    tuiqiao.save(new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))]), file);
  }

  class View {
    // A view that `leads` is the first of a panel, and asks for all of them.
    constructor(name, element, trigger, leads) {
      Object.assign(this, { name, element, trigger, leads, isStale: true });
      const root = element.firstElementChild;
      [this.wait, this.refusal, this.parts] = ["wait", "refusal", "parts"].map((part) => make(part, root));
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
      // A hidden tab has no width. What it shows may be out of date by the time it is back.
      new ResizeObserver(() => (element.offsetWidth ? this.refresh() : (this.isStale = true))).observe(element);
    }

    send(control, value) {
      const subject = control.closest("[data-subject]")?.dataset.subject ?? "";
      this.trigger("select", { act: control.dataset.act, value, subject });
    }

    async click(button) {
      if (!button) return;
      const { act, value } = button.dataset;
      if ("confirm" in button.dataset && !confirm(tuiqiao.say("Delete it for good?\u241f确定永久删除吗？"))) return;
      if (!Object.hasOwn(tuiqiao.local, act)) return this.send(button, value);
      try {
        await tuiqiao.local[act](value, button);
      } catch (error) {
        this.tell(error.message);
      }
    }

    tell(message) {
      this.refusal.shown = undefined;
      fill(this.refusal, '<div class="notice" role="status" data-reveal></div>');
      this.refusal.firstChild.textContent = tuiqiao.say(message);
    }

    show({ parts = [], notice = "", drawnFor, at }) {
      const focus = this.parts.contains(document.activeElement) && { ...document.activeElement.dataset };
      parts.forEach((part, index) => this.showPart(part, this.parts.children[index] ?? make("", this.parts)));
      for (const slot of [...this.parts.children].slice(parts.length)) {
        tuiqiao.discard(slot);
        slot.remove();
      }
      if (focus?.act && !this.parts.contains(document.activeElement)) this.refocus(focus);
      if (!at) return;
      this.refusal.shown = undefined; // the same refusal again is scrolled to again
      fill(this.refusal, notice);
      if (notice) for (const input of this.parts.querySelectorAll("input[data-act]")) input.value = input.defaultValue;
      this.drawnFor = JSON.stringify(drawnFor);
      this.setBusy(false);
      this.refreshSoon();
    }

    showPart(part, slot) {
      if (Boolean(part.figure) !== slot.classList.contains("figure")) {
        tuiqiao.discard(slot);
        slot.replaceWith((slot = document.createElement("div")));
      }
      if (part.figure) tuiqiao.plot(slot, part.figure, (value) => this.trigger("select", { act: "token", value, subject: "" }));
      else fill(slot, part.html);
    }

    // Redrawing must not throw a keyboard user back to the top of the page.
    refocus({ act, value }) {
      const buttons = [...this.parts.querySelectorAll("button[data-act]:enabled")];
      const alike = buttons.filter((button) => button.dataset.act === act);
      const same = alike.find((button) => button.dataset.value === value);
      (same ?? alike[0] ?? buttons[0])?.focus({ preventScroll: true });
    }

    setBusy(isBusy) {
      clearInterval(this.poller);
      this.element.setAttribute("aria-busy", isBusy);
      this.wait.dataset.doing = tuiqiao.say("Working…\u241f请稍候……");
      if (!isBusy) return;
      this.poller = setInterval(async () => {
        const found = await fetch(tuiqiao.url(`progress?view=${this.name}`)).then((r) => r.json()).catch(() => null);
        if (found) this.wait.dataset.doing = `${tuiqiao.say(found.doing)} ${Math.round(100 * found.share)}%`;
      }, POLL);
    }

    refreshSoon() {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => (tuiqiao.composing ? this.refreshSoon() : this.refresh()), PAUSE);
    }

    refresh() {
      const isBehind = this.isStale || (this.wanted && this.wanted !== this.drawnFor);
      if (!hasBegun || !isBehind || !this.element.offsetWidth || !this.leads) return;
      this.isStale = false;
      this.wanted = null;
      this.setBusy(true);
      this.trigger("expand");
    }
  }

  tuiqiao.mount = (name, element, props, trigger, watch) => {
    tuiqiao.dress();
    const view = new View(name, element, trigger, props.value.leads);
    views.set(name, view);
    watch("value", () => view.show(props.value));
    view.show(props.value);
  };

  // Nothing is drawn until the saved settings are back in the controls.
  tuiqiao.begin = () => {
    hasBegun = true;
    views.forEach((view) => view.refresh());
  };

  tuiqiao.want = (name, values) => {
    const view = views.get(name);
    if (!view || !hasBegun) return;
    view.wanted = JSON.stringify(values);
    view.refreshSoon();
  };

  tuiqiao.busy = (name, reveal) => {
    const view = views.get(name);
    if (!view) return;
    view.setBusy(true);
    const { top, bottom } = view.element.getBoundingClientRect();
    const isInSight = top >= 0 && Math.min(bottom, top + 300) <= innerHeight;
    if (reveal && !isInSight) view.element.scrollIntoView({ block: "start" });
  };

  tuiqiao.unanswered = (name) => {
    views.get(name)?.setBusy(false);
    views.get(name)?.tell("The server did not answer, so this may be out of date. Try again.\u241f服务器没有回应，这里的内容可能已过时，请重试。");
  };

  // Another window may have changed the workspace meanwhile.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    for (const view of views.values()) {
      view.isStale = true;
      view.refresh();
    }
  });
})();
