// What the user has chosen, which the page's address holds: a layer, two ranges, values, edits and a point.

export function wholeRange(scan, name) {
  const { low, high, log } = scan.controls.find((each) => each.name === name);
  return { name, low, high, log };
}

// The scan's own longest plane, or for a scan along one parameter its bifurcation diagram or a graph.
export function firstView(scan) {
  const scanned = scan.controls.filter((each) => each.points > 1);
  const [starts, parameters] = [true, false].map((wanted) => scanned.filter((each) => each.is_start === wanted));
  const size = (some) => some.length > 1 ? some[0].points * some[1].points : 0;
  const overStarts = size(starts) > size(parameters);
  const [x, y] = new Set([...(overStarts ? starts : parameters), ...scanned, ...scan.controls]);
  const own = scan.layers.filter((each) => each.own && (overStarts || each.paint !== "labels"));
  const isMain = (each) => each.paint === (overStarts ? "labels" : "categories") || each.paint === "split";
  const graphs = own.filter((each) => each.variable);
  const graph = graphs.find((each) => each.paint === "split") || graphs[0];
  const diagram = scanned.length < 2 && !x.is_start && scan.layers.find((each) => each.paint === "diagram");
  // An output holds its graphs, and a diagram would have to be computed.
  const layer = (scan.output && graph) || diagram || graph || own.find(isMain) || own[0] || scan.layers[0];
  const ranges = [wholeRange(scan, x.name), y ? wholeRange(scan, y.name) : null];
  return { layer, ranges: layer.variable ? [ranges[0], null] : ranges, values: {}, edits: {}, point: null, curves: false };
}

export function writeAddress({ layer, ranges, values, edits, point, curves }) {
  const parts = new URLSearchParams({ result: layer.name });
  ranges.forEach(({ name, low, high }, side) => parts.set("xy"[side], [name, low, high].join("~")));
  for (const [name, value] of Object.entries(values)) parts.set(`at.${name}`, value);
  for (const [key, text] of Object.entries(edits)) parts.set(key, text);
  if (point) parts.set("point", point.join("~"));
  if (curves) parts.set("curves", "on");
  history.replaceState(null, "", `#${parts}`);
}

// What this scan does not have is passed over.
export function readAddress(scan) {
  const parts = new URLSearchParams(location.hash.slice(1));
  const view = firstView(scan);
  view.layer = scan.layers.find((each) => each.name === parts.get("result")) || view.layer;
  view.ranges = view.ranges.map((usual, side) => {
    const [name, ...ends] = (parts.get("xy"[side]) || "").split("~");
    const [low, high] = ends.map(Number);
    const choices = side && view.layer.variable ? [{ name: view.layer.variable }] : scan.controls;
    const known = choices.find((each) => each.name === name);
    return known && low < high && Number.isFinite(high - low) ? { name, low, high, log: known.log } : usual;
  });
  for (const { name } of scan.controls) {
    const value = parseFloat(parts.get(`at.${name}`));
    if (Number.isFinite(value)) view.values[name] = value;
  }
  for (const key of Object.keys(scan.texts)) {
    if (parts.has(key)) view.edits[key] = parts.get(key);
  }
  const point = (parts.get("point") || "").split("~").map(parseFloat);
  return { ...view, point: point.length === 2 && point.every(Number.isFinite) ? point : null, curves: parts.has("curves") };
}
