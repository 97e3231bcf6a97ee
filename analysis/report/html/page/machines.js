// The state of the machines: the GPUs' sensors, the ports, managed memory and the hosts' clocks.
import { barTable } from "./bar_table.js";
import { groupBy, largest, rowsOf, sum } from "./data.js";
import { card, note } from "./dom.js";
import { showCell, showCount, showDuration, showNumber, showSize, shorten } from "./format.js";
import { culprits } from "./ranks.js";

/** @typedef {import("./data.js").Row} Row */

const MOST_ROWS = 12;
const hostOf = new Map(rowsOf("ranks").map((row) => [row.rank, row.host]));

/**
 * All items in their own order if they fit, and otherwise those with the highest score.
 * @template T @param {T[]} items @param {(item: T) => number} score
 */
function mostTelling(items, score) {
    if (items.length <= MOST_ROWS) return items;
    return [...items].sort((a, b) => score(b) - score(a)).slice(0, MOST_ROWS);
}

/** @param {unknown[]} items @param {string} noun @param {string} which */
function restNote(items, noun, which) {
    const text = `The ${MOST_ROWS} of ${showCount(items.length, noun)} ${which}.`;
    return items.length > MOST_ROWS && note(text);
}

/** @param {number} rank @param {string} [more] */
function rankLabel(rank, more) {
    const detail = [hostOf.get(rank), more].filter(Boolean).join(", ");
    return { label: `Rank ${rank}`, detail, culprit: culprits.has(rank) };
}

/** @param {number | null} value @param {string} unit @param {string} [before] */
function reading(value, unit, before = "") {
    if (value === null) return before ? "" : showCell(null, "");
    return `${before}${showNumber(value)} ${unit}`;
}

export function sensorsCard() {
    const gpus = rowsOf("sensors");
    if (gpus.length === 0) return null;
    const topClock = largest(gpus, (gpu) => gpu.mean_sm_mhz),
        topWatts = largest(gpus, (gpu) => gpu.limit_watts ?? gpu.max_watts);
    const rows = mostTelling(gpus, (gpu) => -(gpu.mean_sm_mhz ?? topClock)).map((gpu) => ({
        ...rankLabel(gpu.rank, `GPU ${gpu.gpu ?? "unknown"}`),
        cells: [
            {
                text: reading(gpu.mean_sm_mhz, "MHz"),
                detail: gpu.min_sm_mhz < gpu.mean_sm_mhz ? `down to ${gpu.min_sm_mhz}` : "",
                bar: [0, gpu.mean_sm_mhz / topClock],
            },
            {
                text: reading(gpu.mean_watts, "W"),
                detail: reading(gpu.limit_watts, "W", "of "),
                bar: [0, gpu.mean_watts / topWatts],
            },
            { text: reading(gpu.max_celsius, "\u00b0C"), bar: [0, gpu.max_celsius / 100] },
            {
                text: showCell(gpu.throttled, "fraction"),
                detail: gpu.reasons,
                bar: [0, gpu.throttled],
                stressed: gpu.throttled > 0,
            },
            { text: reading(gpu.joules, "J") },
        ],
    }));
    return card(
        "sensors",
        "Power and throttling",
        "Of each rank's GPUs, with start-up.",
        barTable(["GPU", "Mean clock", "Mean power", "Hottest", "Throttled", "Energy"], rows),
        restNote(gpus, "GPU", "with the lowest clocks"),
    );
}

/** @param {Row} port */
function isSlower(port) {
    return port.rate !== null && port.rate < port.peer_rate;
}

/** The table has those with faults first. On one host, only NVLink can matter. */
export function portsCard() {
    const hasNetwork = new Set(hostOf.values()).size > 1;
    const ports = rowsOf("ports").filter(
        (port) =>
            (hasNetwork || port.kind === "nvlink") &&
            (port.sent !== 0 || port.flaps > 0 || isSlower(port)),
    );
    if (ports.length === 0) return null;
    const rows = ports.slice(0, MOST_ROWS).map((port) => ({
        label: port.host ?? "unknown",
        detail: port.name,
        culprit: port.fault !== null,
        cells: [
            {
                text: port.rate === 0 ? "down" : reading(port.rate, "Gb/s"),
                detail: isSlower(port) ? reading(port.peer_rate, "Gb/s", "peers ") : "",
                stressed: isSlower(port),
            },
            { text: reading(port.peak, "Gb/s"), bar: [0, port.rate && port.peak / port.rate] },
            { text: showCell(port.errors, ""), detail: port.counter, stressed: port.errors > 0 },
            { text: showCell(port.flaps, ""), stressed: port.flaps > 0 },
            {
                text: port.fault ? showCount(port.operations, "operation") : "none",
                detail: [port.fault === "sockets" && "over sockets", port.operation]
                    .filter(Boolean)
                    .join(", "),
                stressed: port.fault !== null,
            },
        ],
    }));
    return card(
        "ports",
        "Network ports",
        "A port counts the traffic of every job on its host.",
        barTable(["Port", "Rate", "Peak traffic", "Errors", "Flaps", "Slowed"], rows),
        restNote(ports, "port", "that come first, with any faults"),
    );
}

