// Which result tables the page lists. One that is not named here is listed too, when it has rows.
import { run } from "./data.js";
import { element } from "./dom.js";
import { capitalised, showCount } from "./format.js";
import { tableView } from "./table.js";

/** What a hang or a comparison is about; these go under the verdict. */
const LEADING_TABLES = ["stuck", "absent", "changes"];
const OPEN_TABLES = ["kernels", "operations"];
const CLOSED_TABLES = [
    "ledger",
    "ranks",
    "culprits",
    "communicators",
    "pairs",
    "waits_for",
    "steps",
    "hiccups",
    "critical_path",
    "metrics",
    "memory",
    "sensors",
    "migrations",
    "clocks",
    "settings",
    "job",
];
const SHOWN_OTHERWISE = [
    "verdict",
    "comparison",
    "warnings",
    "findings",
    "waiting",
    "efficiency",
    "bins",
    "heat",
    "moments",
];

/** @param {string} name */
function tableCard(name) {
    const table = run.tables[name];
    const words = name === "operations" ? "collectives and messages" : name.replaceAll("_", " ");
    const title = capitalised(words);
    const details = element(
        "details",
        { id: `table-${name}`, class: "card" },
        element(
            "summary",
            {},
            element("h2", {}, title),
            element(
                "span",
                { class: "note" },
                `${table.help} \u00b7 ${showCount(table.total, "row")}`,
            ),
        ),
        tableView(table, title),
    );
    details.open = !CLOSED_TABLES.includes(name);
    return details;
}

/** @param {string[]} names */
function tableCards(names) {
    return names.filter((name) => run.tables[name]?.rows.length > 0).map(tableCard);
}

export function leadingTables() {
    return tableCards(LEADING_TABLES);
}

export function otherTables() {
    const known = [...LEADING_TABLES, ...OPEN_TABLES, ...CLOSED_TABLES, ...SHOWN_OTHERWISE];
    const further = Object.keys(run.tables).filter((name) => !known.includes(name));
    return tableCards([...OPEN_TABLES, ...further, ...CLOSED_TABLES]);
}
