// The findings and the hiccups, each with a link into the timeline.
import { findings, job, rowsOf, run, stepAt, stepName, verdict } from "./data.js";
import { card, element, note } from "./dom.js";
import {
    capitalised,
    showCount,
    showDuration,
    showGain,
    showInterval,
    showStamp,
} from "./format.js";
import { describeStuck, hang } from "./hang.js";
import { namePlace } from "./ranks.js";
import { withPlace } from "./verdict.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const LISTED_HICCUPS = 5;
const LISTED_STUCK = 4;

/** @type {Record<string, string>} */
const HICCUP_CAUSES = { kernel: ", in kernels", copy: ", in copies", host: ", on the host" };

/** @param {string} text @param {() => void} action */
function timelineLink(text, action) {
    const link = element("a", { href: "#timeline" }, text);
    link.addEventListener("click", (event) => {
        event.preventDefault();
        action();
    });
    return link;
}

/** @param {import("./data.js").Row} finding @param {Timeline} timeline */
function findingItem(finding, timeline) {
    const { waiting_rank: rank, at } =
        finding.at === null
            ? (rowsOf("moments")[0] ?? {})
            : { waiting_rank: finding.rank, at: finding.at };
    return element(
        "div",
        { class: "finding" },
        element(
            "div",
            { title: "Speedup" },
            element("strong", {}, finding.speedup ? showGain(finding.speedup) : "\u2013"),
            note(showInterval(finding.speedup_low, finding.speedup_high)),
        ),
        element(
            "div",
            {},
            element("p", {}, ...withPlace(finding.evidence ?? "")),
            finding.advice && note(`Try: ${finding.advice}`),
        ),
        timelineLink(finding.at === null ? "See the worst moment" : "See the worst instance", () =>
            timeline.open(rank ?? null, at ?? run.from),
        ),
    );
}

/** @param {import("./data.js").Row} stuck @param {Timeline} timeline */
function stuckItem(stuck, timeline) {
    return element(
        "div",
        { class: "finding" },
        element(
            "div",
            {},
            element("strong", {}, showDuration(stuck.stuck_ns)),
            note("standing still"),
        ),
        element("p", {}, describeStuck(stuck)),
        timelineLink("See the hang", () => {
            timeline.showStuck(stuck);
            timeline.bringIntoSight();
        }),
    );
}

/**
 * A job that stands still needs no advice on its speed.
 * @param {Timeline} timeline
 */
export function findingsCard(timeline) {
    if (hang) {
        const stuck = rowsOf("stuck")
            .filter((row) => row.since !== null)
            .slice(0, LISTED_STUCK);
        const title = verdict.kind === "hang" ? "The hang" : "Standing still";
        return card(
            "findings",
            title,
            "The cause first.",
            ...stuck.map((row) => stuckItem(row, timeline)),
        );
    }
    const items = findings.map((finding) => findingItem(finding, timeline));
    return (
        items.length > 0 &&
        card(
            "findings",
            "Things to fix",
            "The verdict's first, then by the speedup to gain.",
            ...items,
        )
    );
}

/** @param {import("./data.js").Row} hiccup @param {Timeline} timeline */
function hiccupItem({ step, start, rank, gpu, cause, time_ns }, timeline) {
    // A long run's page does not hold every step.
    const found = stepAt(start);
    const row =
        found && !(found.count > 1) ? found : { step, duration_ns: time_ns + (job.step_ns ?? 0) };
    return element(
        "div",
        { class: "hiccup" },
        element("strong", { title: "Late by" }, showDuration(time_ns)),
        element(
            "p",
            {},
            `${capitalised(namePlace(rank, gpu))} is late in ${stepName(row)}, from ${showStamp(start)}` +
                `${HICCUP_CAUSES[cause] ?? ""}.`,
        ),
        timelineLink(`See ${stepName(row)}`, () =>
            timeline.showWaitFor(rank, start, start + row.duration_ns),
        ),
    );
}

/** @param {Timeline} timeline */
export function hiccupsCard(timeline) {
    const hiccups = rowsOf("hiccups"),
        unlisted = hiccups.length - LISTED_HICCUPS;
    return (
        hiccups.length > 0 &&
        !hang &&
        card(
            "hiccups",
            "Hiccups",
            "One rank was far later than is usual. Which rank it was may be chance.",
            ...hiccups.slice(0, LISTED_HICCUPS).map((hiccup) => hiccupItem(hiccup, timeline)),
            unlisted > 0 && note(`The table of hiccups, below, has ${showCount(unlisted)} more.`),
        )
    );
}
