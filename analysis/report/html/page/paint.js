// Draws the timeline.
import { paintBackdrop } from "./backdrop.js";
import { colour, fill, ticks, write } from "./canvas.js";
import { detailWindows, featuredWindows } from "./coverage.js";
import { rowsOf, run } from "./data.js";
import { showStamp } from "./format.js";
import { culprits, hosts, isNamed, namePlace, roomForLabels } from "./ranks.js";
import { AXIS_HEIGHT } from "./view.js";

/**
 * @typedef {import("./canvas.js").Pen} Pen
 * @typedef {import("./events.js").TraceEvent} TraceEvent
 * @typedef {import("./lanes.js").Block} Block
 * @typedef {import("./view.js").View} View
 * @typedef {{pen: Pen, view: View, height: number, top: number, hatching: CanvasPattern | string}}
 * Frame
 */

/** @type {Record<string, string>} */
const EVENT_COLOURS = {
    range: "host",
    call: "call",
    sync: "host",
    open: "wait-ground",
    stuck: "wait-ground",
    mpi: "transfer",
    nccl: "transfer",
    kernel: "compute",
    copy: "copy",
};
const DIMMED = 0.45;

/**
 * Wait differs from transfer in texture too.
 * @param {Pen} pen
 */
function makeHatching(pen) {
    const tile = /** @type {Pen} */ (
        Object.assign(document.createElement("canvas"), { width: 6, height: 6 }).getContext("2d")
    );
    fill(tile, "wait-ground", { x: 0, y: 0, w: 6, h: 6 });
    for (let i = 0; i < 6; i++) fill(tile, "wait", { x: i, y: 5 - i, w: 1, h: 1 }, 0.75);
    return pen.createPattern(tile.canvas, "repeat") ?? colour("wait");
}

/** @param {TraceEvent} event */
function captionOf({ type, label, operations }) {
    if (type === "open") return `${label} never returns`;
    return type === "nccl" && operations.length === 1 ? operations[0].kind : label;
}

/** @param {Frame} frame @param {TraceEvent} event @param {number} y @param {number} h */
function paintEvent({ pen, view, hatching }, event, y, h) {
    const edge = (/** @type {number} */ time) =>
        Math.max(view.gutter - 3, Math.min(view.width + 3, view.xOf(time)));
    const x = edge(event.start),
        w = Math.max(1, edge(event.end) - x - (edge(event.end) - x > 4 ? 1 : 0));
    const ground = event.blamed ? "blame" : EVENT_COLOURS[event.type];
    const lit = view.selection?.members.has(event),
        others = (view.selection?.members.size ?? 0) > 1;
    const dimmed = others && !lit && !event.blamed;
    const wait = ground === "wait-ground" ? event.end - event.start : event.wait;
    const waiting = wait > 0 ? Math.min(w, edge(event.start + wait) - x) : 0;
    pen.globalAlpha = dimmed ? DIMMED : 1;
    pen.fillStyle = colour(ground);
    pen.fillRect(x + waiting, y, w - waiting, h);
    if (event.operations.length > 0 && event.wait < 0) {
        pen.fillStyle = colour("wait-ground");
        pen.fillRect(x, y, w, h / 2);
    }
    if (waiting > 0) {
        pen.fillStyle = h > 4 ? hatching : colour("wait");
        pen.fillRect(x, y, waiting, h);
    }
    if (w > 30 && h >= 12) {
        pen.globalAlpha = dimmed ? 0.85 : 1;
        write(pen, captionOf(event), Math.max(x, view.gutter) + 4, y + h / 2, {
            ink:
                event.type === "sync" && !event.blamed ? "faint" : dimmed ? "text" : `on-${ground}`,
            room: w - 10,
        });
    }
    pen.globalAlpha = 1;
    if (lit && h > 4) {
        pen.strokeStyle = colour("text");
        pen.lineWidth = 1.5;
        pen.strokeRect(x, y, w, h);
    }
}

/**
 * Of events that share a pixel only the first is drawn.
 * @param {Frame} frame
 * @param {import("./lanes.js").Lane} lane
 */
