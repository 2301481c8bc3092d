// The dialog that shows a file's debt, and each function's decisions on its source.
/* global audit, hotspotsByFile, excerptsByFile, part, element, breakable, figure, day */
/* global address, go, onAddress */
/* exported stepTo, crossing, sizeOf */

const dialog = /** @type {HTMLDialogElement} */ (part("source"));

/** @type {Map<Excerpt, HTMLDetailsElement>} */
let folds = new Map();

/**
 * @param {number} at the file's place in the audit
 * @param {{name: string, line: number}} [item] the function to open
 * @returns {Step}
 */
function stepTo(at, item) {
  const named = item?.name ? item : null;
  return { file: audit.files[at].path, name: named && named.name, line: named && String(named.line) };
}

/** @param {Hotspot} hotspot */
function crossing(hotspot) {
  if (hotspot.crossed !== null) {
    const { id, time, subject } = audit.past[hotspot.crossed];
    return id ? `${day(time)} ${id.slice(0, 7)} ${subject}` : subject;
  }
  if (!hotspot.traced) return "";
  if (audit.isShallow) return "unknown, as history is missing";
  const oldest = audit.past.at(-1);
  return oldest ? `before ${day(oldest.time)}` : "";
}

/** @param {Hotspot} hotspot */
function sizeOf(hotspot) {
  return hotspot.limit ? `${hotspot.rule} ${hotspot.value}, limit ${hotspot.limit}` : hotspot.rule;
}

/** @param {Hotspot} hotspot */
function debt(hotspot) {
  const since = crossing(hotspot);
  return element("li", { "data-line": hotspot.line }, [
    element("span", { class: "over" }, [sizeOf(hotspot)]),
    hotspot.name ? ` ${hotspot.name} (line ${hotspot.line}). ` : ". ",
    element("span", { class: "advice" }, [hotspot.advice]),
    element("div", { class: "muted" }, [since && `Over its limit since: ${since}`]),
  ]);
}

/** @param {Excerpt} excerpt */
function listing(excerpt) {
  const byLine = Map.groupBy(excerpt.decisions, ([line]) => line);
  const lines = excerpt.source.split("\n").map((text) => text.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)));
  const margin = lines[0].search(/\S/);
  const rows = lines.map((text, offset) => {
    const line = excerpt.line + offset;
    const labels = (byLine.get(line) ?? []).map(([, label]) => label);
    const kinds = element("span", { class: "kinds" }, [` ${[...new Set(labels)].join(" ")}`]);
    const indent = Math.max(0, text.search(/\S/) - margin);
    const code = element("td", { style: `--indent:${indent}` }, [text.trimStart()]);
    const cells = [element("td", {}, [String(line)]), element("td", {}, labels.length ? [`+${labels.length}`, kinds] : []), code];
    return element("tr", labels.length ? { class: "decides" } : {}, cells);
  });
  return element("table", { class: "code" }, rows);
}

/**
 * @param {Excerpt} excerpt
 * @param {Hotspot[]} hotspots its own
 */
function fold(excerpt, hotspots) {
  const summary = element("summary", {}, [
    element("code", {}, breakable(excerpt.name)),
    element("span", { class: hotspots.length ? "over" : "muted" }, [` complexity ${excerpt.complexity}`]),
    element("span", { class: "muted" }, [`, ${excerpt.lines} logical lines`]),
  ]);
  const details = /** @type {HTMLDetailsElement} */ (element("details", {}, [summary, element("ul", {}, hotspots.map(debt))]));
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    go(stepTo(excerpt.file, details.open ? undefined : excerpt));
  });
  return details;
}

/** @param {number} at */
function fill(at) {
  const file = audit.files[at];
  const facts = `${figure(file.lines)} logical lines · fan-in ${file.fanIn} · fan-out ${file.fanOut}`;
  const excerpts = (excerptsByFile.get(at) ?? []).toSorted((a, b) => b.complexity - a.complexity);
  const byOwner = Map.groupBy(hotspotsByFile.get(at) ?? [], (it) =>
    excerpts.find(({ name, line }) => name === it.name && line === it.line),
  );
  folds = new Map(excerpts.map((it) => [it, fold(it, byOwner.get(it) ?? [])]));
  part("source-title").replaceChildren(...breakable(file.path));
  part("source-body").replaceChildren(
    element("p", { class: "muted" }, [`${facts} · changed in ${file.changes} of ${audit.commitsCounted} commits`]),
    element("ul", {}, (byOwner.get(undefined) ?? []).map(debt)),
    ...folds.values(),
  );
}

function showFile() {
  const path = address().get("file");
  const at = audit.files.findIndex((file) => file.path === path);
  if (path === null) return dialog.close();
  folds = new Map();
  part("source-title").textContent = path;
  part("source-body").replaceChildren("This report has no such file.");
  if (at >= 0) fill(at);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

/** The name decides, so that an address outlives edits above its function. */
function showFunction() {
  const [name, line] = [address().get("name"), Number(address().get("line"))];
  const namesakes = [...folds.keys()].filter((it) => it.name === name);
  const chosen = namesakes.find((it) => it.line === line) ?? namesakes[0];
  folds.forEach((details, excerpt) => (details.open = excerpt === chosen));
  const details = folds.get(chosen);
  if (details && !details.querySelector("table")) details.append(listing(chosen));
  const target = details ?? dialog.querySelector(`#source-body > ul > [data-line="${line}"]`);
  dialog.style.scrollPaddingTop = `${part("source-bar").offsetHeight}px`;
  target?.scrollIntoView();
  details?.querySelector("summary")?.focus({ preventScroll: true });
}

dialog.addEventListener("close", () => {
  if (!dialog.open) go({ file: null, name: null, line: null });
});
onAddress(["file"], showFile);
onAddress(["file", "name", "line"], showFunction);
