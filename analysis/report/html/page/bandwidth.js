// Bus bandwidth against message size, both on logarithmic axes.
import { colour, fill, level, tickBelow } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { groupBy, largest, rowsOf } from "./data.js";
import { card, element } from "./dom.js";
import { showCount, showRate, showSize } from "./format.js";

/** Series differ in shape as well as in colour. */
const SERIES_SHAPES = ["\u25cf", "\u25a0", "\u25b2", "\u25c6", "\u25bc", "+", "\u00d7"];
const SERIES_COLOURS = ["accent", "good", "copy", "text", "transfer", "call"];

/**
 * Whole exponents around some values, and a stride that leaves about `count`.
 * @param {number[]} exponents
 * @param {number} count
 */
function logRange(exponents, count) {
    const low = Math.floor(exponents.reduce((a, b) => Math.min(a, b)) - 0.1);
    const high = Math.ceil(low + largest(exponents, (exponent) => exponent - low) + 0.1);
    const stride = Math.ceil((high - low) / count);
    const marked = Array.from(
        { length: Math.floor((high - low) / stride) + 1 },
        (_, i) => low + i * stride,
    );
    return { marked, share: (/** @type {number} */ exponent) => (exponent - low) / (high - low) };
}

export function bandwidthCard() {
    const points = rowsOf("operations")
        .filter((row) => row.bytes > 0 && row.busbw > 0)
        .sort((a, b) => a.bytes - b.bytes);
    if (points.length === 0) return null;
    const nameOf = (/** @type {import("./data.js").Row} */ row) =>
        `${row.library.toUpperCase()} ${row.kind}`;
    const styles = new Map(
        [...groupBy(points, nameOf).keys()].map((name, i) => [
            name,
            {
                shape: SERIES_SHAPES[i % SERIES_SHAPES.length],
                ink: SERIES_COLOURS[i % SERIES_COLOURS.length],
            },
        ]),
    );
    const speeds = logRange(
        points
            .flatMap((row) => [row.busbw, row.busbw_p5, row.busbw_p95, row.raw_busbw])
            .filter((speed) => speed > 0)
            .map(Math.log10),
        6,
    );

    const canvas = chartCanvas({
        label: "Bus bandwidth against message size",
        height: 240,
        columns: 1,
        paint(pen, width) {
            const plot = { x: 68, y: 8, w: width - 84, h: 210 };
            const sizes = logRange(
                points.map((row) => Math.log2(row.bytes)),
                Math.max(1, plot.w / 80),
            );
            const yOf = (/** @type {number} */ speed) =>
                plot.y + plot.h * (1 - speeds.share(Math.log10(speed)));
            for (const power of speeds.marked)
                level(pen, plot, yOf(10 ** power), showRate(1e9 * 10 ** power));
            for (const power of sizes.marked.filter((each) => each >= 0))
                tickBelow(pen, plot, plot.x + plot.w * sizes.share(power), showSize(2 ** power));
            pen.font = pen.font.replace("11px", "14px");
            pen.textAlign = "center";
            return points.map((row) => {
                const x = Math.round(plot.x + plot.w * sizes.share(Math.log2(row.bytes))),
                    y = yOf(row.busbw);
                const { shape = "", ink = "" } = styles.get(nameOf(row)) ?? {};
                if (row.busbw_p5 > 0)
                    fill(
                        pen,
                        ink,
                        {
                            x: x - 1,
                            y: yOf(row.busbw_p95),
                            w: 2,
                            h: yOf(row.busbw_p5) - yOf(row.busbw_p95),
                        },
                        0.5,
                    );
                pen.fillStyle = pen.strokeStyle = colour(ink);
                if (row.raw_busbw > 0) pen.strokeText(shape, x, yOf(row.raw_busbw));
                pen.fillText(shape, x, y);
                return { x: x - 7, y: y - 7, w: 14, h: 14 };
            });
        },
        describe(i) {
            const row = points[i],
                speed = (/** @type {string} */ name) =>
                    row[name] === null ? "unknown" : showRate(1e9 * row[name]);
            return [
                `${nameOf(row)}, ${showSize(row.bytes)}`,
                `Communicator ${row.communicator ?? "unknown"}, ` +
                    `${showCount(row.count, "operation")}`,
                `${speed("busbw")}; nine in ten from ${speed("busbw_p5")} to ` +
                    `${speed("busbw_p95")}`,
                `${speed("raw_busbw")} with the wait left in`,
            ];
        },
    });
    return card(
        "bandwidth",
        "Bandwidth by size",
        "Median bus bandwidth; hollow with the wait left in.",
        canvas,
        element(
            "div",
            { class: "legend" },
            ...[...styles].map(([name, { shape, ink }]) =>
                element(
                    "span",
                    {},
                    element("b", { style: `color: var(--${ink})` }, shape),
                    ` ${name}`,
                ),
            ),
        ),
    );
}
