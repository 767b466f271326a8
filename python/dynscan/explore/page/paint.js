// Turns a layer's values into colours, and says what the colours mean.
import { rounded } from "./api.js";

export const NOTHING = 255;  // The mark of a pixel without a value. 0 is that of an ordinary one.
const MOST_LISTED = 20;
const STRONG_COLOURS = 32;

const packed = ([red, green, blue]) => (255 << 24 | blue << 16 | green << 8 | red) >>> 0;
const fromHex = (hex) => packed([1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
const toCss = (colour) => `rgb(${colour & 255},${colour >> 8 & 255},${colour >> 16 & 255})`;
const NEUTRAL = fromHex("#111111");
const WHITE = fromHex("#ffffff");
const INK = Array.from({ length: 256 }, (_, i) => [190 - 0.7 * i, 205 - 0.7 * i, 228 - 0.62 * i]);

export class Painter {
  constructor(layer, colours) {
    this.layer = layer;
    this.title = layer.paint === "diagram" ? "states" : layer.variable || layer.name;
    this.isDiscrete = layer.paint === "categories" || layer.paint === "labels";
    this.tables = {};
    for (const [name, table] of Object.entries({ ...colours, diagram: INK })) this.tables[name] = table.map(packed);
    this.marks = [null];
    this.words = new Map();
    this.range = [0, 1];
    this.zero = this.fittedZero = 0;  // Values this close to 0 are neutral.
    this.shown = { values: [], marks: [], more: 0 };
  }

  // Each answer numbers its marks by itself. Returns this painter's number for each.
  learn(answer) {
    this.zero = answer.zero ?? this.zero;
    for (const [number, word] of Object.entries(answer.words || {})) this.words.set(Number(number), word);
    const numbers = new Uint8Array(256).fill(NOTHING, NOTHING);
    answer.marks.forEach(({ label, colour }, index) => {
      const known = this.marks.findIndex((mark) => mark && mark.label === label);
      numbers[index + 1] = known > 0 ? known : this.marks.push({ label, colour: fromHex(colour) }) - 1;
    });
    return numbers;
  }

  // Fits the legend to a sample of what is in view. Returns whether the colours have changed.
  fit(values, marks) {
    this.shown = { values: [], marks: [...marks].filter((mark) => mark !== NOTHING).sort(), more: 0 };
    if (this.isDiscrete) {
      const areas = new Map();
      for (const value of values) areas.set(value, (areas.get(value) || 0) + 1);
      const largest = [...areas.keys()].sort((a, b) => areas.get(b) - areas.get(a)).slice(0, MOST_LISTED);
      this.shown.values = this.words.size ? largest : largest.sort((a, b) => a - b);
      this.shown.more = areas.size - largest.length;
      return false;
    }
    const before = this.range;
    const wanted = this.rangeOf(Float64Array.from(values).sort());
    const differs = (end, side) => Math.abs(end - before[side]) > 0.05 * Math.min(wanted[1] - wanted[0], Math.abs(end));
    if (wanted && (wanted.some(differs) || this.zero !== this.fittedZero)) this.range = wanted;
    this.fittedZero = this.zero;
    return this.range !== before;
  }

  // Outliers would leave no colours for the rest.
  rangeOf(sorted) {
    const { layer: { paint }, zero } = this;
    const at = (some, share) => some[Math.round(share * (some.length - 1))];
    if (paint === "split") {
      const [below, above] = [sorted.filter((value) => value < -zero), sorted.filter((value) => value > zero)];
      const least = 2 * zero || 1e-300;
      return [Math.min(at(below, 0.04) || 0, -least), Math.max(at(above, 0.99) || 0, least)];
    }
    const usable = paint === "linear" ? sorted : sorted.filter((value) => value > 0);
    if (!usable.length) return null;
    if (paint === "diagram") return [1, Math.max(2, at(usable, 0.97))];
    const [low, high] = [at(usable, 0.01), at(usable, 0.99)];
    return [low, high > low ? high : low + (Math.abs(low) || 1)];
  }

  colourOf(value) {
    const { layer: { paint }, zero } = this;
    const [low, high] = this.range;
    const along = (table, share) => table[Math.max(0, Math.min(255, Math.floor(256 * share)))];
    if (this.isDiscrete) {
      const slot = Math.abs(paint === "labels" ? value : value - 1);
      return this.tables.categories[slot < STRONG_COLOURS ? slot : slot % 251];
    }
    if (paint === "linear") return along(this.tables.linear, (value - low) / (high - low));
    if (paint !== "split") {
      return value > 0 ? along(this.tables[paint], Math.log(value / low) / Math.log(high / low)) : WHITE;
    }
    if (Math.abs(value) <= zero) return NEUTRAL;
    return value < 0 ? along(this.tables.negative, 1 - value / low) : along(this.tables.positive, value / high);
  }

  paint(canvas, values, marks) {
    const image = new ImageData(canvas.width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    let [value, colour] = [NaN, 0];
    for (let i = 0; i < pixels.length; i++) {
      if (marks[i]) {
        pixels[i] = marks[i] === NOTHING ? 0 : this.marks[marks[i]].colour;
        continue;
      }
      if (values[i] !== value) colour = this.colourOf(value = values[i]);
      pixels[i] = colour;
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  describe(value, mark = 0) {
    if (mark) return this.marks[mark].label;
    return this.words.size ? this.words.get(value) || "a rare word" : rounded(value, this.isDiscrete ? 15 : 7);
  }

  // Swatches, and for a quantity a bar: its colours from the bottom up, and its ticks.
  legend() {
    const swatch = (label, colour) => ({ label, colour: toCss(colour) });
    const entries = this.shown.values.map((value) => swatch(this.describe(value), this.colourOf(value)));
    if (this.shown.more) entries.push({ label: "and more" });
    const { layer: { paint }, zero } = this;
    if (zero) entries.push(swatch(`0 ± ${rounded(zero, 2)}`, NEUTRAL));
    const marks = this.shown.marks.map((mark) => this.marks[mark]).filter(({ label }) => label);
    entries.push(...marks.map(({ label, colour }) => swatch(label, colour)));
    if (this.isDiscrete) return { entries };
    const [low, high] = this.range;
    const valueAt = (share) => {
      if (paint === "split") return share < 0.5 ? low * (1 - 2 * share) : high * (2 * share - 1);
      return paint === "linear" ? low + share * (high - low) : low * (high / low) ** share;
    };
    const digits = Math.min(15, 3 + Math.max(0, Math.floor(Math.log10(Math.abs(high) / (high - low)))));
    const colours = Array.from({ length: 200 }, (_, i) => toCss(this.colourOf(valueAt(i / 199))));
    return { entries, colours, ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => rounded(valueAt(share), digits)) };
  }
}
