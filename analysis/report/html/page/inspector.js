// Puts an event, and the selection, into words.
import { rowsOf, stepAt, stepName } from "./data.js";
import { element, note } from "./dom.js";
import { showCount, showDuration, showSize, showStamp, shorten } from "./format.js";

/**
 * @typedef {import("./events.js").TraceEvent} TraceEvent
 * @typedef {NonNullable<import("./view.js").View["selection"]>} Selection
 */

const LISTED_MEMBERS = 4;

/** @param {import("./events.js").Operation} operation */
function describeOperation({ kind, size, communicator }) {
    const members =
        kind !== "Send" &&
        kind !== "Recv" &&
        rowsOf("communicators").find((row) => row.id === communicator)?.ranks;
    return (
        `${kind}${size > 0 ? ` of ${showSize(size)}` : ""}` +
        `${members ? `, ranks ${shorten(members, 40)}` : ""}`
    );
}

/** @param {TraceEvent} event */
function describeAmount({ type, amount }) {
    if (amount < 0 || (type === "mpi" && amount === 1)) return "";
    if (type === "copy") return `, ${showSize(amount)}`;
    return `, ${showCount(amount, type === "mpi" ? "call" : "block")}`;
}

/** @param {TraceEvent} event */
export function describeEvent(event) {
    const { operations, wait, lag } = event,
        duration = event.end - event.start,
        step = stepAt(event.start);
    const more = operations.length > 1 ? `, and ${showCount(operations.length - 1)} more` : "";
    return [
        operations.length ? describeOperation(operations[0]) + more : event.label,
        `Rank ${event.rank}, ${event.track}: ${showDuration(duration)} from ` +
            `${showStamp(event.start, 1e3)}` +
            `${step ? ` in ${stepName(step)}` : ""}${describeAmount(event)}` +
            `${lag >= 0 ? `, ${showDuration(lag)} after its launch` : ""}.`,
        wait > 0
            ? `It waits ${showDuration(wait)} for rank ${event.blocker}, then transfers ` +
              `for ${showDuration(duration - wait)}.`
            : "",
        operations.length && wait < 0 ? "Its wait is not known." : "",
        event.type === "open" ? "It had not returned when the trace ended." : "",
        event.blamed ? "The analysis names this as the cause of the rank's delay." : "",
    ];
}

/** @param {Selection} selection */
function describeDelay({ late, culprit, longest, arrival }) {
    if (late === null) return "";
    const last =
        `Rank ${late} arrives last, ${showDuration(longest.wait)} after rank ` + `${longest.rank}`;
    if (culprit === null) return `${last}.`;
    const part = stepAt(arrival)?.stretch ? "stretch" : "step";
    return culprit === late
        ? `${last}, and is this ${part}'s culprit.`
        : `${last}. This ${part}'s culprit is rank ${culprit}.`;
}

/**
 * The longest waits, and the last to arrive.
 * @param {Selection} selection
 */
function memberTable({ members, late, culprit }) {
    const sorted = [...members].sort(
        (a, b) => Number(a.rank === late) - Number(b.rank === late) || b.wait - a.wait,
    );
    const listed =
        sorted.length > LISTED_MEMBERS
            ? [...sorted.slice(0, LISTED_MEMBERS - 1), ...sorted.slice(-1)]
            : sorted;
    /** @param {"th" | "td"} tag @param {string[]} texts */
    const row = (tag, texts, kind = "") =>
        element(
            "tr",
            { class: kind },
            ...texts.map((text) => element(tag, { class: "number" }, text)),
        );
    return element(
        "table",
        {},
        row("th", ["rank", "wait", "transfer"]),
        ...listed.map(({ rank, wait, start, end }) =>
            row(
                "td",
                [String(rank), ...[wait, end - start - wait].map(showDuration)],
                rank === culprit ? "culprit" : "",
            ),
        ),
    );
}

/** @param {Selection | null} selection */
export function describeSelection(selection) {
    if (!selection)
        return [note("Click an event to read about it. A collective lights up on all its ranks.")];
    const { event, members } = selection,
        [title, ...lines] = describeEvent(event);
    const ranks = new Set([...members].map((member) => member.rank)).size;
    const text = element(
        "div",
        {},
        element("h3", {}, title),
        element("p", {}, describeDelay(selection)),
        note(
            [...lines, ranks > 1 ? `Lit on ${showCount(ranks, "rank")}.` : ""]
                .filter(Boolean)
                .join(" "),
        ),
        event.name !== title && note(shorten(event.name, 2000)),
    );
    return ranks > 1 && event.wait >= 0 ? [text, memberTable(selection)] : [text];
}
