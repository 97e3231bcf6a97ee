// A stacked bar for each rank: where its time went.
import { fill, snapped, tickBelow, ticks, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { largest, sum } from "./data.js";
import { card, legend } from "./dom.js";
import { showDuration, showPercentage } from "./format.js";
import { BAND_LABELS, describeRanks, makeBands, paintBandLabels, ranksByHost } from "./ranks.js";

/**
 * @typedef {[string, string, (rank: import("./data.js").Row) => number]} Part colour, name and time
 */

/**
 * They add up to the GPU's span.
 * @type {Part[]}
 */
const GPU_PARTS = [
    ["compute", "compute", (rank) => rank.compute_ns - rank.overlap_ns],
    ["overlap", "compute with NCCL", (rank) => rank.overlap_ns],
    ["transfer", "NCCL alone", (rank) => rank.exposed_ns],
    ["copy", "copies", (rank) => rank.copy_ns],
    ["good", "idle, host in MPI", (rank) => rank.idle_mpi_ns],
    ["host", "idle otherwise", (rank) => rank.idle_ns - rank.idle_mpi_ns],
];

/** @type {Part[]} */
const HOST_PARTS = [
    ["compute", "outside MPI", (rank) => rank.outside_mpi_ns],
    ["transfer", "in MPI", (rank) => rank.mpi_ns],
];

export function breakdownCard() {
    const onGpu = ranksByHost.some((rank) => rank.span_ns > 0);
    const parts = (onGpu ? GPU_PARTS : HOST_PARTS).filter(([, , time]) =>
        ranksByHost.some((rank) => time(rank) > 0),
    );
    if (parts.length === 0) return null;
    const { bands, height, joined } = makeBands(16, 220, 16, 48);
    /** @param {import("./ranks.js").Band} band @param {Part[2]} time */
    const mean = (band, time) => sum(band.ranks, (rank) => time(rank) ?? 0) / band.ranks.length;
    const times = bands.map((band) => parts.map(([, , time]) => mean(band, time)));
    const waits = bands.map((band) => mean(band, (rank) => rank.wait_ns));
    const longest = Math.max(
        largest(times, (row) => sum(row, Number)),
        largest(waits, Number),
    );

    const canvas = chartCanvas({
        label: "Each rank's time by activity",
        height: height + 22,
        columns: 1,
        paint(pen, width) {
            const plot = { x: BAND_LABELS, y: 0, w: width - BAND_LABELS, h: height };
            const scale = plot.w / longest;
            for (const time of ticks(0, longest, plot.w / 80).values)
                tickBelow(pen, plot, plot.x + time * scale, time ? showDuration(time) : "0");
            paintBandLabels(pen, bands, 0);
            return bands.map(({ y, h }, row) => {
                let x = plot.x;
                times[row].forEach((time, i) => {
                    const box = snapped({ x, y, w: time * scale, h: h - (h > 20 ? 9 : 6) });
                    fill(pen, parts[i][0], { ...box, w: Math.max(0, box.w - 1) });
                    if (box.w > 56 && box.h > 13)
                        write(pen, showDuration(time), x + 6, y + box.h / 2, {
                            ink: `on-${parts[i][0]}`,
                        });
                    x += time * scale;
                });
                fill(pen, "wait", {
                    x: plot.x,
                    y: y + h - (h > 20 ? 8 : 5),
                    w: waits[row] * scale,
                    h: 3,
                });
                return { x: plot.x, y, w: plot.w, h: h - 2 };
            });
        },
        describe: (row) => [
            describeRanks(bands[row].ranks),
            ...times[row].map(
                (time, i) =>
                    `${parts[i][1]}: ${showDuration(time)} (` +
                    `${showPercentage(time / (sum(times[row], Number) || 1))})`,
            ),
            `waiting for others: ${showDuration(waits[row])}`,
        ],
    });
    return card(
        "breakdown",
        "Each rank's time",
        `On the ${onGpu ? "GPU" : "host"}, with start-up.${joined}`,
        canvas,
        legend([
            ...parts.map(([name, text]) => [`var(--${name})`, text]),
            ["var(--wait)", "waiting for others (thin bar)"],
        ]),
    );
}
