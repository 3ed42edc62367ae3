// Language, theme, the visitor's secret, and the views that ui/view.py puts on the page.
window.tuiqiao = {};
(() => {
  const stored = (key, value) => {
    try {
      if (value !== undefined) localStorage.setItem(`tuiqiao.${key}`, value);
      return localStorage.getItem(`tuiqiao.${key}`);
    } catch {
      return value; // storage is blocked: the choice lasts until the page closes
    }
  };

  const language = stored("language") || (navigator.language.startsWith("zh") ? "zh" : "en");
  const locale = language === "zh" ? "zh-CN" : "en";
  Object.defineProperty(navigator, "language", { get: () => locale }); // Gradio's labels follow it
  document.documentElement.dataset.language = language;
  tuiqiao.say = (text) => text.split("\u241f").at(language === "zh" ? -1 : 0);

  const random = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (n) => n.toString(16).padStart(2, "0")).join("");
  const secret = stored("visitor") || stored("visitor", random());
  tuiqiao.url = (path) => `${window.gradio_config.root.replace(/\/$/, "")}/tuiqiao/${path}`;
  const plainFetch = window.fetch;
  window.fetch = (resource, options = {}) => {
    const isOurs = new URL(resource.url ?? resource, location.href).host === location.host;
    if (!isOurs) return plainFetch(resource, options);
    const headers = new Headers(options.headers ?? resource.headers);
    headers.set("X-Tuiqiao-Visitor", secret);
    return plainFetch(resource, { ...options, headers });
  };

  tuiqiao.save = (blob, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };

  const applyTheme = () => {
    if (stored("theme")) document.body.classList.toggle("dark", stored("theme") === "dark");
  };

  // Clicks that the browser answers by itself.
  const local = {
    language() {
      stored("language", language === "zh" ? "en" : "zh");
      location.reload();
    },
    theme() {
      stored("theme", document.body.classList.toggle("dark") ? "dark" : "light");
      tuiqiao.repaint();
    },
    async download(what) {
      const response = await fetch(tuiqiao.url(`download?what=${encodeURIComponent(what)}`));
      if (!response.ok) return alert(await response.text());
      const name = response.headers.get("Content-Disposition").split("''")[1];
      tuiqiao.save(await response.blob(), decodeURIComponent(name));
    },
    async copy(poem, button) {
      const { lines, stops } = JSON.parse(poem);
      const text = lines.map((line, n) => line + stops[n]).join("\n");
      try {
        await navigator.clipboard.writeText(text);
        button.classList.add("done");
        setTimeout(() => button.classList.remove("done"), 1500);
      } catch {
        prompt(tuiqiao.say("Copy it from here:\u241f请从这里复制："), text.replaceAll("\n", ""));
      }
    },
    card: (poem) => tuiqiao.saveCard(JSON.parse(poem)),
  };

  const views = new Set();
  tuiqiao.stale = () => views.forEach((view) => view.stale());

  tuiqiao.mount = (element, props, trigger, watch) => {
    applyTheme();
    document.documentElement.lang = locale;
    const root = element.firstElementChild;
    root.className = "parts";

    const draw = () => {
      const parts = Array.isArray(props.value) ? props.value : [];
      const focus = root.contains(document.activeElement) && { ...document.activeElement.dataset };
      parts.forEach((part, index) => {
        let slot = root.children[index] ?? root.appendChild(document.createElement("div"));
        if (Boolean(part.figure) !== slot.classList.contains("figure")) {
          tuiqiao.discard(slot);
          slot.replaceWith((slot = document.createElement("div")));
        }
        if (part.figure) tuiqiao.plot(slot, part.figure, (value) => trigger("select", { act: "token", value }));
        else if (slot.shown !== part.html) slot.innerHTML = slot.shown = part.html;
      });
      for (const slot of [...root.children].slice(parts.length)) {
        tuiqiao.discard(slot);
        slot.remove();
      }
      // Redrawing must not throw a keyboard user back to the top of the page.
      if (focus?.act && !root.contains(document.activeElement)) {
        const controls = [...root.querySelectorAll("button[data-act]:enabled")];
        const alike = controls.filter((control) => control.dataset.act === focus.act);
        const same = alike.find((control) => control.dataset.value === focus.value);
        (same ?? alike[0] ?? controls[0])?.focus({ preventScroll: true });
      }
    };
    watch("value", draw);
    draw();

    root.addEventListener("click", (event) => {
      const button = event.target.closest("button[data-act]");
      if (!button) return;
      const { act, value } = button.dataset;
      if (button.dataset.confirm && !confirm(tuiqiao.say("Delete it for good?\u241f确定永久删除吗？"))) return;
      if (Object.hasOwn(local, act)) local[act](value, button);
      else trigger("select", { act, value });
    });
    root.addEventListener("keydown", (event) => {
      const { act, subject } = event.target.dataset;
      if (event.key !== "Enter" || event.isComposing || event.target.tagName !== "INPUT" || !act) return;
      trigger("select", { act, value: subject ? `${subject}\n${event.target.value}` : event.target.value });
    });

    let isStale = true;
    const refresh = () => {
      if (!element.isConnected) return views.delete(view);
      if (!isStale || !element.offsetWidth) return;
      isStale = false;
      trigger("expand");
    };
    const view = { stale: () => refresh((isStale = true)) };
    views.add(view);
    new ResizeObserver(refresh).observe(element); // a hidden tab has no width
  };
})();
