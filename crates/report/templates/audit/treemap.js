// The code by size and health, as a squarified treemap.
/* global audit, hotspotsByFile, part, element, button, lineCount, showFile */

/**
 * @typedef {{name: string, lines: number, health: number, file?: number, parent?: Region,
 *   parts: Map<string, Region>}} Region
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

const HEADING = 17;
const GAP = 2;

/** @param {number} at */
function healthOf(at) {
  const sized = (hotspotsByFile.get(at) ?? []).map((hotspot) => (hotspot.limit ? hotspot.weight : 0));
  const worst = Math.max(...sized);
  return [0, 0.5, 1].filter((step) => worst >= step).length;
}

function regions() {
  /** @type {Region} */
  const root = { name: "All code", lines: 0, health: 0, parts: new Map() };
  audit.files.forEach((file, at) => {
    if (file.test || !file.lines) return;
    let region = root;
    root.lines += file.lines;
    for (const name of file.path.split("/")) {
      const inner = region.parts.get(name) ?? { name, lines: 0, health: 0, parent: region, parts: new Map() };
      region.parts.set(name, inner);
      inner.lines += file.lines;
      inner.health = Math.max(inner.health, healthOf(at));
      region = inner;
    }
    region.file = at;
  });
  return root;
}

/**
 * How far from square the worst tile is, in a row of these areas along `side`.
 * @param {number[]} areas largest first
 * @param {number} side
 */
function skew(areas, side) {
  const depth = areas.reduce((sum, area) => sum + area) / side;
  return Math.max(areas[0] / depth ** 2, depth ** 2 / areas[areas.length - 1]);
}

/**
 * @param {number[]} areas largest first; they add up to the box
 * @param {Box} box
 * @returns {Box[]}
 */
function squarify(areas, box) {
  if (!areas.length) return [];
  if (box.width < box.height) {
    const turn = (/** @type {Box} */ it) => ({ x: it.y, y: it.x, width: it.height, height: it.width });
    return squarify(areas, turn(box)).map(turn);
  }
  let count = 1;
  const skewOf = (/** @type {number} */ length) => skew(areas.slice(0, length), box.height);
  while (count < areas.length && skewOf(count + 1) <= skewOf(count)) count += 1;
  const row = areas.slice(0, count);
  const width = row.reduce((sum, area) => sum + area) / box.height;
  let y = box.y;
  const tiles = row.map((area) => {
    y += area / width;
    return { x: box.x, y: y - area / width, width, height: area / width };
  });
  const rest = { ...box, x: box.x + width, width: box.width - width };
  return tiles.concat(squarify(areas.slice(count), rest));
}

/**
 * @param {Region} region
 * @returns {Region[]} from the root down to the region
 */
function trailTo(region) {
  return region.parent ? [...trailTo(region.parent), region] : [region];
}

/**
 * @param {Region} region
 * @param {Box} box
 * @param {string} look
 * @param {number} depth only the outer levels take the focus, to keep tabbing short
 */
function tile(region, box, look, depth) {
  const name = region.name + (region.file === undefined ? "/" : "");
  const label = element("span", {}, box.width > 36 && box.height > 15 ? [name] : []);
  const made = button(label, () =>
    region.file === undefined ? zoomTo(region, true) : showFile(region.file),
  );
  const path = trailTo(region).slice(1).map((it) => it.name).join("/");
  made.title = made.ariaLabel = `${path}: ${lineCount(region.lines)}`;
  made.className = look;
  made.tabIndex = depth ? -1 : 0;
  made.style.cssText = `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  return made;
}

/**
 * @param {Region} region
 * @param {Box} box
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function tilesWithin(region, box, depth) {
  const parts = [...region.parts.values()].sort((a, b) => b.lines - a.lines);
  const scale = (box.width * box.height) / region.lines;
  const boxes = squarify(parts.map((it) => it.lines * scale), box);
  return parts.flatMap((inner, at) => tilesOf(inner, boxes[at], depth));
}

/**
 * @param {Region} region
 * @param {Box} box
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function tilesOf(region, box, depth) {
  const { x, y, width, height } = box;
  if (!region.parts.size || Math.min(width, height) < 3 * GAP) {
    return [tile(region, box, `tile health${region.health}`, depth)];
  }
  if (depth && Math.min(width, height) < 70) return tilesWithin(region, box, depth);
  const top = Math.min(HEADING, height / 2);
  const inside = { x: x + GAP, y: y + top, width: width - 2 * GAP, height: height - top - GAP };
  return [tile(region, { ...box, height: top }, "heading", depth), ...tilesWithin(region, inside, depth + 1)];
}

let zoomed = regions();

/**
 * @param {Region} region
 * @param {boolean} takesFocus
 */
function zoomTo(region, takesFocus) {
  zoomed = region;
  const map = part("treemap");
  const box = { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight };
  map.replaceChildren(...tilesWithin(region, box, 0));
  if (!region.lines) map.append(element("p", {}, ["There is no production code."]));
  const trail = trailTo(region).map((it) => button(it.name, () => zoomTo(it, true)));
  part("trail").replaceChildren(...trail);
  if (takesFocus) trail[trail.length - 1].focus();
}

zoomTo(zoomed, false);
new ResizeObserver(() => zoomTo(zoomed, false)).observe(part("treemap"));
