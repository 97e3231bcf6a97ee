// Quantities in words, with three significant digits as in the text report.

/** @param {number} value */
export function showNumber(value) {
    return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** @param {number} value @param {[number, string][]} units */
function showScaled(value, units) {
    const [factor, name] = units.findLast(([size]) => Math.abs(value) >= 0.9995 * size) ?? units[0];
    return `${showNumber(value / factor)} ${name}`;
}

/** @param {number} ns */
export function showDuration(ns) {
    return showScaled(ns, [
        [1, "ns"],
        [1e3, "\u00b5s"],
        [1e6, "ms"],
        [1e9, "s"],
    ]);
}

/** @param {number} bytes */
export function showSize(bytes) {
    return showScaled(
        bytes,
        ["B", "KiB", "MiB", "GiB", "TiB"].map((name, i) => [1024 ** i, name]),
    );
}

/** @param {number} bytes in a second */
export function showRate(bytes) {
    return showScaled(
        bytes,
        ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"].map((name, i) => [1000 ** i, name]),
    );
}

/** @param {number} fraction */
export function showPercentage(fraction) {
    return `${showNumber(Math.round(fraction * 1e4) / 100)}%`;
}

/** @param {number} ratio */
function showRatio(ratio) {
    return `${ratio.toFixed(2)}\u00d7`;
}

/** The analysis gives this for every larger gain too. */
const LARGEST_GAIN = 100;

/** @param {number} gain a predicted speedup */
export function showGain(gain) {
    return gain >= LARGEST_GAIN ? `>${LARGEST_GAIN}\u00d7` : showRatio(gain);
}

/**
 * A gain's interval, or "" if it has none.
 * @param {number | null} low
 * @param {number | null} high
 */
export function showInterval(low, high) {
    if (low === null || high === null || low >= LARGEST_GAIN) return "";
    return `${low.toFixed(2)} ${high >= LARGEST_GAIN ? "or more" : `to ${high.toFixed(2)}`}`;
}

/**
 * A time in the run, as --from takes it.
 * @param {number} ns
 * @param {number} [resolution]
 */
export function showStamp(ns, resolution = 1e5) {
    const decimals = Math.max(0, Math.min(9, 9 - Math.floor(Math.log10(resolution))));
    return `${(ns / 1e9).toFixed(decimals)} s`;
}

/** @param {number} count @param {string} [noun] */
export function showCount(count, noun) {
    const digits = count.toLocaleString("en-US");
    return noun ? `${digits} ${noun}${count === 1 ? "" : "s"}` : digits;
}

/** @type {Record<string, (value: number) => string>} */
const showByUnit = {
    ns: showDuration,
    stamp: showStamp,
    bytes: showSize,
    fraction: showPercentage,
    ratio: showRatio,
    gain: showGain,
};

/** @param {import("./data.js").Cell} cell @param {string} unit */
export function showCell(cell, unit) {
    if (typeof cell === "boolean") return cell ? "yes" : "no";
    if (typeof cell !== "number") return cell ?? "\u2013";
    return showByUnit[unit]?.(cell) ?? (Number.isInteger(cell) ? String(cell) : showNumber(cell));
}

/**
 * With its sign. Tenfold growth and more reads better as a factor.
 * @param {number | null} value @param {string} unit
 */
export function showChange(value, unit) {
    if (value === null) return showCell(value, unit);
    if (unit === "fraction" && value >= 9) return `${showCount(Math.round(value + 1))}\u00d7`;
    return ["\u2212", "", "+"][Math.sign(value) + 1] + showCell(Math.abs(value), unit);
}

/**
 * Counts keep all their digits.
 * @param {number} value
 * @param {string | null} unit as the table of metrics gives it
 */
export function showMetric(value, unit) {
    if (unit === "%") return `${showNumber(value)}%`;
    if (unit === "B") return showSize(value);
    if (unit === "B/s") return showRate(value);
    const digits = Math.abs(value) < 1000 ? showNumber(value) : showCount(Math.round(value));
    return unit ? `${digits} ${unit}` : digits;
}

const ABBREVIATIONS = /\b(l1|l2|dram|sm|gpu|mpi|nccl)(?=s?\b)/g;

/**
 * As in "busbw p5 (GB/s)".
 * @param {import("./data.js").Column} column
 */
export function showHeading({ name, unit }) {
    const words = name
        .replace(/_ns$/, "")
        .replaceAll("_", " ")
        .replace(ABBREVIATIONS, (word) => word.toUpperCase())
        .replace("mhz", "MHz");
    return unit && !showByUnit[unit] ? `${words} (${unit})` : words;
}

/** @param {string} text @param {number} length */
export function shorten(text, length) {
    return text.length > length ? `${text.slice(0, length - 1)}\u2026` : text;
}

/** @param {string} text */
export function capitalised(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}
