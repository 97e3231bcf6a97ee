// The run, as analysis/report/html/*.c write it. Times are nanoseconds since its start.

/**
 * @typedef {{name: string, unit: string, numeric: boolean, help: string}} Column
 * @typedef {string | number | boolean | null} Cell
 * @typedef {{help: string, total: number, columns: Column[], rows: Cell[][]}} Table
 * @typedef {Record<string, any>} Row
 * @typedef {{featured: boolean, events: number[], operations: number[], estimated: number[],
 *     pauses: number[], tracks: string[]}} RankDetail
 *
 * @typedef {object} Detail
 * @property {Record<number, RankDetail>} ranks
 * @property {[string, string][]} names shortened and whole
 * @property {string[]} kinds of operations
 * @property {number} kept events in the page
 * @property {number} total events in the run
 * @property {[number, number][]} windows in which none is missing
 * @property {[number, number][]} featuredWindows the same, and wider, for the featured ranks
 *
 * @typedef {object} Run
 * @property {string} version
 * @property {number} from
 * @property {number} to
 * @property {string} ranks the selected ones, or ""
 * @property {string} range the selected one, or ""
 * @property {Record<string, Table>} tables those of analysis/report/result_columns.h
 * @property {Record<number, number[]>} paused the percentage of each bin that a rank did not record
 * @property {Detail} detail
 */

/** @type {Run} */
export const run = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Map<string, Row[]>} */
const rowCache = new Map();

/**
 * A table's rows, with cells by name.
 * @param {string} name
 */
export function rowsOf(name) {
    const { columns, rows } = run.tables[name];
    const named =
        rowCache.get(name) ??
        rows.map((cells) =>
            Object.fromEntries(columns.map((column, i) => [column.name, cells[i]])),
        );
    rowCache.set(name, named);
    return named;
}

export const job = rowsOf("job")[0];
export const verdict = rowsOf("verdict")[0];

/** By gain, but the verdict's own comes first: a larger gain may be the program's structure. */
export const findings = [...rowsOf("findings")].sort((a, b) => nearness(b) - nearness(a));

/** To the verdict, which may quote a finding that is narrower than its kind. @param {Row} finding */
function nearness({ kind, evidence }) {
    return evidence && verdict.text?.includes(evidence) ? 2 : Number(kind === verdict.kind);
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
export function largest(items, value) {
    return items.reduce((most, item) => Math.max(most, value(item)), 0);
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
export function sum(items, value) {
    return items.reduce((total, item) => total + value(item), 0);
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
    /** @type {Map<K, T[]>} */
    const groups = new Map();
    for (const item of items) {
        const group = groups.get(keyOf(item)) ?? [];
        group.push(item);
        groups.set(keyOf(item), group);
    }
    return groups;
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
    return Math.max(least, Math.min(most, value));
}

/**
 * The step in which a time lies, if the page has it.
 * @param {number} time
 */
export function stepAt(time) {
    return rowsOf("steps").find((step) => time >= step.start && time < stepEnd(step));
}

/**
 * In a long run a row is of several steps, and gives their mean time.
 * @param {Row} row of the table of steps
 */
export function stepEnd({ start, duration_ns, count }) {
    return start + duration_ns * (count ?? 1);
}

/**
 * As in "step 7". Where the program has no steps, stretches of time stand in.
 * @param {Row} row of the table of steps
 */
export function stepName({ step, stretch, count }) {
    if (count > 1) return `${stretch ? "stretches" : "steps"} ${step}\u2013${step + count - 1}`;
    return `${stretch ? "stretch" : "step"} ${step}`;
}
