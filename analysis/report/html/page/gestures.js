// The timeline's mouse, touch and keyboard.
import { describeBackdrop } from "./backdrop.js";
import { run } from "./data.js";
import { element, hideTip, note, showTip } from "./dom.js";
import { carriers } from "./events.js";
import { describeEvent } from "./inspector.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const CLICK_SLACK = 4;
const KEY_PAN = 120;
export const ZOOM_STEP = 1.6;

/** @param {Timeline} timeline */
export function listenToPointer(timeline) {
    const { canvas, view } = timeline;
    /** @type {{x: number, y: number, moved: boolean} | null} */
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
        drag = event.button === 0 ? { x: event.clientX, y: event.clientY, moved: false } : null;
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", ({ clientX: x, clientY: y, offsetX, offsetY }) => {
        const found = drag ? undefined : view.eventAt(offsetX, offsetY);
        const rank = drag ? undefined : view.blockAt(offsetY)?.rank,
            onLabel = rank && offsetX < view.gutter;
        if (onLabel)
            showTip(
                [`Click to ${view.pinned.has(rank.rank) ? "unpin" : "pin"} rank ${rank.rank}`],
                x,
                y,
            );
        else if (found) showTip(describeEvent(found), x, y);
        else showTip(rank ? describeBackdrop(rank, view.timeAt(offsetX)) : [], x, y);
        canvas.style.cursor = found || onLabel ? "pointer" : "";
        if (!drag || (!drag.moved && Math.hypot(x - drag.x, y - drag.y) < CLICK_SLACK)) return;
        view.pan(drag.x - x);
        timeline.scroller.scrollTop += drag.y - y;
        drag = { x, y, moved: true };
        timeline.repaint();
    });
    canvas.addEventListener("pointerup", (event) => {
        const block = view.blockAt(event.offsetY);
        if (drag && !drag.moved) {
            if (block && event.offsetX < view.gutter) timeline.togglePin(block.rank.rank);
            else timeline.select(view.eventAt(event.offsetX, event.offsetY));
        }
        drag = null;
    });
    canvas.addEventListener("pointercancel", () => (drag = null));
    canvas.addEventListener("pointerleave", hideTip);
    canvas.addEventListener("dblclick", (event) =>
        timeline.zoom(ZOOM_STEP ** -2, view.timeAt(event.offsetX)),
    );
    canvas.addEventListener(
        "wheel",
        (event) => {
            const { deltaX, deltaY } = event;
            if (event.ctrlKey || event.metaKey)
                view.zoom(
                    Math.exp(Math.max(-50, Math.min(50, deltaY)) / 150),
                    view.timeAt(event.offsetX),
                );
            else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
                view.pan(deltaX || deltaY);
            else return;
            event.preventDefault();
            timeline.repaint();
        },
        { passive: false },
    );
}

/** @param {Timeline} timeline */
export function listenToOverview({ overview, view, repaint }) {
    const follow = (/** @type {PointerEvent} */ event) => {
        if (event.buttons !== 1) return;
        const time = run.from + (event.offsetX / overview.clientWidth) * (run.to - run.from),
            half = (view.to - view.from) / 2;
        overview.setPointerCapture(event.pointerId);
        view.setTime(time - half, time + half);
        repaint();
    };
    overview.addEventListener("pointerdown", follow);
    overview.addEventListener("pointermove", follow);
}

/**
 * Selects the selected rank's next event, or without a selection the next from the middle of the
 * view.
 * @param {Timeline} timeline @param {import("./events.js").TraceEvent[]} events @param {1 | -1}
 * direction
 */
function selectNext(timeline, events, direction) {
    const { selection, from, to } = timeline.view,
        time = selection?.event.start ?? (from + to) / 2;
    const ahead = events.filter(
        (event) =>
            (!selection || event.rank === selection.event.rank) &&
            (event.start - time) * direction > 0,
    );
    if (ahead.length)
        timeline.reveal(ahead.reduce((a, b) => ((b.start - a.start) * direction < 0 ? b : a)));
}

/**
 * Selects the nearest event in the lane above or below.
 * @param {Timeline} timeline
 * @param {1 | -1} direction
 */
function selectAcross(timeline, direction) {
    const { selection, blocks, from, to } = timeline.view;
    const lanes = blocks.flatMap((block) => block.lanes).filter((lane) => lane.events.length > 0);
    const time = selection
        ? (Math.max(from, selection.event.start) + Math.min(to, selection.event.end)) / 2
        : (from + to) / 2;
    const lane =
        lanes[
            selection
                ? lanes.findIndex(({ events }) => events.includes(selection.event)) + direction
                : 0
        ];
    const distance = (/** @type {{start: number, end: number}} */ event) =>
        Math.max(0, event.start - time, time - event.end);
    if (lane) timeline.reveal(lane.events.reduce((a, b) => (distance(b) <= distance(a) ? b : a)));
}

/** @param {Timeline} timeline */
export function listenToKeys(timeline) {
    const { view } = timeline;
    const inLane = () =>
        view.blocks
            .flatMap((block) => block.lanes)
            .find(({ events }) => view.selection && events.includes(view.selection.event))
            ?.events ?? carriers;
    /** @type {[string[], () => void][]} */
    const keys = [
        [["w", "+", "="], () => timeline.zoom(1 / ZOOM_STEP)],
        [["s", "-"], () => timeline.zoom(ZOOM_STEP)],
        [["a"], () => view.pan(-KEY_PAN)],
        [["d"], () => view.pan(KEY_PAN)],
        [["0"], () => view.setTime(run.from, run.to)],
        [["n"], () => selectNext(timeline, carriers, 1)],
        [["p"], () => selectNext(timeline, carriers, -1)],
        [["arrowright"], () => selectNext(timeline, inLane(), 1)],
        [["arrowleft"], () => selectNext(timeline, inLane(), -1)],
        [["arrowdown"], () => selectAcross(timeline, 1)],
        [["arrowup"], () => selectAcross(timeline, -1)],
        [["escape"], () => timeline.select(undefined)],
    ];
    timeline.scroller.addEventListener("keydown", (event) => {
        const action = keys.find(([names]) => names.includes(event.key.toLowerCase()))?.[1];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
        timeline.repaint();
    });
}

export function gesturesHelp() {
    const help =
        "Drag or [A] [D] to pan. [Ctrl] + wheel or [W] [S] to zoom, [0] for the whole run. " +
        "[N] [P] for the next and previous collective, the arrow keys for any event, " +
        "[Esc] for none. A click on a rank's name pins it.";
    return note(...help.split(/[[\]]/).map((part, i) => (i % 2 ? element("kbd", {}, part) : part)));
}
