// A poem as a vertical card, read from the right. The browser draws it, since it has the fonts.
tuiqiao.saveCard = ({ lines, breaks, sounds, title, author }) => {
  const size = 96;
  const step = size * 1.22;
  const column = size * (sounds.length ? 2.15 : 1.7);
  const margin = 170;
  // Each stanza is a band of columns. A long poem that has no stanzas is halved.
  const half = lines.length > 10 ? [Math.ceil(lines.length / 2)] : [];
  const starts = [0, ...(breaks.length ? breaks : half)];
  const bands = starts.length;
  const perBand = Math.max(...starts.map((start, n) => (starts[n + 1] ?? lines.length) - start));
  const bandHeight = Math.max(...lines.map((line) => [...line].length), 5) * step + size;
  const canvas = document.createElement("canvas");
  const width = (canvas.width = perBand * column + 2 * margin + size);
  const height = (canvas.height = Math.max(bands * bandHeight + 2 * margin, Math.min(width * 1.25, 1900)));
  const pen = canvas.getContext("2d");
  const brush = `"Kaiti SC", KaiTi, STKaiti, ${getComputedStyle(document.querySelector(".poem")).fontFamily}`;
  const down = (text, x, y, gap) => [...text].forEach((character, n) => pen.fillText(character, x, y + n * gap));

  pen.fillStyle = "#f7f0e1";
  pen.fillRect(0, 0, width, height);
  pen.strokeStyle = "#b5533c";
  for (const [inset, thickness] of [[56, 5], [70, 1.5]]) {
    pen.lineWidth = thickness;
    pen.strokeRect(inset, inset, width - 2 * inset, height - 2 * inset);
  }
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const top = (height - bands * bandHeight) / 2 + size;
  lines.forEach((line, number) => {
    const band = starts.findLastIndex((start) => start <= number);
    const right = width - margin + 30 - (number - starts[band]) * column;
    const x = right - column / 2 - (sounds.length ? size * 0.38 : 0);
    const y = top + band * bandHeight;
    pen.fillStyle = "rgba(181, 83, 60, 0.3)";
    pen.fillRect(right - column, y - size * 0.7, 1.5, bandHeight - size * 0.8);
    pen.fillStyle = "#26211c";
    pen.font = `${size}px ${brush}`;
    down(line, x, y, step);
    pen.fillStyle = "#7a6f60";
    pen.font = '26px "Times New Roman", serif';
    sounds[number]?.forEach((sound, n) => pen.fillText(sound, x + size * 0.98, y + n * step));
  });

  const x = margin + 10;
  const foot = height - margin - 90;
  pen.fillStyle = "#7a6f60";
  const signature = [title, author].filter(Boolean).join("　");
  const gap = Math.min(50, (foot - margin) / [...signature].length); // a long title is set smaller
  pen.font = `${0.84 * gap}px ${brush}`;
  down(signature, x, foot - [...signature].length * gap - 10, gap);
  pen.fillStyle = "#a93723";
  pen.fillRect(x - 32, foot, 64, 116);
  pen.fillStyle = "#f7f0e1";
  pen.font = `46px ${brush}`;
  down("推敲", x, foot + 33, 50);
  canvas.toBlob((blob) => tuiqiao.save(blob, `${title || lines[0]}.png`));
};
