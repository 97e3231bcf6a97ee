// The network links: how fast each moves data, and whom it waits for.
import { barTable } from "./bar_table.js";
import { largest, rowsOf, run } from "./data.js";
import { card } from "./dom.js";
import { showCell, showCount, showPercentage, showRate } from "./format.js";

const MOST_LINKS = 16;

/** @param {number} fraction */
function shareCell(fraction) {
    return { text: showPercentage(fraction), bar: [0, fraction] };
}

export function linksCard() {
    const links = rowsOf("links").slice(0, MOST_LINKS),
        quickest = largest(links, (link) => link.bandwidth ?? 0);
    if (links.length === 0) return null;
    const rows = links.map((link) => ({
        label: `${link.sender} \u2192 ${link.receiver}`,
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
            { text: showCell(link.bytes && Math.round(link.bytes / link.samples), "bytes") },
            shareCell(link.moving),
            shareCell(link.for_sender),
            shareCell(link.for_receiver),
        ],
    }));
    const { total } = run.tables.links;
    return card(
        "links",
        "Network links",
        "Speed while the sender has data and the receiver has room, in a sample of NCCL's " +
            "operations. Small ones are slow on any link, so each is judged against like ones." +
            (total > links.length ? ` There are ${showCount(total, "link")} in all.` : ""),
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
    );
}
