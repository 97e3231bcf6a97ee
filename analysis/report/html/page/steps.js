// Each step's time, and how much of it balance would save.
import { fill, level, snapped, tickBelow, ticks, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { job, largest, rowsOf, run, stepEnd, stepName } from "./data.js";
import { card, legend } from "./dom.js";
import { capitalised, showCount, showDuration, showStamp } from "./format.js";
import { namePlace, placeOf } from "./ranks.js";

const MOST_BARS = 200;

/** Of too many steps, the slowest of each stretch; steady ones go before others. */
function chooseSteps() {
    const steps = rowsOf("steps"),
        stride = Math.ceil(steps.length / MOST_BARS);
    return Array.from(
        { length: steps.length && Math.ceil(steps.length / stride) },
        (_, i) =>
            steps
                .slice(i * stride, (i + 1) * stride)
                .sort((a, b) => b.steady - a.steady || b.duration_ns - a.duration_ns)[0],
    );
}

/** @param {import("./data.js").Row} step */
function culpritLabel({ culprit, culprit_gpu }) {
    return culprit === null ? "" : placeOf(culprit, culprit_gpu);
}

/** @param {import("./timeline.js").Timeline} timeline */
export function stepsCard(timeline) {
    const steps = chooseSteps(),
        highest = 1.15 * largest(steps, (step) => (step.steady ? step.duration_ns : 0));
    if (highest === 0) return null;
    const canvas = chartCanvas({
        label: "The time of each step",
        height: 240,
        columns: 1,
        paint(pen, width) {
            const plot = { x: 58, y: 14, w: width - 58, h: 204 },
                pitch = plot.w / steps.length;
            const yOf = (/** @type {number} */ time) =>
                plot.y + plot.h * (1 - Math.min(1, time / highest));
            for (const time of ticks(0, highest, 5).values)
                level(pen, plot, yOf(time), time ? showDuration(time) : "0");
            const room = Math.max(50, pen.measureText(String(steps.at(-1)?.step)).width + 30),
                labelled = Math.ceil(ticks(0, steps.length, plot.w / room).step);
            const numbered =
                largest(steps, (step) => pen.measureText(culpritLabel(step)).width) + 4 < pitch;
            return steps.map((step, i) => {
                const x = plot.x + i * pitch,
                    w = pitch > 5 ? pitch * 0.78 : pitch,
                    middle = x + w / 2;
                const bar = (/** @type {number} */ low, /** @type {number} */ high) =>
                    snapped({ x, y: yOf(high), w, h: yOf(low) - yOf(high) });
                const balanced = Math.min(step.balanced_ns ?? Infinity, step.duration_ns);
                fill(pen, step.steady ? "compute" : "host", bar(0, balanced));
                fill(pen, "blame", bar(balanced, step.duration_ns));
                const above =
                    step.duration_ns > highest ? "\u2191" : numbered ? culpritLabel(step) : "";
                write(pen, above, middle, yOf(step.duration_ns) - 8, { align: "center" });
                if (i % labelled === 0) tickBelow(pen, plot, middle, String(step.step));
                return { x, y: plot.y, w, h: plot.h };
            });
        },
        describe(i) {
            const { steady, start, duration_ns, balanced_ns, culprit } = steps[i];
            return [
                `${capitalised(stepName(steps[i]))}: ${showDuration(duration_ns)}${steps[i].count > 1 ? " each" : ""}`,
                `From ${showStamp(start)}`,
                steady
                    ? balanced_ns === null
                        ? ""
                        : `${showDuration(balanced_ns)} if balanced`
                    : "Does not count towards the verdict",
                culprit === null ? "" : `Culprit: ${namePlace(culprit, steps[i].culprit_gpu)}`,
            ];
        },
        open: (i) => timeline.show(steps[i].start, stepEnd(steps[i]), steps[i].culprit),
    });
    const total = run.tables.steps.total;
    const joined = largest(steps, (step) => step.count ?? 1);
    const about =
        joined > 1
            ? `Each bar is the mean of up to ${showCount(joined, "step")}, the slowest such nearby.`
            : steps.length < total
              ? `Each bar is the slowest of about ` +
                `${showCount(Math.round(total / steps.length), "step")}.`
              : job.steps === null
                ? "The run has no steps, so each bar is a stretch of it."
                : "With each step's culprit, where there is room.";
    return card(
        "steps",
        "Step times",
        about,
        canvas,
        legend([
            ...(joined > 1
                ? [["var(--compute)", "steady"]]
                : [
                      ["var(--compute)", "if balanced"],
                      ["var(--blame)", "lost to late ranks"],
                  ]),
            ["var(--host)", "start-up"],
        ]),
    );
}
