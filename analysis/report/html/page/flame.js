// The flame graph: callers above what they call, each as wide as its time.
import { colour, fill, snapped, write } from "./canvas.js";
import { chartCanvas } from "./chart.js";
import { rowsOf, sum, verdict } from "./data.js";
import { button, card, element, hideTip, legend, note, shades } from "./dom.js";
import { flameTree, frameLabel, isMostlyOwnCode } from "./flame_tree.js";
import { showDuration, showPercentage, shorten } from "./format.js";
import { culprits } from "./ranks.js";

/**
 * @typedef {import("./flame_tree.js").Frame} Frame
 * @typedef {import("./flame_tree.js").FlameView} FlameView
 * @typedef {{frame: Frame, from: number, to: number, depth: number}} FlameBar
 *     It runs between two fractions of the width.
 */

const FLAME_ROW = 21;
const FINEST_BAR = 0.0015;
/** A difference from the peers of less than this share of all the time is paler in proportion. */
const TELLING_CHANGE = 0.1;
const FLAME_MEASURES = { host: "Host", gpu: "GPU", startup: "Start-up and end" };
const CODE_COLOURS = { own: "wait-ground", library: "compute", system: "host" };

/**
 * The bars of the frame that fills the width, below those of its callers.
 * @param {Frame} focus
 */
function flameBars(focus) {
    /** @type {FlameBar[]} */
    const bars = [];
    for (let frame = focus.caller; frame; frame = frame.caller)
        bars.unshift({ frame, from: 0, to: 1, depth: 0 });
    bars.forEach((bar, depth) => (bar.depth = depth));
    /** @param {Frame} frame @param {number} from @param {number} depth */
    const add = (frame, from, depth) => {
        if (!(frame.time / focus.time >= FINEST_BAR)) return;
        bars.push({ frame, from, to: from + frame.time / focus.time, depth });
        for (const callee of frame.callees) {
            add(callee, from, depth + 1);
            from += callee.time / focus.time;
        }
    };
    add(focus, 0, bars.length);
    return bars;
}

/** @param {import("./data.js").Row} row */
function isTheVerdicts({ function: name, file, line }) {
    const where = rowsOf("where")[0];
    const sameLine = line === null || where.line === null || line === where.line;
    return name === where.function && file === where.file && sameLine;
}

/** @param {Frame} frame @param {FlameView} view @param {number} whole time */
function frameShade({ row, time, usual }, { compared, measure }, whole) {
    if (compared) {
        // Frames of a few samples differ by chance, and stay pale. Only a large difference gets
        // the full colour, on which its own ink can be read.
        const weight = Math.min(1, Math.abs(time - usual) / (TELLING_CHANGE * whole)),
            change = (weight * (time - usual)) / Math.max(time, usual),
            name = change > 0 ? "blame" : "wait",
            strong = Math.abs(change) > 0.6;
        return { name, alpha: strong ? 1 : 0.8 * Math.abs(change), ink: strong && `on-${name}` };
    }
    const isKernel = measure === "gpu" && row.code === null && !row.function?.startsWith("[");
    const name = isKernel ? "transfer" : (Object(CODE_COLOURS)[row.code] ?? "well");
    return { name, alpha: 1, ink: name !== "well" && `on-${name}` };
}

/** @param {Frame} frame @param {Frame} root @param {FlameView} view */
function describeFrame({ row, time, usual, callees }, root, { measure, rank, compared }) {
    const own = time - sum(callees, (callee) => callee.time),
        [least, most] = [row[`${measure}_min_ns`], row[`${measure}_max_ns`]];
    const spread = rank === null && !row.joined && typeof most === "number";
    return [
        frameLabel(row),
        row.code !== "own" && row.file,
        `${showDuration(time)}, ${showPercentage(time / root.time)} of the time` +
            (callees.length && own > time / 100 ? `; ${showDuration(own)} in itself` : ""),
        compared &&
            `${showDuration(Math.abs(time - usual))} ${time < usual ? "less" : "more"}` +
                ` than its peers' ${showDuration(usual)}`,
        spread &&
            `From ${showDuration(least)} to ${showDuration(most)},` +
                ` on rank ${row[`${measure}_max_rank`]}`,
        isTheVerdicts(row) && "The verdict names this line.",
    ].filter(Boolean);
}

/**
 * @param {Frame} root @param {Frame} focus @param {FlameView} view @param {string} sought
 * @param {(frame: Frame) => void} zoom
 */
