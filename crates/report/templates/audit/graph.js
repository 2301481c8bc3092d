// The imports between folders, whose boxes open.
/* global audit, production, sum, part, element, shape, figure, lineCount, onWidth */
/* global address, link, onAddress, stepTo */

/**
 * A box holds the files under its path that no deeper box holds.
 * @typedef {{path: string, files: typeof production, hasCycle: boolean}} GraphBox
 * @typedef {{from: GraphBox, to: GraphBox, imports: number, inCycle: boolean}} Arrow
 */

const ROW = 30;
/** How many of its largest parts a box lets out each time that it is opened. */
const LET_OUT = 12;

const cycleOf = new Map(audit.cycles.flatMap((cycle) => cycle.files.map((path) => [path, cycle])));

/** @param {typeof production} files */
function linesOf(files) {
  return sum(files.map((file) => file.lines));
}

/**
 * @param {string} path
 * @param {Set<string>} shown
 * @returns {string} "" for the root
 */
function holderOf(path, shown) {
  return !path || shown.has(path) ? path : holderOf(path.slice(0, Math.max(0, path.lastIndexOf("/"))), shown);
}

/**
 * The files of a box, by the file or folder directly inside it.
 * @param {string} path
 * @param {typeof production} files
 */
function partsOf(path, files) {
  const depth = path ? path.split("/").length : 0;
  return Map.groupBy(files, (file) => file.path.split("/", depth + 1).join("/"));
}

/** @returns {GraphBox[]} */
function graphBoxes() {
  const shown = new Set(audit.folders);
  for (const opened of address().getAll("open")) {
    const inside = production.filter((file) => holderOf(file.path, shown) === opened);
    const parts = [...partsOf(opened, inside)].sort(([, a], [, b]) => linesOf(b) - linesOf(a));
    parts.slice(0, LET_OUT).forEach(([path]) => shown.add(path));
  }
  const byHolder = Map.groupBy(production, (file) => holderOf(file.path, shown));
  return [...byHolder].map(([path, files]) => ({ path, files, hasCycle: false }));
}

/**
 * Also marks the boxes that hold a cycle.
 * @param {GraphBox[]} boxes
 * @returns {Arrow[]}
 */
function arrowsBetween(boxes) {
  const boxOf = new Map(boxes.flatMap((box) => box.files.map((file) => [file.at, box])));
  return boxes.flatMap((from) => {
    const imports = from.files.flatMap(({ path, imports }) =>
      imports.map((at) => ({ at, inCycle: cycleOf.has(path) && cycleOf.get(path) === cycleOf.get(audit.files[at].path) })),
    );
    from.hasCycle = imports.some((it) => it.inCycle && boxOf.get(it.at) === from);
    return [...Map.groupBy(imports, (it) => boxOf.get(it.at))].flatMap(([to, some]) =>
      to && to !== from ? [{ from, to, imports: some.length, inCycle: some.some((it) => it.inCycle) }] : [],
    );
  });
}

/**
 * With those that others depend on at the bottom.
 * @param {GraphBox[]} boxes
 * @param {Arrow[]} arrows
 */
function ordered(boxes, arrows) {
  const imports = (/** @type {"from" | "to"} */ end, /** @type {GraphBox} */ box) =>
    sum(arrows.filter((arrow) => arrow[end] === box).map((arrow) => arrow.imports));
  const stability = new Map(boxes.map((it) => [it, imports("to", it) / (1 + imports("to", it) + imports("from", it))]));
  return boxes.toSorted((a, b) => Number(stability.get(a)) - Number(stability.get(b)));
}

/** @param {GraphBox} box */
function titleOf({ path, files }) {
  if (files[0].path === path) return path;
  const isRest = production.some((file) => (!path || file.path.startsWith(`${path}/`)) && !files.includes(file));
  return `${path || "."}/${isRest ? "…" : ""}`;
}

/**
 * @param {Arrow} arrow
 * @param {GraphBox[]} rows
 * @param {number} width
 * @param {number} margin the room on each side of the boxes
 */
function arc({ from, to, imports, inCycle }, rows, width, margin) {
  const [start, end] = [from, to].map((box) => ROW * (rows.indexOf(box) + 0.5));
  const side = Math.sign(end - start);
  const x = side > 0 ? width - margin : margin;
  const reach = Math.abs(end - start) / ROW / Math.max(rows.length, 12);
  const bulge = x + side * (16 + (1.3 * margin - 16) * reach);
  const head = `m${side * 7},-4l${-side * 7},4l${side * 7},4`;
  const d = `M${x},${start + side * 4}C${bulge},${start} ${bulge},${end} ${x},${end - side * 4}${head}`;
  const look = { class: inCycle ? "arc cycle" : "arc", d, "stroke-width": 1 + Math.log10(imports) };
  return shape("path", look, [shape("title", {}, [`${from.path || "."} → ${to.path || "."}: ${figure(imports)}`])]);
}

/**
 * @param {GraphBox} box
 * @param {Arrow[]} arrows
 */
function boxLink(box, arrows) {
  const opens = { open: [...address().getAll("open"), box.path] };
  const label = [
    element("span", { class: "path" }, [element("bdi", { dir: "ltr" }, [titleOf(box)])]),
    box.hasCycle ? element("span", { class: "over" }, ["cycle"]) : "",
    element("span", { class: "size" }, [lineCount(linesOf(box.files))]),
  ];
  const made = link(label, box.files.length > 1 ? opens : stepTo(box.files[0].at));
  const targets = arrows.filter((it) => it.from === box).map((it) => it.to.path || ".");
  made.title = `${box.path || "."} imports ${targets.join(", ") || "no other box"}`;
  made.className = "folder";
  made.dataset.path = box.path;
  return made;
}

function drawGraph() {
  const graph = part("graph");
  const [boxes, width] = [graphBoxes(), graph.clientWidth];
  const arrows = arrowsBetween(boxes);
  const rows = ordered(boxes, arrows);
  const margin = Math.max(36, (width - 440) / 2);
  const arcs = arrows.map((arrow) => arc(arrow, rows, width, margin));
  const pick = (/** @type {GraphBox | null} */ box) => {
    graph.classList.toggle("picking", box !== null);
    arcs.forEach((it, at) => it.classList.toggle("picked", arrows[at].from === box || arrows[at].to === box));
  };
  const links = rows.map((box) => {
    const made = boxLink(box, arrows);
    ["pointerenter", "focus"].forEach((event) => made.addEventListener(event, () => pick(box)));
    ["pointerleave", "blur"].forEach((event) => made.addEventListener(event, () => pick(null)));
    return made;
  });
  const focused = graph.querySelector(":focus")?.getAttribute("data-path");
  pick(null);
  graph.style.setProperty("--margin", `${margin}px`);
  graph.replaceChildren(shape("svg", { viewBox: `0 0 ${width} ${ROW * rows.length}` }, arcs), ...links);
  if (typeof focused === "string") links.find((it) => it.dataset.path?.startsWith(focused))?.focus();
  part("refold").replaceChildren(address().has("open") ? link(["Fold the boxes again"], { open: null }) : "");
}

onAddress(["open"], drawGraph);
onWidth(part("graph"), drawGraph);
