// The browser's side of ui/settings.py. A change is held here until the server has it.
(() => {
  const { stored } = tuiqiao;
  const LONGEST = 100_000; // characters of one value
  const RETRY = 3000; // milliseconds
  const read = (key, storage) => JSON.parse(stored(key, undefined, storage) || "{}");
  const unsent = () => read("unsent");
  const openTabs = () => read("tabs", "sessionStorage"); // so a new visit still opens on Write
  let timer;

  async function send() {
    const sending = unsent();
    if (!Object.keys(sending).length) return;
    const response = await tuiqiao.post("settings", sending).catch(() => null);
    if (!response) return sendSoon(RETRY);
    if (!response.ok) return;
    const changedSince = ([name, value]) => !tuiqiao.same(value, sending[name]);
    stored("unsent", JSON.stringify(Object.fromEntries(Object.entries(unsent()).filter(changedSince))));
  }

  function sendSoon(delay) {
    clearTimeout(timer);
    timer = setTimeout(send, delay);
  }

  // A name that begins with # is of a hidden control that is not worth keeping.
  tuiqiao.remember = (name, value) => {
    if (!tuiqiao.hasBegun || name.startsWith("#")) return;
    stored("unsent", JSON.stringify({ ...unsent(), [name]: JSON.stringify(value).length > LONGEST ? "" : value }));
    sendSoon(500);
  };

  tuiqiao.opened = (tabs, tab) => {
    if (!tuiqiao.hasBegun) return; // Gradio is selecting the first tab
    stored("tabs", JSON.stringify({ ...openTabs(), [tabs]: tab }), "sessionStorage");
    if (tabs === "tabs") tuiqiao.redraw({ panel: "page-status" }); // the command line may have added a model
  };

  async function restored() {
    for (;;) {
      try {
        return await (await tuiqiao.post("restore", { ...unsent(), ...openTabs() })).json();
      } catch {
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      }
    }
  }

  // Nothing is drawn until the saved settings are back in the controls.
  tuiqiao.begin = async (defaults) => {
    const { controls } = await restored();
    const early = Object.entries(tuiqiao.values).filter(([name, value]) => !tuiqiao.same(value, defaults[name]));
    Object.assign(tuiqiao.values, defaults, Object.fromEntries(early));
    tuiqiao.setControls(controls, defaults);
    tuiqiao.hasBegun = true;
    for (const [name, value] of early) tuiqiao.remember(name, value);
    send();
    tuiqiao.redrawAll();
  };
})();
