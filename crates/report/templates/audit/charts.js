// The debt over history.
/* global audit, part, element, shape, figure, day, onWidth */

/** @param {number} width */
function historyChart(width) {
  const { past } = audit;
  const [left, top, bottom] = [44, 12, 190];
  const most = Math.max(1, ...past.map((commit) => commit.offenders));
  const x = (/** @type {number} */ at) => width - 6 - (at * (width - 6 - left)) / (past.length - 1);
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
    const dot = { class: "crossing", cx: x(at), cy: y(past[at].offenders), r: width < 700 ? 2.5 : 4 };
    return shape("circle", dot, [shape("title", {}, [title])]);
  });
  const label = `From ${past[oldest].offenders} offenders to ${past[0].offenders} in ${oldest} commits`;
  const frame = { viewBox: `0 0 ${width} 216`, role: "img", "aria-label": label };
  return shape("svg", frame, [...scale, ...dates, curve, ...dots]);
}

if (audit.isShallow) {
  const missing = "This clone is shallow, so history is missing. Run git fetch --unshallow, and audit again.";
  part("curve").before(element("p", { class: "over" }, [missing]));
}
if (audit.past.length > 2) onWidth(part("curve"), (width) => part("curve").replaceChildren(historyChart(width)));
else if (!audit.isShallow) part("curve").append("There is no history to show.");
