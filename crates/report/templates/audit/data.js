// The data that the page was written with.
/* exported audit, hotspotsByFile, excerptsByFile, production, sum */

/**
 * @typedef {{tests: number, exact: number, partial: number, loose: number, score: number}} Strength
 * @typedef {{path: string, test: boolean, lines: number, limit: number, imports: number[],
 *   fanIn: number, fanOut: number, changes: number, strength: Strength | null}} SourceFile
 * @typedef {{rule: string, file: number, line: number, name: string, value: number,
 *   limit: number, weight: number, traced: boolean, crossed: number | null,
 *   advice: string}} Hotspot
 * @typedef {{file: number, name: string, line: number, lines: number, complexity: number,
 *   source: string, decisions: [number, string][]}} Excerpt
 * @typedef {{id: string, subject: string, time: number, offenders: number}} PastCommit
 * @typedef {{rule: string, path: string, line: number, name: string, message: string, fix: string}} Fault
 * @typedef {{rule: string, path: string, what: string, who: string, why: string}} Waiver
 */

/**
 * @type {{files: SourceFile[], hotspots: Hotspot[], excerpts: Excerpt[], past: PastCommit[],
 *   folders: string[], cycles: {files: string[], example: string[]}[], commitsCounted: number,
 *   isShallow: boolean, faults: Fault[], waivers: Waiver[], notes: string[]}}
 */
const audit = JSON.parse(document.getElementById("data")?.textContent ?? "");

const hotspotsByFile = Map.groupBy(audit.hotspots, (hotspot) => hotspot.file);
const excerptsByFile = Map.groupBy(audit.excerpts, (excerpt) => excerpt.file);
const production = audit.files.map((file, at) => ({ ...file, at })).filter((file) => !file.test);

/** @param {number[]} counts */
function sum(counts) {
  return counts.reduce((total, count) => total + count, 0);
}
