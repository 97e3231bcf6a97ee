// The timeline's toolbar.
import { groupBy, rowsOf, stepAt, stepName } from "./data.js";
import { button, element } from "./dom.js";
import { capitalised, showStamp } from "./format.js";
import { ZOOM_STEP } from "./gestures.js";
import { listRanks, ranksByHost } from "./ranks.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

/** @param {import("./data.js").Row} moment */
function momentName({ reason, focus }) {
    const step = stepAt(focus);
    if (reason === "hang" || reason === "end") return `The ${reason}`;
    return step && !(step.count > 1) ? capitalised(stepName(step)) : showStamp(focus);
}

/**
 * Enter finds one rank, and pins several.
 * @param {Timeline} timeline
 */
function rankFinder(timeline) {
    const known = new Set(ranksByHost.map((row) => row.rank));
    const input = element("input", {
        id: "find-rank",
        placeholder: "Ranks, as in 0,4-5",
        "aria-label": "Ranks to find or pin",
        size: "14",
    });
    const typed = () => {
        const ranks = listRanks(input.value.replaceAll(" ", "")).filter((rank) => known.has(rank));
        input.setCustomValidity(ranks.length ? "" : "Give the numbers of ranks on this page.");
        input.reportValidity();
        return ranks;
    };
    const pin = (/** @type {number[]} */ ranks) =>
        ranks.length && timeline.pin([...timeline.view.pinned, ...ranks]);
    input.addEventListener("input", () => input.setCustomValidity(""));
    input.addEventListener("keydown", ({ key }) => {
        const ranks = key === "Enter" ? typed() : [];
        if (ranks.length === 1) timeline.scrollTo(ranks[0]);
        else pin(ranks);
    });
    const { view } = timeline;
    const pinButton = button(
        "Pin",
        () => pin(input.value || view.chosen === null ? typed() : [view.chosen]),
        {
            title: "Put these ranks, or the chosen one, side by side at the top",
        },
    );
    return element("div", {}, input, pinButton, timeline.unpin);
}

/** @param {Timeline} timeline */
export function timelineToolbar(timeline) {
    const moments = [...groupBy(rowsOf("moments"), momentName)].map(([name, [moment]]) =>
        button(name, () => timeline.showMoment(moment), { class: "moment" }),
    );
    return element(
        "div",
        { class: "toolbar" },
        element("div", {}, element("span", { class: "note" }, "Worst:\u00a0"), ...moments),
        ranksByHost.length > 2 && rankFinder(timeline),
        element(
            "div",
            {},
            button("\u2212", () => timeline.zoom(ZOOM_STEP), { "aria-label": "Zoom out" }),
            button("+", () => timeline.zoom(1 / ZOOM_STEP), { "aria-label": "Zoom in" }),
            button("Whole run", () => timeline.zoom(Number.MAX_SAFE_INTEGER)),
        ),
        element("div", {}, ...timeline.densities),
    );
}