const MIGRATION_HEADINGS = {
    to_device: "To the GPU",
    to_host: "To the host",
    between_devices: "Between GPUs",
    gpu_fault: "Faults on the GPU",
    cpu_fault: "Faults on the host",
};

export function migrationsCard() {
    const all = rowsOf("migrations"),
        ranks = [...groupBy(all, (row) => row.rank).values()];
    if (all.length === 0) return null;
    const kinds = Object.entries(MIGRATION_HEADINGS).filter(([kind]) =>
        all.some((row) => row.kind === kind),
    );
    const mostBytes = largest(all, (row) => row.bytes),
        mostFaults = largest(all, (row) => row.faults);
    /** @param {Row | undefined} row */
    const cell = (row) => {
        if (!row) return { text: "none", bar: [0, 0] };
        const detail = row.time_ns === null ? "" : `in ${showDuration(row.time_ns)}`;
        return row.bytes === null
            ? { text: showCell(row.faults, ""), detail, bar: [0, row.faults / mostFaults] }
            : { text: showSize(row.bytes), detail, bar: [0, row.bytes / mostBytes] };
    };
    const rows = mostTelling(ranks, (own) => sum(own, (row) => row.bytes)).map((own) => ({
        ...rankLabel(own[0].rank),
        cells: kinds.map(([kind]) => cell(own.find((row) => row.kind === kind))),
    }));
    return card(
        "migrations",
        "Managed memory",
        "Pages moved, and page faults.",
        barTable(["Rank", ...kinds.map(([, heading]) => heading)], rows),
        restNote(ranks, "rank", "that move most"),
    );
}

/** @type {Record<string, string>} */
const CLOCK_SOURCES = {
    reference: "is the reference",
    operations: "by operations",
    unshifted: "needs no shift",
    wall: "by the wall clock",
    failed: "could not be aligned",
};

/** @param {Row} clock */
function clockDoubt({ below_ns, above_ns }) {
    return below_ns === null || above_ns === null ? Number.MAX_VALUE : Math.max(below_ns, above_ns);
}

function describeDoubt() {
    const { total_ns, unresolved_ns } = rowsOf("waiting")[0];
    const rule =
        "A rank is named for how long its own work takes, which needs no common clock. A wait " +
        "counts as its blame if it exceeds the error bars, or if the lengths of the calls prove it.";
    if (!(total_ns > 0)) return rule;
    return unresolved_ns > 0
        ? `${rule} Neither holds for ${showDuration(unresolved_ns)} of ${showDuration(total_ns)}, which is not blamed.`
        : `${rule} One or the other holds for all the steady wait here.`;
}

export function clocksCard() {
    const clocks = rowsOf("clocks");
    if (clocks.length < 2) return null;
    const widest = largest(clocks, (clock) => Math.max(clock.below_ns, clock.above_ns)) || 1;
    const side = (/** @type {number | null} */ ns) => (ns === null ? "\u221e" : showDuration(ns));
    const rows = mostTelling(clocks, clockDoubt).map((clock) => ({
        label: clock.name ?? "unnamed",
        detail:
            clock.ranks && `rank${/\D/.test(clock.ranks) ? "s" : ""} ${shorten(clock.ranks, 24)}`,
        cells: [
            { text: CLOCK_SOURCES[clock.source] ?? showCell(clock.source, "") },
            { text: showCell(clock.offset_ns, "ns") },
            {
                text:
                    clockDoubt(clock) === 0
                        ? "exact"
                        : `\u2212${side(clock.below_ns)} to +${side(clock.above_ns)}`,
                bar: [
                    0.5 - (clock.below_ns ?? widest) / widest / 2,
                    0.5 + (clock.above_ns ?? widest) / widest / 2,
                ],
                stressed: clockDoubt(clock) === Number.MAX_VALUE,
            },
            {
                text: showCell(clock.evidence, ""),
                detail: clock.outvoted > 0 ? `${showCount(clock.outvoted)} disagree` : "",
            },
        ],
    }));
    return card(
        "clocks",
        "Clock quality",
        "Each clock's offset from the reference.",
        barTable(["Clock", "Aligned", "Offset", "Error bar", "Shared operations"], rows),
        restNote(clocks, "clock", "with the widest error bars"),
        note(describeDoubt()),
    );
}