function paintLane(frame, lane) {
    const { view } = frame,
        y = Math.floor(frame.top + lane.y),
        h = lane.h > 4 ? Math.floor(lane.h - 1) : Math.ceil(lane.h);
    let lastPixel = -1,
        ncclUntil = 0,
        behind = 0;
    for (const event of lane.events) {
        if (event.end < view.from || event.start > view.to) continue;
        const pixel = Math.floor(view.xOf(event.end));
        if (pixel === lastPixel && view.xOf(event.start) >= pixel) continue;
        lastPixel = pixel;
        for (
            ;
            lane.shared &&
            event.type === "kernel" &&
            lane.events[behind].type === "nccl" &&
            lane.events[behind].start < event.end;
            behind++
        )
            ncclUntil = Math.max(ncclUntil, lane.events[behind].end);
        paintEvent(
            frame,
            event,
            y,
            event.type === "kernel" && ncclUntil > event.start ? h * 0.6 : h,
        );
    }
    for (const event of view.selection ? lane.events : [])
        if (view.selection?.members.has(event)) paintEvent(frame, event, y, h);
}

/**
 * A line where the wait ends. The rank that ends it gets a flag, and a bar as long as it is late.
 * @param {Frame} frame
 */
function paintArrival({ pen, view, height, top }) {
    if (!view.selection || view.selection.late === null) return;
    const { arrival, late, lateGpu, culprit, longest } = view.selection,
        x = Math.round(view.xOf(arrival));
    fill(pen, "text", { x, y: AXIS_HEIGHT, w: 1, h: height }, 0.8);
    const block = view.blocks.find(({ rank }) => rank.rank === late);
    if (!block || x < view.gutter || x > view.width) return;
    const from = Math.max(0, view.xOf(longest.start));
    fill(pen, late === culprit ? "blame" : "text", {
        x: from,
        y: top + block.y + block.h - 2,
        w: x - from,
        h: 2,
    });

    const text = `${namePlace(late, lateGpu)} ${longest.unresolved >= longest.wait ? "seems" : "arrives"} last`,
        w = pen.measureText(text).width + 12,
        h = 17,
        below = top + block.y + block.h;
    // Beside its lanes, so that it hides none of the late rank's events.
    const box = {
        x: x + w < view.width ? x : x - w,
        y: below + h <= height ? below : top + block.y - h,
        w,
        h,
    };
    fill(pen, "text", box);
    write(pen, text, box.x + 6, box.y + box.h / 2, { ink: "card" });
}

/**
 * Of the run, or of the selection's step.
 * @param {View} view
 * @param {Block} block
 */
function isCulprit(view, { rank }) {
    return culprits.has(rank.rank) || rank.rank === view.selection?.culprit;
}

/** @param {Frame} frame @param {Block[]} blocks */
function paintGutter({ pen, view, height, top }, blocks) {
    fill(pen, "card", { x: 0, y: 0, w: view.gutter, h: height });
    const middle = (/** @type {Block} */ block) => top + block.y + Math.min(block.h / 2, 12);
    const legible = blocks.filter(
        (block) => middle(block) > AXIS_HEIGHT + 5 && middle(block) < height - 5,
    );
    const marked = (/** @type {Block} */ { rank }) =>
        view.pinned.has(rank.rank) || rank.rank === view.chosen;
    const preferred = (/** @type {Block} */ block) => isCulprit(view, block) || marked(block);
    for (const { y, h, rank } of blocks.filter(marked))
        fill(
            pen,
            "accent",
            { x: 0, y: top + y, w: view.gutter, h },
            rank.rank === view.chosen ? 0.18 : 0.07,
        );
    for (const block of roomForLabels(legible, preferred, middle, 14)) {
        const y = middle(block),
            guilty = isCulprit(view, block);
        if (guilty) fill(pen, "blame", { x: 0, y: top + block.y, w: 3, h: Math.max(3, block.h) });
        write(pen, `Rank ${block.rank.rank}${guilty ? " \u25c6" : ""}`, 10, y, {
            ink: guilty ? "blame" : "text",
        });
        const beneath = [guilty ? "culprit" : "", hosts.size > 1 ? block.rank.host : ""]
            .filter(Boolean)
            .join(", ");
        if (block.h >= 34)
            write(pen, beneath, 10, y + 14, { ink: guilty ? "blame" : "faint", room: 96 });
        else if (block.h < 26 && hosts.size > 1)
            write(pen, block.rank.host ?? "", 86, y, { room: view.gutter - 90 });
        for (const lane of block.h >= 26 ? block.lanes : [])
            if (lane.h >= 12)
                write(pen, lane.label, view.gutter - 8, top + lane.y + lane.h / 2, {
                    ...(typeof lane.events[0]?.gpu === "number" &&
                        isNamed(lane.events[0]) && { ink: "blame" }),
                    align: "right",
                    room: view.gutter - 108,
                });
    }
    for (const block of blocks)
        if (block.h >= 14 && block.lanes[0]?.y !== block.y)
            fill(pen, "line", { x: 0, y: top + block.y, w: view.width, h: 1 });
    const lastPinned = view.blocks[view.pinned.size - 1];
    if (lastPinned)
        fill(pen, "accent", {
            x: 0,
            y: top + lastPinned.y + lastPinned.h - 1,
            w: view.width,
            h: 2,
        });
    fill(pen, "line", { x: view.gutter - 1, y: 0, w: 1, h: height });
}

