// Ties the parts of the page to the view that the user has chosen.
import { ask, byId, element, latestOnly } from "./api.js";
import { Figure } from "./figure.js";
import { Filling } from "./filling.js";
import { openHandover } from "./handover.js";
import { showExpressions, showSliders, typedNumber } from "./inputs.js";
import { Plane } from "./plane.js";
import { showNoPoint, showPoint } from "./point.js";
import { toDigits } from "./scale.js";
import { readAddress, wholeRange, writeAddress } from "./view.js";

const REREAD_MILLISECONDS = 3000;
const REST_MILLISECONDS = 250;
const PATIENCE_MILLISECONDS = 4000;
let scan, view, plane, filling, figure;
let [pointer, restTimer, curvesTimer, curvesNote] = [null, 0, 0, ""];

const settings = () => ({ values: { ...view.values }, edits: view.edits });
const request = (across, up) => ({ ...settings(), layer: view.layer.name, ...plane.spans(across, up) });
const framing = latestOnly((error) => {
  showProblem(error.message);
  Object.assign(byId("progress"), { textContent: "", ariaBusy: "false" });
});
const tracing = latestOnly((error) => {
  curvesNote = error.message;
  tell();
});

function showProblem(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: !text });
}

function tell() {
  if (!plane.scales) return;
  figure.draw();
  showProblem(filling.problem);
  const { thinning } = filling;
  byId("notes").textContent = [
    plane.isAtLimit && `This is the limit of ${scan.precision} precision.`,
    thinning > 1 && `1 in ${thinning} pixels is read.`,
    scan.output && !scan.output.complete && "The output is unfinished.",
    filling.computes && scan.differences.map((text) => `Note: ${text}.`).join(" "),
    filling.refusal && `Refused: ${filling.refusal}.`,
    curvesNote,
  ].filter(Boolean).join(" ");
  byId("sharpen").hidden = thinning === 1 || filling.readsAll || filling.hasLeftOverview;
  const source = filling.computes && filling.device ? `computed on ${filling.device}` : filling.isHeld ? "from the output" : "";
  Object.assign(byId("progress"), { textContent: filling.isBusy ? "working…" : source, ariaBusy: String(filling.isBusy) });
  showHover();
}

function showHover() {
  if (!pointer || !plane.scales) return byId("hover").replaceChildren();
  const [here, next] = [plane.valuesAt(pointer), plane.valuesAt(pointer.add([1, 1]))];
  const parts = plane.scales.map(({ name }, side) => `${name} = ${toDigits(here[side], next[side] - here[side])}`);
  const known = filling.at(...plane.pixelAt(pointer));
  if (known && known.text) parts.push(`${filling.painter.title}${known.isExact ? "" : " nearby"}: ${known.text}`);
  byId("hover").textContent = parts.join(", ");
}

function moved() {
  if (!plane.scales) return;
  view.ranges = plane.chosenRanges();
  view.ranges.forEach(({ low, high }, side) => {
    byId(`${"xy"[side]}-low`).value = toDigits(low, (high - low) / 100);
    byId(`${"xy"[side]}-high`).value = toDigits(high, (high - low) / 100);
  });
  writeAddress(view);
  filling.problem = "";
  filling.repaint();
  filling.work();
}

function followPoint() {
  figure.point = view.point;
  if (!view.point) return showNoPoint();
  const axes = view.ranges.slice(0, view.layer.variable ? 1 : 2);
  const at = Object.fromEntries(axes.map(({ name }, side) => [name, view.point[side]]));
  showPoint(scan, settings(), at, (layer, ranges, values) => reframe({ layer, ranges, values, point: null, curves: false }));
}

function traceCurves() {
  byId("curves").ariaPressed = String(view.curves);
  if (!view.curves) figure.curves = [];
  curvesNote = view.curves ? "Following the curves…" : "";
  tracing(view.curves ? async (signal) => {
    const answer = await ask("curves", request(256, 256), signal);
    figure.curves = answer.curves;
    curvesNote = answer.report.split("\n")[0];
    byId("notes").title = answer.report;
    tell();
  } : undefined);
  tell();
}

// The old curves stay until the view has come to rest, and those of the new one are found.
function retraceCurves() {
  clearTimeout(curvesTimer);
  if (view.curves) curvesTimer = setTimeout(() => plane.scales && traceCurves(), REST_MILLISECONDS);
}

// The system has changed. Orbits and curves wait until a slider has come to rest.
function changed() {
  figure.curves = [];
  filling.show(view.layer, settings());
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    if (!plane.scales) return;
    writeAddress(view);
    followPoint();
    clearTimeout(curvesTimer);
    traceCurves();
  }, REST_MILLISECONDS);
}

async function verticalRange(signal) {
  const [x, y] = view.ranges;
  const name = view.layer.variable;
  if (!name) return y || wholeRange(scan, scan.controls.find((each) => each.name !== x.name).name);
  if (y) return y;
  const spans = {
    x: { name: x.name, first: x.low, last: x.high, count: scan.isField ? 8 : 64, log: x.log },
    y: { name, first: 0, last: 1, count: 1 },
  };
  return { name, ...await ask("extent", { ...settings(), layer: view.layer.name, ...spans }, signal) };
}

