// The map as a figure: its margins, what is laid over it, and all of that as a file.
import { byId, download, element } from "./api.js";
import { cleared, drawAxes, drawLegend } from "./margins.js";

export class Figure {
  constructor(plane, filling) {
    Object.assign(this, { plane, filling, curves: [], point: null });
  }

  get area() {
    const map = byId("map");
    return { left: map.offsetLeft, top: map.offsetTop, width: map.clientWidth, height: map.clientHeight };
  }

  canvasFor(canvas, density = undefined) {
    const { clientWidth, clientHeight } = byId("figure");
    Object.assign(canvas.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
    return cleared(canvas, clientWidth, clientHeight, density);
  }

  // Once for each frame of the screen, however many tiles have come.
  draw() {
    cancelAnimationFrame(this.pending);
    this.pending = requestAnimationFrame(() => {
      if (!this.plane.scales) return;
      this.drawMargins(this.canvasFor(byId("margins")));
      this.drawOverlay(this.canvasFor(byId("overlay")));
    });
  }

  drawMargins(context) {
    drawAxes(context, this.area, this.plane.ranges());
    const { painter } = this.filling;
    const legend = painter.legend();
    const kinds = new Map(this.curves.map(({ kind, colour }) => [kind, { label: kind, colour, isLine: true }]));
    legend.entries.push(...kinds.values());
    drawLegend(context, this.area, painter.title, legend);
  }

  drawOverlay(context) {
    const { left, top, width, height } = this.area;
    context.translate(left, top);
    context.rect(0, 0, width, height);
    context.clip();
    const stroke = (colour) => {
      for (const [strokeStyle, lineWidth] of [["#ffffffb0", 2.2], [colour, 1]]) {
        Object.assign(context, { strokeStyle, lineWidth }).stroke();
      }
    };
    for (const { points, colour } of this.curves) {
      context.beginPath();
      for (const [x, y] of points) context.lineTo(...this.plane.placeOf(x, y));
      stroke(colour);
    }
    if (!this.point) return;
    context.beginPath();
    context.arc(...this.plane.placeOf(...this.point), 7, 0, 2 * Math.PI);
    stroke("#000");
  }

  save(name) {
    const canvas = element("canvas");
    const context = this.canvasFor(canvas, 2);
    context.save();
    context.fillStyle = "#fff";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.imageSmoothingEnabled = false;
    const [box, area] = [this.plane.box(), this.area];
    for (const { tile, part: { left, top, right, bottom } } of this.filling.visible()) {
      const corner = [tile.left - box.left + left + area.left, tile.top - box.top + top + area.top];
      context.drawImage(tile.canvas, left, top, right - left, bottom - top, ...corner, right - left, bottom - top);
    }
    context.restore();
    this.drawMargins(context);
    this.drawOverlay(context);
    canvas.toBlob((blob) => download(blob, name));
  }
}
