"use strict";
// The review page. `data` is the record `Page` of player.py. Names and notes only ever go in as text nodes.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const reels = data.reels;
const VERDICT_MARKS = { approved: "✓", redo: "↺" };
const VERDICT_NAMES = { approved: "Approved", redo: "To redo" };
const SEVERITY_MARKS = { error: "✖", warning: "▲", info: "●" };
const UNSEEN = -32768; // a joint behind the camera

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const pressed = (id) => $(id).getAttribute("aria-pressed") === "true";
const press = (id, on) => $(id).setAttribute("aria-pressed", on);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const isOn = (record, one) => record.model === one.model && (record.clip ?? null) === one.clip;
const clipName = (record) => record.clip ?? "Rest pose";
const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");

// The reader's own work, kept in the browser's storage.

const STORAGE_KEY = `rigscope-review-${data.id}`;
let own = { notes: [], verdicts: [], author: "", draft: "", draftPlace: null, unsaved: false };
let storageWorks = true;

function recall() {
  try {
    if (storageWorks) own = { ...own, ...JSON.parse(localStorage.getItem(STORAGE_KEY)) };
  } catch {
    storageWorks = false;
  }
}

function keep(change) {
  recall(); // another tab may have added to it
  Object.assign(own, change());
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(own));
  } catch {
    storageWorks = false;
  }
}

function annotate(change) {
  keep(() => ({ ...change(), unsaved: true }));
  showReview();
}

function addNote() {
  const text = $("text").value.trim();
  if (!text) return;
  const until = Math.round($("until").valueAsNumber);
  const other = Number.isNaN(until) ? frame() : clamp(until, reel.frames[0], reel.frames.at(-1));
  const note = { id: newId(), model: reel.model, clip: reel.clip, frame: Math.min(frame(), other), text };
  if (other !== frame()) note.last = Math.max(frame(), other);
  $("text").value = $("until").value = "";
  document.activeElement.blur(); // so that the arrow keys step again
  annotate(() => ({ notes: [...own.notes, note], draft: "" }));
}

function giveVerdict(status) {
  const given = pressed(status) ? [] : [{ id: newId(), model: reel.model, clip: reel.clip, status }];
  annotate(() => ({ verdicts: [...own.verdicts.filter((one) => !isOn(one, reel)), ...given] }));
}

function saveFile() {
  addNote(); // one that is still being written
  recall();
  const signed = (record) => ({ ...record, author: own.author.trim() || undefined });
  const file = { ...data.file_header, notes: own.notes.map(signed), verdicts: own.verdicts.map(signed) };
  const blob = new Blob([JSON.stringify(file, null, 2), "\n"], { type: "application/octet-stream" });
  element("a", { href: URL.createObjectURL(blob), download: data.file_name }).click();
  keep(() => ({ unsaved: false }));
  showReview();
}

// Playback. `position` is in frames, as the timeline counts them, and `index` is the picture that shows it.

let reel, pictures, joints, position, index, lastTick, markedBone;
const frame = () => reel.frames[index];

function choose(number) {
  const chosen = reels[clamp(number, 0, reels.length - 1)];
  if (chosen === reel) return;
  reel = chosen;
  pictures = reel.pictures.map((webp, at) =>
    Object.assign(new Image(), { onload: () => at === index && draw(), src: `data:image/webp;base64,${webp}` }));
  joints = new DataView(Uint8Array.from(atob(reel.joints), (letter) => letter.charCodeAt(0)).buffer);
  const thinned = reel.step > 1 ? ` · 1 frame in ${reel.step}` : "";
  const rate = reel.frames.length > 1 ? ` ${+reel.fps.toFixed(2)} fps${thinned}` : "";
  $("caption").replaceChildren(element("b", {}, clipName(reel)), element("span", { className: "dim" }, rate));
  $("last").textContent = `/ ${reel.frames.at(-1)}`;
  $("ruler").ariaValueMin = reel.frames[0];
  $("ruler").ariaValueMax = reel.frames.at(-1);
  $("bones").disabled = !reel.bones.length;
  index = markedBone = undefined;
  showTicks();
  showReview();
  seek(reel.frames[0]);
  $("clips").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
}