// Shows another layer or other ranges. A vertical range of null is found here.
function reframe(changes) {
  Object.assign(view, changes);
  plane.clear();
  Object.assign(byId("progress"), { textContent: "working…", ariaBusy: "true" });
  byId("layer").value = view.layer.name;
  byId("x").value = view.ranges[0].name;
  framing(async (signal) => {
    // Finding a costly system's range takes a while, in which its points can be clicked already.
    const meanwhile = setTimeout(showPlane, PATIENCE_MILLISECONDS, { name: view.layer.variable, low: 0, high: 1 });
    showPlane(await verticalRange(signal).finally(() => clearTimeout(meanwhile)));
  });
}

function showPlane(vertical) {
  plane.clear();
  view.ranges = [view.ranges[0], vertical];
  const names = view.layer.variable ? [view.layer.variable] : scan.controls.map(({ name }) => name);
  byId("y").replaceChildren(...names.map((name) => element("option", {}, name)));
  byId("y").value = vertical.name;
  showSliders(scan, view, changed);
  changed();
  plane.frame(view.ranges, filling);
  moved();
}

function chooseAxis(side) {
  const ranges = [...view.ranges];
  const name = byId("xy"[side]).value;
  if (view.layer.variable) ranges[1] = null;
  else if (ranges[1 - side].name === name) ranges.reverse();
  if (!ranges[side] || ranges[side].name !== name) ranges[side] = wholeRange(scan, name);
  reframe({ ranges, point: null });
}

function chooseLayer() {
  const layer = scan.layers.find(({ name }) => name === byId("layer").value);
  const keepsAxes = layer.variable === view.layer.variable;
  reframe({ layer, ranges: [view.ranges[0], keepsAxes ? view.ranges[1] : null], point: keepsAxes ? view.point : null });
}

function typeRange(side) {
  const boxes = ["low", "high"].map((end) => byId(`${"xy"[side]}-${end}`));
  const [low, high] = boxes.map((box) => typedNumber(box.value));
  const isValid = low < high && Number.isFinite(high - low);
  for (const box of boxes) box.ariaInvalid = String(!isValid);
  if (isValid) reframe({ ranges: view.ranges.map((range, i) => i === side ? { ...range, low, high } : range) });
}

function listenToMap() {
  const { map } = plane;
  map.on("move", tell).on("moveend", moved).on("dragend zoomend", retraceCurves);
  map.on("zoomstart", () => byId("overlay").hidden = true).on("zoomend viewreset", () => byId("overlay").hidden = false);
  map.on("mousemove mouseout", (event) => {
    pointer = event.type === "mousemove" ? event.containerPoint : null;
    showHover();
  });
  map.on("click", (event) => {
    if (!plane.scales) return;
    view.point = plane.valuesAt(event.containerPoint);
    followPoint();
    moved();
  });
  map.on("boxzoomend", ({ boxZoomBounds: box }) => {
    const [first, last] = [box.getNorthWest(), box.getSouthEast()].map((corner) => map.latLngToContainerPoint(corner));
    if (last.x - first.x > 4 && last.y - first.y > 4 && !plane.isAtLimit) reframe({ ranges: plane.ranges(first, last) });
  });
}

function listenToControls() {
  byId("layer").onchange = chooseLayer;
  [..."xy"].forEach((axis, side) => {
    byId(axis).onchange = () => chooseAxis(side);
    byId(`${axis}-low`).onchange = byId(`${axis}-high`).onchange = () => typeRange(side);
  });
  byId("home").onclick = () => {
    const [x, y] = view.ranges;
    reframe({ ranges: [wholeRange(scan, x.name), view.layer.variable ? null : wholeRange(scan, y.name)] });
  };
  byId("curves").onclick = () => {
    view.curves = !view.curves;
    writeAddress(view);
    traceCurves();
  };
  byId("save").onclick = () => figure.save(`${scan.name.replace(/\.\w+$/, "")}.png`);
  byId("export").onclick = () => openHandover(plane.chosenBox(), request);
  byId("sharpen").onclick = () => {
    filling.readsAll = true;
    filling.work();
  };
  window.onhashchange = () => location.reload();
}

async function followRunningScan() {
  while (scan.output && !scan.output.complete) {
    await new Promise((resolve) => setTimeout(resolve, REREAD_MILLISECONDS));
    if (document.hidden || filling.isBusy) continue;
    scan.output = (await ask("scan")).output;
    filling.readAgain();
  }
}

async function start() {
  scan = await ask("scan");
  document.title = `${scan.name} – dynscan`;
  byId("name").textContent = scan.name;
  byId("layer").append(...scan.layers.map(({ name }) => element("option", {}, name)));
  byId("x").append(...scan.controls.map(({ name }) => element("option", {}, name)));
  view = readAddress(scan);
  plane = new Plane(byId("map"), scan.precision);
  filling = new Filling(scan, plane, tell);
  figure = new Figure(plane, filling);
  showExpressions(scan, view, changed);
  listenToMap();
  listenToControls();
  reframe({});
  await followRunningScan();
}

start().catch((error) => showProblem(error.message));
