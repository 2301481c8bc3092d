// All that the reader has opened is in the address, so that it can be passed on and Back undoes it.
/* global element */
/* exported address, go, link, onAddress */

/**
 * A step sets or, with null, drops some of: `zoom`, the map's folder; `open`, the graph's opened
 * boxes; `file`, `name` and `line`, what the dialog shows; `at`, the section.
 * @typedef {Record<string, string | string[] | null>} Step
 */

function address() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {Step} step
 * @param {URLSearchParams} from
 */
function addressAfter(step, from) {
  for (const [key, values] of Object.entries(step)) {
    from.delete(key);
    [values ?? []].flat().forEach((value) => from.append(key, value));
  }
  return `#${from.toString().replaceAll("%2F", "/")}`;
}

/** @param {Step} step */
function go(step) {
  const next = addressAfter(step, address());
  if (next !== (location.hash || "#")) history.pushState(null, "", next);
  dispatchEvent(new Event("hashchange"));
}

/**
 * A click keeps whatever else is open. A copy of the link holds only this step.
 * @param {(Node | string)[]} label
 * @param {Step} step
 */
function link(label, step) {
  const made = element("a", { href: addressAfter(step, new URLSearchParams()) }, label);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(step);
  });
  return made;
}

/**
 * Calls `show` now, and whenever one of `keys` changes.
 * @param {string[]} keys
 * @param {() => void} show
 */
function onAddress(keys, show) {
  const current = () => JSON.stringify(keys.map((key) => address().getAll(key)));
  let shown = current();
  addEventListener("hashchange", () => {
    if (shown === current()) return;
    shown = current();
    show();
  });
  show();
}
