// Which stretches of the run the page has events for.
import { run, sum } from "./data.js";
import { showCount, showDuration } from "./format.js";

/** @typedef {[number, number][]} Windows in order and apart */

/** @param {Windows} windows @returns {Windows} */
function withinRun(windows) {
    return windows
        .filter(([start, end]) => end >= run.from && start <= run.to)
        .map(([start, end]) => [Math.max(start, run.from), Math.min(end, run.to)]);
}

export const holdsAll = run.detail.kept === run.detail.total;

/** Where no rank's events are missing. */
export const detailWindows = withinRun(run.detail.windows);

/** Where none of the featured ranks' are. */
export const featuredWindows = withinRun(run.detail.featuredWindows);

/** @param {Windows} windows */
export function timeOf(windows) {
    return sum(windows, ([from, to]) => to - from);
}

/** @param {number} rank */
export function windowsOf(rank) {
    return run.detail.ranks[rank]?.featured ? featuredWindows : detailWindows;
}

/** @param {number} rank @param {number} from @param {number} to */
export function holdsEvents(rank, from, to) {
    return holdsAll || windowsOf(rank).some(([start, end]) => start < to && end > from);
}

export function describeCoverage() {
    const { kept, total } = run.detail;
    if (holdsAll) return `This page holds all ${showCount(total, "event")}.`;
    const [held, featured] = [detailWindows, featuredWindows].map(timeOf);
    return (
        `To stay small, this page holds ${showCount(kept)} of ${showCount(total, "event")}: ` +
        `${showDuration(held)} of ${showDuration(run.to - run.from)}, around the worst moments` +
        (featured > held ? `, and ${showDuration(featured)} of the ranks that matter there` : "") +
        ". The rest is summarised. For detail elsewhere, make the report again with --from and " +
        "--to, or --ranks."
    );
}