function seek(wanted) {
  position = wanted;
  const found = Math.max(reel.frames.findLastIndex((number) => number <= wanted), 0);
  if (found === index) return;
  index = found;
  $("frame").textContent = $("ruler").ariaValueNow = frame();
  $("playhead").style.left = percent(frame());
  $("text").placeholder = `Note on frame ${frame()}…`;
  markRows();
  draw();
}

function play(on) {
  if (on && index === reel.frames.length - 1) seek(reel.frames[0]);
  if (on && !pressed("play")) requestAnimationFrame(tick);
  press("play", on);
  lastTick = undefined;
}

function tick(now) {
  if (!pressed("play")) return;
  const first = reel.frames[0], last = reel.frames.at(-1);
  const next = position + (Math.min(now - (lastTick ?? now), 250) / 1000) * reel.fps * $("speed").value;
  lastTick = now;
  if (pressed("loop")) {
    // A cycle's last frame is its first again, and showing both would be a hitch.
    seek(first + ((next - first) % Math.max(last - first + (reel.cycles ? 0 : 1), 1)));
  } else {
    seek(Math.min(next, last));
    if (next >= last) return play(false);
  }
  requestAnimationFrame(tick);
}

function step(by) {
  play(false);
  const count = reel.frames.length, wraps = pressed("loop") && Math.abs(by) === 1;
  seek(reel.frames[wraps ? (index + by + count) % count : clamp(index + by, 0, count - 1)]);
}

function scrub(event) {
  const box = $("track").getBoundingClientRect(), first = reel.frames[0];
  const wanted = first + ((event.clientX - box.left) / box.width) * (reel.frames.at(-1) - first);
  play(false);
  seek(reel.frames.reduce((best, number) => (Math.abs(number - wanted) < Math.abs(best - wanted) ? number : best)));
}

// The picture.

function draw() {
  const canvas = $("picture"), picture = pictures[index], ratio = devicePixelRatio;
  if (!picture.naturalWidth) return; // it is drawn when it has loaded
  const width = (canvas.width = Math.round(canvas.clientWidth * ratio));
  const height = (canvas.height = Math.round(canvas.clientHeight * ratio));
  const zoom = Math.min(width / picture.naturalWidth, height / picture.naturalHeight);
  const across = picture.naturalWidth * zoom, down = picture.naturalHeight * zoom;
  const pen = canvas.getContext("2d");
  pen.translate((width - across) / 2, (height - down) / 2);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, 0, 0, across, down);
  pen.rect(0, 0, across, down);
  pen.clip();
  const places = reel.bones.map((_, joint) => {
    const at = (index * reel.bones.length + joint) * 4, x = joints.getInt16(at, true), y = joints.getInt16(at + 2, true);
    return x === UNSEEN ? null : [(x / data.joint_scale) * across, (y / data.joint_scale) * down];
  });
  const marked = reel.bones.indexOf(markedBone);
  if (pressed("bones")) drawBones(pen, places, () => true, "#9fc4e8cc", ratio);
  if (marked >= 0) drawBones(pen, places, (joint) => joint === marked, "#ffb454", ratio * 1.8);
}

function drawBones(pen, places, wanted, colour, pixel) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#111317", lineWidth: pixel * 0.75, lineJoin: "round" });
  const shape = (trace) => (pen.beginPath(), trace(), pen.closePath(), pen.stroke(), pen.fill());
  for (const [head, tail] of reel.links) {
    if (!wanted(head) || !places[head] || !places[tail]) continue;
    const [x, y] = places[head], dx = places[tail][0] - x, dy = places[tail][1] - y, length = Math.hypot(dx, dy) || 1;
    const half = clamp(length * 0.06, pixel, 5 * pixel) / length, waistX = x + dx * 0.15, waistY = y + dy * 0.15;
    const corners = [[x, y], [waistX - dy * half, waistY + dx * half], places[tail], [waistX + dy * half, waistY - dx * half]];
    shape(() => corners.forEach((corner) => pen.lineTo(...corner)));
  }
  places.forEach((place, joint) => place && wanted(joint) && shape(() => pen.arc(...place, 2.2 * pixel, 0, 2 * Math.PI)));
}

