// The stretch of time that shows something best.
import { featuredWindows } from "./coverage.js";
import { job, run, stepAt } from "./data.js";
import { eventsByRank, isOnGpu } from "./events.js";

/** @typedef {import("./events.js").TraceEvent} TraceEvent */

/** The view closes in on a culprit's kernels if they would take less than this share of it. */
const LEAST_SHARE = 1 / 8;

/**
 * An operation with its surroundings, as far as the page has their events.
 * @param {TraceEvent | undefined} event @param {number} at its start
 * @returns {[number, number]}
 */
function frameOperation(event, at) {
    const end = event?.end ?? at,
        length = end - at,
        step = (event && stepAt(at)?.duration_ns) ?? job.step_ns ?? run.to - run.from;
    const margin = length ? Math.min(Math.max(length, step / 2), 10 * length) : 2 * step;
    const [first, last] = featuredWindows.find(([from, to]) => end >= from && at <= to) ?? [
        -Infinity,
        Infinity,
    ];
    return [
        Math.min(at, Math.max(first, at - margin)) - length / 20,
        Math.max(end, Math.min(last, end + margin)) + length / 20,
    ];
}

/**
 * A wait and its cause. In a deep pipeline the wait is far longer than the culprit's kernels.
 * @param {TraceEvent | undefined} event @param {number} at its start
 * @returns {[number, number]}
 */
export function frameWait(event, at) {
    const [from, to] = frameOperation(event, at);
    const causes = (eventsByRank.get(event?.blocker ?? -1) ?? []).filter(
        ({ blamed, start, end }) => blamed && start >= at && end <= to,
    );
    if (!event || causes.length === 0) return [from, to];
    const first = Math.min(causes[0].start, event.end),
        last = Math.max(causes[causes.length - 1].end, event.end);
    return last - first < LEAST_SHARE * (to - from)
        ? [2 * first - last, 2 * last - first]
        : [from, to];
}

/**
 * An operation, and all of the pause in its rank's work that it ends.
 * @param {TraceEvent | undefined} event @param {number} rank @param {number} at its start
 * @returns {[number, number]}
 */
export function framePause(event, rank, at) {
    const [from, to] = frameOperation(event, at),
        earlier = (eventsByRank.get(rank) ?? []).filter(({ end }) => end <= at);
    const last = earlier.findLast(isOnGpu) ?? earlier.findLast(({ type }) => type === "mpi"),
        pause = at - (last?.end ?? at);
    return [Math.min(from, at - 1.25 * pause), Math.max(to, at + pause / 4)];
}

/**
 * The last steps before an operation got stuck, and twice as long of the standstill.
 * @param {import("./data.js").Row} stuck
 * @returns {[number, number]}
 */
export function frameStuck({ since, stuck_ns }) {
    const before = Math.min(2 * (job.step_ns ?? Infinity), stuck_ns / 4);
    return [since - before, since + 2 * before];
}
