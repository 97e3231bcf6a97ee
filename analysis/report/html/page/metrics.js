// What --metrics measured: the limit of each kernel, and all its figures.
import { barTable } from "./bar_table.js";
import { groupBy, rowsOf, run } from "./data.js";
import { card, element, note } from "./dom.js";
import { showCell, showCount, showDuration, showMetric, shorten } from "./format.js";

/** @typedef {import("./data.js").Row} Row */

const MOST_KERNELS = 12;
const MEMORY_PARTS = { l1: "L1", l2: "L2", dram: "DRAM", compute: "Multiprocessors" };

/**
 * Without the parts that most C++ names begin with.
 * @param {Row} row
 */
function kernelLabel({ kernel }) {
    return (kernel ?? "unnamed").replace(/^void |(\b\w+|\(anonymous namespace\))::/g, "");
}

/** @param {Row} kernel */
function loadCells(kernel) {
    const loads = Object.keys(MEMORY_PARTS).map((part) => kernel[`${part}_of_peak`]);
    const limit = ["memory", "compute"].includes(kernel.bound) ? Math.max(...loads) : NaN;
    return Object.keys(MEMORY_PARTS).map((part, i) => {
        const bytes = kernel[`${part}_bytes`] ?? null,
            hits = kernel[`${part}_hit_rate`] ?? null;
        return {
            text: showCell(loads[i], "fraction"),
            detail: [
                bytes !== null && showCell(bytes, "bytes"),
                hits !== null && `${showCell(hits, "fraction")} hits`,
            ]
                .filter(Boolean)
                .join(", "),
            bar: [0, loads[i]],
            stressed: loads[i] === limit,
        };
    });
}

export function memoryCard() {
    const kernels = rowsOf("memory").slice(0, MOST_KERNELS);
    if (kernels.length === 0) return null;
    const rows = kernels.map((kernel) => ({
        label: kernelLabel(kernel),
        cells: [
            { text: showCell(kernel.time_ns, "ns") },
            ...loadCells(kernel),
            { text: showCell(kernel.bound, "") },
        ],
    }));
    const { total } = run.tables.memory;
    return card(
        "memory",
        "What limits each kernel",
        "Load as a share of peak, in the mean measured launch. The limit is in bold.",
        barTable(["Kernel", "Time", ...Object.values(MEMORY_PARTS), "Bound by"], rows),
        total > rows.length && note(`The ${rows.length} longest of ${showCount(total, "kernel")}.`),
    );
}

/** @param {Row} row */
function metricRow({ metric, unit, ranks, min, mean, max, min_rank, max_rank, substitute }) {
    /** @param {number} value @param {number} rank */
    const extreme = (value, rank) => ({
        text: showMetric(value, unit),
        detail: ranks > 1 && min < max ? `rank ${rank}` : "",
    });
    return {
        label: metric,
        cells: [
            { text: showMetric(mean, unit) },
            extreme(min, min_rank),
            extreme(max, max_rank),
            {
                text: "",
                detail: substitute && `A substitute: ${substitute}`,
                bar: unit === "%" && !substitute ? [0, mean / 100] : undefined,
            },
        ],
    };
}

export function metricsCard() {
    const kernels = [...groupBy(rowsOf("metrics"), (row) => row.kernel).values()];
    if (kernels.length === 0) return null;
    const choice = element(
        "select",
        { "aria-label": "Measured kernel" },
        ...kernels.map(([row]) => element("option", {}, shorten(kernelLabel(row), 140))),
    );
    const about = element("span", { class: "note" }),
        figures = element("div");
    const update = () => {
        const rows = kernels[choice.selectedIndex],
            { time_ns, launches, ranks } = rows[0];
        about.textContent =
            `${showDuration(time_ns)}, from ${showCount(launches)} ` +
            `${launches === 1 ? "launch" : "launches"} on ${showCount(ranks, "rank")}`;
        figures.replaceChildren(
            barTable(["Metric", "Mean", "Lowest", "Highest", ""], rows.map(metricRow)),
        );
    };
    choice.addEventListener("change", update);
    update();
    const { rows, total } = run.tables.metrics;
    return card(
        "metrics",
        "Metrics",
        "Of one kernel at a time, the longest first." +
            (rows.length < total ? " The shortest are left out." : ""),
        element("div", { class: "toolbar" }, choice, about),
        figures,
    );
}
