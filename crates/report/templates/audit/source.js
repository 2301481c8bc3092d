// The dialog that shows a file's debt, and each function's decisions on its source.
/* global audit, hotspotsByFile, excerptsByFile, part, element, figure, day */
/* exported showFile, crossing */

/**
 * @param {number} at the file's place in the audit
 * @param {number} [line] the function to open
 */
function showFile(at, line) {
  const file = audit.files[at];
  const facts = `${figure(file.lines)} logical lines · fan-in ${file.fanIn} · fan-out ${file.fanOut}`;
  const hotspots = hotspotsByFile.get(at) ?? [];
  const chosen = hotspots.filter((hotspot) => line === undefined || hotspot.line === line);
  const excerpts = (excerptsByFile.get(at) ?? []).toSorted(
    (a, b) => Number(b.line === line) - Number(a.line === line) || b.complexity - a.complexity,
  );
  part("source-title").textContent = file.path;
  part("source-body").replaceChildren(
    element("p", { class: "muted" }, [`${facts} · changed in ${file.changes} of ${audit.commitsCounted} commits`]),
    element("ul", {}, chosen.map(debt)),
    ...excerpts.map((excerpt) => folded(excerpt, excerpt.line === line)),
  );
  /** @type {HTMLDialogElement} */ (part("source")).showModal();
}

/** @param {Hotspot} hotspot */
function crossing(hotspot) {
  if (hotspot.crossed === null) {
    const oldest = audit.past.at(-1);
    return oldest && hotspot.traced ? `before ${day(oldest.time)}` : "";
  }
  const { id, time, subject } = audit.past[hotspot.crossed];
  return id ? `${day(time)} ${id.slice(0, 7)} ${subject}` : subject;
}

/** @param {Hotspot} hotspot */
function debt(hotspot) {
  const size = hotspot.limit ? ` ${hotspot.value}, limit ${hotspot.limit}` : "";
  const since = crossing(hotspot);
  return element("li", {}, [
    element("span", { class: "over" }, [hotspot.rule + size]),
    ` ${hotspot.name} (line ${hotspot.line}). ${hotspot.fix ?? ""}`,
    element("div", { class: "muted" }, [since && `Over its limit since: ${since}`]),
  ]);
}

/**
 * @param {Excerpt} excerpt
 * @param {boolean} isOpen
 */
function folded(excerpt, isOpen) {
  const isOver = excerpt.complexity > audit.files[excerpt.file].limit;
  const summary = element("summary", {}, [
    element("code", {}, [excerpt.name]),
    element("span", { class: isOver ? "over" : "muted" }, [` complexity ${excerpt.complexity}`]),
    element("span", { class: "muted" }, [`, ${excerpt.lines} logical lines`]),
  ]);
  const details = element("details", isOpen ? { open: "" } : {}, [summary]);
  details.addEventListener("toggle", () => details.append(listing(excerpt)), { once: true });
  return details;
}

/** @param {Excerpt} excerpt */
function listing(excerpt) {
  const byLine = Map.groupBy(excerpt.decisions, ([line]) => line);
  const rows = excerpt.source.split("\n").map((text, offset) => {
    const line = excerpt.line + offset;
    const labels = (byLine.get(line) ?? []).map(([, label]) => label);
    const score = labels.length ? `+${labels.length} ${[...new Set(labels)].join(" ")}` : "";
    const cells = [String(line), score, text].map((cell) => element("td", {}, [cell]));
    return element("tr", labels.length ? { class: "decides" } : {}, cells);
  });
  return element("div", { class: "scroll" }, [element("table", { class: "code" }, rows)]);
}
