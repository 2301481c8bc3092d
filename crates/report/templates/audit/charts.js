// The debt over history, and the graph between folders.
/* global audit, part, element, shape, figure, lineCount, day */

const WIDTH = 1160;

function historyChart() {
  const { past } = audit;
  const [left, top, bottom] = [56, 12, 190];
  const most = Math.max(1, ...past.map((commit) => commit.offenders));
  const x = (/** @type {number} */ at) => WIDTH - 12 - (at * (WIDTH - 12 - left)) / (past.length - 1);
  const y = (/** @type {number} */ count) => bottom - (count * (bottom - top)) / most;
  const scale = [...new Set([0, Math.round(most / 2), most])].flatMap((count) => [
    shape("line", { class: "grid", x1: left, x2: x(0), y1: y(count), y2: y(count) }),
    shape("text", { x: left - 8, y: y(count) + 4, "text-anchor": "end" }, [figure(count)]),
  ]);
  const oldest = past.length - 1;
  const dates = Object.entries({ start: oldest, middle: oldest >> 1, end: 0 }).map(([anchor, at]) =>
    shape("text", { x: x(at), y: bottom + 20, "text-anchor": anchor }, [day(past[at].time)]),
  );
  const steps = past.map((commit, at) => `V${y(commit.offenders)}H${x(at)}`).join("");
  const curve = shape("path", { class: "curve", d: `M${x(0)},${y(past[0].offenders)}${steps}` });
  const crossed = Map.groupBy(audit.hotspots.filter((it) => it.crossed !== null), (it) => Number(it.crossed));
  const dots = [...crossed].map(([at, hotspots]) => {
    const names = hotspots.slice(0, 8).map((it) => `${it.rule}: ${audit.files[it.file].path} ${it.name}`);
    const title = [`${past[at].id.slice(0, 7)} ${past[at].subject}`, ...names].join("\n");
    return shape("circle", { class: "crossing", cx: x(at), cy: y(past[at].offenders), r: 4 }, [shape("title", {}, [title])]);
  });
  const label = `From ${past[oldest].offenders} offenders to ${past[0].offenders} in ${oldest} commits`;
  const frame = { viewBox: `0 0 ${WIDTH} 216`, role: "img", "aria-label": label };
  return shape("svg", frame, [...scale, ...dates, curve, ...dots]);
}

/** The folders' rows, with those that others depend on at the bottom. */
function folderRows() {
  const { folders, arrows } = audit.graph;
  const imports = (/** @type {"from" | "to"} */ end, /** @type {number} */ at) =>
    arrows.filter((arrow) => arrow[end] === at).reduce((sum, arrow) => sum + arrow.imports, 0);
  const stability = folders.map((_, at) => imports("to", at) / (1 + imports("to", at) + imports("from", at)));
  const order = [...folders.keys()].sort((a, b) => stability[a] - stability[b]);
  return folders.map((_, at) => order.indexOf(at));
}

function folderChart() {
  const { folders, arrows } = audit.graph;
  const rows = folderRows();
  const [middle, half] = [WIDTH / 2, 190];
  const y = (/** @type {number} */ at) => 16 + 28 * rows[at];
  const arcs = arrows.map(({ from, to, imports, inCycle }) => {
    const side = Math.sign(y(to) - y(from));
    const x = middle + side * half;
    const bulge = x + side * (24 + (460 * Math.abs(rows[to] - rows[from])) / Math.max(folders.length, 12));
    const head = `m${side * 7},-4l${-side * 7},4l${side * 7},4`;
    const d = `M${x},${y(from) + side * 4}C${bulge},${y(from)} ${bulge},${y(to)} ${x},${y(to) - side * 4}${head}`;
    const title = `${folders[from].path} → ${folders[to].path}: ${figure(imports)}`;
    const look = { class: inCycle ? "arc cycle" : "arc", d, "stroke-width": 1 + Math.log10(imports) };
    return shape("path", look, [shape("title", {}, [title])]);
  });
  const chart = shape("svg", { viewBox: `0 0 ${WIDTH} ${28 * folders.length + 4}` }, arcs);
  const pick = (/** @type {number} */ at) => {
    chart.classList.toggle("picking", at >= 0);
    arcs.forEach((arc, n) => arc.classList.toggle("picked", [arrows[n].from, arrows[n].to].includes(at)));
  };
  folders.forEach((folder, at) => {
    const targets = arrows.filter((it) => it.from === at).map((it) => folders[it.to].path);
    const node = shape("g", { class: "folder", tabindex: 0 }, [
      shape("title", {}, [`${folder.path} imports ${targets.join(", ") || "no other folder"}`]),
      shape("rect", { x: middle - half, y: y(at) - 11, width: 2 * half, height: 22, rx: 4 }),
      shape("text", { x: middle - half + 8, y: y(at) + 4 }, [folder.path.slice(-46)]),
      shape("text", { x: middle + half - 8, y: y(at) + 4, "text-anchor": "end" }, [lineCount(folder.lines)]),
    ]);
    ["pointerenter", "focus"].forEach((event) => node.addEventListener(event, () => pick(at)));
    ["pointerleave", "blur"].forEach((event) => node.addEventListener(event, () => pick(-1)));
    chart.append(node);
  });
  return chart;
}

part("history").append(audit.past.length > 2 ? historyChart() : element("div", {}, ["There is no history to show."]));
part("coupling").append(folderChart());