// The ruler and the lists.

function percent(number) {
  const first = reel.frames[0];
  return `${clamp((number - first) / (reel.frames.at(-1) - first || 1), 0, 1) * 100}%`;
}

function showTicks() {
  const first = reel.frames[0], last = reel.frames.at(-1), labels = [];
  const least = Math.max((60 * (last - first)) / ($("track").clientWidth || 1), 1), power = 10 ** Math.floor(Math.log10(least));
  const gap = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
  for (let number = Math.ceil(first / gap) * gap; number <= last; number += gap) {
    labels.push(element("span", { style: `left: ${percent(number)}` }, `${number}`));
  }
  $("ticks").replaceChildren(...labels);
}

function row(record, ...content) {
  const framed = record.frame != null && isOn(record, reel), last = record.last ?? record.frame;
  const frames = last > record.frame ? `Frames ${record.frame}–${last}` : `Frame ${record.frame}`;
  const body = element(framed ? "a" : "div", {}, record.frame != null && element("small", { className: framed ? "place" : "" }, frames), ...content);
  if (framed) {
    body.href = `#${reels.indexOf(reel)}/${record.frame}`;
    body.onclick = (event) => {
      event.preventDefault();
      play(false);
      seek(record.frame);
      markedBone = record.bone;
      draw();
      $("stage").scrollIntoView({ block: "nearest" });
    };
  }
  return Object.assign(element("li", {}, body), { covers: (number) => framed && record.frame <= number && number <= last });
}

function noteRow(note) {
  const mine = own.notes.includes(note);
  const about = [!isOn(note, reel) && `${note.model}, ${clipName(note)} (not on this page)`, mine ? "You" : note.author, note.bone];
  const made = row(note, element("p", {}, note.text), element("small", {}, about.filter(Boolean).join(" · ")));
  const remove = () => confirm("Delete this note?") && annotate(() => ({ notes: own.notes.filter((one) => one.id !== note.id) }));
  if (mine) made.append(element("button", { title: "Delete this note", ariaLabel: "Delete this note", onclick: remove }, "✕"));
  return made;
}

function findingRow(finding) {
  const mark = element("span", { className: finding.severity, title: finding.severity }, `${SEVERITY_MARKS[finding.severity]} `);
  return row(finding, element("p", {}, mark, finding.title), element("small", {}, finding.text), element("small", {}, finding.code));
}

function flag(record, className) {
  const style = `left: ${percent(record.frame)}; width: calc(${percent(record.last ?? record.frame)} - ${percent(record.frame)})`;
  return element("span", { className, style, title: record.title ?? record.text });
}

function markRows() {
  for (const item of document.querySelectorAll("aside li")) item.classList.toggle("here", item.covers(frame()));
}

function showClips(notes, verdictOn) {
  const several = reels.some((one) => one.model !== reel.model), rows = [];
  reels.forEach((one, number) => {
    if (several && one.model !== reels[number - 1]?.model) rows.push(element("h2", {}, one.model));
    const status = verdictOn(one)?.status, count = notes.filter((note) => isOn(note, one)).length;
    const faulty = data.findings.some((finding) => finding.in_clip && finding.severity !== "info" && isOn(finding, one));
    const button = element("button", { title: clipName(one), onclick: () => choose(number) },
      element("span", { className: "name" }, clipName(one)),
      faulty && element("small", { className: "warning", title: "Has findings" }, SEVERITY_MARKS.warning),
      count && element("span", { className: "count", title: "Notes" }, `${count}`),
      status && element("span", { className: status, title: VERDICT_NAMES[status] }, VERDICT_MARKS[status]));
    button.setAttribute("aria-current", one === reel);
    rows.push(button);
  });
  const focused = $("clips").contains(document.activeElement);
  $("clips").replaceChildren(...rows);
  if (focused) $("clips").querySelector("[aria-current=true]").focus();
}

