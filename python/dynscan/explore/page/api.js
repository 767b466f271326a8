// Questions to the server, and a few helpers for the page.

const token = new URLSearchParams(location.search).get("token");
const TYPES = {
  uint8: Uint8Array, int8: Int8Array, int16: Int16Array, int32: Int32Array,
  float32: Float32Array, float64: Float64Array,
};

// The counterpart of `encoded` in planes.py.
function decoded(buffer) {
  const padded = (bytes) => 8 * Math.ceil(bytes / 8);
  const length = new DataView(buffer).getUint32(0, true);
  const answer = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  let offset = 8 + padded(length);
  for (const array of answer.arrays) {
    array.data = new TYPES[array.type](buffer, offset, array.shape.reduce((a, b) => a * b, 1));
    offset += padded(array.data.byteLength);
  }
  return answer;
}

// Aborting `signal` cancels the server's work too.
export async function ask(question, request = {}, signal = undefined) {
  const response = await fetch(`/api/${question}`, {
    method: "POST", headers: { Authorization: `token ${token}` }, body: JSON.stringify(request), signal,
    referrerPolicy: "same-origin",  // With none, a browser may hide the origin, which the server checks.
  }).catch((error) => {
    throw isAborted(error) ? error : new Error("The server does not answer. Is dynscan explore still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  const isBinary = response.headers.get("Content-Type") === "application/octet-stream";
  return isBinary ? decoded(await response.arrayBuffer()) : response.json();
}

export function isAborted(error) {
  return error.name === "AbortError";
}

// Gives a function that runs work, and first cancels the work that it was given before.
export function latestOnly(onError) {
  let controller = new AbortController();
  return (work = async () => {}) => {
    controller.abort();
    controller = new AbortController();
    return work(controller.signal).catch((error) => isAborted(error) || onError(error));
  };
}

export function byId(id) {
  return document.getElementById(id);
}

// Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

export function rounded(value, digits) {
  return String(Number(value.toPrecision(digits))).replace("-", "−");
}
