// What each of Gradio's controls holds, and how the server's updates reach them. Reading a value from
// Gradio is slow, so each control reports its changes here (ui/settings.py).
(() => {
  const values = (tuiqiao.values = {});
  const applied = {}; // by control: the other properties that it was last given, as JSON
  const CHANGED_BY_HAND = ["open", "selected"];
  let updates = {};

  tuiqiao.same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  tuiqiao.changed = (name, value) => {
    if (tuiqiao.same(values[name], value)) return;
    values[name] = value;
    tuiqiao.remember(name, value);
    tuiqiao.follow(name);
  };

  function news(name, properties) {
    const found = {};
    applied[name] ??= {};
    for (const [key, value] of Object.entries(properties)) {
      if (applied[name][key] !== JSON.stringify(value)) found[key] = value;
      if (!CHANGED_BY_HAND.includes(key)) applied[name][key] = JSON.stringify(value);
    }
    return found;
  }

  // `before` is what the controls held when the server was asked. One that the person has changed
  // since keeps their value.
  tuiqiao.setControls = (controls, before) => {
    for (const [name, { value, __type__, ...properties }] of Object.entries(controls)) {
      const update = news(name, properties);
      if (value !== undefined && tuiqiao.same(values[name], before[name])) {
        if (update.choices || !tuiqiao.same(values[name], value)) update.value = value;
        tuiqiao.changed(name, value);
      }
      if (Object.keys(update).length) updates[name] = { ...updates[name], ...update, __type__: "update" };
    }
    // Gradio listens for this event, and gives its controls what takeUpdates returns.
    if (Object.keys(updates).length) tuiqiao.trigger("page-status", "apply");
  };

  tuiqiao.takeUpdates = (names) => {
    const taken = names.map((name) => updates[name]);
    updates = {};
    return taken;
  };
})();
