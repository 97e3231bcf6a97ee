// The verdict: its words, its gains and how much of the run it rests on.
import { job, rowsOf, run, verdict } from "./data.js";
import { element, note } from "./dom.js";
import { showCount, showDuration, showGain, showInterval, showPercentage } from "./format.js";

/** @typedef {[string, string, string?]} Figure a value, its meaning and perhaps its interval */

const MOST_FIGURES = 3;

/**
 * The gain of the advised fix, and then the other way to end an excess if that gains otherwise.
 * @returns {Figure[]}
 */
function gainFigures() {
    const { kind, speedup, speedup_low, speedup_high } = verdict;
    if (speedup === null || kind === "balanced") return [];
    const gain = showGain(speedup),
        interval = showInterval(speedup_low, speedup_high);
    /** @type {Figure[]} */
    const ways = [
        [verdict.speedup_if_removed, "with the excess removed"],
        [verdict.speedup_if_shared, "with the excess shared out"],
    ].flatMap(([ratio, text]) => (ratio === null ? [] : [[showGain(ratio), text]]));
    const others = ways.filter(([ratio]) => ratio !== gain);
    const advised = others.length > 0 ? ways.find(([ratio]) => ratio === gain)?.[1] : undefined;
    return [[gain, advised ?? "faster once fixed", interval], ...others];
}

function keyFigures() {
    // A hang is no judgement of the steps before it, so it has neither a share nor an efficiency.
    const hangs = verdict.kind === "hang";
    /** @type {[number | null, (value: number) => string, string][]} */
    const measures = [
        [rowsOf("stuck")[0]?.stuck_ns ?? null, showDuration, "at a standstill"],
        [hangs ? null : job.judged_share, showPercentage, "judged, after start-up"],
        [job.step_ns, showDuration, `a step, over ${showCount(job.steps ?? 0, "step")}`],
        [hangs ? null : rowsOf("efficiency")[0].parallel, showPercentage, "parallel efficiency"],
        [job.duration_ns, showDuration, "recorded"],
    ];
    const figures = gainFigures();
    for (const [value, show, text] of measures)
        if (value !== null) figures.push([show(value), text]);
    const tiles = figures
        .slice(0, MOST_FIGURES)
        .map(([value, text, interval]) =>
            element(
                "div",
                {},
                element("dt", {}, text),
                element("dd", {}, value, interval && element("small", {}, ` (${interval})`)),
            ),
        );
    return element("dl", { class: "figures" }, ...tiles);
}

/**
 * Marks the line of code that the verdict names.
 * @param {string} text
 */
export function withPlace(text) {
    const parts = verdict.where ? text.split(verdict.where) : [text];
    return parts.flatMap((part, i) => (i ? [element("code", {}, verdict.where), part] : [part]));
}

/** @param {string} sentence */
export function withLead(sentence) {
    const lead = /^(Cause[^:]{0,40}|Try):/.exec(sentence)?.[0] ?? "";
    return element(
        "p",
        {},
        lead && element("strong", {}, lead),
        ...withPlace(sentence.slice(lead.length)),
    );
}

export function verdictCard() {
    const [headline, ...sentences] = String(verdict.text ?? "")
        .trim()
        .split("\n");
    // What follows the advice is about the recording.
    const advice = sentences.findLastIndex((sentence) => sentence.startsWith("Try:"));
    const warnings = rowsOf("warnings").map((row) => element("li", {}, row.text));
    const unlisted = run.tables.warnings.total - warnings.length;
    return element(
        "section",
        { id: "verdict", class: "card" },
        element(
            "div",
            {},
            element("p", {}, element("span", { class: `badge ${verdict.kind}` }, verdict.kind)),
            element("h1", {}, headline),
            ...sentences.map((sentence, i) =>
                advice >= 0 && i > advice && verdict.kind !== "hang"
                    ? note(sentence)
                    : withLead(sentence),
            ),
        ),
        keyFigures(),
        warnings.length > 0 &&
            element(
                "ul",
                { class: "warnings", "aria-label": "Warnings" },
                ...warnings,
                unlisted > 0 &&
                    element("li", {}, `${showCount(unlisted)} more are in the JSON report.`),
            ),
    );
}
