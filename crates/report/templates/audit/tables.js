// The totals and the sortable tables.
/* global audit, part, element, button, figure, clipped, showFile, crossing */

/**
 * @template Row
 * @typedef {{title: string, value: (row: Row) => string | number, open?: (row: Row) => void}} Column
 */

const PAGE = 15;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function cell({ value, open }, row) {
  const shown = value(row);
  if (typeof shown === "number") return element("td", { class: "number" }, [figure(shown)]);
  return element("td", {}, [open ? button(shown, () => open(row)) : shown]);
}

/**
 * @template Row
 * @param {Row[]} rows in their first order
 * @param {Column<Row>[]} columns
 * @param {string} whenEmpty
 */
function table(rows, columns, whenEmpty) {
  if (!rows.length) return element("div", {}, [whenEmpty]);
  let most = PAGE;
  const filter = /** @type {HTMLInputElement} */ (element("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" }));
  const body = element("tbody");
  const more = button("", () => draw((most *= 4)));
  const draw = (/** @type {number} */ count) => {
    const wanted = filter.value.toLowerCase();
    const kept = rows.filter((row) => columns.some((it) => String(it.value(row)).toLowerCase().includes(wanted)));
    body.replaceChildren(...kept.slice(0, count).map((row) => element("tr", {}, columns.map((it) => cell(it, row)))));
    more.textContent = `Show more of ${figure(kept.length)}`;
    more.hidden = kept.length <= count;
  };
  /** @type {HTMLElement[]} */
  const headers = columns.map(({ title, value }, at) => {
    const sort = () => {
      const sign = headers[at].ariaSort === "descending" ? 1 : -1;
      headers.forEach((header) => header.removeAttribute("aria-sort"));
      headers[at].ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
      draw(most);
    };
    return element("th", { class: typeof value(rows[0]) }, [button(title, sort)]);
  });
  filter.addEventListener("input", () => draw(most));
  filter.hidden = rows.length <= PAGE;
  draw(most);
  const grid = element("table", {}, [element("thead", {}, [element("tr", {}, headers)]), body]);
  return element("div", {}, [filter, element("div", { class: "scroll" }, [grid]), more]);
}

const production = audit.files.map((file, at) => ({ ...file, at })).filter((file) => !file.test);
const suites = audit.files.flatMap(({ path, strength }) => (strength ? [{ path, ...strength }] : []));

function showTotals() {
  const sum = (/** @type {number[]} */ counts) => counts.reduce((total, count) => total + count, 0);
  const lines = sum(production.map((file) => file.lines));
  const indebted = new Set(audit.hotspots.map((hotspot) => hotspot.file));
  const share = sum([...indebted].map((at) => audit.files[at].lines)) / Math.max(lines, 1);
  const totals = {
    "files read": figure(audit.files.length),
    "logical lines": figure(lines),
    "items over a limit": figure(audit.hotspots.length),
    "in files with debt": `${Math.round(100 * share)}%`,
    "import cycles": figure(audit.cycles.length),
    tests: figure(sum(suites.map((suite) => suite.tests))),
  };
  for (const [name, value] of Object.entries(totals)) {
    part("totals").append(element("div", {}, [element("dt", {}, [name]), element("dd", {}, [value])]));
  }
  part("notes").append(...audit.notes.map((note) => element("li", {}, [note])));
}

function hotspotTable() {
  const ranked = audit.hotspots.map((hotspot, at) => ({ ...hotspot, rank: at + 1 }));
  const open = (/** @type {Hotspot} */ it) => showFile(it.file, it.line);
  return table(ranked, [
    { title: "Rank", value: (it) => it.rank },
    { title: "Where", value: (it) => `${audit.files[it.file].path} ${it.name}`, open },
    { title: "Rule", value: (it) => it.rule },
    { title: "Value", value: (it) => it.value },
    { title: "Limit", value: (it) => it.limit },
    { title: "Changes", value: (it) => audit.files[it.file].changes },
    { title: "Crossed its limit", value: (it) => clipped(crossing(it), 52) },
  ], "Nothing is over its limit.");
}

function cycleTable() {
  return table(audit.cycles, [
    { title: "Files", value: (it) => it.size },
    { title: "One way round", value: (it) => [...it.example, it.example[0]].join(" → ") },
  ], "There are none.");
}

function hubTable() {
  const hubs = production.filter((file) => file.fanIn + file.fanOut);
  return table(hubs.sort((a, b) => b.fanIn * b.fanOut - a.fanIn * a.fanOut), [
    { title: "File", value: (it) => it.path, open: (it) => showFile(it.at) },
    { title: "Fan-in", value: (it) => it.fanIn },
    { title: "Fan-out", value: (it) => it.fanOut },
    { title: "Instability", value: (it) => Math.round((100 * it.fanOut) / (it.fanIn + it.fanOut)) / 100 },
  ], "No file imports another.");
}

function suiteTable() {
  return table(suites.toSorted((a, b) => a.score / a.tests - b.score / b.tests), [
    { title: "File", value: (it) => it.path },
    { title: "Tests", value: (it) => it.tests },
    { title: "Exact", value: (it) => it.exact },
    { title: "Partial", value: (it) => it.partial },
    { title: "Loose", value: (it) => it.loose },
    { title: "Strength", value: (it) => it.score },
    { title: "Per test", value: (it) => Math.round((10 * it.score) / it.tests) / 10 },
  ], "No tests were found.");
}

function waiverTable() {
  return table(audit.waivers, [
    { title: "Rule", value: (it) => it.rule },
    { title: "File", value: (it) => it.path },
    { title: "What", value: (it) => it.what },
    { title: "Approved by", value: (it) => it.who },
    { title: "Why", value: (it) => it.why },
  ], "Nothing has been waived.");
}

showTotals();
part("hotspots").append(hotspotTable());
part("coupling").append(element("h3", {}, ["Cycles"]), cycleTable(), element("h3", {}, ["Hubs"]), hubTable());
part("tests").append(suiteTable());
part("waivers").append(waiverTable());