function showReview() {
  const notes = [...data.review.notes, ...own.notes].sort((a, b) => a.frame - b.frame);
  const verdictOn = (one, among = [...own.verdicts, ...data.review.verdicts]) => among.find((verdict) => isOn(verdict, one));
  const here = notes.filter((note) => isOn(note, reel));
  const strays = notes.filter((note) => !reels.some((one) => isOn(note, one)));
  const findings = data.findings.filter((one) => (one.in_clip ? isOn(one, reel) : one.model === reel.model));
  showClips(notes, verdictOn);
  $("notes").replaceChildren(...[...here, ...strays].map(noteRow));
  $("findings").replaceChildren(...findings.sort((a, b) => b.in_clip - a.in_clip).map(findingRow));
  const timed = findings.filter((one) => one.frame != null);
  $("flags").replaceChildren(...timed.map((one) => flag(one, one.severity)), ...here.map((one) => flag(one, "note")));

  const earlier = verdictOn(reel, data.review.verdicts);
  for (const status in VERDICT_NAMES) press(status, verdictOn(reel, own.verdicts)?.status === status);
  $("earlier").textContent = earlier ? `Before: ${[VERDICT_NAMES[earlier.status], earlier.author].filter(Boolean).join(" · ")}` : "";
  $("tally").textContent = `${reels.filter((one) => verdictOn(one)).length} of ${reels.length} reviewed`;
  showSaving();
  markRows();
}

function showSaving() {
  const any = own.notes.length + own.verdicts.length > 0, writing = $("text").value.trim() !== "";
  const unsaved = storageWorks ? "Not yet saved to a file" : "This browser keeps nothing. Save before you close.";
  $("kept").textContent = !any ? "" : own.unsaved ? unsaved : "Saved. Send the file back.";
  $("kept").className = own.unsaved ? "unsaved" : "";
  $("save").disabled = !any && !writing;
  $("add").disabled = !writing;
}

// Input.

const toggle = (id) => (press(id, !pressed(id)), draw());
const KEYS = {
  " ": () => play(!pressed("play")),
  ArrowLeft: (event) => step(event.shiftKey ? -10 : -1),
  ArrowRight: (event) => step(event.shiftKey ? 10 : 1),
  ArrowUp: () => choose(reels.indexOf(reel) - 1),
  ArrowDown: () => choose(reels.indexOf(reel) + 1),
  Home: () => step(-Infinity),
  End: () => step(Infinity),
  b: () => toggle("bones"),
  l: () => toggle("loop"),
  n: () => $("text").focus(),
};

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && !event.shiftKey && !event.target.matches("select")) event.preventDefault(), addNote();
  } else if (KEYS[event.key] ?? KEYS[event.key.toLowerCase()]) {
    event.preventDefault();
    if (event.key === " ") document.activeElement.blur(); // Firefox would press a focused button as well
    (KEYS[event.key] ?? KEYS[event.key.toLowerCase()])(event);
  }
});
$("play").onclick = $("picture").onclick = KEYS[" "];
$("back").onclick = KEYS.ArrowLeft;
$("forward").onclick = KEYS.ArrowRight;
$("loop").onclick = KEYS.l;
$("bones").onclick = KEYS.b;
$("speed").onchange = (event) => event.target.blur(); // or the arrow keys would go on changing it
$("ruler").onpointerdown = (event) => ($("ruler").setPointerCapture(event.pointerId), scrub(event));
$("ruler").onpointermove = (event) => $("ruler").hasPointerCapture(event.pointerId) && scrub(event);
$("text").onfocus = () => play(false);
$("text").oninput = () => (keep(() => ({ draft: $("text").value, draftPlace: [reels.indexOf(reel), frame()] })), showSaving());
$("author").oninput = () => keep(() => ({ author: $("author").value }));
$("add").onclick = addNote;
$("save").onclick = saveFile;
for (const status in VERDICT_NAMES) $(status).onclick = () => giveVerdict(status);
addEventListener("storage", () => (recall(), showReview()));
addEventListener("resize", () => (showTicks(), draw()));
addEventListener("beforeunload", (event) => own.unsaved && !storageWorks && event.preventDefault());

recall();
$("author").value = own.author;
$("text").value = own.draft;
const linked = location.hash.match(/^#(\d+)\/(-?\d+)$/)?.slice(1).map(Number); // a note's link, opened in a tab of its own
const place = own.draft ? own.draftPlace : linked;
choose(place ? place[0] : data.start);
if (place) seek(place[1]);
else play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
