"use strict";

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);

function unpack(Type, text) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Type(bytes.buffer);
}

// Frame f has the rows from starts[f] up to starts[f + 1], ordered by person.
const starts = unpack(Uint32Array, data.starts), members = unpack(Uint32Array, data.members);
const positions = unpack(Float32Array, data.positions);
const radii = unpack(Float32Array, data.radii), goals = unpack(Float32Array, data.goals);
const lastFrame = data.times.length - 1;
const interval = lastFrame ? data.times[1] - data.times[0] : 1;

const canvas = element("map"), pen = canvas.getContext("2d");
const view = { x: 0, y: 0, scale: 1 }; // the centre in metres, and pixels per metre
let frame = 0, isPlaying = false, selected = -1, lastTick = null, isDue = false;

// Who is where

function rowOf(member, f) {
  if (f < 0 || f > lastFrame) return -1;
  let low = starts[f], high = starts[f + 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (members[middle] < member) low = middle + 1;
    else high = middle;
  }
  return low < starts[f + 1] && members[low] === member ? low : -1;
}

/** From one row to another along an axis, the short way round a toric world. */
function offset(from, to, axis) {
  if (from < 0 || to < 0) return 0;
  const change = positions[2 * to + axis] - positions[2 * from + axis], period = data.torus[axis];
  return period ? change - period * Math.round(change / period) : change;
}

/** Call visit(member, x, y) for everyone, between the two frames around the current time. */
function eachPerson(visit) {
  const f = Math.floor(frame), part = frame - f;
  for (let row = starts[f]; row < starts[f + 1]; row++) {
    const next = part ? rowOf(members[row], f + 1) : -1;
    const along = (axis) => positions[2 * row + axis] + part * offset(row, next, axis);
    visit(members[row], along(0), along(1));
  }
}

// Drawing

const screenX = (x) => (x - view.x) * view.scale + canvas.clientWidth / 2;
const screenY = (y) => (view.y - y) * view.scale + canvas.clientHeight / 2;

function draw() {
  const width = canvas.clientWidth, height = canvas.clientHeight, k = view.scale * devicePixelRatio;
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(k, 0, 0, -k, canvas.width / 2 - k * view.x, canvas.height / 2 + k * view.y);
  pen.lineWidth = 1.5 / view.scale;
  drawWalls();
  drawPeople(width / 2 / view.scale, height / 2 / view.scale);
  if (selected >= 0) drawSelected();
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  drawScaleBar(height);

  const f = Math.floor(frame);
  element("scrub").value = frame;
  element("time").value = `${(data.times[0] + frame * interval).toFixed(1)} / ${data.times[lastFrame].toFixed(1)} s`;
  element("count").textContent = `${(starts[f + 1] - starts[f]).toLocaleString("en")} present`;
  showDetails(f);
}

function drawWalls() {
  pen.fillStyle = "#ccc";
  pen.strokeStyle = "#333";
  data.outlines.forEach((points, index) => {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    pen.closePath();
    if (index < data.solids) pen.fill();
    pen.stroke();
  });
  const [width, height] = data.torus;
  pen.strokeStyle = "#bbb";
  if (width) pen.strokeRect(-width / 2, -height / 2, width, height);
}

function drawPeople(halfWidth, halfHeight) {
  let colour = -1;
  eachPerson((member, x, y) => {
    const radius = Math.max(radii[member], 1 / view.scale);
    if (Math.abs(x - view.x) > halfWidth + radius || Math.abs(y - view.y) > halfHeight + radius) return;
    if (colour !== data.colours[member]) pen.fillStyle = data.palette[(colour = data.colours[member])];
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  });
}

function drawSelected() {
  pen.strokeStyle = "#000";
  pen.beginPath();
  for (let f = 0, previous = -1; f <= frame; f++) {
    const row = rowOf(selected, f);
    if (row >= 0) {
      const x = positions[2 * row], y = positions[2 * row + 1];
      const joins = previous >= 0 && [0, 1].every((axis) => !data.torus[axis] ||
        Math.abs(positions[2 * row + axis] - positions[2 * previous + axis]) < data.torus[axis] / 2);
      if (joins) pen.lineTo(x, y);
      else pen.moveTo(x, y);
    }
    previous = row;
  }
  pen.stroke();
  eachPerson((member, x, y) => {
    if (member !== selected) return;
    pen.beginPath();
    pen.arc(x, y, radii[member] + 3 / view.scale, 0, 2 * Math.PI);
    pen.stroke();
  });
}

