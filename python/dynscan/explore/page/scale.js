// An axis of the map. At zoom z, pixel k stands for k * unit / 2^z, or on a logarithmic axis for 2 to that power.
//
// The unit has four binary digits. So pixels' values are exact, and any scan over a run of them has the same points.

export class Scale {
  // The range fills most of so many pixels at zoom 0.
  constructor({ name, low, high, log }, pixels) {
    this.name = name;
    this.log = Boolean(log) && low > 0;
    const [first, last] = [this.straight(low), this.straight(high)];
    // The slack lets a range that came from a view give that view's unit again.
    const wanted = 0.9999 * (last - first) / pixels;
    const grain = 2 ** (Math.floor(Math.log2(wanted)) - 3);
    this.unit = Math.ceil(wanted / grain) * grain;
    this.middle = (first / 2 + last / 2) / this.unit;
  }

  straight(value) {
    return this.log ? Math.log2(value) : value;
  }

  valueAt(pixel, zoom) {
    const straight = pixel * (this.unit / 2 ** zoom);
    return this.log ? 2 ** straight : straight + 0;  // The sum turns -0 into 0.
  }

  pixelOf(value, zoom) {
    return this.straight(value) / (this.unit / 2 ** zoom);
  }

  span(first, stride, count, zoom) {
    const [from, to] = [first, first + stride * (count - 1)].map((pixel) => this.valueAt(pixel, zoom));
    return { name: this.name, first: from, last: to, count, log: this.log };
  }

  // The last zoom at which neighbouring pixels are different numbers, up to `farthest` pixels from 0 at zoom 0.
  deepestZoom(farthest, precision) {
    const size = Math.max(farthest, this.log ? 1.5 / this.unit : 0);
    return Math.floor((precision === "single" ? 23 : 52) - Math.log2(size));
  }
}

// With enough digits to tell a value from one that is `step` away.
export function toDigits(value, step) {
  const digits = Math.ceil(Math.log10(Math.abs(value / step) || 1)) + 1;
  return String(Number(value.toPrecision(Math.min(17, Math.max(3, digits)))));
}
