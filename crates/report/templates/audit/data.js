// The data that the page was written with.
/* exported audit, hotspotsByFile, excerptsByFile */

/**
 * @typedef {{tests: number, exact: number, partial: number, loose: number, score: number}} Strength
 * @typedef {{path: string, test: boolean, lines: number, limit: number,
 *   fanIn: number, fanOut: number, changes: number, strength: Strength | null}} SourceFile
 * @typedef {{rule: string, file: number, line: number, name: string, value: number,
 *   limit: number, weight: number, traced: boolean, crossed: number | null,
 *   fix: string | null}} Hotspot
 * @typedef {{file: number, name: string, line: number, lines: number, complexity: number,
 *   source: string, decisions: [number, string][]}} Excerpt
 * @typedef {{id: string, subject: string, time: number, offenders: number}} PastCommit
 * @typedef {{from: number, to: number, imports: number, inCycle: boolean}} Arrow
 * @typedef {{rule: string, path: string, what: string, who: string, why: string}} Waiver
 */

/**
 * @type {{files: SourceFile[], hotspots: Hotspot[], excerpts: Excerpt[], past: PastCommit[],
 *   graph: {folders: {path: string, lines: number}[], arrows: Arrow[]},
 *   cycles: {size: number, example: string[]}[], commitsCounted: number, waivers: Waiver[],
 *   notes: string[]}}
 */
const audit = JSON.parse(document.getElementById("data")?.textContent ?? "");

const hotspotsByFile = Map.groupBy(audit.hotspots, (hotspot) => hotspot.file);
const excerptsByFile = Map.groupBy(audit.excerpts, (excerpt) => excerpt.file);
