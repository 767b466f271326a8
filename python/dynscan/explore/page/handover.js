// The dialog that gives the view as a config, with a job's command and its cost.
import { ask, byId, download, latestOnly, rounded } from "./api.js";

const exporting = latestOnly((error) => {
  byId("cost").textContent = error.message;
});

function inUnits(value, units) {
  const [size, name] = units.filter(([least], i) => value >= least || !i).pop();
  return `${rounded(value / size, 2)} ${name}`;
}

const duration = (seconds) => inUnits(seconds, [[1e-3, "ms"], [1, "s"], [60, "min"], [3600, "h"], [86400, "days"]]);

function costOf({ bytes, seconds, device, sampled, files }, nodes) {
  const parts = [`It writes ${inUnits(bytes, [[1e3, "kB"], [1e6, "MB"], [1e9, "GB"], [1e12, "TB"]])}.`];
  if (seconds !== undefined) {
    const shared = nodes > 1 ? `, or ${duration(seconds / nodes)} on ${nodes} such nodes` : "";
    const sample = sampled.toLocaleString("en");
    parts.push(`Projected from ${sample} points, computing takes ${duration(seconds)} on this ${device}${shared}.`);
  }
  if (files.length) parts.push(`Save it where it finds ${files.join(", ")}.`);
  return parts.join(" ");
}

// `requestFor` gives the view at so many points across and up.
export function openHandover(size, requestFor) {
  const update = () => exporting(async (signal) => {
    const [across, up, nodes] = ["across", "up", "nodes"].map((id) => Number(byId(id).value));
    byId("config").value = byId("command").textContent = "";
    byId("cost").textContent = "measuring…";
    const answer = await ask("export", { ...requestFor(across, up), nodes }, signal);
    byId("config").value = answer.config;
    byId("command").textContent = answer.command;
    byId("cost").textContent = costOf(answer, nodes);
  });
  [byId("across").value, byId("up").value] = [size.width, size.height];
  for (const id of ["across", "up", "nodes"]) byId(id).onchange = update;
  byId("download").onclick = () => download(new Blob([byId("config").value]), "view.yaml");
  byId("close").onclick = () => byId("handover").close();
  byId("handover").onclose = () => exporting();
  byId("handover").showModal();
  update();
}
