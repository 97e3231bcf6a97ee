// The heat map of waiting and blame, by rank and time.
import { fill, snapped, tickBelow, ticks, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { clamp, largest, rowsOf, stepAt, stepName, sum } from "./data.js";
import { card, legend, shades } from "./dom.js";
import { showDuration, showPercentage, showStamp } from "./format.js";
import { BAND_LABELS, describeRanks, hosts, makeBands, paintBandLabels } from "./ranks.js";

/** @typedef {{wait: number[], blame: number[]}} Heat in percent, for each bin */

/** Start-up and the end each take at most this share of the steady steps' width. */
const OUTER_WIDTH = 0.08;

export const bins = rowsOf("bins");

/** @type {Map<number, Heat>} */
export const heatOf = new Map(
    rowsOf("heat").map((row) => [
        row.rank,
        { wait: row.wait.split(" ").map(Number), blame: row.blame.split(" ").map(Number) },
    ]),
);

/**
 * Blame is drawn in full from here: never for less than one rank's whole time, lest jitter glow.
 */
const fullBlame = Math.max(
    100,
    largest([...heatOf.values()], (heat) => largest(heat.blame, Number)),
);

/**
 * @param {import("./canvas.js").Pen} pen @param {import("./canvas.js").Box} box
 * @param {Heat} heat @param {number} bin @param {number} [alpha]
 */
export function paintHeat(pen, box, { wait, blame }, bin, alpha = 1) {
    if (wait[bin] > 0) fill(pen, "wait", box, alpha * Math.min(1, wait[bin] / 100));
    if (blame[bin] > 0) fill(pen, "blame", box, alpha * (blame[bin] / fullBlame) ** 0.7);
}

/** @param {import("./ranks.js").Band} band @returns {Heat} */
function bandHeat(band) {
    const heats = band.ranks.flatMap((row) => heatOf.get(row.rank) ?? []);
    return {
        wait: bins.map((_, i) => sum(heats, (heat) => heat.wait[i]) / heats.length),
        blame: bins.map((_, i) => largest(heats, (heat) => heat.blame[i])),
    };
}

/**
 * An axis on which the time outside the steady steps is squeezed.
 * @param {import("./canvas.js").Box} plot
 */
function squeezedAxis(plot) {
    const endOf = (/** @type {import("./data.js").Row} */ bin) => bin.start + bin.duration_ns;
    const start = bins[0].start,
        end = endOf(bins[bins.length - 1]);
    const from = bins.find((bin) => bin.steady)?.start ?? start;
    const to = endOf(bins.findLast((bin) => bin.steady) ?? bins[bins.length - 1]);
    const [before, after] = [from - start, end - to].map((time) =>
        Math.min(time, OUTER_WIDTH * (to - from)),
    );
    const scale = plot.w / (before + to - from + after);
    /** @param {number} time */
    const xOf = (time) =>
        plot.x +
        scale *
            (before * clamp((time - start) / (from - start || 1), 0, 1) +
                clamp(time, from, to) -
                from +
                after * clamp((time - to) / (end - to || 1), 0, 1));
    return { start, from, to, end, xOf };
}

/**
 * @param {import("./canvas.js").Pen} pen @param {import("./canvas.js").Box} plot
 * @param {ReturnType<typeof squeezedAxis>} axis
 */
function paintHeatAxis(pen, plot, { start, from, to, end, xOf }) {
    const { step, values } = ticks(from, to, plot.w / 90);
    for (const time of values) tickBelow(pen, plot, xOf(time), showStamp(time, step));
    for (const [first, last, name] of /** @type {const} */ ([
        [start, from, "start-up"],
        [to, end, "end"],
    ])) {
        if (xOf(last) - xOf(first) < 3) continue;
        const room = xOf(last) - xOf(first),
            text = `${name}, ${showDuration(last - first)}`;
        fill(pen, "card", { x: xOf(first), y: plot.y, w: room, h: plot.h }, 0.45);
        fill(pen, "faint", {
            x: Math.round(xOf(name === "end" ? first : last)),
            y: 2,
            w: 1,
            h: plot.y + plot.h - 2,
        });
        write(pen, pen.measureText(text).width < room - 4 ? text : name, xOf(first) + room / 2, 7, {
            align: "center",
            room,
        });
    }
    write(pen, "steady time", xOf(from) + 8, 7);
}

/** @param {import("./timeline.js").Timeline} timeline */
export function heatCard(timeline) {
    if (heatOf.size === 0) return null;
    const { bands, height, joined } = makeBands(96, 260, 4, 22);
    const heats = bands.map(bandHeat),
        top = 18;
    const canvas = chartCanvas({
        label: "Waiting and blame by rank and time",
        height: top + height + 20,
        columns: bins.length,
        paint(pen, width) {
            const plot = { x: BAND_LABELS, y: top, w: width - BAND_LABELS, h: height };
            const axis = squeezedAxis(plot);
            const marks = bands.flatMap((band, row) => {
                const endsHost =
                    hosts.size > 1 && band.ranks.at(-1)?.host !== bands[row + 1]?.ranks[0].host;
                const y = top + band.y,
                    h = band.h - (band.h < 8 ? 0 : 1 + 2 * Number(endsHost));
                fill(pen, "well", { x: plot.x, y, w: plot.w, h });
                return bins.map((bin, i) => {
                    const x = axis.xOf(bin.start);
                    const box = snapped({ x, y, w: axis.xOf(bin.start + bin.duration_ns) - x, h });
                    paintHeat(pen, box, heats[row], i);
                    return box;
                });
            });
            paintBandLabels(pen, bands, top);
            paintHeatAxis(pen, plot, axis);
            return marks;
        },
        describe(mark) {
            const row = Math.floor(mark / bins.length),
                i = mark % bins.length;
            const { wait, blame } = heats[row],
                step = stepAt(bins[i].start);
            return [
                describeRanks(bands[row].ranks),
                `${showStamp(bins[i].start)}, for ${showDuration(bins[i].duration_ns)}` +
                    `${step ? `, ${stepName(step)}` : ""}`,
                `Waits ${showPercentage(wait[i] / 100)} of the time`,
                blame[i] > 0
                    ? `Causes ${showDuration((blame[i] / 100) * bins[i].duration_ns)} of waiting`
                    : "",
            ];
        },
        open(mark) {
            const { start, duration_ns } = bins[mark % bins.length],
                reach = Math.max(duration_ns, stepAt(start)?.duration_ns ?? 0);
            timeline.show(
                start - reach,
                start + duration_ns + reach,
                bands[Math.floor(mark / bins.length)].ranks[0].rank,
            );
        },
    });
    return card(
        "heat",
        "Waiting and blame",
        `Who waits when, and who causes it. Click to see that time.${joined}`,
        canvas,
        legend([shades("wait", "waits, up to all the time"), shades("blame", "makes others wait")]),
    );
}
