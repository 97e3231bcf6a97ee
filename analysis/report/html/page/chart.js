// A chart whose marks can be pointed at, or walked with the arrow keys.
import { keepPainted, colour } from "./canvas.js";
import { clamp } from "./data.js";
import { element, hideTip, showTip } from "./dom.js";

/**
 * @typedef {import("./canvas.js").Box} Box
 *
 * @typedef {object} Chart
 * @property {string} label for those who cannot see it
 * @property {number} height
 * @property {number} columns marks in a row, for the up and down keys
 * @property {(pen: import("./canvas.js").Pen, width: number) => Box[]} paint returns the marks
 * @property {(mark: number) => string[]} describe
 * @property {(mark: number) => void} [open] on a click or Enter
 */

const POINTING_SLACK = 12;

/** @param {Box[]} marks @param {number} x @param {number} y */
function nearestMark(marks, x, y) {
    let found = -1,
        least = POINTING_SLACK;
    marks.forEach((box, i) => {
        const distance = Math.max(box.x - x, x - box.x - box.w, box.y - y, y - box.y - box.h);
        if (distance < least) [found, least] = [i, distance];
    });
    return found;
}

/** @param {Chart} chart */
export function chartCanvas({ label, height, columns, paint, describe, open }) {
    const canvas = element("canvas", {
        tabindex: "0",
        role: "application",
        "aria-label": `${label}. The arrow keys read out its values.`,
        style: `height: ${height}px; cursor: ${open ? "pointer" : "default"}`,
    });
    /** @type {Box[]} */
    let marks = [];
    let current = -1;
    const repaint = keepPainted(canvas, (pen, width) => {
        marks = paint(pen, width);
        const box = marks[current];
        pen.strokeStyle = colour("text");
        pen.lineWidth = 2;
        if (box) pen.strokeRect(box.x, box.y, box.w, box.h);
    });

    canvas.addEventListener("pointermove", (event) => {
        const mark = nearestMark(marks, event.offsetX, event.offsetY);
        showTip(mark < 0 ? [] : describe(mark), event.clientX, event.clientY);
    });
    canvas.addEventListener("click", (event) => {
        const mark = nearestMark(marks, event.offsetX, event.offsetY);
        if (mark >= 0) open?.(mark);
    });
    canvas.addEventListener("keydown", (event) => {
        /** @type {Record<string, number>} */
        const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
        if (event.key === "Enter" && current >= 0) open?.(current);
        if (!(event.key in moves) || event.altKey || marks.length === 0) return;
        event.preventDefault();
        current = current < 0 ? 0 : clamp(current + moves[event.key], 0, marks.length - 1);
        const box = marks[current],
            { left, top } = canvas.getBoundingClientRect();
        showTip(describe(current), left + box.x + box.w / 2, top + box.y + box.h / 2);
        repaint();
    });
    canvas.addEventListener("pointerleave", hideTip);
    canvas.addEventListener("blur", () => {
        current = -1;
        hideTip();
        repaint();
    });
    return canvas;
}
