// The code by size and health, as a squarified treemap.
/* global audit, hotspotsByFile, production, sum, part, element, breakable, lineCount, onWidth */
/* global address, link, onAddress, stepTo, sizeOf */

/**
 * `worst` is the file with the most debt, and `file` the region's own if it is one.
 * @typedef {{name: string, path: string, lines: number, worst: number, file?: number,
 *   parent?: Region, parts: Map<string, Region>}} Region
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

const HEADING = 17;
const GAP = 2;
/** So many of the worst files carry their rank. */
const RANKED = 5;

/** For each file, by how many limits its items are over them in all. */
const debts = audit.files.map((_, at) => sum((hotspotsByFile.get(at) ?? []).map((it) => it.weight)));
const byDebt = production.map((file) => file.at).filter((at) => debts[at]).sort((a, b) => debts[b] - debts[a]);
const ranks = new Map(byDebt.map((at, place) => [at, place + 1]));

function regions() {
  /** @type {Region} */
  const root = { name: "All code", path: "", lines: 0, worst: -1, parts: new Map() };
  for (const { path, lines, at } of production.filter((file) => file.lines)) {
    let region = root;
    root.lines += lines;
    for (const name of path.split("/")) {
      const own = region.path ? `${region.path}/${name}` : name;
      const inner = region.parts.get(name) ?? { name, path: own, lines: 0, worst: at, parent: region, parts: new Map() };
      region.parts.set(name, inner);
      inner.lines += lines;
      if (debts[at] > debts[inner.worst]) inner.worst = at;
      region = inner;
    }
    region.file = at;
  }
  return root;
}

/** @param {Region} region */
function tooltip({ path, lines, worst, file }) {
  const hotspots = (hotspotsByFile.get(worst) ?? []).toSorted((a, b) => b.weight - a.weight);
  const size = `${path}: ${lineCount(lines)}`;
  if (!hotspots.length) return `${size}, within limits`;
  const subject = file === undefined ? `Its worst file, ${audit.files[worst].path}, is number` : "Number";
  const items = hotspots.slice(0, 3).map((it) => `${it.name || "The file"}: ${sizeOf(it)}`);
  return [size, `${subject} ${ranks.get(worst)} of ${ranks.size} by debt, with ${hotspots.length} over a limit`, ...items].join("\n");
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
 * @param {number} depth only the outer levels take the focus, to keep tabbing short
 * @param {(Node | string)[]} badge
 */
function placed(region, box, depth, badge) {
  const name = region.name + (region.file === undefined ? "/" : "");
  const label = element("span", {}, box.width > 36 && box.height > 15 ? [name] : []);
  const made = link([...badge, label], region.file === undefined ? { zoom: region.path } : stepTo(region.file));
  made.title = made.ariaLabel = tooltip(region);
  made.tabIndex = depth ? -1 : 0;
  made.style.cssText = `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  return made;
}

/**
 * Its colour is its debt as a share of the worst file's.
 * @param {Region} region
 * @param {Box} box
 * @param {number} depth
 */
function tile(region, box, depth) {
  const rank = ranks.get(region.worst) ?? Infinity;
  const made = placed(region, box, depth, rank <= RANKED ? [element("b", {}, [String(rank)])] : []);
  const heat = byDebt.length ? Math.sqrt(debts[region.worst] / debts[byDebt[0]]) : 0;
  made.className = `tile health${Math.ceil(3 * heat)}`;
  made.style.setProperty("--heat", String(heat));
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
    return [tile(region, box, depth)];
  }
  if (depth && Math.min(width, height) < 70) return tilesWithin(region, box, depth);
  const top = Math.min(HEADING, height / 2);
  const inside = { x: x + GAP, y: y + top, width: width - 2 * GAP, height: height - top - GAP };
  const heading = placed(region, { ...box, height: top }, depth, []);
  heading.className = "heading";
  return [heading, ...tilesWithin(region, inside, depth + 1)];
}

const allCode = regions();

function drawMap() {
  const names = (address().get("zoom") ?? "").split("/");
  const found = names.reduce((outer, name) => outer.parts.get(name) ?? outer, allCode);
  const region = found.file === undefined ? found : (found.parent ?? allCode);
  const map = part("treemap");
  const hadFocus = part("map").contains(document.activeElement);
  map.replaceChildren(...tilesWithin(region, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, 0));
  if (!region.lines) map.append(element("p", {}, ["There is no production code."]));
  const trail = trailTo(region).map((it) => link([it.name], { zoom: it.path || null }));
  part("trail").replaceChildren(...trail);
  if (hadFocus) trail[trail.length - 1].focus();
}

onAddress(["zoom"], drawMap);
onWidth(part("treemap"), drawMap);
part("worst").append(...byDebt.slice(0, RANKED).map((at) => element("li", {}, [link(breakable(audit.files[at].path), stepTo(at))])));
