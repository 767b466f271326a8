// Fills the tiles that are in view: from the output if it holds them, and else by computing, coarse first.
import { ask, isAborted } from "./api.js";
import { Pace } from "./pace.js";
import { NOTHING, Painter } from "./paint.js";
import { TILE, Tile, UNKNOWN } from "./tile.js";

const AT_ONCE = 2;
const FIRST_AT_ONCE = 5;  // for tiles that show nothing yet. A browser opens six connections.
const VIEW_BYTES = 70e6;  // of an output, for a whole view
const WHOLE = { left: 0, top: 0, strideX: 1, strideY: 1, columns: TILE, rows: TILE };
const SAMPLE_STRIDE = 7;
const NOT_ALLOWED = "The output does not hold this view, and its system is C code. To compute, start with --allow-source.";

// The first pixel and the number of points of the stretch that holds a pixel, cut down to what touches the bounds.
function stretchAround(pixel, points, stride, low, high) {
  const start = pixel - pixel % (points * stride);
  const first = Math.max(start, low - low % stride);
  return [first, Math.ceil((Math.min(start + points * stride, high) - first) / stride)];
}

export class Filling {
  // `plane` gives the view. `onChange` is called when there is something new to tell.
  constructor(scan, plane, onChange) {
    Object.assign(this, { scan, plane, onChange, tiles: new Set(), unpainted: new Set(), layer: null, readsAll: false });
  }

  // `settings` are the values and edits. Other axes need new tiles, which is the plane's business.
  show(layer, settings) {
    if (layer !== this.layer) this.painter = new Painter(layer, this.scan.colours);
    if (layer !== this.layer || JSON.stringify(settings.edits) !== this.edits) {
      this.pace = new Pace(this.scan.isField ? 2 : this.scan.hasSteps ? 32 : 8, layer.mostSide);
    }
    Object.assign(this, { layer, settings, edits: JSON.stringify(settings.edits), problem: "", refusal: "" });
    this.isHeld = Boolean(this.scan.output);
    for (const tile of this.tiles) tile.outdate();
    this.work();
  }

  readAgain() {
    for (const tile of this.tiles) tile.isRead = false;
    this.work();
  }

  create(coordinates) {
    const tile = new Tile(coordinates);
    const others = [...this.tiles].filter(({ zoom }) => zoom !== tile.zoom && Math.abs(zoom - tile.zoom) <= 6);
    for (const other of others) tile.inherit(other);
    if (others.length) this.painter.paint(tile.canvas, tile.values, tile.marks);
    this.tiles.add(tile);
    return tile;
  }

  remove(tile) {
    tile.cancel();
    this.tiles.delete(tile);
  }

  visible() {
    const box = this.plane.box();
    const current = [...this.tiles].filter((tile) => tile.zoom === box.zoom);
    return current.map((tile) => ({ tile, part: tile.within(box) })).filter(({ part }) => part);
  }

  // Of something for each axis, that for the axes along which points are scanned.
  scanned(pair) {
    return pair.slice(0, this.layer.variable ? 1 : 2);
  }

  // An output is shown as it is, and from few of its bytes, until the view has gone well into it or away from it.
  get hasLeftOverview() {
    return this.scanned(this.plane.ranges()).some(({ name, low, high }) => {
      const own = this.scan.controls.find((each) => each.name === name);
      const [from, to, first, last] = [low, high, own.low, own.high].map((end) => own.log ? Math.log(end) : end);
      return !(Math.min(to, last) - Math.max(from, first) >= 0.75 * Math.max(to - from, last - first));
    });
  }

  get computes() {
    return this.scan.mayRun && (!this.isHeld || this.hasLeftOverview);
  }

  // How many pixels share one value of the output, at most.
  get thinning() {
    return this.isHeld ? Math.max(1, ...this.visible().map(({ tile }) => tile.thinning)) : 1;
  }

  get isBusy() {
    return this.unpainted.size > 0 || [...this.tiles].some((tile) => tile.job);
  }

  work() {
    if (!this.plane.scales) return;
    if (!this.isHeld && !this.scan.mayRun) this.problem = NOT_ALLOWED;
    const visible = this.visible();
    for (const tile of this.tiles) {
      if (!visible.some((each) => each.tile === tile)) tile.cancel();
    }
    const busy = visible.filter(({ tile }) => tile.job).length;
    if (busy < FIRST_AT_ONCE && !this.problem) {
      const jobs = visible.filter(({ tile }) => !tile.job).map((each) => this.nextJob(each)).filter(Boolean);
      jobs.sort((a, b) => b.urgency - a.urgency || b.area - a.area);
      const hasRoom = (job, place) => busy + place < (job.urgency >= UNKNOWN ? FIRST_AT_ONCE : AT_ONCE);
      jobs.filter(hasRoom).forEach((job) => this.run(job));
    }
    this.onChange();
  }