function flameCanvas(root, focus, view, sought, zoom) {
    const bars = flameBars(focus);
    return chartCanvas({
        label: "Flame graph of the call paths; Enter zooms in",
        height: FLAME_ROW * (1 + Math.max(0, ...bars.map((bar) => bar.depth))),
        columns: 1,
        paint: (pen, width) =>
            bars.map(({ frame, from, to, depth }) => {
                const y = depth * FLAME_ROW,
                    box = snapped({ x: from * width, y, w: (to - from) * width, h: FLAME_ROW - 1 });
                box.w = Math.max(1, box.w - 1);
                const named = isTheVerdicts(frame.row),
                    label = frameLabel(frame.row),
                    faded = sought !== "" && !label.toLowerCase().includes(sought);
                const { name, alpha, ink } = frameShade(frame, view, root.time);
                fill(pen, "host", box, name === "well" ? 0.5 : 1);
                if (!faded && name !== "well") fill(pen, name, box, alpha);
                const text = `${named ? "\u25c6 " : ""}${label}`,
                    time = showDuration(frame.time),
                    style = { ink: faded ? "faint" : ink || "text" },
                    middle = y + box.h / 2;
                write(pen, text, box.x + 5, middle, { ...style, room: box.w - 8 });
                if (pen.measureText(text + time).width + 28 < box.w)
                    write(pen, time, box.x + box.w - 5, middle, { ...style, align: "right" });
                pen.strokeStyle = colour("text");
                pen.lineWidth = 1.5;
                if (named) pen.strokeRect(box.x + 0.75, box.y + 0.75, box.w - 1.5, box.h - 1.5);
                return box;
            }),
        describe: (mark) => describeFrame(bars[mark].frame, root, view),
        open: (mark) => zoom(bars[mark].frame),
    });
}

/** @param {FlameView} view */
function flameLegend({ compared, measure }) {
    const entries = compared
        ? [shades("blame", "more time than its peers"), shades("wait", "less")]
        : [
              ["var(--wait-ground)", "your code"],
              ["var(--compute)", "libraries"],
              ["var(--host)", "the system, MPI and CUDA"],
          ];
    if (measure === "gpu" && !compared) entries.push(["var(--transfer)", "kernels and copies"]);
    return legend(entries);
}

/** Whose time can be shown. The first is shown at first. */
function flameSubjects() {
    const ranks = rowsOf("rank_paths").map((row) => row.rank),
        hasPeers = rowsOf("call_paths").some(
            (row) => (row.peer_host_ns ?? row.peer_gpu_ns) !== null,
        );
    const late = [...culprits].filter((rank) => ranks.includes(rank));
    return [
        ...(hasPeers && verdict.kind === "straggler" ? late : []).map((rank) => ({
            text: `Rank ${rank} against its peers`,
            rank,
            compared: true,
        })),
        { text: "All ranks: the mean", rank: null, compared: false },
        ...ranks.map((rank) => ({ text: `Rank ${rank}`, rank, compared: false })),
    ];
}

export function flameCard() {
    const paths = rowsOf("call_paths"),
        subjects = flameSubjects();
    const measures = /** @type {FlameView["measure"][]} */ (Object.keys(FLAME_MEASURES)).filter(
        (measure) => paths.some((row) => row[`${measure}_ns`] > 0),
    );
    if (measures.length === 0) return null;
    const onGpu = ["kernel", "copy"].includes(verdict.cause) && measures.includes("gpu");
    let measure = onGpu ? "gpu" : measures[0],
        brief = isMostlyOwnCode(measure);
    const whose = element(
        "select",
        { "aria-label": "Ranks" },
        ...subjects.map(({ text }) => element("option", {}, text)),
    );
    const search = element("input", { type: "search", placeholder: "Find", "aria-label": "Find" }),
        graph = element("div", { class: "flame" }),
        below = element("div", {});
    const switches = measures.map((one) =>
        button(FLAME_MEASURES[one], () => ((measure = one), show())),
    );
    const libraries = button("Inside libraries", () => ((brief = !brief), show()));
    let draw = () => {};

    function show() {
        // Start-up is kept only as a mean.
        whose.disabled = measure === "startup";
        const mean = { rank: null, compared: false },
            { rank, compared } = whose.disabled ? mean : subjects[whose.selectedIndex];
        const view = { measure, rank, compared, brief },
            root = flameTree(view);
        let focus = root;
        draw = () => {
            const hadFocus = graph.contains(document.activeElement),
                sought = search.value.trim().toLowerCase();
            const canvas = flameCanvas(root, focus, view, sought, (frame) => {
                focus = frame;
                hideTip();
                draw();
            });
            graph.replaceChildren(root.time > 0 ? canvas : note("No samples."));
            if (hadFocus) canvas.focus({ preventScroll: true });
            const hint = focus.caller
                ? `Zoomed in on ${shorten(frameLabel(focus.row), 60)}. Click a caller to go back.`
                : "Click a frame to zoom in.";
            below.replaceChildren(flameLegend(view), note(hint));
        };
        switches.forEach((one, i) => (one.ariaPressed = String(measures[i] === measure)));
        libraries.ariaPressed = String(!brief);
        draw();
    }
    whose.addEventListener("change", show);
    search.addEventListener("input", () => draw());
    show();
    return card(
        "flame",
        "Call paths",
        "Each function lies below its caller, and is as wide as its time.",
        element(
            "div",
            { class: "toolbar" },
            element("div", {}, whose, ...(switches.length > 1 ? switches : [])),
            element("div", {}, libraries, search),
        ),
        graph,
        below,
    );
}
