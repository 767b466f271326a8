// Plays a field's frames: a plane as a picture, and a line as its profile above its history.
import { byId, element, rounded } from "./api.js";
import { cleared } from "./margins.js";

const FRAME_MILLISECONDS = 80;
const BLANK = 255;
const WIDTH = 384;
let timer = null;

export function stopFilm() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

// The first row lies at the bottom.
function pictureOf(bytes, width, height, colours) {
  const image = new ImageData(width, height);
  bytes.forEach((byte, i) => {
    const place = (height - 1 - Math.floor(i / width)) * width + i % width;
    if (byte !== BLANK) image.data.set([...colours[byte], 255], 4 * place);
  });
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function drawFrame({ data, shape: [, rows, columns] }, frame, frames, colours) {
  const height = rows > 1 ? Math.round(WIDTH * Math.min(1.5, Math.max(0.2, rows / columns))) : WIDTH;
  const context = cleared(byId("screen"), WIDTH, height);
  context.imageSmoothingEnabled = false;
  const now = data.subarray(frame * rows * columns, (frame + 1) * rows * columns);
  if (rows > 1) return context.drawImage(pictureOf(now, columns, rows, colours), 0, 0, WIDTH, height);
  const [profile, history] = [130, height - 140];
  now.forEach((byte, i) => context.lineTo((i + 0.5) * WIDTH / columns, 2 + (profile - 4) * (1 - byte / 254)));
  context.stroke();
  context.drawImage(pictureOf(data, columns, frames, colours), 0, height - history, WIDTH, history);
  context.fillStyle = "#fff";
  context.fillRect(0, height - history * (frame + 0.5) / frames - 1, WIDTH, 2);
}

export function playFilm({ films, arrays, times, clock }, colours) {
  const [slider, shown] = [byId("frame"), byId("shown")];
  const before = Math.max(0, shown.selectedIndex);
  shown.replaceChildren(...films.map(({ name }) => element("option", {}, name)));
  shown.selectedIndex = Math.min(before, films.length - 1);
  slider.max = times.length - 1;
  const show = (wanted) => {
    const frame = slider.value = (wanted + times.length) % times.length;
    const { name, low, high } = films[shown.selectedIndex];
    drawFrame(arrays[shown.selectedIndex], frame, times.length, colours);
    const moment = times.length > 1 ? `${clock} = ${rounded(times[frame], 6)}; ` : "";
    byId("moment").textContent = `${moment}${name} from ${rounded(low, 3)} (dark) to ${rounded(high, 3)} (yellow)`;
  };
  const step = (frames) => show(Number(slider.value) + frames);
  const play = () => {
    timer = setInterval(step, FRAME_MILLISECONDS, 1);
    byId("play").textContent = "Pause";
  };
  const pausedStep = (frames) => () => {
    stopFilm();
    step(frames);
  };
  byId("play").onclick = () => timer ? stopFilm() : play();
  byId("back").onclick = pausedStep(-1);
  byId("forward").onclick = pausedStep(1);
  slider.oninput = pausedStep(0);
  shown.onchange = () => step(0);
  stopFilm();
  show(0);
  if (times.length > 1) play();
}
