// A short table whose cells are figures with bars.
import { clamp } from "./data.js";
import { element } from "./dom.js";

/**
 * @typedef {{text: string, detail?: string, bar?: number[], stressed?: boolean}} BarCell
 *     The bar runs between two fractions of the cell's width.
 * @typedef {{label: string, detail?: string, culprit?: boolean, cells: BarCell[]}} BarRow
 */

/** @param {string | undefined} text */
function aside(text) {
    return text && element("small", {}, ` ${text}`);
}

/** @param {number[]} ends */
export function barElement(ends) {
    const [from, to] = ends.map((share) => 100 * clamp(share || 0, 0, 1));
    return element(
        "div",
        { class: "bar" },
        element("i", { style: `margin-left: ${from}%; width: ${to - from}%` }),
    );
}

/** @param {BarCell} cell */
function barCell({ text, detail, bar, stressed }) {
    const kind = `${bar ? "with-bar" : ""} ${stressed ? "stressed" : ""}`;
    return element("td", { class: kind }, text, aside(detail), bar && barElement(bar));
}

/** @param {BarRow} row */
function barRow({ label, detail, culprit, cells }) {
    const heading = element(
        "th",
        { scope: "row", class: culprit ? "culprit" : "", title: label },
        culprit ? `${label} \u25c6` : label,
        aside(detail),
    );
    return element("tr", {}, heading, ...cells.map(barCell));
}

/** @param {string[]} headings of the labels, and then of the cells @param {BarRow[]} rows */
export function barTable(headings, rows) {
    const head = element(
        "tr",
        {},
        ...headings.map((text) => element("th", { scope: "col" }, text)),
    );
    return element(
        "div",
        { class: "rows bars" },
        element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.map(barRow))),
    );
}
