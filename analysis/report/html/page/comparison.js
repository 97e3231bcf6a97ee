// Runs side by side: a run and its baseline, a series of versions, or a scaling study.
import { largest, rowsOf, run } from "./data.js";
import { element, note } from "./dom.js";
import { showCell, showChange, shorten } from "./format.js";
import { accountPatch } from "./ledger.js";
import { withLead } from "./verdict.js";

/** @typedef {import("./data.js").Row} Row */

export const comparison = rowsOf("comparison")[0];
const compared = rowsOf("runs");
export const isScaling = comparison.kind === "strong" || comparison.kind === "weak";

/** Perfect scaling then gives bars of one length. */
const weightOf = (/** @type {Row} */ row) => (comparison.kind === "strong" ? row.ranks : 1);

/** @param {Row} row of a run @param {Row} account of the ledger */
const timeIn = (row, { account }) => row[`${account}_ns`] ?? 0;

/** @param {Row} row @param {number} longest */
function runBar(row, longest) {
    if (row.time_ns === null) return note("does not compare");
    const parts = rowsOf("ledger")
        .filter((account) => timeIn(row, account) > 0)
        .map((account) => {
            const time = showCell(timeIn(row, account), "ns"),
                part = accountPatch(account, element("span", {}, time));
            part.title = `${account.meaning}: ${time}`;
            part.style.width = `${(100 * weightOf(row) * timeIn(row, account)) / longest}%`;
            return part;
        });
    const label = parts.map((part) => part.title).join("; ");
    const first = `--first: ${(100 * weightOf(compared[0]) * compared[0].time_ns) / longest}%`;
    return element(
        "div",
        { class: "stack", role: "img", "aria-label": label, style: first },
        ...parts,
    );
}

function runsTable() {
    const longest = largest(compared, (row) => weightOf(row) * row.time_ns);
    const columns = [
        ["ranks", "ranks", ""],
        [comparison.basis === "step" ? "a step" : "whole run", "time_ns", "ns"],
        ["speedup", "speedup", "ratio"],
        isScaling
            ? ["efficiency", "efficiency", "fraction"]
            : ["parallel eff.", "parallel", "fraction"],
        ["verdict", "verdict", ""],
    ];
    const chart =
        comparison.kind === "strong"
            ? "time on all ranks together; the mark is perfect scaling"
            : `time; the mark is ${isScaling ? "perfect scaling" : "the first run"}`;
    const head = element(
        "tr",
        {},
        element("th", { scope: "col" }, "run"),
        ...columns.map(([text]) => element("th", { scope: "col", class: "number" }, text)),
        element("th", { scope: "col" }, chart),
    );
    const rows = compared.map((row) =>
        element(
            "tr",
            {},
            element("th", { scope: "row", title: row.path }, shorten(row.name, 40)),
            ...columns.map(([, name, unit]) =>
                element("td", { class: "number" }, showCell(row[name], unit)),
            ),
            element("td", {}, runBar(row, longest)),
        ),
    );
    return element(
        "div",
        { class: "rows" },
        element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows)),
    );
}

export function comparisonCard() {
    if (comparison.kind === null) return null;
    const [headline, ...sentences] = String(comparison.text).split("\n");
    const visible = rowsOf("ledger").filter((account) =>
        compared.some((row) => timeIn(row, account) > row.time_ns / 200),
    );
    return element(
        "section",
        { id: "comparison", class: "card", "aria-label": "Comparison" },
        element("h1", {}, headline),
        ...sentences.map(withLead),
        comparison.basis && runsTable(),
        element(
            "div",
            { class: "legend" },
            ...visible.map((account) =>
                element("span", {}, accountPatch(account), account.meaning),
            ),
        ),
    );
}

/** Says which of several runs the rest of the page is about. */
export function lastRunHeading() {
    const isSeries = comparison.kind !== null && comparison.kind !== "baseline";
    return isSeries && element("h2", { id: "last-run" }, `The last run: ${compared.at(-1)?.name}`);
}

/**
 * A table of changes. That between runs has their names as headings.
 * @param {string} table
 * @returns {import("./table.js").Looks}
 */
export function changeLooks(table) {
    const at = (/** @type {string} */ name) =>
        run.tables[table].columns.findIndex((column) => column.name === name);
    const runs = table === "changes" ? compared : [];
    const last = runs.findLast((row) => row.time_ns !== null);
    /** @param {string} heading @param {(cells: any[]) => string} show */
    const signed = (heading, show) => ({
        heading,
        show,
        kind: (/** @type {any[]} */ cells) =>
            ["better", "", "worse"][Math.sign(cells[at("change_ns")]) + 1],
    });
    return {
        name: {
            heading: "name",
            show: (cells) =>
                (cells[at("kind")] === "ledger" &&
                    rowsOf("ledger").find(({ account }) => account === cells[at("name")])
                        ?.meaning) ||
                cells[at("name")],
        },
        before_ns: { heading: shorten(runs[0]?.name ?? "before", 40) },
        after_ns: { heading: shorten(last?.name ?? "after", 40) },
        change_ns: signed("change", (cells) => showChange(cells[at("change_ns")], "ns")),
        change: signed("by", (cells) =>
            cells[at("before_ns")] === 0 && cells[at("after_ns")] > 0
                ? "new"
                : showChange(cells[at("change")], "fraction"),
        ),
    };
}