  nextJob({ tile, part }) {
    const area = (part.right - part.left) * (part.bottom - part.top);
    if (this.isHeld && !tile.isRead) {
      return { tile, area, urgency: Infinity, question: tile.isReadInFull ? "reread" : "stored", patch: WHOLE };
    }
    if (this.isHeld && tile.thinning > 1 && !tile.isReadInFull && (this.readsAll || this.hasLeftOverview)) {
      return { tile, area, urgency: tile.thinning, question: "reread", patch: WHOLE };
    }
    const { coarseness, column, row } = tile.coarsestIn(part);
    if (coarseness <= 1 || !this.computes) return null;
    const side = coarseness === UNKNOWN ? Math.min(this.pace.firstSide, this.pace.side) : this.pace.side;
    const stride = Math.min(TILE / side, 2 ** Math.floor(Math.log2(coarseness - 1)));
    // Cheap points are computed beyond the view too, where they serve the next pan.
    const bounds = this.pace.isCostly ? part : { left: 0, top: 0, right: TILE, bottom: TILE };
    const [left, columns] = stretchAround(column, side, stride, bounds.left, bounds.right);
    const [top, rows] = stretchAround(row, side, stride, bounds.top, bounds.bottom);
    const patch = { left, top, strideX: stride, strideY: stride, columns, rows };
    const share = columns / side * (this.layer.variable ? 1 : rows / side);
    // The rows of a diagram or a graph come from the same orbits, and cost nothing.
    if (this.layer.variable) Object.assign(patch, { top: 0, strideY: 1, rows: TILE });
    return { tile, area, urgency: coarseness, question: "tile", patch, side, share };
  }

  request({ tile, patch, question }) {
    const [across, up] = this.plane.scales;
    const { left, top, strideX, strideY, columns, rows } = patch;
    const lowest = -(tile.top + top + (strideY >> 1) + strideY * (rows - 1));
    const { width, height } = this.plane.box();
    return {
      ...this.settings,
      layer: this.layer.name,
      x: across.span(tile.left + left + (strideX >> 1), strideX, columns, tile.zoom),
      y: up.span(lowest, strideY, rows, tile.zoom),
      bytes: question === "reread" ? Number.MAX_SAFE_INTEGER : VIEW_BYTES * TILE * TILE / (width * height),
    };
  }

  async run(job) {
    const { tile, patch } = job;
    tile.job = Object.assign(job, { controller: new AbortController() });
    try {
      const answer = await ask(job.question, this.request(job), job.controller.signal);
      if (tile.job !== job) return;
      if (job.question === "tile") {
        this.device = answer.device || this.device;
        this.refusal = answer.refusal || this.refusal;
        if (answer.device && job.share > 0.25) this.pace.note(job.side, answer.seconds / job.share);
        tile.take(patch, answer, this.painter.learn(answer), patch.strideX, false);
      } else if (answer.held) {
        Object.assign(tile, { isRead: true, isReadInFull: job.question === "reread", thinning: answer.thinned });
        const coarseness = this.storedCoarseness(tile);
        tile.take(patch, answer, this.painter.learn(answer), coarseness, true);
      } else {
        this.isHeld = false;
        if (!this.scan.mayRun) this.blank();
      }
      this.unpainted.add(tile);
      if (this.unpainted.size === 1) requestAnimationFrame(() => this.repaint());
    } catch (error) {
      if (isAborted(error)) return;
      this.problem = error.message;
    }
    if (tile.job === job) tile.job = null;
    this.work();
  }

  blank() {
    for (const tile of this.tiles) {
      tile.marks.fill(NOTHING);
      this.painter.paint(tile.canvas, tile.values, tile.marks);
    }
  }

  storedCoarseness(tile) {
    const cells = this.scanned(this.plane.scales).map((scale) => {
      const { low, high, points } = this.scan.controls.find((each) => each.name === scale.name);
      return (scale.pixelOf(high, tile.zoom) - scale.pixelOf(low, tile.zoom)) / Math.max(1, points - 1);
    });
    const largest = Math.max(...cells);
    return largest < 1.5 ? 1 : Math.min(UNKNOWN - 1, Math.ceil(largest));
  }

  repaint() {
    const changed = [...this.unpainted];
    this.unpainted.clear();
    if (!this.plane.scales) return;
    const visible = this.visible();
    const [values, marks] = [[], new Set()];
    for (const { tile, part } of visible) {
      for (let row = part.top; row < part.bottom; row += SAMPLE_STRIDE) {
        for (let i = row * TILE + part.left; i < row * TILE + part.right; i += SAMPLE_STRIDE) {
          if (tile.coarseness[i] === UNKNOWN) continue;
          if (tile.marks[i]) marks.add(tile.marks[i]);
          else values.push(tile.values[i]);
        }
      }
    }
    const tiles = this.painter.fit(values, marks) ? [...this.tiles] : changed.filter((tile) => this.tiles.has(tile));
    for (const tile of tiles) this.painter.paint(tile.canvas, tile.values, tile.marks);
    this.onChange();
  }

  // What is known at a pixel of the map; null if nothing is.
  at(column, row) {
    const found = this.visible().find(({ tile }) => tile.within({ left: column, top: row, width: 1, height: 1 }));
    if (!found) return null;
    const { values, marks, coarseness, left, top } = found.tile;
    const i = (row - top) * TILE + (column - left);
    if (coarseness[i] === UNKNOWN) return null;
    return { text: this.painter.describe(values[i], marks[i]), isExact: coarseness[i] === 1 && found.tile.thinning === 1 };
  }
}
