// Canvases that follow their size, the screen's density and the theme.

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{x: number, y: number, w: number, h: number}} Box
 */

/** @type {Map<string, string>} */
const colours = new Map();

/** @type {(() => void)[]} */
const repaints = [];

/**
 * One of theme.css.
 * @param {string} name
 */
export function colour(name) {
    const value =
        colours.get(name) ??
        getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    colours.set(name, value);
    return value;
}

/** @param {boolean} dark */
export function setTheme(dark) {
    document.documentElement.classList.toggle("dark", dark);
    colours.clear();
    for (const repaint of repaints) repaint();
}

/**
 * Returns a function that asks for the canvas to be painted again.
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: Pen, width: number, height: number) => void} paint
 */
export function keepPainted(canvas, paint) {
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    let asked = false;
    const paintNow = () => {
        asked = false;
        const { clientWidth, clientHeight } = canvas;
        canvas.width = Math.round(clientWidth * devicePixelRatio);
        canvas.height = Math.round(clientHeight * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
        pen.textBaseline = "middle";
        if (clientWidth > 0) paint(pen, clientWidth, clientHeight);
    };
    const repaint = () => {
        if (!asked) requestAnimationFrame(paintNow);
        asked = true;
    };
    new ResizeObserver(paintNow).observe(canvas);
    repaints.push(repaint);
    return repaint;
}

/** @param {Pen} pen @param {string} name @param {Box} box @param {number} [alpha] */
export function fill(pen, name, { x, y, w, h }, alpha = 1) {
    pen.globalAlpha = alpha;
    pen.fillStyle = colour(name);
    pen.fillRect(x, y, w, h);
    pen.globalAlpha = 1;
}

/**
 * On whole pixels, so that neighbours leave no seam.
 * @param {Box} box
 * @returns {Box}
 */
export function snapped({ x, y, w, h }) {
    const left = Math.round(x),
        top = Math.round(y);
    return { x: left, y: top, w: Math.round(x + w) - left, h: Math.round(y + h) - top };
}

/**
 * Writes text, cut to `room` pixels.
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {{ink?: string, align?: CanvasTextAlign, room?: number}} style
 */
export function write(pen, text, x, y, { ink = "faint", align = "left", room = Infinity } = {}) {
    let shown = text;
    for (let length = text.length, width; (width = pen.measureText(shown).width) > room;) {
        length = Math.min(length - 1, Math.floor((length * room) / width));
        if (length < 2) return;
        shown = `${text.slice(0, length)}\u2026`;
    }
    pen.fillStyle = colour(ink);
    pen.textAlign = align;
    pen.fillText(shown, x, y + 0.5);
}

/**
 * Round values, at most about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
    const least = Math.max((high - low) / Math.max(1, count), 1e-9);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const values = [];
    for (let i = Math.ceil(low / step); i * step <= high && values.length < 100; i++)
        values.push(i * step);
    return { step, values };
}

/**
 * A grid line with its label to the left.
 * @param {Pen} pen
 * @param {Box} plot
 * @param {number} y
 * @param {string} text
 */
export function level(pen, plot, y, text) {
    fill(pen, "line", { x: plot.x, y: Math.round(y), w: plot.w, h: 1 });
    write(pen, text, plot.x - 8, y, { align: "right" });
}

/**
 * A mark below a plot.
 * @param {Pen} pen
 * @param {Box} plot
 * @param {number} x
 * @param {string} text
 */
export function tickBelow(pen, plot, x, text) {
    const half = pen.measureText(text).width / 2;
    fill(pen, "faint", { x: Math.round(x), y: plot.y + plot.h, w: 1, h: 4 }, 0.6);
    write(pen, text, Math.min(x, pen.canvas.clientWidth - half), plot.y + plot.h + 13, {
        align: "center",
    });
}
