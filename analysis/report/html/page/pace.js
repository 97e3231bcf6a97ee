// The job's pace over time, and its slowdowns.
import { fill, level, snapped, tickBelow, ticks } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { job, largest, rowsOf, run, verdict } from "./data.js";
import { card, element, legend } from "./dom.js";
import { showCell, showDuration, showStamp } from "./format.js";
import { withLead } from "./verdict.js";

/** @param {import("./data.js").Row} row of the pace */
function isSlowed({ start, duration_ns }) {
    const middle = start + duration_ns / 2;
    return rowsOf("slowdowns").some(
        (slowdown) => middle >= slowdown.start && middle < slowdown.start + slowdown.duration_ns,
    );
}

/** @param {import("./timeline.js").Timeline} timeline */
function paceChart(timeline) {
    const rows = rowsOf("pace");
    // A checkpoint would dwarf the rest.
    const highest = Math.min(
        1.1 * largest(rows, (row) => row.relative_time),
        2 + 2 * largest(rowsOf("slowdowns"), (row) => row.slowdown),
    );
    return chartCanvas({
        label: "The time that the same work takes, through the run",
        height: 200,
        columns: 1,
        paint(pen, width) {
            const plot = { x: 58, y: 14, w: width - 58, h: 164 };
            const xOf = (/** @type {number} */ time) =>
                plot.x + (plot.w * (time - run.from)) / (run.to - run.from);
            const yOf = (/** @type {number} */ ratio) =>
                plot.y + plot.h * (1 - Math.min(1, ratio / highest));
            for (const ratio of ticks(0, highest, 4).values)
                level(pen, plot, yOf(ratio), ratio ? showCell(ratio, "ratio") : "0");
            const times = ticks(run.from, run.to, plot.w / 100);
            for (const time of times.values)
                tickBelow(pen, plot, xOf(time), showStamp(time, times.step));
            return rows.map((row) => {
                const x = xOf(row.start),
                    w = xOf(row.start + row.duration_ns) - x,
                    y = yOf(row.relative_time);
                const bar = snapped({ x, y, w, h: plot.y + plot.h - y });
                fill(pen, isSlowed(row) ? "blame" : "compute", bar);
                return { x, y: plot.y, w, h: plot.h };
            });
        },
        describe: (i) => [
            `${showCell(rows[i].relative_time, "ratio")} the former time`,
            `From ${showStamp(rows[i].start)}, for ${showDuration(rows[i].duration_ns)}`,
        ],
        open: (i) => timeline.show(rows[i].start, rows[i].start + rows[i].duration_ns, null),
    });
}

/** @param {import("./timeline.js").Timeline} timeline */
export function paceCard(timeline) {
    const slowdowns = rowsOf("slowdowns");
    // Of a run that was recorded in full and kept its pace, the steps' chart says as much.
    if (rowsOf("pace").length === 0 || (slowdowns.length === 0 && !(job.recorded_share < 1)))
        return null;
    const untold = slowdowns.filter((row) => !String(verdict.text).includes(row.text));
    return card(
        "pace",
        "Pace",
        "The time that the same work takes. Higher is slower." +
            (job.recorded_share < 1 ? " It was not measured in the gaps." : ""),
        paceChart(timeline),
        slowdowns.length > 0 && legend([["var(--blame)", "slower than before"]]),
        ...untold.map((row) => element("div", {}, withLead(row.text.replaceAll("\n", " ")))),
    );
}
