// A square of the map. Each pixel has a value, a mark, and its *coarseness*: the distance in pixels between the points
// from which it is known. Work goes wherever that is largest.
import { NOTHING } from "./paint.js";

export const TILE = 512;
export const UNKNOWN = 65535;

export class Tile {
  constructor({ x, y, z }) {
    [this.left, this.top, this.zoom] = [x * TILE, y * TILE, z];
    this.canvas = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE });
    this.values = new Float64Array(TILE * TILE);
    this.marks = new Uint8Array(TILE * TILE).fill(NOTHING);
    this.coarseness = new Uint16Array(TILE * TILE).fill(UNKNOWN);
    this.isRead = false;  // from the output
    this.isReadInFull = false;  // without a view's limit on the bytes
    this.thinning = 1;  // how many pixels share a value that was read
    this.job = null;
  }

  cancel() {
    if (this.job) this.job.controller.abort();
    this.job = null;
  }

  // Its picture stays until a new one comes.
  outdate() {
    this.cancel();
    this.coarseness.fill(UNKNOWN);
    this.isRead = this.isReadInFull = false;
    this.thinning = 1;
  }

  // Takes what a tile of another zoom knows, so that zooming begins with the picture that was there.
  inherit(other) {
    const ratio = 2 ** (other.zoom - this.zoom);
    const places = (own, theirs) => Array.from({ length: TILE }, (_, i) => Math.floor(own * ratio - theirs + i * ratio));
    const [columns, rows] = [places(this.left, other.left), places(this.top, other.top)];
    if (columns[0] >= TILE || columns[TILE - 1] < 0) return;
    rows.forEach((row, down) => {
      for (let across = 0; row >= 0 && row < TILE && across < TILE; across++) {
        if (columns[across] < 0 || columns[across] >= TILE) continue;
        const [from, to] = [row * TILE + columns[across], down * TILE + across];
        const coarseness = Math.max(2, other.coarseness[from] / ratio);
        if (other.coarseness[from] === UNKNOWN || coarseness >= this.coarseness[to]) continue;
        this.values[to] = other.values[from];
        this.marks[to] = other.marks[from];
        this.coarseness[to] = coarseness;
      }
    });
  }

  // Its part of a box of the map's pixels, in its own; null if there is none.
  within(box) {
    const [left, top] = [Math.max(0, box.left - this.left), Math.max(0, box.top - this.top)];
    const right = Math.min(TILE, box.left - this.left + box.width);
    const bottom = Math.min(TILE, box.top - this.top + box.height);
    return left < right && top < bottom ? { left, top, right, bottom } : null;
  }

  coarsestIn({ left, top, right, bottom }) {
    let [coarseness, place] = [0, 0];
    for (let row = top; row < bottom && coarseness < UNKNOWN; row++) {
      for (let i = row * TILE + left; i < row * TILE + right; i++) {
        if (this.coarseness[i] > coarseness) [coarseness, place] = [this.coarseness[i], i];
      }
    }
    return { coarseness, column: place % TILE, row: Math.floor(place / TILE) };
  }

  // An answer's rows ascend, and a canvas's descend. Pixels that are known better are kept, unless `replaces`.
  take({ left, top, strideX, strideY }, answer, markNumbers, coarseness, replaces) {
    const [values, marks] = answer.arrays.map(({ data }) => data);
    const [rows, columns] = answer.arrays[0].shape;
    const { values: ownValues, marks: ownMarks, coarseness: known } = this;
    const finestReplaced = replaces ? coarseness : coarseness + 1;
    for (let down = 0; down < rows * strideY; down++) {
      const line = (rows - 1 - Math.floor(down / strideY)) * columns;
      for (let from = line, to = (top + down) * TILE + left; from < line + columns; from++) {
        const value = values[from];
        const mark = markNumbers[marks[from]];
        for (const end = to + strideX; to < end; to++) {
          if (mark === NOTHING) {
            if (known[to] === UNKNOWN) ownMarks[to] = NOTHING;
          } else if (known[to] >= finestReplaced) {
            ownValues[to] = value;
            ownMarks[to] = mark;
            known[to] = coarseness;
          }
        }
      }
    }
  }
}
