// Puts an event, and the selection, into words.
import { rowsOf, stepAt, stepName } from "./data.js";
import { element, note } from "./dom.js";
import { blockingGpu } from "./events.js";
import {
    capitalised,
    showCell,
    showCount,
    showDuration,
    showSize,
    showStamp,
    shorten,
} from "./format.js";
import { describeStuck } from "./hang.js";
import { namePlace, placeOf } from "./ranks.js";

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
function describeDoubtOf({ wait, unresolved }) {
    if (wait <= 0 || unresolved < wait / 10) return "";
    const part = unresolved >= wait ? "That wait" : `Of that wait, ${showDuration(unresolved)}`;
    return `${part} lies within the clocks' error bars, and is not blamed.`;
}

/** @param {TraceEvent} event */
export function describeEvent(event) {
    if (event.stuck)
        return [
            `Rank ${event.rank} is ${event.blamed ? "absent from" : "stuck in"} ${event.stuck.operation}`,
            describeStuck(event.stuck),
        ];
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
            ? `It waits ${showDuration(wait)} for ${namePlace(event.blocker, blockingGpu(event))}, then transfers ` +
              `for ${showDuration(duration - wait)}.`
            : "",
        event.estimated ? "These times are estimates: its graph was timed as a whole." : "",
        describeDoubtOf(event),
        operations.length && wait < 0 ? "This page does not know how much of it is wait." : "",
        event.type === "open" ? "It had not returned when the trace ended." : "",
        event.blamed ? "The analysis names this as the cause of the rank's delay." : "",
    ];
}

/** @param {Selection} selection */
function describeDelay({ late, lateGpu, culprit, culpritGpu, longest, arrival }) {
    if (late === null) return "";
    const who = capitalised(namePlace(late, lateGpu));
    const last = `${who} arrives last, ${showDuration(longest.wait)} after ${namePlace(longest.rank, longest.gpu)}`;
    if (longest.unresolved >= longest.wait)
        return `${who} seems to arrive last, but the clocks' error bars leave that open.`;
    if (culprit === null) return `${last}.`;
    const step = stepAt(arrival),
        part = step?.stretch || step?.count > 1 ? "stretch" : "step";
    return culprit === late && culpritGpu === lateGpu
        ? `${last}, and is this ${part}'s culprit.`
        : `${last}. This ${part}'s culprit is ${namePlace(culprit, culpritGpu)}.`;
}

/**
 * The selected rank, the longest waits, and the last to arrive.
 * @param {Selection} selection
 */
function memberTable({ event, members, late, lateGpu, culprit, culpritGpu }) {
    const isLate = (/** @type {TraceEvent} */ { rank, gpu }) =>
        Number(rank === late && gpu === lateGpu);
    const others = [...members]
        .filter((member) => member !== event)
        .sort((a, b) => isLate(a) - isLate(b) || b.wait - a.wait);
    const fewer = others.length >= LISTED_MEMBERS;
    const listed = [
        event,
        ...(fewer ? [...others.slice(0, LISTED_MEMBERS - 2), ...others.slice(-1)] : others),
    ];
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
        ...listed.map(({ rank, gpu, wait, start, end }) =>
            row(
                "td",
                [
                    placeOf(rank, gpu),
                    ...[wait, end - start - wait].map((time) =>
                        showCell(wait < 0 ? null : time, "ns"),
                    ),
                ],
                `${rank === culprit && (gpu === null || gpu === culpritGpu) ? "culprit" : ""} ${rank === event.rank && gpu === event.gpu ? "own" : ""}`,
            ),
        ),
        fewer && element("caption", {}, `and ${showCount(members.size - listed.length)} more`),
    );
}

/** @param {Selection | null} selection */
export function describeSelection(selection) {
    if (!selection)
        return [note("Click an event to read about it. A collective lights up on all its ranks.")];
    const { event, members } = selection,
        [title, ...lines] = describeEvent(event);
    const places = new Set([...members].map(({ rank, gpu }) => placeOf(rank, gpu))).size;
    const text = element(
        "div",
        {},
        element("h3", {}, title),
        element("p", {}, describeDelay(selection)),
        note(
            [
                ...lines,
                places > 1
                    ? `Lit on ${showCount(places, event.gpu === null ? "rank" : "GPU")}.`
                    : "",
            ]
                .filter(Boolean)
                .join(" "),
        ),
        event.name !== title && !event.stuck && note(shorten(event.name, 2000)),
    );
    return places > 1 && event.wait >= 0 ? [text, memberTable(selection)] : [text];
}
