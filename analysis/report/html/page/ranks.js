// The ranks in order of host, and joined into bands where there are too many to draw.
import { fill, write } from "./canvas.js";
import { clamp, groupBy, job, largest, rowsOf, verdict } from "./data.js";
import { showCount, shorten } from "./format.js";

/**
 * @typedef {import("./data.js").Row} Row
 * @typedef {{ranks: Row[], label: string, culprit: boolean, y: number, h: number}} Band
 */

const LABEL_HEIGHT = 13;

export const hosts = groupBy(rowsOf("ranks"), (rank) => rank.host);
export const ranksByHost = [...hosts.values()].flat();

/** A rank that works on several GPUs has a row for each. These are the first of each rank. */
export const wholeRanks = ranksByHost.filter((row, i) => row.rank !== ranksByHost[i - 1]?.rank);

/** What tells the rows of ranks apart, in any table. */
export const placeOf = (/** @type {number} */ rank, /** @type {number | null} */ gpu) =>
    gpu === null ? String(rank) : `${rank}:${gpu}`;

export const withSeveralGpus = new Set(
    ranksByHost.filter((row) => row.gpu !== null).map((row) => row.rank),
);

/**
 * The GPU of a track, where its rank has several.
 * @param {number} rank @param {string} track
 */
export function gpuOfTrack(rank, track) {
    const number = withSeveralGpus.has(rank) && /^GPU (\d+)/.exec(track);
    return number ? Number(number[1]) : null;
}

/**
 * As in "rank 0", or "GPU 1 of rank 0" where that has several.
 * @param {number} rank @param {number | null | undefined} gpu
 */
export function namePlace(rank, gpu) {
    return typeof gpu === "number" ? `GPU ${gpu} of rank ${rank}` : `rank ${rank}`;
}

const highestRank = Math.max(
    job.size - 1,
    largest(ranksByHost, (row) => row.rank),
);

/**
 * The numbers in a folded list such as "5,0-3". Other text gives none.
 * @param {string | null} list
 */
export function listRanks(list) {
    return (list ?? "").split(",").flatMap((part) => {
        const [first, last = first] = /^\d+(-\d+)?$/.test(part) ? part.split("-").map(Number) : [];
        const length = Math.min(last, highestRank) - first + 1;
        return Array.from({ length }, (_, i) => first + i);
    });
}

/** @param {string | null} list folded */
export function nameRanks(list) {
    return `Rank${/\D/.test(list ?? "") ? "s" : ""} ${shorten(list ?? "unknown", 40)}`;
}

/** Worst first. Where the culprit rotates, only a step has one. */
export const culprits = new Set(listRanks(verdict.ranks));

/** Those that keep a readable row of their own. */
export const leadingCulprits = new Set([...culprits].slice(0, 8));

const namedGpus = new Set(rowsOf("culprits").map((row) => placeOf(row.rank, row.gpu)));
for (const row of rowsOf("absent")) if (row.culprit) namedGpus.add(placeOf(row.rank, row.gpu));

/** @param {Row} row */
export const isNamed = ({ rank, gpu }) =>
    culprits.has(rank) && (gpu === null || namedGpus.has(placeOf(rank, gpu)));

/** @param {Row[]} ranks */
function bandLabel(ranks) {
    const first = ranks[0].rank,
        last = ranks[ranks.length - 1].rank;
    if (ranks.length === 1) return placeOf(first, ranks[0].gpu);
    return ranks.every((row, i) => row.rank === first + i)
        ? `${first}\u2013${last}`
        : `${first}, \u2026`;
}

/**
 * About `most` bands of whole hosts or equal parts of one, laid out from y = 0; their height in
 * all; and a sentence for the caption if they join ranks.
 * @param {number} most @param {number} room to fill
 * @param {number} lowest @param {number} tallest a band, though a culprit's always fits its label
 */
export function makeBands(most, room, lowest, tallest) {
    const height = clamp(Math.floor(room / ranksByHost.length), lowest, tallest);
    const perHost = hosts.size > 1 ? (hosts.get(ranksByHost[0].host)?.length ?? 1) : 1;
    let size = Math.ceil(ranksByHost.length / most);
    while (size % perHost !== 0 && perHost % size !== 0) size++;
    const apart = (/** @type {Row} */ row) => leadingCulprits.has(row.rank) && isNamed(row);

    /** @type {Row[][]} */
    const groups = [];
    ranksByHost.forEach((row, i) => {
        if (i % size === 0 || apart(row) || apart(ranksByHost[i - 1])) groups.push([]);
        groups[groups.length - 1].push(row);
    });
    let y = 0;
    const bands = groups.map((ranks) => {
        const h = apart(ranks[0]) ? Math.max(height, LABEL_HEIGHT) : height;
        y += h;
        const culprit = ranks.every(isNamed);
        return { ranks, label: bandLabel(ranks), culprit, y: y - h, h };
    });
    const joined = bands.length < ranksByHost.length ? " Neighbouring ranks share a row." : "";
    return { bands, height: y, joined };
}

/**
 * As in "Ranks 8-15 (node02)".
 * @param {Row[]} ranks
 */
export function describeRanks(ranks) {
    const names = [...new Set(ranks.map((row) => row.host))];
    const place = names.length > 1 ? showCount(names.length, "host") : names[0];
    const { rank, gpu } = ranks[0];
    if (ranks.length === 1 && gpu !== null)
        return `${namePlace(rank, gpu)}${place ? ` (${place})` : ""}`;
    return `Rank${ranks.length > 1 ? "s" : ""} ${bandLabel(ranks)}${place ? ` (${place})` : ""}`;
}

/** The room that paintBandLabels() needs. */
export const BAND_LABELS = (hosts.size > 1 ? 84 : 0) + (ranksByHost.length > 99 ? 84 : 44);

/**
 * As many items as there is room to label, in their own order. Preferred ones get their room first.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} preferred
 * @param {(item: T) => number} place @param {number} room
 */
export function roomForLabels(items, preferred, place, room) {
    /** @type {T[]} */
    const chosen = [];
    for (const item of [...items.filter(preferred), ...items])
        if (chosen.every((other) => Math.abs(place(other) - place(item)) >= room))
            chosen.push(item);
    return chosen.sort((a, b) => place(a) - place(b));
}

/**
 * Labels bands by rank and host.
 * @param {import("./canvas.js").Pen} pen
 * @param {Band[]} bands
 * @param {number} top
 */
export function paintBandLabels(pen, bands, top) {
    const middle = (/** @type {Band} */ band) => top + band.y + band.h / 2;
    const room = bands.some((band) => band.h < LABEL_HEIGHT) ? LABEL_HEIGHT + 3 : 1;
    roomForLabels(bands, (band) => band.culprit, middle, room).forEach((band, i, labelled) => {
        const { host } = band.ranks[0],
            text = `${band.culprit ? "\u25c6 " : ""}${band.label}`;
        write(pen, text, BAND_LABELS - 8, middle(band), {
            ink: band.culprit ? "blame" : "faint",
            align: "right",
        });
        if (hosts.size === 1 || host === labelled[i - 1]?.ranks[0].host) return;
        write(pen, host ?? "", 0, middle(band), { room: 80 });
        if (i > 0 && room === 1)
            fill(pen, "line", { x: 0, y: top + band.y - 2, w: BAND_LABELS - 8, h: 1 });
    });
}
