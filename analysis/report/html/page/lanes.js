// Lays the ranks out from top to bottom, each as a few lanes of events.
import { groupBy } from "./data.js";
import { eventsByRank, isOnGpu } from "./events.js";
import { leadingCulprits, wholeRanks } from "./ranks.js";

/**
 * @typedef {import("./events.js").TraceEvent} TraceEvent
 * @typedef {{label: string, events: TraceEvent[], y: number, h: number, shared: boolean}} Lane
 *     A shared lane holds several streams or threads. Later events are drawn over earlier ones.
 * @typedef {{rank: import("./data.js").Row, lanes: Lane[], y: number, h: number}} Block
 */

const DEEPEST_NESTING = 5;
const READABLE = 14;

/** @param {string} label @param {TraceEvent[]} events @param {number} h @returns {Lane} */
function makeLane(label, events, h, shared = false) {
    return { label, events, y: 0, h, shared };
}

/**
 * Overlapping events go one below the other.
 * @param {TraceEvent[]} events of one track
 */
function stackTrack(events) {
    /** @type {TraceEvent[][]} */
    const levels = [];
    for (const event of events) {
        const free = levels.findIndex((level) => level[level.length - 1].end <= event.start);
        (levels[Math.min(free < 0 ? levels.length : free, DEEPEST_NESTING - 1)] ??= []).push(event);
    }
    return levels.map((level, depth) =>
        makeLane(
            depth ? "" : events[0].track,
            level,
            isOnGpu(events[0]) || events[0].stuck ? 18 : 14,
        ),
    );
}

/** @param {TraceEvent[]} events */
function everyLane(events) {
    const order = (/** @type {TraceEvent[]} */ [first]) =>
        first.stuck ? 3 : isOnGpu(first) ? 2 : Number(first.type !== "range");
    return [...groupBy(events, (event) => event.track).values()]
        .sort(
            (a, b) =>
                order(a) - order(b) ||
                a[0].track.localeCompare(b[0].track, "en", { numeric: true }),
        )
        .flatMap(stackTrack);
}

/**
 * NCCL goes first, so that the compute beside it shows.
 * @param {TraceEvent[]} events
 */
function gpuEvents(events) {
    return [
        ...events.filter((event) => event.type === "nccl"),
        ...events.filter((event) => event.type === "kernel" || event.type === "copy"),
    ];
}

/** @param {TraceEvent[]} events @param {boolean} apart */
function hostAndGpu(events, apart) {
    const gpu = gpuEvents(events),
        host = events.filter(
            (event) => !isOnGpu(event) && !event.stuck && (event.type !== "range" || event.blamed),
        );
    const tall = wholeRanks.length <= 16 || apart,
        stuck = events.filter((event) => event.stuck);
    const hostLane = makeLane(
        "host",
        gpu.length ? host : [...host, ...stuck],
        gpu.length ? (tall ? 13 : 6) : 18,
        true,
    );
    const gpus = [...groupBy(gpu, (event) => event.track.split(" stream")[0])].sort(([a], [b]) =>
        a.localeCompare(b, "en", { numeric: true }),
    );
    return [
        hostLane,
        ...gpus.map(([name, own]) =>
            makeLane(gpus.length > 1 ? name : "GPU", [...own, ...stuck], tall ? 20 : 14, true),
        ),
    ];
}

/**
 * @param {TraceEvent[]} events
 * @param {boolean} apart it stays readable
 * @param {number} share of the height that each other rank can have
 */
function oneLane(events, apart, share) {
    const host = events.filter(
        (event) =>
            !isOnGpu(event) &&
            (event.blamed || event.stuck || event.type === "mpi" || event.type === "open"),
    );
    return [
        makeLane(
            "",
            [...host, ...gpuEvents(events)],
            Math.max(apart ? READABLE : 0, Math.min(20, share)),
            true,
        ),
    ];
}

/** Each has its lanes, and the room around a rank. */
export const DENSITIES = {
    "Every lane": { lanesOf: everyLane, margin: 5, least: 18 },
    "Host and GPU": { lanesOf: hostAndGpu, margin: 2, least: 14 },
    "All ranks": { lanesOf: oneLane, margin: 0, least: 0 },
};

/** @typedef {keyof typeof DENSITIES} Density */

/**
 * Pinned ranks come first. They, the chosen one and the culprits stay readable.
 * @param {{density: Density, room: number, pinned: Set<number>, chosen: number | null}} view
 * @returns {Block[]}
 */
export function layOut({ density, room, pinned, chosen }) {
    const apart = new Set([...leadingCulprits, ...pinned, chosen]);
    const share = Math.max(30, room - 30 - READABLE * apart.size) / wholeRanks.length;
    const place = new Map([...pinned].map((rank, i) => [rank, i - pinned.size]));
    const ranks = [...wholeRanks].sort(
        (a, b) => (place.get(a.rank) ?? 0) - (place.get(b.rank) ?? 0),
    );
    const { lanesOf, margin, least } = DENSITIES[density];
    let y = 0;
    return ranks.map((rank) => {
        const stands =
            density === "All ranks"
                ? apart.has(rank.rank)
                : pinned.has(rank.rank) || leadingCulprits.has(rank.rank);
        const lanes = lanesOf(eventsByRank.get(rank.rank) ?? [], stands, share),
            top = y;
        y += margin;
        for (const lane of lanes) {
            lane.y = y;
            y += lane.h;
        }
        y = Math.max(y + margin, top + least);
        return { rank, lanes, y: top, h: y - top };
    });
}
