// Draws what surrounds a picture: its axes and its legend.
import { rounded } from "./api.js";

const INK = "#1c2430";
const FONT = "12px system-ui, sans-serif";

// Clears a canvas for a size in CSS pixels, as sharp as the screen allows.
export function cleared(canvas, width, height, density = devicePixelRatio) {
  Object.assign(canvas, { width: width * density, height: height * density });
  const context = canvas.getContext("2d");
  context.scale(density, density);
  return Object.assign(context, { font: FONT, fillStyle: INK, strokeStyle: INK, textBaseline: "middle" });
}

// Deep in a zoom, labels would be too long, so they count from a base that the title names.
function ticksOf({ name, low, high, log }, most) {
  const share = (value) => log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  if (log && high / low > 30) {
    const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
    const step = Math.ceil((last - first + 1) / most);
    const powers = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, i) => first + i * step);
    return { title: name, ticks: powers.map((power) => ({ share: share(10 ** power), label: `1e${power}` })) };
  }
  const decade = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = decade * [1, 2, 5, 10].find((factor) => (high - low) / (decade * factor) <= most);
  const isDeep = Math.abs(low) > 1e5 * step;
  const base = isDeep ? Number(low.toPrecision(Math.floor(Math.log10(Math.abs(low) / decade)) - 1)) : 0;
  const ticks = [];
  for (let i = Math.ceil((low - base) / step); i * step <= high - base && ticks.length <= most; i++) {
    const label = i && (step < 1e-4 || step > 1e5) && Math.abs(i) < 1e3
      ? Number((i * step).toPrecision(6)).toExponential().replace("-", "−") : rounded(i * step, 7);
    ticks.push({ share: log ? share(base + i * step) : (i * step - (low - base)) / (high - low), label });
  }
  return { title: isDeep ? `${name} ${base < 0 ? "+" : "−"} ${Math.abs(base)}` : name, ticks };
}

// `area` is where the picture lies. Without a second range, it has no vertical axis.
export function drawAxes(context, area, ranges) {
  const { left, top, width, height } = area;
  const bottom = top + height;
  context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
  const across = ticksOf(ranges[0], Math.max(3, width / 75));
  context.textAlign = "center";
  for (const { share, label } of across.ticks) {
    context.fillRect(Math.round(left + share * width), bottom, 1, 5);
    context.fillText(label, left + share * width, bottom + 15);
  }
  context.fillText(across.title, left + width / 2, bottom + 33);
  if (!ranges[1]) return;
  const up = ticksOf(ranges[1], Math.max(3, height / 55));
  context.textAlign = "right";
  for (const { share, label } of up.ticks) {
    context.fillRect(left - 5, Math.round(bottom - share * height), 5, 1);
    context.fillText(label, left - 8, bottom - share * height, left - 24);
  }
  context.save();
  context.rotate(-Math.PI / 2);
  context.textAlign = "center";
  context.fillText(up.title, -(top + height / 2), 10);
  context.restore();
}

export function drawLegend(context, area, title, { entries, colours, ticks }) {
  const left = area.left + area.width + 14;
  let y = area.top + 6;
  context.textAlign = "left";
  context.font = `bold ${FONT}`;
  context.fillText(title, left, y, 112);
  context.font = FONT;
  y += 20;
  if (colours) {
    colours.forEach((colour, i) => {
      context.fillStyle = colour;
      context.fillRect(left, y + colours.length - 1 - i, 16, 1.5);
    });
    context.fillStyle = INK;
    ticks.forEach((tick, i) => context.fillText(tick, left + 22, y + colours.length * (1 - i / (ticks.length - 1)), 92));
    y += colours.length + 26;
  }
  for (const { label, colour, isLine } of entries) {
    if (y > area.top + area.height) break;
    context.fillStyle = colour || "transparent";
    context.fillRect(left, y - (isLine ? 1 : 6), 16, isLine ? 2 : 12);
    context.strokeStyle = "#0004";
    if (colour && !isLine) context.strokeRect(left + 0.5, y - 5.5, 15, 11);
    context.fillStyle = INK;
    context.fillText(label.length > 18 ? `${label.slice(0, 17)}…` : label, left + 22, y, 92);
    y += 18;
  }
}
