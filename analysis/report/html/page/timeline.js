// The timeline of all ranks: its controls, and the ways in which the rest of the page leads to it.
import { keepPainted } from "./canvas.js";
import { timelineToolbar } from "./controls.js";
import { describeCoverage } from "./coverage.js";
import { clamp, findings, rowsOf } from "./data.js";
import { button, card, element, hideTip, legend, note } from "./dom.js";
import { carrierAt, carriers, hangEvents, longestWaitFor } from "./events.js";
import { showDuration, showStamp } from "./format.js";
import { gesturesHelp, listenToKeys, listenToOverview, listenToPointer } from "./gestures.js";
import { framePause, frameStuck, frameWait } from "./framing.js";
import { hang } from "./hang.js";
import { PAUSE_LEGEND } from "./heat_cells.js";
import { describeSelection } from "./inspector.js";
import { DENSITIES } from "./lanes.js";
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
    ...(carriers.some((event) => event.wait < 0)
        ? [
              [
                  "linear-gradient(var(--wait-ground) 50%, var(--transfer) 0)",
                  "wait or transfer, not told apart",
              ],
          ]
        : []),
    ...PAUSE_LEGEND,
];

/** The lanes' height is what the window leaves beside the card's top and this for the inspector. */
const INSPECTOR_ROOM = 180;
const NAVIGATION_ROOM = 56;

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
    unpin = button("Unpin all", () => this.pin([]));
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
            timelineToolbar(this),
            this.overview,
            this.scroller,
            this.inspector,
            legend(TIMELINE_LEGEND),
            gesturesHelp(),
            note(describeCoverage()),
        );
        this.card.querySelector("header")?.append(this.position);
    }

    /** Once the card is in the page: the fullest layout that fits, at the worst moment. */
    start() {
        const { view } = this;
        this.fitWindow();
        addEventListener("resize", () => this.fitWindow());
        this.setDensity(ranksByHost.length <= 8 ? "Every lane" : "Host and GPU");
        if (view.height > view.room) this.setDensity("Host and GPU");
        this.select(undefined);
        const moments = rowsOf("moments"),
            worst = moments.find(({ at }) => !hang && at === findings[0]?.at) ?? moments[0];
        if (worst) this.showMoment(worst);
    }

    fitWindow() {
        const above =
            this.scroller.getBoundingClientRect().top - this.card.getBoundingClientRect().top;
        this.view.room = Math.round(
            clamp(innerHeight - NAVIGATION_ROOM - above - INSPECTOR_ROOM, 200, 720),
        );
        this.layOut();
    }

    layOut() {
        const { view } = this;
        view.layOut();
        this.content.style.height = `${view.height}px`;
        this.canvas.style.height = `${Math.min(view.height, view.room)}px`;
        this.scroller.style.maxHeight = `${view.room + 2}px`;
        this.unpin.hidden = view.pinned.size === 0;
        this.repaint();
    }

    /**
     * The chosen rank stays in view, or if it had been scrolled away, the rank in the middle.
     * @param {Density} density
     */
    setDensity(density) {
        const { view } = this,
            top = (view.scroll = this.scroller.scrollTop);
        const block = view.blocks.find((each) => each.rank.rank === view.chosen);
        const seen = block && block.y + block.h > top && block.y < top + view.room - AXIS_HEIGHT;
        const kept = seen ? block : top > 0 ? view.blockAt(view.room / 2) : undefined;
        view.density = density;
        for (const choice of this.densities)
            choice.ariaPressed = String(choice.textContent === density);
        this.layOut();
        this.keepInView(kept?.rank.rank);
    }

    /** @param {number | null | undefined} rank */
    keepInView(rank) {
        const block = this.view.blocks.find((each) => each.rank.rank === rank),
            top = this.scroller.scrollTop;
        const room = this.view.room - AXIS_HEIGHT;
        if (block && (block.y < top || block.y + block.h > top + room))
            this.scroller.scrollTop = block.y - Math.max(0, room - block.h) / 2;
        this.repaint();
    }

    /**
     * Chooses a rank.
     * @param {number | null | undefined} rank
     */
    scrollTo(rank) {
        this.view.chosen = rank ?? this.view.chosen;
        if (this.view.density === "All ranks") this.layOut();
        this.keepInView(rank);
    }

    /** @param {number[]} ranks all that are to be pinned */
    pin(ranks) {
        this.view.pinned = new Set(ranks);
        this.layOut();
        if (ranks.length) this.scroller.scrollTop = 0;
        this.scrollTo(ranks.at(-1) ?? this.view.chosen);
    }

    /** @param {number} rank */
    togglePin(rank) {
        const { pinned } = this.view;
        this.pin(
            pinned.has(rank) ? [...pinned].filter((each) => each !== rank) : [...pinned, rank],
        );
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
        this.view.chosen = event?.rank ?? this.view.chosen;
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
        const event = rank === null ? undefined : carrierAt(rank, at);
        const paused =
            rank !== null && findings.some((row) => row.kind === "host" && row.at === at);
        this.view.setTime(...(paused ? framePause(event, rank, at) : frameWait(event, at)));
        this.select(event);
        this.scrollTo(this.view.selection?.late ?? rank);
    }

    /**
     * With a rank that is absent from it selected.
     * @param {import("./data.js").Row} stuck
     */
    showStuck(stuck) {
        const parts = hangEvents.filter((event) => event.stuck === stuck),
            event = parts.find(({ type }) => type === "absent") ?? parts.at(0);
        this.view.setTime(...frameStuck(stuck));
        this.select(event);
        this.scrollTo(event?.rank);
    }

    /** @param {import("./data.js").Row} moment */
    showMoment({ reason, waiting_rank, at }) {
        if (reason === "hang" && hang) this.showStuck(hang);
        else this.goTo(waiting_rank, at);
    }

    /** As a step in the browser's history, so that Back returns to where the reader was. */
    bringIntoSight() {
        hideTip();
        history.pushState(null, "", "#timeline");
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
