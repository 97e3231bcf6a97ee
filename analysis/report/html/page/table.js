// Any result table, sortable and searchable.
import { button, element, note } from "./dom.js";
import { showCell, showCount, showHeading } from "./format.js";

/** @typedef {import("./data.js").Cell} Cell */

/**
 * What some columns, by name, show in place of the usual: their heading, text and class.
 * @typedef {Record<string, {heading: string, show?: (row: Cell[]) => string,
 *     kind?: (row: Cell[]) => string}>} Looks
 */

const FIRST_ROWS = 10;
const LONG_TEXT = 40;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * Unknowns come last in either direction.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction
 */
function compareCells(a, b, direction) {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
        direction * (typeof a === "string" ? collator.compare(a, String(b)) : Number(a) - Number(b))
    );
}

/** @param {string} text @param {import("./data.js").Column} column @param {string} [kind] */
function cellElement(text, column, kind) {
    if (column.numeric) return element("td", { class: kind ? `number ${kind}` : "number" }, text);
    return element(
        "td",
        text.length > LONG_TEXT ? { class: "long", title: text, tabindex: "0" } : {},
        text,
    );
}

/** @param {import("./data.js").Table} table @param {string} title @param {Looks} looks */
export function tableView({ columns, rows, total }, title, looks = {}) {
    /** @param {Cell[]} row @param {number} i */
    const textOf = (row, i) =>
        looks[columns[i].name]?.show?.(row) ?? showCell(row[i], columns[i].unit);
    /** @param {Cell[]} row @param {number} i */
    const cellOf = (row, i) =>
        cellElement(textOf(row, i), columns[i], looks[columns[i].name]?.kind?.(row));
    const used = [...columns.keys()].filter((i) => rows.some((row) => row[i] !== null));
    const search = element("input", {
        type: "search",
        placeholder: "Search",
        "aria-label": `Search ${title}`,
    });
    const body = element("tbody"),
        status = element("span", { class: "note", role: "status" });
    let sorted = rows,
        limit = FIRST_ROWS;

    const more = button("Show more", () => {
        limit += Math.min(4 * limit, 1000);
        update();
    });
    const update = () => {
        const words = search.value.toLowerCase().split(" ").filter(Boolean);
        const found =
            words.length === 0
                ? sorted
                : sorted.filter((row) => {
                      const text = used
                          .map((i) => textOf(row, i))
                          .join(" ")
                          .toLowerCase();
                      return words.every((word) => text.includes(word));
                  });
        body.replaceChildren(
            ...found
                .slice(0, limit)
                .map((row) => element("tr", {}, ...used.map((i) => cellOf(row, i)))),
        );
        status.textContent =
            `${showCount(body.childElementCount)} of ` + `${showCount(found.length, "row")}`;
        more.hidden = found.length <= limit;
    };
    const headings = used.map((i) => {
        const heading = element("th", { scope: "col", class: columns[i].numeric ? "number" : "" });
        heading.append(
            button(
                looks[columns[i].name]?.heading ?? showHeading(columns[i]),
                () => {
                    const before = heading.ariaSort,
                        down = before ? before === "ascending" : columns[i].numeric;
                    for (const other of headings) other.ariaSort = null;
                    heading.ariaSort = down ? "descending" : "ascending";
                    sorted = [...rows].sort((a, b) => compareCells(a[i], b[i], down ? -1 : 1));
                    update();
                },
                { title: columns[i].help },
            ),
        );
        return heading;
    });

    search.addEventListener("input", update);
    update();
    return element(
        "div",
        {},
        rows.length > 1 &&
            element("div", { class: "toolbar" }, element("div", {}, search), status, more),
        element(
            "div",
            { class: "rows" },
            element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body),
        ),
        rows.length < total &&
            note(
                `This page holds ${showCount(rows.length)} of ${showCount(total)} rows; ` +
                    `--format csv gives all.`,
            ),
    );
}
