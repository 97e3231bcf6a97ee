// Which result tables the page lists. One that is not named here is listed too, when it has rows.
import { changeLooks, isScaling } from "./comparison.js";
import { run } from "./data.js";
import { element } from "./dom.js";
import { capitalised, showCount } from "./format.js";
import { tableView } from "./table.js";

const OPEN_TABLES = ["stuck", "absent", "stacks", "kernels", "operations"];
const CLOSED_TABLES = [
    "runs",
    "ledger",
    "ranks",
    "culprits",
    "slowdowns",
    "operation_kinds",
    "mpi",
    "mpi_sites",
    "communicators",
    "pairs",
    "links",
    "ports",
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
    "changes",
    "slowdown_changes",
    "pace",
    "warnings",
    "findings",
    "waiting",
    "efficiency",
    "bins",
    "heat",
    "moments",
    "where",
    "call_paths",
    "rank_paths",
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
        tableView(table, title, name.endsWith("changes") ? changeLooks(name) : {}),
    );
    details.open = !CLOSED_TABLES.includes(name) && !(name === "changes" && isScaling);
    return details;
}

/** @param {string[]} names */
function tableCards(names) {
    return names.filter((name) => run.tables[name]?.rows.length > 0).map(tableCard);
}

export function changesTable() {
    return tableCards(["changes"]).at(0);
}

export function slowdownTable() {
    return tableCards(["slowdown_changes"]).at(0);
}

export function otherTables() {
    const known = [...OPEN_TABLES, ...CLOSED_TABLES, ...SHOWN_OTHERWISE];
    const further = Object.keys(run.tables).filter((name) => !known.includes(name));
    return tableCards([...OPEN_TABLES, ...further, ...CLOSED_TABLES]);
}
