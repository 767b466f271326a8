// The sliders and the boxes for expressions.
import { ask, byId, element, latestOnly } from "./api.js";

const FINE_STEPS = 1000;
const TYPING_PAUSE = 350;

// NaN unless the whole text is a number. A decimal comma and a typeset minus are taken too.
export function typedNumber(text) {
  return text.trim() ? Number(text.replace(",", ".").replace("−", "-")) : NaN;
}

// An output's own axis stops at its points.
function stopsOf(control, isStored) {
  if (control.listed) return { last: control.listed.length - 1, valueAt: (stop) => control.listed[stop] };
  const { low, high, log, points } = control;
  const snaps = isStored && points > 1;
  const last = snaps ? points - 1 : FINE_STEPS;
  const exact = (stop) => log ? low * (high / low) ** (stop / last) : low + (high - low) * stop / last;
  return { last, valueAt: (stop) => Number(exact(stop).toPrecision(snaps ? 15 : 10)) };
}

function nearestStop({ last, valueAt }, value) {
  let [low, high] = [0, last];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    [low, high] = valueAt(middle) < value ? [middle, high] : [low, middle];
  }
  return value - valueAt(low) < valueAt(high) - value ? low : high;
}

// For all that is not on an axis.
export function showSliders(scan, view, onChange) {
  const onAxes = view.ranges.slice(0, view.layer.variable ? 1 : 2).map(({ name }) => name);
  for (const id of ["parameters", "starts"]) byId(id).replaceChildren();
  for (const control of scan.controls.filter(({ name }) => !onAxes.includes(name))) {
    const { name } = control;
    const stops = stopsOf(control, scan.output);
    const slider = element("input", { type: "range", id: `slider-${name}`, min: 0, max: stops.last });
    const box = element("input", { id: `value-${name}`, placeholder: control.text, ariaLabel: `Value of ${name}` });
    const show = () => {
      const value = Object.keys(view.values).includes(name) ? view.values[name] : control.value;
      box.value = value === null ? "" : Number(value.toPrecision(10));
      slider.value = nearestStop(stops, value || 0);
    };
    const set = (value) => {
      box.ariaInvalid = String(value !== null && !Number.isFinite(value));
      if (box.ariaInvalid === "true") return;
      if (value === null) delete view.values[name];
      else view.values[name] = value;
      show();
      onChange();
    };
    slider.oninput = () => set(stops.valueAt(Number(slider.value)));
    box.onchange = () => set(box.value.trim() ? typedNumber(box.value) : null);
    show();
    const label = element("label", { htmlFor: slider.id }, name);
    // The map is taken over all its values, so one value matters only to a click.
    if (view.layer.inner.includes(name)) label.append(element("div", { className: "hint" }, "for clicks"));
    byId(control.is_start ? "starts" : "parameters").append(element("div", { className: "row slider" }, label, slider, box));
  }
}

function showMistake(box, { error, column }) {
  box.ariaInvalid = "true";
  const message = box.parentElement.nextElementSibling;
  message.replaceChildren(error);
  if (column === undefined) return;
  const letters = [...box.value];
  const rest = letters.slice(column).join("");
  const [word] = rest.match(/^[\p{L}\d_]+|^./su) || [" "];
  message.prepend(element("code", {}, letters.slice(0, column).join(""), element("mark", {}, word), rest.slice(word.length)));
}

// Edits reach the view only once the server finds them sound, so a mistake leaves the map as it was.
export function showExpressions(scan, view, onChange) {
  const boxes = new Map();
  let [timer, typedIn] = [0, null];
  const checking = latestOnly((error) => showMistake(typedIn, { error: error.message }));
  const check = async (signal) => {
    const changed = [...boxes].filter(([key, box]) => box.value !== scan.texts[key]);
    const edits = Object.fromEntries(changed.map(([key, box]) => [key, box.value]));
    const mistake = await ask("check", { values: view.values, edits }, signal);
    for (const box of boxes.values()) {
      box.ariaInvalid = "false";
      box.parentElement.nextElementSibling.replaceChildren();
    }
    if (mistake.error) return showMistake(boxes.get(mistake.key) || typedIn, mistake);
    if (JSON.stringify(edits) === JSON.stringify(view.edits)) return;
    view.edits = edits;
    onChange();
  };
  for (const id of ["equations", "lengths"]) byId(id).replaceChildren();
  for (const [key, text] of Object.entries(scan.texts)) {
    const name = key.replace(/^(system\.\w+|orbit)\./, "");
    const value = key in view.edits ? view.edits[key] : text;
    const box = element("textarea", { id: key, value, rows: 1, spellcheck: false, disabled: !scan.mayRun });
    box.onkeydown = (event) => event.key !== "Enter";
    box.oninput = () => {
      typedIn = box;
      clearTimeout(timer);
      timer = setTimeout(() => checking(check), TYPING_PAUSE);
    };
    boxes.set(key, box);
    const head = key.startsWith("system.equations") ? (scan.hasSteps ? `${name} ←` : `${name}′ =`) : `${name} =`;
    const row = element("div", { className: "row expression" }, element("label", { htmlFor: key }, head), box);
    byId(key.startsWith("orbit") ? "lengths" : "equations").append(row, element("div", { className: "mistake", role: "alert" }));
  }
}
