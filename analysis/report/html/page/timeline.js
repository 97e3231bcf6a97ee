// The timeline of all ranks: its controls, and the ways in which the rest of the page leads to it.
import { keepPainted } from "./canvas.js";
import { job, rowsOf, run, stepAt, stepName, sum } from "./data.js";
import { button, card, element, hideTip, legend, note } from "./dom.js";
import { carrierAt, detailWindows, featuredWindows, longestWaitFor } from "./events.js";
import { capitalised, showCount, showDuration, showStamp } from "./format.js";
import {
    ZOOM_STEP,
    gesturesHelp,
    listenToKeys,
    listenToOverview,
    listenToPointer,
} from "./gestures.js";
import { describeSelection } from "./inspector.js";
import { DENSITIES, TIMELINE_HEIGHT } from "./lanes.js";
import { paintOverview, paintTimeline } from "./paint.js";
import { ranksByHost } from "./ranks.js";
import { AXIS_HEIGHT, View } from "./view.js";

/** @typedef {import("./lanes.js").Density} Density */

const TIMELINE_LEGEND = [
    ["var(--compute)", "kernel"],
    ["var(--blame)", "the culprit's cause"],
    ["repeating-linear-gradient(135deg, var(--wait-ground) 0 3px, var(--wait) 3px 4px)", "wait"],
    ["var(--transfer)", "transfer"],
    ["var(--copy)", "copy"],
    ["var(--call)", "CUDA call"],
    ["var(--host)", "range, or waiting for the GPU"],
];

function leftOut() {
    const { kept, total } = run.detail;
    if (kept === total) return `This page holds all ${showCount(total, "event")}.`;
    const [held, featured] = [detailWindows, featuredWindows].map((windows) =>
        sum(windows, ([from, to]) => to - from),
    );
    return (
        `To stay small, this page holds ${showCount(kept)} of ${showCount(total, "event")}: ` +
        `${showDuration(held)} of ${showDuration(run.to - run.from)}, around the worst moments` +
        (featured > held ? `, and ${showDuration(featured)} of the ranks that matter there` : "") +
        ". The rest is summarised. For detail elsewhere, make the report again with --from and " +
        "--to, or --ranks."
    );
}

/** @param {import("./data.js").Row} moment */
function momentName({ reason, focus }) {
    const step = stepAt(focus);
    if (reason === "hang" || reason === "end") return `The ${reason}`;
    return step ? capitalised(stepName(step)) : showStamp(focus);
}

export class Timeline {
    view = new View();
    canvas = element("canvas");
    overview = element("canvas", {
        style: "height: 14px; margin-bottom: 6px; cursor: ew-resize",
        "aria-hidden": "true",
    });
    content = element("div", {}, this.canvas);
    scroller = element(
        "div",
        {
            class: "lanes",
            tabindex: "0",
            role: "application",
            "aria-label": "Timeline of all ranks",
        },
        this.content,
    );
    inspector = element("div", { id: "inspector", role: "status" });
    position = element("span", { id: "position", class: "note" });
    densities = Object.keys(DENSITIES).map((name) =>
        button(name, () => this.setDensity(/** @type {Density} */ (name))),
    );

    constructor() {
        const { view } = this;
        const repaints = [
            keepPainted(this.overview, (pen, width) => paintOverview(pen, view, width)),
            keepPainted(this.canvas, (pen, width, height) => {
                view.width = width;
                view.scroll = this.scroller.scrollTop;
                paintTimeline(pen, view, height);
            }),
        ];
        this.repaint = () => {
            this.position.textContent =
                `${showDuration(view.to - view.from)} from ` +
                `${showStamp(view.from, (view.to - view.from) / 1000)}`;
            for (const repaint of repaints) repaint();
        };
        this.scroller.addEventListener("scroll", this.repaint);
        listenToPointer(this);
        listenToOverview(this);
        listenToKeys(this);
        this.card = card(
            "timeline",
            "Timeline",
            rowsOf("clocks").some((clock) => clock.source === "failed")
                ? "The clocks could not be aligned: times of different ranks do not compare."
                : "All ranks on the aligned clock.",
            this.toolbar(),
            this.overview,
            this.scroller,
            legend(TIMELINE_LEGEND),
            this.inspector,
            gesturesHelp(),
            note(leftOut()),
        );
    }

