// What the timeline shows: a stretch of time, some ranks and a selection.
import { clamp, run, stepAt } from "./data.js";
import { blockingGpu, withPartners } from "./events.js";
import { layOut } from "./lanes.js";

/** @typedef {import("./events.js").TraceEvent} TraceEvent */

export const AXIS_HEIGHT = 24;
const NARROWEST_VIEW = 200;

/**
 * An event with its partners, who was last among them, and who is at fault.
 * @param {TraceEvent} event
 */
function makeSelection(event) {
    const members = withPartners(event);
    const longest =
        event.operations.length > 1 ? event : members.reduce((a, b) => (b.wait > a.wait ? b : a));
    const waited = longest.wait > 0,
        arrival = longest.start + longest.wait;
    const step = waited ? stepAt(arrival) : undefined;
    return {
        event,
        members: new Set(members),
        longest,
        arrival,
        late: waited ? longest.blocker : null,
        lateGpu: waited ? blockingGpu(longest) : null,
        /** @type {number | null} */
        culprit: step?.culprit ?? null,
        /** @type {number | null} */
        culpritGpu: step?.culprit_gpu ?? null,
    };
}

export class View {
    from = run.from;
    to = Math.max(run.to, run.from + NARROWEST_VIEW);
    width = 1000;
    /** The height that the window leaves for the lanes. */
    room = 520;
    scroll = 0;
    /** @type {number | null} The rank that was last asked for, or clicked. */
    chosen = null;
    /** @type {Set<number>} */
    pinned = new Set();
    /** @type {ReturnType<typeof makeSelection> | null} */
    selection = null;
    /** @type {import("./lanes.js").Block[]} */
    blocks = [];
    /** @type {import("./lanes.js").Density} */
    density = "Every lane";

    /** The room for labels on the left. */
    get gutter() {
        return this.density === "Every lane" && this.width > 700 ? 232 : 148;
    }

    get height() {
        const last = this.blocks[this.blocks.length - 1];
        return Math.ceil(AXIS_HEIGHT + last.y + last.h);
    }

    layOut() {
        this.blocks = layOut(this);
    }

    /** @param {TraceEvent | undefined} event */
    select(event) {
        this.selection = event ? makeSelection(event) : null;
    }

    /** @param {number} time */
    xOf(time) {
        return (
            this.gutter + ((time - this.from) / (this.to - this.from)) * (this.width - this.gutter)
        );
    }

    /** @param {number} x */
    timeAt(x) {
        return this.from + ((x - this.gutter) / (this.width - this.gutter)) * (this.to - this.from);
    }

    /**
     * Kept within the run.
     * @param {number} from
     * @param {number} to
     */
    setTime(from, to) {
        const span = Math.max(NARROWEST_VIEW, Math.min(to - from, run.to - run.from));
        this.from = clamp(from, run.from, run.to - span);
        this.to = this.from + span;
    }

    /** @param {number} factor above 1 zooms out @param {number} [time] that stays in place */
    zoom(factor, time = (this.from + this.to) / 2) {
        const scale = Math.max(factor, NARROWEST_VIEW / (this.to - this.from));
        this.setTime(time - (time - this.from) * scale, time + (this.to - time) * scale);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const shift = this.timeAt(pixels) - this.timeAt(0);
        this.setTime(this.from + shift, this.to + shift);
    }

    /** @param {number} y of the canvas */
    blockAt(y) {
        const depth = y + this.scroll - AXIS_HEIGHT;
        return this.blocks.find(
            (block) => y >= AXIS_HEIGHT && depth >= block.y && depth < block.y + block.h,
        );
    }

    /**
     * The topmost event at a point of the canvas, or one a few pixels from it.
     * @param {number} x
     * @param {number} y
     */
    eventAt(x, y) {
        const depth = y + this.scroll - AXIS_HEIGHT,
            holds = (/** @type {{y: number, h: number}} */ part) =>
                depth >= part.y && depth < part.y + part.h;
        const events = x < this.gutter ? [] : (this.blockAt(y)?.lanes.find(holds)?.events ?? []);
        const within = (/** @type {number} */ slack) => {
            const from = this.timeAt(x - slack),
                to = this.timeAt(x + slack);
            return events.findLast((event) => event.end >= from && event.start <= to);
        };
        return within(0) ?? within(3);
    }
}