function drawScaleBar(height) {
  const metres = 10 ** Math.floor(Math.log10(200 / view.scale));
  pen.fillStyle = "#222";
  pen.font = "12px system-ui, sans-serif";
  pen.fillRect(12, height - 14, metres * view.scale, 2);
  pen.fillText(`${Number(metres.toPrecision(1))} m`, 12, height - 20);
}

function showDetails(f) {
  const list = element("details");
  list.hidden = selected < 0;
  if (list.hidden) return;
  const place = (values, index) =>
    `${[0, 1].map((axis) => (values[2 * index + axis] + data.origin[axis]).toFixed(2)).join(", ")} m`;
  const row = rowOf(selected, f), before = rowOf(selected, f - 1);
  const move = before >= 0 ? [before, row] : [row, rowOf(selected, f + 1)];
  const velocity = [0, 1].map((axis) => offset(...move, axis) / interval);
  const facts = { Agent: data.ids[selected], Position: row < 0 ? "not present" : place(positions, row) };
  if (row >= 0) {
    facts.Velocity = `${velocity.map((v) => v.toFixed(2)).join(", ")} m/s`;
    facts.Speed = `${Math.hypot(...velocity).toFixed(2)} m/s`;
  }
  facts.Radius = `${radii[selected].toFixed(2)} m`;
  if (!Number.isNaN(goals[2 * selected])) facts["First goal"] = place(goals, selected);
  const cell = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(...Object.entries(facts).flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
}

// Time

function redraw() {
  if (!isDue) requestAnimationFrame(tick);
  isDue = true;
}

function tick(now) {
  isDue = false;
  if (isPlaying) {
    const seconds = Math.min(now - (lastTick ?? now), 250) / 1000;
    frame = Math.min(lastFrame, frame + (seconds * element("speed").value) / interval);
    lastTick = now;
    if (frame === lastFrame) play(false);
    redraw();
  }
  draw();
}

function play(isOn) {
  if (isOn && frame === lastFrame) frame = 0;
  [isPlaying, lastTick] = [isOn, null];
  element("play").textContent = isOn ? "Pause" : "Play";
  redraw();
}

function goTo(f) {
  frame = Math.max(0, Math.min(lastFrame, f));
  play(false);
}

// The view

function fit() {
  const [left, bottom, right, top] = data.bounds;
  view.scale = 0.97 * Math.min(canvas.clientWidth / (right - left), canvas.clientHeight / (top - bottom)) || 1;
  [view.x, view.y] = [(left + right) / 2, (bottom + top) / 2];
  redraw();
}

/** What is at the pixel (x, y) stays there. */
function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(2000, Math.max(1e-5, view.scale * factor)), shrink = 1 / view.scale - 1 / scale;
  view.x += (x - canvas.clientWidth / 2) * shrink;
  view.y -= (y - canvas.clientHeight / 2) * shrink;
  view.scale = scale;
  redraw();
}

function select(x, y) {
  let nearest = 8; // pixels beyond a disc that still count
  selected = -1;
  eachPerson((member, atX, atY) => {
    const gap = Math.hypot(screenX(atX) - x, screenY(atY) - y) - radii[member] * view.scale;
    if (gap < nearest) [nearest, selected] = [gap, member];
  });
  redraw();
}

let dragged = null; // pixels since the button went down
canvas.onpointerdown = (event) => { dragged = 0; canvas.setPointerCapture(event.pointerId); };
canvas.onpointermove = (event) => {
  if (dragged === null) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  view.x -= event.movementX / view.scale;
  view.y += event.movementY / view.scale;
  redraw();
};
canvas.onpointerup = (event) => {
  if (dragged !== null && dragged < 4) select(event.offsetX, event.offsetY);
  dragged = null;
};
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(1.25 ** -Math.sign(event.deltaY), event.offsetX, event.offsetY);
};
element("play").onclick = () => play(!isPlaying);
element("zoom-in").onclick = () => zoom(1.5);
element("zoom-out").onclick = () => zoom(1 / 1.5);
element("fit").onclick = fit;
element("scrub").max = lastFrame;
element("scrub").oninput = (event) => goTo(Math.round(event.target.value));
onkeydown = (event) => {
  const action = {
    " ": () => play(!isPlaying),
    ArrowLeft: () => goTo(Math.ceil(frame) - 1),
    ArrowRight: () => goTo(Math.floor(frame) + 1),
  }[event.key];
  if (!action || event.target.tagName === "SELECT") return;
  event.preventDefault();
  action();
};
new ResizeObserver(() => {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  fit();
}).observe(canvas);
