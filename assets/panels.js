// The browser's side of ui/panel.py. A panel has one call under way at a time, so its answers cannot
// overtake each other. Actions wait their turn, and a drawing is asked for only if it is still needed.
(() => {
  const PAUSE = 120; // milliseconds without a change, before a drawing is asked for
  const RETRY = 3000;
  const panels = new Map();

  const pick = (values, names) => Object.fromEntries(names.map((name) => [name, values[name]]));

  async function call(asked, onProgress) {
    const response = await tuiqiao.post("call", asked);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    let answer;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (text + chunk.value).split("\n");
      text = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        if (message.doing) onProgress(message);
        answer = message.answer;
      }
    }
    if (!answer) throw new Error(`No answer (${response.status})`);
    return answer;
  }

  class Panel {
    constructor(view, { controls, inputs }) {
      Object.assign(this, { view, controls, inputs, actions: [], isStale: true });
      // A view changes size when its tab is opened or left. By the time it is back, it may be out of date.
      new ResizeObserver(() => (view.isInSight ? this.next() : this.forget())).observe(view.element);
    }

    forget() {
      this.isStale = true;
      this.refusal = "";
    }

    get isBehind() {
      return !tuiqiao.same(pick(tuiqiao.values, this.controls), this.drawnFor);
    }

    nextSoon() {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => {
        this.pause = null;
        tuiqiao.composing ? this.nextSoon() : this.next();
      }, PAUSE);
    }

    // A panel that follows a run is drawn again and again, and never says that it is busy with that.
    poll(delay) {
      clearTimeout(this.poller);
      this.poller = setTimeout(() => {
        this.isDue = true;
        this.next();
      }, delay);
    }

    async next() {
      if (this.isAsking || !tuiqiao.hasBegun) return;
      const action = this.actions.shift();
      const canDraw = this.view.isInSight && !document.hidden && !this.pause;
      const isAwaited = Boolean(action) || (canDraw && (this.isStale || this.isBehind));
      this.view.setBusy(isAwaited);
      if (!isAwaited && !(canDraw && this.isDue)) return;
      clearTimeout(this.poller);
      if (action || this.isBehind) this.refusal = ""; // until then, a drawing leaves it standing
      this.isAsking = true;
      this.isStale = this.isDue = false;
      await this.ask(action);
      this.isAsking = false;
      this.next();
    }

    async ask({ name, reads = [], click, files } = {}) {
      const before = { ...tuiqiao.values };
      const values = { ...pick(before, [...this.inputs, ...reads]), ...files };
      this.drawnFor = pick(before, this.controls);
      let answer;
      try {
        answer = await call({ panel: this.view.name, action: name, values, click }, (at) => this.view.showProgress(at));
      } catch {
        const notice = tuiqiao.notice(tuiqiao.UNANSWERED);
        this.view.showNotice(name ? (this.refusal = notice) : notice, Boolean(name));
        return this.poll(RETRY);
      }
      for (const control of this.controls) this.drawnFor[control] = answer.controls[control]?.value ?? before[control];
      this.refusal ||= answer.refusal;
      tuiqiao.setControls(answer.controls, before);
      const painted = Object.entries(answer.views).map(([view, parts]) => tuiqiao.show(view, parts));
      this.view.showNotice(this.refusal || answer.failure, Boolean(name));
      answer.redraws.forEach(tuiqiao.redraw);
      if (answer.reveal) tuiqiao.reveal(document.getElementById(answer.reveal));
      if (answer.download) this.view.locally("download", answer.download);
      await Promise.all(painted);
    }
  }

  tuiqiao.lead = (view, wiring) => panels.set(view.name, new Panel(view, wiring));

  tuiqiao.act = (action) => {
    const panel = panels.get(action.panel);
    const isRepeat = !action.click && tuiqiao.same(action, panel.actions.at(-1)); // Enter is held down, say
    if (!isRepeat) panel.actions.push(action);
    panel.view.setBusy(true);
    if (action.reveal) panel.view.reveal();
    setTimeout(() => panel.next()); // by then, a control that caused this has reported its new value
  };

  // It returns the upload box's new value. Left full, its files would be read again with the next.
  tuiqiao.uploaded = (action, files) => {
    tuiqiao.act({ ...action, files: { [action.name]: [files].flat().map((file) => file.path) } });
    return null;
  };

  tuiqiao.follow = (control) => {
    for (const panel of panels.values()) if (panel.controls.includes(control)) panel.nextSoon();
  };

  tuiqiao.redraw = ({ panel: name, after, reveal }) => {
    const panel = panels.get(name);
    if (!panel) return;
    if (after) return panel.poll(1000 * after);
    if (reveal) panel.view.reveal();
    panel.isStale = true;
    panel.next();
  };

  tuiqiao.redrawAll = () => panels.forEach((_, panel) => tuiqiao.redraw({ panel }));

  // Another window may have changed the workspace meanwhile.
  document.addEventListener("visibilitychange", tuiqiao.redrawAll);
})();
