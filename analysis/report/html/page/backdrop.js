// What the timeline draws behind the events: the heat map where the page has none, and pauses.
import { fill, snapped, write } from "./canvas.js";
import { detailWindows, featuredWindows, holdsAll, holdsEvents } from "./coverage.js";
import { run } from "./data.js";
import { bins, describeHeat, heatOf, paintHeat, paintPause } from "./heat_cells.js";
import { AXIS_HEIGHT } from "./view.js";

/** @typedef {import("./lanes.js").Block} Block */

/**
 * The stretches of the view for which the page lacks some ranks' events.
 * @param {import("./view.js").View} view
 */
function gapsIn(view) {
    const edges = [run.from, ...detailWindows.flat(), run.to];
    return edges
        .flatMap((edge, i) =>
            i % 2 ? [] : [[Math.max(edge, view.from), Math.min(edges[i + 1], view.to)]],
        )
        .filter(([from, to]) => to > from && !holdsAll);
}

/** @param {number} rank */
function pausesOf(rank) {
    const ends = run.detail.ranks[rank]?.pauses ?? [];
    return ends.flatMap((start, i) => (i % 2 ? [] : [[start, ends[i + 1]]]));
}

/** @param {import("./paint.js").Frame} frame @param {Block[]} blocks */
export function paintBackdrop({ pen, view, height, top }, blocks) {
    /** @param {{y: number, h: number}} block @param {number} from @param {number} to */
    const box = ({ y, h }, from, to) => {
        const x = view.xOf(Math.max(from, view.from)),
            w = Math.max(0, view.xOf(Math.min(to, view.to)) - x);
        return snapped({ x, y: top + y, w, h: Math.max(1, h) });
    };
    for (const [from, to] of gapsIn(view)) {
        const { x, w } = box(blocks[0], from, to);
        fill(pen, "well", { x, y: AXIS_HEIGHT, w, h: height });
        bins.forEach(({ start, duration_ns }, i) => {
            const [first, last] = [Math.max(from, start), Math.min(to, start + duration_ns)];
            for (const block of last > first ? blocks : []) {
                const heat = heatOf.get(block.rank.rank);
                if (heat) paintHeat(pen, box(block, first, last), heat, i, 0.6);
            }
        });
        fill(pen, "well", { x, y: AXIS_HEIGHT, w, h: 16 }, 0.9);
        if (w > 80) write(pen, "summary only", x + w / 2, AXIS_HEIGHT + 8, { align: "center" });
    }
    for (const block of blocks) {
        const { rank } = block.rank;
        for (const [from, to] of run.detail.ranks[rank]?.featured ? featuredWindows : [])
            fill(pen, "card", box(block, from, to));
        for (const [from, to] of pausesOf(rank)) {
            const pause = box(block, from, to),
                middle = pause.x + pause.w / 2;
            paintPause(pen, pause);
            if (pause.w > 80 && pause.h >= 24)
                write(pen, "not recorded", middle, pause.y + pause.h / 2 - 7, { align: "center" });
        }
    }
}

/**
 * A tip for a point without an event; none where the rank simply does nothing.
 * @param {import("./data.js").Row} row of the rank @param {number} time
 */
export function describeBackdrop(row, time) {
    const { rank } = row,
        heat = heatOf.get(rank);
    if (pausesOf(rank).some(([from, to]) => time >= from && time < to))
        return [`Rank ${rank}`, "Not recorded"];
    if (holdsEvents(rank, time, time)) return [];
    const bin = bins.findLastIndex(({ start }) => start <= time);
    const summary = heat && bin >= 0 ? describeHeat([row], heat, bin) : [];
    return [`Rank ${rank}`, ...summary, "This page has no events here"];
}
