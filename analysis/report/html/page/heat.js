// The heat map of waiting and blame, by rank and time.
import { fill, snapped, tickBelow, ticks, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import {
    detailWindows,
    featuredWindows,
    holdsAll,
    holdsEvents,
    timeOf,
    windowsOf,
} from "./coverage.js";
import { clamp, stepAt, stepName } from "./data.js";
import { card, legend, shades } from "./dom.js";
import { showDuration, showStamp } from "./format.js";
import { hang } from "./hang.js";
import {
    PAUSE_LEGEND,
    bins,
    describeHeat,
    heatOf,
    joinHeat,
    paintHeat,
    standstillOf,
} from "./heat_cells.js";
import { BAND_LABELS, describeRanks, hosts, makeBands, paintBandLabels } from "./ranks.js";

/** Start-up and the end each take at most this share of the steady steps' width. */
const OUTER_WIDTH = 0.08;

/** A hang takes this share of it, however long it lasts. */
const HANG_WIDTH = 1.2;

/**
 * An axis on which the time outside the steady steps is squeezed.
 * @param {import("./canvas.js").Box} plot
 */
function squeezedAxis(plot) {
    const endOf = (/** @type {import("./data.js").Row} */ bin) => bin.start + bin.duration_ns;
    const start = bins[0].start,
        end = endOf(bins[bins.length - 1]);
    const from = bins.find((bin) => bin.steady)?.start ?? start;
    const last = endOf(bins.findLast((bin) => bin.steady) ?? bins[bins.length - 1]);
    const to = Math.max(from + 1, Math.min(last, hang?.since ?? last));
    const before = Math.min(from - start, OUTER_WIDTH * (to - from));
    const after = hang ? HANG_WIDTH * (to - from) : Math.min(end - to, OUTER_WIDTH * (to - from));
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
        [to, end, hang ? "standing still" : "end"],
    ])) {
        if (xOf(last) - xOf(first) < 3) continue;
        const room = xOf(last) - xOf(first),
            text = `${name}, ${showDuration(name === "standing still" ? hang?.stuck_ns : last - first)}`;
        if (name !== "standing still")
            fill(pen, "card", { x: xOf(first), y: plot.y, w: room, h: plot.h }, 0.45);
        fill(pen, "faint", {
            x: Math.round(xOf(name === "start-up" ? last : first)),
            y: 2,
            w: 1,
            h: plot.y + plot.h - 2,
        });
        if (pen.measureText(name).width < room)
            write(
                pen,
                pen.measureText(text).width < room - 4 ? text : name,
                xOf(first) + room / 2,
                7,
                {
                    align: "center",
                    room,
                },
            );
    }
    write(pen, hang ? "before the hang" : "steady time", xOf(from) + 8, 7);
}

/**
 * A band's part in a hang, and a line where the page has its events if it lacks others'.
 * @param {import("./canvas.js").Pen} pen @param {import("./ranks.js").Band} band
 * @param {ReturnType<typeof squeezedAxis>} axis @param {number} y @param {number} h
 */
function paintBandMarks(pen, { ranks }, { xOf }, y, h) {
    const still = standstillOf(ranks);
    if (still) {
        const x = xOf(still.start),
            w = xOf(still.end) - x,
            ground = still.absent ? "blame" : "wait";
        fill(pen, ground, snapped({ x, y, w, h }));
        if (h >= 12)
            write(pen, still.text, x + 6, y + h / 2, { ink: `on-${ground}`, room: w - 12 });
    }
    if (ranks.length > 1 || timeOf(windowsOf(ranks[0].rank)) <= timeOf(detailWindows)) return;
    for (const [from, to] of featuredWindows)
        fill(pen, "text", {
            x: xOf(from),
            y: y + h - 2,
            w: Math.max(2, xOf(to) - xOf(from)),
            h: 2,
        });
}

/** @param {import("./timeline.js").Timeline} timeline */
export function heatCard(timeline) {
    if (heatOf.size === 0) return null;
    const { bands, height, joined } = makeBands(96, 260, 4, 22);
    const heats = bands.map((band) => joinHeat(band.ranks)),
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
                const cells = bins.map((bin, i) => {
                    const x = axis.xOf(bin.start);
                    const box = snapped({ x, y, w: axis.xOf(bin.start + bin.duration_ns) - x, h });
                    paintHeat(pen, box, heats[row], i);
                    return box;
                });
                paintBandMarks(pen, band, axis, y, h);
                return cells;
            });
            for (const [from, to] of holdsAll ? [] : detailWindows) {
                const x = axis.xOf(from);
                fill(pen, "text", { x, y: top + height, w: Math.max(2, axis.xOf(to) - x), h: 3 });
            }
            paintBandLabels(pen, bands, top);
            paintHeatAxis(pen, plot, axis);
            return marks;
        },
        describe(mark) {
            const row = Math.floor(mark / bins.length),
                i = mark % bins.length;
            const { start, duration_ns } = bins[i],
                { ranks } = bands[row],
                step = stepAt(start);
            return [
                describeRanks(ranks),
                `${showStamp(start)}, for ${showDuration(duration_ns)}` +
                    `${step ? `, ${stepName(step)}` : ""}`,
                ...describeHeat(ranks, heats[row], i),
                holdsEvents(ranks[0].rank, start, start + duration_ns)
                    ? ""
                    : "This page has no events here",
            ];
        },
        open(mark) {
            const { start, duration_ns } = bins[mark % bins.length],
                reach = Math.max(duration_ns, stepAt(start)?.duration_ns ?? 0);
            const { ranks } = bands[Math.floor(mark / bins.length)],
                still = standstillOf(ranks);
            timeline.show(start - reach, start + duration_ns + reach, ranks[0].rank);
            if (still && start + duration_ns > still.start) timeline.showStuck(still.stuck);
        },
    });
    return card(
        "heat",
        "Waiting and blame",
        `Who waits when, and who causes it. Click to see that time.${joined}`,
        canvas,
        legend([
            shades("wait", "waits, up to all the time"),
            shades("blame", hang ? "makes others wait, or is absent" : "makes others wait"),
            ...PAUSE_LEGEND,
            ...(holdsAll
                ? []
                : [
                      [
                          "linear-gradient(transparent 8px, var(--text) 0)",
                          "where the timeline has events: under a row for that rank, under the map for all",
                      ],
                  ]),
        ]),
    );
}