    toolbar() {
        const moments = rowsOf("moments").map((moment) =>
            button(momentName(moment), () => this.goTo(moment.waiting_rank, moment.at), {
                class: "moment",
            }),
        );
        return element(
            "div",
            { class: "toolbar" },
            element(
                "div",
                {},
                element("span", { class: "note" }, "Worst moments:\u00a0"),
                ...moments,
            ),
            element(
                "div",
                {},
                this.position,
                "\u00a0",
                button("\u2212", () => this.zoom(ZOOM_STEP), { "aria-label": "Zoom out" }),
                button("+", () => this.zoom(1 / ZOOM_STEP), { "aria-label": "Zoom in" }),
                button("Whole run", () => this.zoom(Number.MAX_SAFE_INTEGER)),
            ),
            element("div", {}, ...this.densities),
        );
    }

    /** Once the card is in the page: the fullest layout that fits, at the worst moment. */
    start() {
        this.setDensity(ranksByHost.length <= 8 ? "Every lane" : "Host and GPU");
        if (this.view.density === "Every lane" && this.view.height > TIMELINE_HEIGHT)
            this.setDensity("Host and GPU");
        this.select(undefined);
        const [worst] = rowsOf("moments");
        if (worst) this.goTo(worst.waiting_rank, worst.at);
    }

    /** @param {Density} density */
    setDensity(density) {
        const { view } = this;
        view.setDensity(density);
        for (const choice of this.densities)
            choice.ariaPressed = String(choice.textContent === density);
        this.content.style.height = `${view.height}px`;
        this.canvas.style.height = `${Math.min(view.height, TIMELINE_HEIGHT)}px`;
        this.scroller.style.maxHeight = `${TIMELINE_HEIGHT + 2}px`;
        this.scrollTo(view.selection?.late ?? view.selection?.event.rank);
    }

    /** @param {number | null | undefined} rank */
    scrollTo(rank) {
        const block = this.view.blocks.find((each) => each.rank.rank === rank),
            top = this.scroller.scrollTop;
        const room = TIMELINE_HEIGHT - AXIS_HEIGHT;
        if (block && (block.y < top || block.y + block.h > top + room))
            this.scroller.scrollTop = block.y - Math.max(0, room - block.h) / 2;
        this.repaint();
    }

    /**
     * About the selection, if that is in view.
     * @param {number} factor
     * @param {number} [time]
     */
    zoom(factor, time) {
        const { selection, from, to } = this.view,
            end = selection?.event.end ?? Infinity;
        this.view.zoom(factor, time ?? (end >= from && end <= to ? end : undefined));
        this.repaint();
    }

    /** @param {import("./events.js").TraceEvent | undefined} event */
    select(event) {
        this.view.select(event);
        this.inspector.replaceChildren(...describeSelection(this.view.selection));
        this.repaint();
    }

    /**
     * Selects an event, and moves the view if it has to.
     * @param {import("./events.js").TraceEvent} event
     */
    reveal(event) {
        const { from, to } = this.view,
            half = (to - from) / 2;
        if (event.end <= from || event.start >= to)
            this.view.setTime(event.start - half, event.start + half);
        this.select(event);
        this.scrollTo(event.rank);
    }

    /**
     * Selects the operation that a rank entered at a time, with its surroundings.
     * @param {number | null} rank
     * @param {number} at
     */
    goTo(rank, at) {
        const event = rank === null ? undefined : carrierAt(rank, at),
            end = event?.end ?? at;
        const length = end - at,
            step = (event && stepAt(at)?.duration_ns) ?? job.step_ns ?? run.to - run.from;
        const margin = length ? Math.min(Math.max(length, step / 2), 10 * length) : 2 * step;
        const [first, last] = featuredWindows.find(([from, to]) => end >= from && at <= to) ?? [
            -Infinity,
            Infinity,
        ];
        this.view.setTime(
            Math.min(at, Math.max(first, at - margin)) - length / 20,
            Math.max(end, Math.min(last, end + margin)) + length / 20,
        );
        this.select(event);
        this.scrollTo(this.view.selection?.late ?? rank);
    }

    bringIntoSight() {
        hideTip();
        this.card.scrollIntoView();
        this.scroller.focus({ preventScroll: true });
    }

    /**
     * For a finding's link.
     * @param {number | null} rank
     * @param {number} at
     */
    open(rank, at) {
        this.goTo(rank, at);
        this.bringIntoSight();
    }

    /**
     * For a hiccup's link: its step, with the longest wait for the late rank selected.
     * @param {number} rank
     * @param {number} from
     * @param {number} to
     */
    showWaitFor(rank, from, to) {
        this.show(from, to, rank);
        this.select(longestWaitFor(rank, from, to));
    }

    /**
     * For a click on a chart.
     * @param {number} from
     * @param {number} to
     * @param {number | null} rank
     */
    show(from, to, rank) {
        this.view.setTime(from, to);
        this.select(undefined);
        this.scrollTo(rank);
        this.bringIntoSight();
    }
}
