// The network links: how fast each moves data, and whom it waits for.
import { barTable } from "./bar_table.js";
import { largest, rowsOf, run } from "./data.js";
import { card, note } from "./dom.js";
import { showCell, showCount, showPercentage, showRate } from "./format.js";
import { placeOf } from "./ranks.js";

const MOST_LINKS = 16;

/** Messages below this share of the largest show a link's latency, and look slow beside those. */
const LEAST_SIZE = 1 / 100;

/** @param {number} fraction */
function shareCell(fraction) {
    return { text: showPercentage(fraction), bar: [0, fraction] };
}

/** @param {import("./data.js").Row} link */
function meanBytes({ bytes, samples }) {
    return bytes && Math.round(bytes / samples);
}

export function linksCard() {
    const all = rowsOf("links"),
        least = LEAST_SIZE * largest(all, meanBytes),
        telling = all.filter((link) => link.slow || !(meanBytes(link) < least));
    const links = telling.slice(0, MOST_LINKS),
        quickest = largest(links, (link) => link.bandwidth ?? 0);
    if (links.length === 0) return null;
    const rows = links.map((link) => ({
        label: `${placeOf(link.sender, link.sender_gpu)} \u2192 ${placeOf(link.receiver, link.receiver_gpu)}`,
        detail:
            link.sender_host === link.receiver_host
                ? undefined
                : `${link.sender_host} \u2192 ${link.receiver_host}`,
        culprit: link.slow,
        cells: [
            {
                text: link.bandwidth === null ? "unknown" : showRate(link.bandwidth * 1e9),
                bar: [0, link.bandwidth / quickest],
                stressed: link.slow,
            },
            { text: showCell(link.slowdown, "ratio"), stressed: link.slow },
            { text: showCell(meanBytes(link), "bytes") },
            shareCell(link.moving),
            shareCell(link.for_sender),
            shareCell(link.for_receiver),
        ],
    }));
    const { total } = run.tables.links;
    return card(
        "links",
        "Network links",
        "Speed while the sender has data and the receiver has room, in a sample of NCCL's operations.",
        barTable(
            [
                "Ranks",
                "Speed",
                "Slowdown",
                "In an operation",
                "Moving",
                "Waits for sender",
                "Waits for receiver",
            ],
            rows,
        ),
        total > links.length &&
            note(
                `Not shown: ${showCount(total - links.length, "link")} with ` +
                    (telling.length > links.length ? "less slowdown or " : "") +
                    "far smaller messages. --section links has all.",
            ),
    );
}
