// The totals and the sortable tables.
/* global audit, production, sum, part, element, button, breakable, figure */
/* global address, link, onAddress, stepTo, crossing */

/**
 * A column shows `value`, as a link if it has a `step`, unless it has its own way to `show` it.
 * @template Row
 * @typedef {{title: string, value: (row: Row) => string | number, step?: (row: Row) => Step,
 *   show?: (row: Row) => (Node | string)[]}} Column
 */

const PAGE = 15;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function cell({ title, value, step, show }, row) {
  const shown = value(row);
  if (typeof shown === "number") return element("td", { class: "number", "data-title": title }, [figure(shown)]);
  const text = show?.(row) ?? (shown ? breakable(shown) : []);
  return step ? element("td", { class: "name" }, [link(text, step(row))]) : element("td", { "data-title": title }, text);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} typed
 */
function matching(rows, columns, typed) {
  const wanted = typed.trim().toLowerCase();
  const spellings = (/** @type {string | number} */ it) => (typeof it === "number" ? [String(it), figure(it)] : [it.toLowerCase()]);
  return rows.filter((row) => columns.flatMap((it) => spellings(it.value(row))).some((it) => it.includes(wanted)));
}

/**
 * @template Row
 * @param {Row[]} rows which a header sorts in place
 * @param {Column<Row>[]} columns
 * @param {() => void} draw
 */
function headings(rows, columns, draw) {
  /** @type {HTMLElement[]} */
  const headers = columns.map(({ title, value }, at) => {
    const sort = () => {
      const sign = headers[at].ariaSort === "descending" ? 1 : -1;
      headers.forEach((header) => header.removeAttribute("aria-sort"));
      headers[at].ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
      draw();
    };
    return element("th", { class: typeof value(rows[0]) }, [button(title, sort)]);
  });
  return element("thead", {}, [element("tr", {}, headers)]);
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
  const [body, status] = [element("tbody"), element("div", { role: "status" })];
  const more = button("", () => {
    const shown = most;
    most *= 4;
    draw();
    /** @type {HTMLElement} */ (body.children[shown]).focus();
  });
  const draw = () => {
    const kept = matching(rows, columns, filter.value);
    body.replaceChildren(...kept.slice(0, most).map((row) => element("tr", { tabindex: -1 }, columns.map((it) => cell(it, row)))));
    status.textContent = kept.length ? "" : `Nothing matches “${filter.value.trim()}”.`;
    more.textContent = `Show more of ${figure(kept.length)}`;
    more.hidden = kept.length <= most;
  };
  filter.addEventListener("input", draw);
  filter.hidden = rows.length <= PAGE;
  more.className = "more";
  draw();
  return element("div", {}, [filter, element("table", { class: "rows" }, [headings(rows, columns, draw), body]), status, more]);
}

const places = new Map(audit.files.map((file, at) => [file.path, at]));
const suites = audit.files.flatMap(({ path, strength }, at) => (strength ? [{ path, at, ...strength }] : []));

function showTotals() {
  const lines = sum(production.map((file) => file.lines));
  const indebted = new Set(audit.hotspots.map((hotspot) => hotspot.file));
  const share = sum(production.filter((file) => indebted.has(file.at)).map((file) => file.lines)) / Math.max(lines, 1);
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
  return table(ranked, [
    { title: "Rank", value: (it) => it.rank },
    { title: "Where", value: (it) => `${audit.files[it.file].path} ${it.name}`, step: (it) => stepTo(it.file, it) },
    { title: "Rule", value: (it) => it.rule },
    { title: "Value", value: (it) => it.value },
    { title: "Limit", value: (it) => it.limit },
    { title: "Changes", value: (it) => audit.files[it.file].changes },
    { title: "Crossed its limit", value: (it) => crossing(it) },
  ], "Nothing is over its limit.");
}

/**
 * A link to a file, if the report holds it.
 * @param {string} label
 * @param {string} path
 * @param {{name: string, line: number}} [item]
 */
function linkIfKnown(label, path, item) {
  const at = places.get(path);
  return at === undefined ? breakable(label) : [link(breakable(label), stepTo(at, item))];
}

function faultTable() {
  const place = (/** @type {Fault} */ it) => `${it.path}:${it.line}`;
  return table(audit.faults, [
    { title: "Rule", value: (it) => it.rule },
    { title: "Where", value: place, show: (it) => linkIfKnown(place(it), it.path, it) },
    { title: "What", value: (it) => `${it.message} ${it.fix}` },
  ], "None was found.");
}

function cycleTable() {
  const item = (/** @type {string} */ path) => element("li", {}, linkIfKnown(path, path));
  return table(audit.cycles, [
    { title: "Size", value: (it) => it.files.length },
    { title: "Files", value: (it) => it.files.join(" "), show: (it) => [element("ul", {}, it.files.map(item))] },
    { title: "One way round", value: (it) => [...it.example, it.example[0]].join(" → ") },
  ], "There are none.");
}

function hubTable() {
  const hubs = production.filter((file) => file.fanIn + file.fanOut);
  return table(hubs.sort((a, b) => b.fanIn * b.fanOut - a.fanIn * a.fanOut), [
    { title: "File", value: (it) => it.path, step: (it) => stepTo(it.at) },
    { title: "Fan-in", value: (it) => it.fanIn },
    { title: "Fan-out", value: (it) => it.fanOut },
    { title: "Instability", value: (it) => Math.round((100 * it.fanOut) / (it.fanIn + it.fanOut)) / 100 },
  ], "No file imports another.");
}

function suiteTable() {
  return table(suites.toSorted((a, b) => a.score / a.tests - b.score / b.tests || b.tests - a.tests), [
    { title: "File", value: (it) => it.path, step: (it) => stepTo(it.at) },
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
part("faults").append(faultTable());
part("tests").append(suiteTable());
part("waivers").append(waiverTable());

const sections = [...document.querySelectorAll("section")];
part("theme").before(...sections.map((it) => link([it.dataset.title ?? ""], { at: it.id })));
// Also where the address does not change, as when the reader has scrolled away since.
part("sections").addEventListener("click", (event) => event.target instanceof HTMLAnchorElement && showSection());
onAddress(["at"], showSection);

function showSection() {
  sections.find((it) => it.id === address().get("at"))?.scrollIntoView();
}
