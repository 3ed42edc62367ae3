// Language, theme, the visitor's secret, and the habits of the whole page.
window.tuiqiao = {};
(() => {
  // Reads a stored text, or writes it first. Where storage is blocked, it lasts until the page closes.
  const inMemory = {};
  tuiqiao.stored = (key, value, storage = "localStorage") => {
    if (value !== undefined) inMemory[key] = value;
    try {
      if (value !== undefined) window[storage].setItem(`tuiqiao.${key}`, value);
      return window[storage].getItem(`tuiqiao.${key}`);
    } catch {
      return inMemory[key];
    }
  };
  const { stored } = tuiqiao;

  const language = stored("language") || (navigator.language.startsWith("zh") ? "zh" : "en");
  const locale = language === "zh" ? "zh-CN" : "en";
  Object.defineProperty(navigator, "language", { get: () => locale }); // Gradio's labels follow it
  document.documentElement.dataset.language = language;
  tuiqiao.say = (text) => text.split("\u241f").at(language === "zh" ? -1 : 0);
  tuiqiao.dress = () => {
    document.documentElement.lang = locale;
    if (stored("theme")) document.body.classList.toggle("dark", stored("theme") === "dark");
  };

  const random = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (n) => n.toString(16).padStart(2, "0")).join("");
  const secret = stored("visitor") || stored("visitor", random());
  tuiqiao.url = (path) => `${window.gradio_config.root.replace(/\/$/, "")}/tuiqiao/${path}`;
  tuiqiao.post = (path, message) => fetch(tuiqiao.url(path), { method: "POST", body: JSON.stringify(message) });
  const plainFetch = window.fetch;
  window.fetch = (resource, options = {}) => {
    const isOurs = new URL(resource.url ?? resource, location.href).host === location.host;
    if (!isOurs) return plainFetch(resource, options);
    const headers = new Headers(options.headers ?? resource.headers);
    headers.set("X-Tuiqiao-Visitor", secret);
    return plainFetch(resource, { ...options, headers });
  };

  tuiqiao.UNANSWERED = "The server did not answer, so this may be out of date. Try again.\u241f服务器没有回应，这里的内容可能已过时，请重试。";

  tuiqiao.save = (blob, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };

  // Clicks that the browser answers by itself. One that fails throws its reason.
  tuiqiao.local = {
    language() {
      stored("language", language === "zh" ? "en" : "zh");
      location.reload();
    },
    theme() {
      stored("theme", document.body.classList.toggle("dark") ? "dark" : "light");
      tuiqiao.repaint();
    },
    async download(what) {
      const response = await fetch(tuiqiao.url(`download?what=${encodeURIComponent(what)}`)).catch(() => null);
      if (!response) throw new Error(tuiqiao.UNANSWERED);
      if (!response.ok) throw new Error(await response.text());
      const name = response.headers.get("Content-Disposition").split("''")[1];
      tuiqiao.save(await response.blob(), decodeURIComponent(name));
    },
    async copy(text, button) {
      try {
        await navigator.clipboard.writeText(text);
        button.classList.add("done");
        setTimeout(() => button.classList.remove("done"), 1500);
      } catch {
        prompt(tuiqiao.say("Copy it from here:\u241f请从这里复制："), text.replaceAll("\n", " "));
      }
    },
    card: (poem) => tuiqiao.saveCard(JSON.parse(poem)),
  };

  // The start slider's value is a rank among the model's openings; it shows the character.
  tuiqiao.showOpening = (start, openings) => {
    const first = [...start.trim()][0];
    const rank = [...openings].indexOf(first) + 1;
    const shown = rank ? first : "–";
    document.querySelector("#opening")?.style.setProperty("--character", `"${shown}"`);
    document.querySelector("#opening [type=range]")?.setAttribute("aria-valuetext", shown);
    return rank;
  };

  // The lists of tunes are in simplified script, so what is typed to search them becomes so. And
  // Gradio searches only after a key, which text from an input method or a menu's Paste lacks.
  tuiqiao.searchTunes = (simplifications) => {
    const search = ({ target, isComposing }) => {
      if (isComposing || !target.matches(":is(#tune, #check-form) input")) return;
      const plain = [...target.value].map((character) => simplifications[character] ?? character).join("");
      if (plain !== target.value) {
        target.value = plain;
        target.dispatchEvent(new Event("input", { bubbles: true }));
      }
      setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", { key: "Process", bubbles: true })));
    };
    for (const type of ["input", "compositionend"]) addEventListener(type, search, true);
  };

  // The second half of a double click would act on whatever the first half put under the pointer.
  const once = (event) => {
    const button = event.target.closest?.("button[data-act]:not([data-repeats]), button:is(.primary, .secondary)");
    if (button && event.detail > 1) event.stopPropagation();
  };
  addEventListener("click", once, true);

  // An input method's Enter belongs to it, and its half-typed letters are not yet text. Safari
  // sends that Enter after the composition has ended, and marks it only with key code 229.
  for (const type of ["keydown", "keypress"]) {
    addEventListener(type, (event) => (event.isComposing || event.keyCode === 229) && event.stopPropagation(), true);
  }
  addEventListener("compositionstart", () => (tuiqiao.composing = true), true);
  addEventListener("compositionend", () => (tuiqiao.composing = false), true);
})();
