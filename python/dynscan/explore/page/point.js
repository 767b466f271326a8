// The panel for a point that was clicked: its orbit or film, and the basins at its parameters.
import { ask, byId, element, latestOnly } from "./api.js";
import { playFilm, stopFilm } from "./film.js";
import { cleared, drawAxes, drawLegend } from "./margins.js";
import { Painter } from "./paint.js";

const BASIN_SIDES = [16, 48, 192];
const BASIN_SECONDS = 4;  // that the next size may be expected to take
const BASIN_AREA = { left: 56, top: 8, width: 206, height: 200 };

const following = latestOnly((error) => {
  byId("summary").textContent = error.message;
});

// The starts that the scan covers, or else the orbit's surroundings.
function basinRanges(scan, extent) {
  const starts = scan.controls.filter((each) => each.is_start).slice(0, 2);
  return starts.map(({ name, low, high, points }) => {
    if (points > 1 || !extent) return { name, low, high };
    const [least, most] = extent[name];
    const reach = Math.max(most - least, Math.abs(least), Math.abs(most), (high - low) / 2);
    return { name, low: (least + most) / 2 - reach, high: (least + most) / 2 + reach };
  });
}

async function showBasins(scan, settings, extent, onOpen, signal) {
  const layer = scan.layers.find((each) => each.paint === "labels");
  if (!layer) return;
  const ranges = basinRanges(scan, extent);
  const painter = new Painter(layer, scan.colours);
  byId("open-basins").hidden = ranges.length < 2;
  byId("open-basins").onclick = () => onOpen(layer, ranges, settings.values);
  for (const count of BASIN_SIDES) {
    const [x, y] = ranges.map(({ name, low, high }) => ({ name, first: low, last: high, count }));
    const answer = await ask("basins", { ...settings, layer: layer.name, x, y }, signal);
    const numbers = painter.learn(answer);
    const [values, marks] = [answer.arrays[0].data, answer.arrays[1].data.map((mark) => numbers[mark])];
    painter.fit(values.filter((_, i) => !marks[i]), new Set(marks.filter(Boolean)));
    const picture = element("canvas", { width: count, height: y ? count : 1 });
    painter.paint(picture, values, marks);
    const context = cleared(byId("basin-picture"), 390, 250, 2);
    drawAxes(context, BASIN_AREA, ranges);
    drawLegend(context, BASIN_AREA, "attractor", painter.legend());
    const { left, top, width, height } = BASIN_AREA;
    context.imageSmoothingEnabled = false;
    context.scale(1, -1);
    context.drawImage(picture, left, -top - height, width, height);
    Object.assign(byId("basins"), { hidden: false, className: "" });
    if (answer.seconds * 12 > BASIN_SECONDS) break;
  }
}

export function showNoPoint() {
  following();
  stopFilm();
  byId("place").textContent = "Click a point of the map.";
  for (const id of ["summary", "doubts"]) byId(id).textContent = "";
  for (const id of ["orbit", "film", "basins"]) byId(id).hidden = true;
}

// `at` has the values of the map's axes. `onOpen` is called to make the basins the map.
export function showPoint(scan, { values, edits }, at, onOpen) {
  const settings = { values: { ...values, ...at }, edits };
  byId("place").textContent = Object.entries(at).map(([name, value]) => `${name} = ${value}`).join(", ");
  byId("summary").textContent = "computing…";
  for (const id of ["orbit", "film", "basins"]) byId(id).className = "stale";
  following(async (signal) => {
    // A field's exponents can take many times as long as its film, so they follow it.
    const orbit = await ask("orbit", { ...settings, measures: !scan.isField }, signal);
    byId("summary").textContent = orbit.summary;
    byId("doubts").textContent = orbit.warnings.join("\n");
    Object.assign(byId("orbit"), { hidden: !orbit.picture, className: "" });
    Object.assign(byId("film"), { hidden: !orbit.films, className: "" });
    if (orbit.picture) byId("orbit").src = `data:image/png;base64,${orbit.picture}`;
    if (orbit.films) playFilm(orbit, scan.colours.linear);
    else stopFilm();
    if (scan.isField) byId("summary").textContent = (await ask("orbit", settings, signal)).summary;
    await showBasins(scan, settings, orbit.extent, onOpen, signal);
  });
}
