// The browser's side of ui/settings.py. A change is held here until the server has it.
(() => {
  const { stored } = tuiqiao;
  const LONGEST = 100_000; // characters of one value
  const read = (key, storage) => JSON.parse(stored(key, undefined, storage) || "{}");
  const unsent = () => read("unsent");
  const openTabs = () => read("tabs", "sessionStorage"); // so a new visit still opens on Write
  let known; // each control's last value, as JSON; unset until the saved ones are back
  let timer;

  async function send() {
    const sending = unsent();
    if (!Object.keys(sending).length) return;
    const response = await fetch(tuiqiao.url("settings"), { method: "POST", body: JSON.stringify(sending) }).catch(() => null);
    if (!response) return sendSoon(3000);
    if (!response.ok) return;
    const changedSince = ([name, value]) => JSON.stringify(value) !== JSON.stringify(sending[name]);
    stored("unsent", JSON.stringify(Object.fromEntries(Object.entries(unsent()).filter(changedSince))));
  }

  function sendSoon(delay) {
    clearTimeout(timer);
    timer = setTimeout(send, delay);
  }

  tuiqiao.held = () => JSON.stringify({ ...unsent(), ...openTabs() });

  tuiqiao.restored = (names, values) => {
    known = Object.fromEntries(names.map((name, n) => [name, JSON.stringify(values[n])]));
    send();
    tuiqiao.begin();
  };

  tuiqiao.remember = (names, values) => {
    if (!known) return;
    const changes = {};
    names.forEach((name, n) => {
      const value = JSON.stringify(values[n]);
      if (value !== known[name]) changes[name] = value?.length > LONGEST ? "" : values[n];
      known[name] = value;
    });
    if (!Object.keys(changes).length) return;
    stored("unsent", JSON.stringify({ ...unsent(), ...changes }));
    sendSoon(500);
  };

  // Once Gradio has lost its connection it sends no events, and what is typed then matters most.
  addEventListener("input", ({ target }) => {
    const name = target.matches("[data-testid=textbox]") && target.closest(".block[id]")?.id;
    if (name) tuiqiao.remember([name], [target.value]);
  });

  tuiqiao.opened = (tabs, tab) => {
    if (known) stored("tabs", JSON.stringify({ ...openTabs(), [tabs]: tab }), "sessionStorage");
  };
})();
