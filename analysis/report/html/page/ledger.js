// The ledger: where the time goes, as one stacked bar and a table that is its legend.
import { job, rowsOf, sum, verdict } from "./data.js";
import { card, element, note } from "./dom.js";
import { showDuration, showGain, showPercentage } from "./format.js";

/**
 * Each account's colour, and the pattern that tells it from others of that colour.
 * @type {Record<string, string[]>}
 */
const ACCOUNT_LOOKS = {
    compute: ["compute"],
    copies: ["copy"],
    transfer: ["transfer"],
    file_io: ["transfer", "dotted"],
    late_peer: ["wait", "hatched"],
    structural: ["wait", "ruled"],
    host_work: ["good"],
    host_launch: ["good", "barred"],
    host_sync: ["good", "dotted"],
    host_no_core: ["good", "checked"],
    queued: ["overlap", "slanted"],
    not_understood: ["host", "checked"],
};

/** As in the text report, an account is listed if it rounds to 1% or more. */
const SMALLEST_SHARE = 0.005;

/**
 * With one decimal, so that a column's figures line up.
 * @param {number} fraction
 */
function showShare(fraction) {
    return `${(100 * fraction).toFixed(1)}%`;
}

/**
 * The accounts that each kind of verdict is about.
 * @type {Record<string, RegExp>}
 */
const VERDICT_ACCOUNTS = {
    straggler: /^late_peer/,
    rotating: /^late_peer/,
    host: /^host_|^copies/,
    transfer: /^transfer/,
    structural: /^structural/,
};

const leadingAccount = rowsOf("ledger")
    .filter(({ account }) => VERDICT_ACCOUNTS[verdict.kind]?.test(account))
    .sort((a, b) => b.time_ns - a.time_ns)
    .at(0);

/** @param {import("./data.js").Row} row @param {import("./dom.js").Child} [label] */
export function accountPatch({ account }, label) {
    const [colour, pattern = ""] = ACCOUNT_LOOKS[account] ?? ["host"];
    const style = `--ground: var(--${colour}); --ink: var(--on-${colour})`;
    return element("i", { class: `patch ${pattern}`, style }, label);
}

/** @param {import("./data.js").Row[]} rows */
function ledgerBar(rows) {
    const parts = rows.map((row) => {
        const share = showShare(row.steady_share),
            part = accountPatch(row, element("span", {}, share));
        part.title = `${row.meaning}: ${share}`;
        part.style.width = `${100 * row.steady_share}%`;
        return part;
    });
    const label = parts.map((part) => part.title).join("; ");
    return element("div", { class: "stack", role: "img", "aria-label": label }, ...parts);
}

/** @param {import("./data.js").Row} row @param {boolean} withGain */
function ledgerRow(row, withGain) {
    const inBar = row.steady_share !== null;
    const figures = [
        showDuration(row.time_ns),
        inBar ? showShare(row.steady_share) : "",
        showShare(row.share),
        ...(withGain ? [row.speedup === null ? "" : showGain(row.speedup)] : []),
    ];
    return element(
        "tr",
        { class: row === leadingAccount ? "leading" : inBar ? "" : "outside" },
        element("th", { scope: "row" }, inBar && accountPatch(row), row.meaning),
        ...figures.map((text) => element("td", { class: "number" }, text)),
    );
}

/** @param {import("./data.js").Row[]} rows @param {boolean} withGain */
function ledgerTable(rows, withGain) {
    const headings = ["time", "of steady", "of run"];
    const head = element(
        "tr",
        {},
        element("th", { scope: "col" }, "account"),
        ...[...headings, ...(withGain ? ["gain"] : [])].map((text) =>
            element("th", { scope: "col", class: "number" }, text),
        ),
    );
    return element(
        "table",
        {},
        element("thead", {}, head),
        element("tbody", {}, ...rows.map((row) => ledgerRow(row, withGain))),
    );
}

export function ledgerCard() {
    const used = rowsOf("ledger").filter((row) => row.share > 0);
    const listed = used.filter((row) => Math.max(row.share, row.steady_share) >= SMALLEST_SHARE);
    if (listed.length === 0) return null;
    const steady = listed.filter((row) => row.steady_share !== null);
    const rest = sum(used, (row) => (listed.includes(row) ? 0 : row.share));
    const withGain = listed.some((row) => row.speedup !== null);
    const onGpu = rowsOf("ranks").some((rank) => rank.span_ns > 0);
    const hangs = verdict.kind === "hang" && job.steady_ns !== null;
    const remarks = [
        withGain && "A gain is the speedup from ending that account.",
        listed.some((row) => row.account === "late_peer" && row.speedup !== null) &&
            "Late ranks come first: the other gains are what remains after them.",
        rest >= 0.0001 && `Smaller accounts hold ${showPercentage(rest)} of the run.`,
    ];
    return card(
        "ledger",
        "Where the time goes",
        `${steady.length ? (hangs ? "The steps before the hang" : "The steady time") : "The run"}, on the mean ${onGpu ? "GPU" : "rank"}.`,
        steady.length > 0 && ledgerBar(steady),
        ledgerTable(listed, withGain),
        note(remarks.filter(Boolean).join(" ")),
    );
}