/** @param {Frame} frame */
function paintAxis({ pen, view }) {
    fill(pen, "card", { x: 0, y: 0, w: view.width, h: AXIS_HEIGHT });
    fill(pen, "line", { x: 0, y: AXIS_HEIGHT, w: view.width, h: 1 });
    const { step, values } = ticks(view.from, view.to, (view.width - view.gutter) / 100);
    for (const time of values) {
        fill(pen, "faint", { x: Math.round(view.xOf(time)), y: AXIS_HEIGHT - 8, w: 1, h: 8 }, 0.6);
        const text = showStamp(time, step),
            x = view.xOf(time) + 4;
        if (x + pen.measureText(text).width < view.width) write(pen, text, x, AXIS_HEIGHT / 2);
    }
}

/** @param {Pen} pen @param {View} view @param {number} height */
export function paintTimeline(pen, view, height) {
    const frame = {
        pen,
        view,
        height,
        top: AXIS_HEIGHT - view.scroll,
        hatching: makeHatching(pen),
    };
    const inSight = view.blocks.filter(
        (block) => frame.top + block.y + block.h > AXIS_HEIGHT && frame.top + block.y < height,
    );
    // Where ranks share a row of pixels one stands for all, and a culprit is drawn over it.
    const blocks = [
        ...inSight.filter((block) => Math.floor(block.y + block.h) > Math.floor(block.y)),
        ...inSight.filter((block) => block.h < 1 && isCulprit(view, block)),
    ];
    paintBackdrop(frame, blocks);
    for (const step of rowsOf("steps"))
        if (view.xOf(step.start + step.duration_ns) - view.xOf(step.start) > 24)
            fill(pen, "line", { x: Math.round(view.xOf(step.start)), y: 0, w: 1, h: height });
    for (const block of blocks) for (const lane of block.lanes) paintLane(frame, lane);
    paintArrival(frame);
    paintGutter(frame, blocks);
    paintAxis(frame);
}

/**
 * The whole run as a strip: where there is detail, and where the view is.
 * @param {Pen} pen
 * @param {View} view
 * @param {number} width
 */
export function paintOverview(pen, view, width) {
    /** @param {number} from @param {number} to */
    const box = (from, to) => {
        const scale = width / (run.to - run.from || 1),
            w = Math.max(3, (to - from) * scale);
        return { x: Math.min(width - w, (from - run.from) * scale), y: 4, w, h: 6 };
    };
    fill(pen, "host", box(run.from, run.to));
    for (const [from, to] of featuredWindows) fill(pen, "compute", box(from, to), 0.4);
    for (const [from, to] of detailWindows) fill(pen, "compute", box(from, to));
    fill(pen, "accent", { ...box(view.from, view.to), y: 1, h: 12 }, 0.7);
}
