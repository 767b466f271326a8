// The map itself: Leaflet pans and zooms it, and asks for its tiles.
import { Scale } from "./scale.js";
import { TILE } from "./tile.js";

const LEAST_ZOOM = -30;
const MOST_ZOOM = 200;

export class Plane {
  constructor(container, precision) {
    Object.assign(this, { precision, scales: null, grid: null });
    this.map = L.map(container, {
      crs: L.CRS.Simple, attributionControl: false, doubleClickZoom: false, fadeAnimation: false,
      minZoom: LEAST_ZOOM, maxZoom: MOST_ZOOM, wheelPxPerZoomLevel: 90,
    });
    // Leaflet would keep the box's shape, and each axis here has a scale of its own.
    this.map.fitBounds = () => this.map;
    this.map.on("moveend", () => this.limitZoom());
  }

  // Shows two ranges, with tiles from `source`.
  frame(ranges, source) {
    this.clear();
    const size = this.map.getSize();
    this.scales = [new Scale(ranges[0], size.x), new Scale(ranges[1], size.y)];
    this.map.options.maxZoom = MOST_ZOOM;
    this.framed = { ranges, box: null };  // The map tells of its move before it has a box.
    this.map.setView([this.scales[1].middle, this.scales[0].middle], 0, { reset: true });
    this.framed.box = JSON.stringify(this.box());
    const Grid = L.GridLayer.extend({
      createTile(coordinates) {
        const tile = source.create(coordinates);
        return Object.assign(tile.canvas, { tile });
      },
    });
    this.grid = new Grid({ tileSize: TILE, minZoom: LEAST_ZOOM, keepBuffer: 1, updateWhenZooming: false });
    this.grid.on("tileunload", (event) => source.remove(event.tile.tile));
    this.grid.on("load", () => source.work());
    this.grid.addTo(this.map);
  }

  clear() {
    this.scales = null;
    if (this.grid) this.grid.remove();
    this.grid = null;
  }

  // The pixels in view. Columns count to the right, and rows downward.
  box() {
    const { min } = this.map.getPixelBounds();
    const size = this.map.getSize();
    return { left: Math.round(min.x), top: Math.round(min.y), width: size.x, height: size.y, zoom: this.map.getZoom() };
  }

  // For a place in the map's container.
  pixelAt({ x, y }) {
    const { left, top } = this.box();
    return [left + Math.floor(x), top + Math.floor(y)];
  }

  valuesAt(place) {
    const [column, row] = this.pixelAt(place);
    const zoom = this.map.getZoom();
    return [this.scales[0].valueAt(column, zoom), this.scales[1].valueAt(-row, zoom)];
  }

  placeOf(x, y) {
    const { left, top, zoom } = this.box();
    return [this.scales[0].pixelOf(x, zoom) - left + 0.5, -this.scales[1].pixelOf(y, zoom) - top + 0.5];
  }

  // Those of a rectangle in the container; by default, of all of it.
  ranges(first = { x: 0, y: 0 }, last = this.map.getSize()) {
    const corners = [this.valuesAt(first), this.valuesAt(last)];
    return this.scales.map(({ name, log }, side) => {
      const ends = corners.map((corner) => corner[side]);
      return { name, log, low: Math.min(...ends), high: Math.max(...ends) };
    });
  }

  // Whether the map still stands as `frame` has put it, with a small margin around its ranges.
  get isAsFramed() {
    return !this.framed.box || this.framed.box === JSON.stringify(this.box());
  }

  // The ranges that the user has typed, or else those to which the map has been moved.
  chosenRanges() {
    return this.isAsFramed ? this.framed.ranges : this.ranges();
  }

  // The pixels that lie within the chosen ranges.
  chosenBox() {
    const box = this.box();
    if (!this.isAsFramed) return box;
    const [[left, right], [lowest, highest]] = this.framed.ranges.map(({ low, high }, side) => {
      const [first, last] = [low, high].map((end) => this.scales[side].pixelOf(end, box.zoom));
      return [Math.ceil(first), Math.floor(last)];
    });
    return { ...box, left, top: -highest, width: right - left + 1, height: highest - lowest + 1 };
  }

  // The chosen ranges as two spans: their pixels, or with other counts so many points from end to end.
  spans(across = undefined, up = undefined) {
    const { left, top, width, height, zoom } = this.chosenBox();
    const pixels = [this.scales[0].span(left, 1, width, zoom), this.scales[1].span(-(top + height - 1), 1, height, zoom)];
    const [x, y] = this.chosenRanges().map(({ low, high }, side) => {
      const count = [across, up][side] || pixels[side].count;
      return count === pixels[side].count ? pixels[side] : { ...pixels[side], first: low, last: high, count };
    });
    return { x, y };
  }

  limitZoom() {
    if (!this.scales) return;
    const { left, top, width, height, zoom } = this.box();
    const farthest = [[left, width], [top, height]].map(([first, size]) => Math.max(-first, first + size) / 2 ** zoom);
    const deepest = this.scales.map((scale, side) => scale.deepestZoom(farthest[side], this.precision));
    this.map.options.maxZoom = Math.max(zoom, Math.min(MOST_ZOOM, ...deepest));
    this.map.fire("zoomlevelschange");
  }

  get isAtLimit() {
    return this.map.getZoom() >= this.map.getMaxZoom();
  }
}
