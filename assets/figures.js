// Draws the figures of ui/figures.py in the page's language and colours.
(() => {
  let loading;
  const load = () =>
    (loading ??= new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src: tuiqiao.url("plotly.js"), onload, onerror })),
    ));

  function themed(slot) {
    const figure = JSON.parse(slot.source, (_, value) => (typeof value === "string" ? tuiqiao.say(value) : value));
    const style = getComputedStyle(slot);
    const [ink, rule, paper] = ["--ink", "--rule", "--paper"].map((name) => style.getPropertyValue(name).trim());
    const grid = { gridcolor: rule, linecolor: rule, showbackground: false };
    figure.layout.template = {
      data: { heatmap: [{ textfont: { color: ink } }] },
      layout: {
        font: { color: ink, family: style.fontFamily },
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        xaxis: grid,
        yaxis: grid,
        scene: { xaxis: grid, yaxis: grid, zaxis: grid },
        hoverlabel: { bgcolor: paper, font: { color: ink, size: 15 } },
        modebar: { bgcolor: "rgba(0,0,0,0)", color: rule, activecolor: ink },
      },
    };
    const unwanted = ["select2d", "lasso2d", "sendChartToCloud"];
    figure.config = { displaylogo: false, showSendToCloud: false, modeBarButtonsToRemove: unwanted };
    return figure;
  }

  // Labels in order of importance, each drawn only if it is in sight and clear of those before it.
  function labelTrace(slot, { text, at, marked }) {
    const solid = at[0].length === 3;
    const chosen = [];
    const taken = [];
    const { xaxis, yaxis } = slot._fullLayout ?? {};
    for (let n = 0; n < text.length && chosen.length < (solid ? 50 : 260); n++) {
      if (!solid) {
        if (!xaxis) break;
        const [x, y, half] = [xaxis.l2p(at[n][0]), yaxis.l2p(at[n][1]), 8 * text[n].length + 1];
        if (x < 0 || y < 0 || x > xaxis._length || y > yaxis._length) continue;
        if (taken.some(([u, v, w]) => Math.abs(u - x) < half + w && Math.abs(v - y) < 18)) continue;
        taken.push([x, y, half]);
      }
      chosen.push(n);
    }
    const seal = getComputedStyle(slot).getPropertyValue("--seal").trim();
    const ink = getComputedStyle(slot).getPropertyValue("--ink").trim();
    const along = (axis) => chosen.map((n) => at[n][axis]);
    return {
      type: solid ? "scatter3d" : "scatter",
      mode: "text",
      x: along(0),
      y: along(1),
      ...(solid && { z: along(2) }),
      text: chosen.map((n) => text[n]),
      textposition: "top center",
      textfont: { size: 14, color: chosen.map((n) => (n < marked ? seal : ink)) },
      hoverinfo: "skip",
      showlegend: false,
    };
  }

  async function paint(slot) {
    await load();
    if (!slot.offsetWidth) return; // hidden; it is painted when it gains a width
    const { labels, ...figure } = themed(slot);
    figure.layout.width = slot.paintedWidth = slot.offsetWidth;
    await Plotly.react(slot, figure);
    const relabel = () => Plotly.react(slot, [...figure.data.filter((trace) => trace.mode !== "text"), labelTrace(slot, labels)], slot.layout, figure.config);
    slot.relabel = labels && labels.at[0].length === 2 ? relabel : null;
    if (labels) await relabel();
    if (!slot.listening) {
      slot.listening = true;
      slot.on("plotly_relayout", () => slot.relabel?.());
      slot.on("plotly_click", ({ points }) => {
        const token = points[0]?.customdata;
        // A 3-D scene reports one press again at every redraw.
        if (token && slot.pressed) slot.onPoint(token);
        slot.pressed = false;
      });
      slot.addEventListener("pointerdown", () => (slot.pressed = true), true);
    }
  }

  // Paints run one after another, and a paint that is already waiting serves for later ones.
  function schedule(slot) {
    if (slot.waiting) return;
    slot.waiting = true;
    slot.painting = Promise.resolve(slot.painting)
      .then(() => ((slot.waiting = false), paint(slot)))
      .catch(console.error);
  }

  const widths = new ResizeObserver((entries) => {
    for (const { target } of entries) if (target.offsetWidth !== target.paintedWidth) schedule(target);
  });

  tuiqiao.plot = (slot, figure, onPoint) => {
    const source = JSON.stringify(figure);
    if (source === slot.source) return;
    slot.classList.add("figure");
    slot.style.height = `${figure.layout.height}px`;
    Object.assign(slot, { source, onPoint });
    widths.observe(slot);
    schedule(slot);
  };
  tuiqiao.discard = (slot) => {
    widths.unobserve(slot);
    if (slot.listening) Plotly.purge(slot);
  };
  tuiqiao.repaint = () => document.querySelectorAll(".figure").forEach(schedule);
})();
