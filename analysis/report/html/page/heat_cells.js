// What each rank does in each bin of time: wait, blame, a pause in recording or a hang.
import { fill } from "./canvas.js";
import { groupBy, largest, rowsOf, run, sum } from "./data.js";
import { showDuration, showPercentage } from "./format.js";
import { hang, standstills } from "./hang.js";
import { placeOf } from "./ranks.js";

/**
 * In percent of each bin. The wait is of its recorded time, and NaN if the run was not judged.
 * @typedef {{wait: number[], blame: number[], paused: number[]}} Heat
 */

/** A hang has a heat map even if nothing before it could be judged. */
export const bins =
    rowsOf("bins").length > 0 || !hang
        ? rowsOf("bins")
        : [
              { start: run.from, duration_ns: hang.since - run.from, steady: true },
              { start: hang.since, duration_ns: run.to - hang.since, steady: false },
          ];

const heatRows = new Map(rowsOf("heat").map((row) => [placeOf(row.rank, row.gpu), row]));

/** @param {import("./data.js").Row} row @returns {Heat} */
function readHeat({ rank, gpu }) {
    const paused = bins.map((_, i) => run.paused[rank]?.[i] ?? 0);
    const [wait, blame] = ["wait", "blame"].map(
        (name) =>
            heatRows.get(placeOf(rank, gpu))?.[name].split(" ").map(Number) ?? bins.map(() => NaN),
    );
    const ofRecorded = paused.map((share, i) => Math.min(100, wait[i] / (1 - share / 100 || 1)));
    return { wait: ofRecorded, blame, paused };
}

const heatOfRow = new Map((bins.length ? rowsOf("ranks") : []).map((row) => [row, readHeat(row)]));

/** By rank, over all its GPUs. */
export const heatOf = new Map(
    [...groupBy([...heatOfRow.keys()], (row) => row.rank)].map(([rank, rows]) => [
        rank,
        joinHeat(rows),
    ]),
);

/**
 * Blame is drawn in full from here: never for less than one rank's whole time, lest jitter glow.
 */
const fullBlame = Math.max(
    100,
    largest([...heatOf.values()], (heat) => largest(heat.blame, (share) => share || 0)),
);

/**
 * @param {import("./canvas.js").Pen} pen @param {import("./canvas.js").Box} box
 * @param {Heat} heat @param {number} bin @param {number} [alpha]
 */
export function paintHeat(pen, box, { wait, blame, paused }, bin, alpha = 1) {
    if (paused[bin] === 100) return paintPause(pen, box);
    if (wait[bin] > 0) fill(pen, "wait", box, (alpha * wait[bin]) / 100);
    if (blame[bin] > 0) fill(pen, "blame", box, alpha * (blame[bin] / fullBlame) ** 0.7);
}

/**
 * Time that was not recorded is a thin line.
 * @param {import("./canvas.js").Pen} pen @param {import("./canvas.js").Box} box
 */
export function paintPause(pen, box) {
    fill(pen, "card", box);
    fill(pen, "faint", { ...box, y: Math.floor(box.y + box.h / 2), h: 1 }, 0.5);
}

export const PAUSE_LEGEND = Object.keys(run.paused).length
    ? [["linear-gradient(transparent 5px, var(--faint) 0 6px, transparent 0)", "not recorded"]]
    : [];

/** @param {import("./data.js").Row[]} ranks @returns {Heat} */
export function joinHeat(ranks) {
    const heats = ranks.flatMap((row) => heatOfRow.get(row) ?? []);
    const recorded = (/** @type {number} */ i) => heats.filter((heat) => heat.paused[i] < 100);
    return {
        wait: bins.map((_, i) => sum(recorded(i), (heat) => heat.wait[i]) / recorded(i).length),
        blame: bins.map((_, i) => largest(heats, (heat) => heat.blame[i])),
        paused: bins.map((_, i) => sum(heats, (heat) => heat.paused[i]) / heats.length),
    };
}

/**
 * That of an absent rank, if one of these is.
 * @param {import("./data.js").Row[]} ranks
 */
export function standstillOf(ranks) {
    const found = ranks.flatMap((row) => standstills.get(row.rank) ?? []);
    return found.find((each) => each.absent) ?? found.at(0);
}

/** @param {import("./data.js").Row[]} ranks @param {Heat} heat @param {number} bin */
export function describeHeat(ranks, { wait, blame, paused }, bin) {
    const { start, duration_ns } = bins[bin],
        still = standstillOf(ranks);
    if (still && start + duration_ns > still.start)
        return [`${still.text}${start < still.end ? "" : ", when last seen"}`];
    if (paused[bin] === 100) return ["Not recorded"];
    if (Number.isNaN(wait[bin])) return ["Its wait is not known"];
    const waits = `Waits ${showPercentage(Math.round(wait[bin]) / 100)} of the`;
    return [
        paused[bin] > 0
            ? `${waits} recorded time; ${showPercentage(paused[bin] / 100)} is not recorded`
            : `${waits} time`,
        blame[bin] > 0 ? `Causes ${showDuration((blame[bin] / 100) * duration_ns)} of waiting` : "",
    ];
}
