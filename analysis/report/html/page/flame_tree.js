// The call paths as a tree, with the times of one view.
import { rowsOf } from "./data.js";

/**
 * @typedef {import("./data.js").Row} Row
 *
 * @typedef {object} Frame
 * @property {Row} row of the table of call paths
 * @property {Frame | null} caller
 * @property {Frame[]} callees the largest first
 * @property {number} time there and in all that it calls
 * @property {number} usual the same on the peers; `time` where nothing is compared
 *
 * @typedef {object} FlameView
 * @property {"host" | "gpu" | "startup"} measure
 * @property {number | null} rank null for the mean of all
 * @property {boolean} compared with the peers
 * @property {boolean} brief a library shows only the function by which it is entered
 */

/** @param {Row} row */
export function frameLabel({ function: name, file, line, library, code }) {
    const home = code === "own" ? file : library;
    if (!home || String(name).includes(home)) return String(name);
    return `${name} (${home}${line === null ? "" : `:${line}`})`;
}

/**
 * Each path's time in a view.
 * @param {FlameView} view
 * @returns {number[]}
 */
function pathTimes({ measure, rank }) {
    const own = rowsOf("rank_paths").find((row) => row.rank === rank)?.[measure];
    return own
        ? own.split(" ").map((/** @type {string} */ text) => 1000 * Number(text))
        : rowsOf("call_paths").map((row) => (rank === null ? (row[`${measure}_ns`] ?? 0) : 0));
}

/** @param {Frame} frame */
function isForeignFrame({ row }) {
    return row.code === "library" || row.code === "system";
}

/**
 * Frames that are left out hand their callees to their caller, where like ones join.
 * @param {FlameView} view
 * @returns {Frame}
 */
export function flameTree(view) {
    const times = pathTimes(view);
    /** @type {Frame} */
    const root = { row: { function: "all" }, caller: null, callees: [], time: 0, usual: 0 };
    /** @type {Frame[]} */
    const frames = [];
    /** @type {Map<Frame, Map<string, Frame>>} */
    const known = new Map();
    rowsOf("call_paths").forEach((row, i) => {
        const caller = frames[row.caller] ?? root,
            time = times[i] || 0,
            usual = view.compared ? (row[`peer_${view.measure}_ns`] ?? 0) : time;
        /** @type {Frame} */
        let frame = { row, caller, callees: [], time: 0, usual: 0 };
        if (row.caller === null) [root.time, root.usual] = [root.time + time, root.usual + usual];
        // A wrapper's largest callee is the next row.
        const next = rowsOf("call_paths")[i + 1],
            wraps = row.plumbing && next?.caller === i && next.code !== null,
            inner = isForeignFrame(frame) && isForeignFrame(caller);
        if (view.brief ? wraps || inner : wraps && times[i + 1] >= 0.9 * time) {
            frames.push(caller);
            return;
        }
        const siblings = known.get(caller) ?? new Map(),
            label = frameLabel(row);
        if (siblings.has(label)) frame = siblings.get(label);
        else caller.callees.push(frame);
        // Joined frames have no least and most of a rank.
        if (frame.time > 0 && time > 0) frame.row = { ...frame.row, joined: true };
        known.set(caller, siblings.set(label, frame));
        frame.time += time;
        frame.usual += usual;
        frames.push(frame);
    });
    for (const frame of known.keys())
        frame.callees = frame.callees.filter((one) => one.time > 0).sort((a, b) => b.time - a.time);
    return root;
}

/**
 * Whether the user's own code has most of the time, so that the libraries' insides can wait.
 * @param {FlameView["measure"]} measure
 */
export function isMostlyOwnCode(measure) {
    const rows = rowsOf("call_paths");
    const own = rows.filter((row) => row.code === "own" && row[`${measure}_ns`] > 0);
    return new Set(own.filter((row) => row.line !== null).map(frameLabel)).size > 2;
}
