// Who waits for whom.
import { fill, snapped, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { largest, rowsOf, run } from "./data.js";
import { card, legend, shades } from "./dom.js";
import { showDuration } from "./format.js";
import {
    BAND_LABELS,
    describeRanks,
    makeBands,
    paintBandLabels,
    placeOf,
    roomForLabels,
} from "./ranks.js";

/**
 * The mean wait of each band's ranks for each band, row by row.
 * @param {import("./ranks.js").Band[]} bands
 */
function bandWaits(bands) {
    const bandOf = new Map(
        bands.flatMap((band, i) => band.ranks.map((row) => [placeOf(row.rank, row.gpu), i])),
    );
    const waits = new Array(bands.length ** 2).fill(0);
    for (const { rank, gpu, blocker, blocker_gpu, wait_ns } of rowsOf("waits_for")) {
        const row = bandOf.get(placeOf(rank, gpu)),
            column = bandOf.get(placeOf(blocker, blocker_gpu));
        if (row !== undefined && column !== undefined)
            waits[row * bands.length + column] += wait_ns / bands[row].ranks.length;
    }
    return waits;
}

export function matrixCard() {
    const { bands, height, joined } = makeBands(32, 220, 7, 52),
        count = bands.length;
    const waits = bandWaits(bands),
        longest = largest(waits, Number),
        top = 18;
    if (longest === 0) return null;
    const canvas = chartCanvas({
        label: "How long each rank waits for each other",
        height: top + height,
        columns: count,
        paint(pen, width) {
            const pitch = (width - BAND_LABELS) / count;
            paintBandLabels(pen, bands, top);
            const widest = largest(bands, (band) => pen.measureText(band.label).width);
            const middle = (/** @type {import("./ranks.js").Band} */ band) =>
                Math.min(width - widest / 2, BAND_LABELS + (bands.indexOf(band) + 0.5) * pitch);
            for (const band of roomForLabels(bands, (each) => each.culprit, middle, widest + 12))
                write(pen, band.label, middle(band), 7, {
                    ink: band.culprit ? "blame" : "faint",
                    align: "center",
                });
            return waits.map((wait, i) => {
                const { y, h } = bands[Math.floor(i / count)],
                    share = wait / longest;
                const cell = snapped({
                    x: BAND_LABELS + (i % count) * pitch,
                    y: top + y,
                    w: pitch,
                    h,
                });
                const box = { ...cell, w: cell.w - 1, h: cell.h - 1 };
                fill(pen, "well", box);
                fill(pen, "wait", box, share);
                if (wait > 0 && pitch > 52 && h > 14)
                    write(pen, showDuration(wait), box.x + box.w / 2, box.y + box.h / 2, {
                        ink: share > 0.8 ? "on-wait" : share > 0.1 ? "text" : "faint",
                        align: "center",
                    });
                return box;
            });
        },
        describe: (i) => [
            `${describeRanks(bands[Math.floor(i / count)].ranks)}: ` +
                `${showDuration(waits[i])} of waiting`,
            `Last to arrive: ${describeRanks(bands[i % count].ranks)}`,
        ],
    });
    const { rows, total } = run.tables.waits_for;
    return card(
        "matrix",
        "Who waits for whom",
        `Rows wait for columns. The last to arrive need not be the cause.${joined}` +
            (rows.length < total ? " The shortest waits are left out." : ""),
        canvas,
        legend([shades("wait", `steady wait, up to ${showDuration(longest)} a rank`)]),
    );
}
