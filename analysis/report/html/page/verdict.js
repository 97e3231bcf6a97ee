// The top of the page: the verdict, the findings and the efficiency tree.
import { barElement } from "./bar_table.js";
import { job, rowsOf, run, verdict } from "./data.js";
import { card, element, note } from "./dom.js";
import { showCount, showDuration, showPercentage, showRatio } from "./format.js";

function keyFigures() {
    /** @type {[number | null, (value: number) => string, string][]} */
    const figures = [
        [
            verdict.speedup > 1 ? verdict.speedup : null,
            showRatio,
            verdict.kind === "transfer" ? "with free communication" : "faster once fixed",
        ],
        [job.step_ns, showDuration, `a step, over ${showCount(job.steps ?? 0, "step")}`],
        [rowsOf("waiting")[0].steady_share, showPercentage, "of the time is waiting"],
        [rowsOf("efficiency")[0].parallel, showPercentage, "parallel efficiency"],
        [job.imbalance, showPercentage, "imbalance"],
        [job.duration_ns, showDuration, "recorded"],
    ];
    const tiles = figures.flatMap(([value, show, text]) =>
        value === null
            ? []
            : [element("div", {}, element("dt", {}, text), element("dd", {}, show(value)))],
    );
    return element("dl", { class: "figures" }, ...tiles.slice(0, 4));
}

/** @param {string} sentence */
function withLead(sentence) {
    const lead = /^(Cause[^:]{0,40}|Try):/.exec(sentence)?.[0] ?? "";
    return element("p", {}, lead && element("strong", {}, lead), sentence.slice(lead.length));
}

export function verdictCard() {
    const [headline, ...sentences] = String(verdict.text ?? "")
        .trim()
        .split("\n");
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
            ...sentences.map(withLead),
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

/** @param {import("./timeline.js").Timeline} timeline */
export function findingsCard(timeline) {
    const items = rowsOf("findings").map((finding) => {
        const { waiting_rank: rank, at } =
            finding.at === null
                ? (rowsOf("moments")[0] ?? {})
                : { waiting_rank: finding.rank, at: finding.at };
        const link = element(
            "a",
            { href: "#timeline" },
            finding.at === null ? "See the worst moment" : "See the worst instance",
        );
        link.addEventListener("click", (event) => {
            event.preventDefault();
            timeline.open(rank ?? null, at ?? run.from);
        });
        return element(
            "div",
            { class: "finding" },
            element(
                "strong",
                { title: "Speedup" },
                finding.speedup ? showRatio(finding.speedup) : "\u2013",
            ),
            element(
                "div",
                {},
                element("p", {}, finding.evidence),
                finding.advice && note(`Try: ${finding.advice}`),
            ),
            link,
        );
    });
    return (
        items.length > 0 && card("findings", "Things to fix", "By the speedup to gain.", ...items)
    );
}

/**
 * @param {string} table @param {string} name of a column
 * @param {number} depth in its tree @param {number} fraction
 */
function meter(table, name, depth, fraction) {
    const help = run.tables[table].columns.find((column) => column.name === name)?.help ?? "";
    return element(
        "div",
        { class: "meter", title: help },
        element("span", { style: `padding-left: ${depth * 16}px` }, name.replace("_", " ")),
        barElement([0, fraction]),
        element("span", {}, showPercentage(fraction)),
    );
}

export function efficiencyCard() {
    const tree = {
        parallel: 0,
        load_balance: 1,
        orchestration: 1,
        communication: 1,
        serialisation: 2,
        transfer: 2,
    };
    const row = rowsOf("efficiency")[0];
    const meters = Object.entries(tree)
        .filter(([name]) => row[name] !== null)
        .map(([name, depth]) => meter("efficiency", name, depth, row[name]));
    const { total_ns, blame_ns, structural_ns, unresolved_ns, startup_ns } = rowsOf("waiting")[0];
    return (
        meters.length > 0 &&
        card(
            "efficiency",
            "Efficiency",
            "Each figure is the product of those under it.",
            ...meters,
            total_ns > 0 &&
                note(
                    `All ranks wait ${showDuration(total_ns)}: ${showDuration(blame_ns)} ` +
                        `for late ranks, ` +
                        `${showDuration(structural_ns)} by the program's structure, ` +
                        `${showDuration(unresolved_ns)} within ` +
                        `the clocks' bounds and ${showDuration(startup_ns)} outside the ` +
                        `steady steps.`,
                ),
        )
    );
}
