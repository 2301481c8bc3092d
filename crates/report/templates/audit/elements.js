// Builds elements. Text always goes in as text, never as markup.
/* exported part, element, shape, button, figure, lineCount, breakable, onWidth, day */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {E}
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  children.forEach((child) => node.append(child));
  return node;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string | Node} label
 * @param {() => void} action
 */
function button(label, action) {
  const made = element("button", { type: "button" }, [label]);
  made.addEventListener("click", action);
  return made;
}

/** @param {number} count */
function figure(count) {
  return count.toLocaleString("en");
}

/** @param {number} count */
function lineCount(count) {
  return `${figure(count)} ${count === 1 ? "line" : "lines"}`;
}

/**
 * A path or a qualified name, which a narrow screen breaks between its parts.
 * @param {string} text
 */
function breakable(text) {
  return text.split(/(?<=\/|::|\.(?=\w{4}))/).flatMap((piece) => [piece, element("wbr")]);
}

/**
 * Calls `draw` now, and whenever the width of `holder` changes.
 * @param {HTMLElement} holder
 * @param {(width: number) => void} draw
 */
function onWidth(holder, draw) {
  let drawn = holder.clientWidth;
  draw(drawn);
  new ResizeObserver(() => {
    if (drawn !== holder.clientWidth) draw((drawn = holder.clientWidth));
  }).observe(holder);
}

/** @param {number} seconds */
function day(seconds) {
  return new Date(seconds * 1000).toISOString().slice(0, 10);
}

part("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || usual) === "dark" ? "light" : "dark";
});
