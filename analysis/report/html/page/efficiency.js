// The efficiency tree, and where the waiting comes from.
import { barElement } from "./bar_table.js";
import { rowsOf, run } from "./data.js";
import { card, element, note } from "./dom.js";
import { showDuration, showPercentage } from "./format.js";
import { hang } from "./hang.js";

/**
 * @param {string} table @param {string} name of a column
 * @param {number} depth in its tree @param {number} fraction
 */
function meter(table, name, depth, fraction) {
    const help = run.tables[table].columns.find((column) => column.name === name)?.help ?? "";
    return element(
        "div",
        { class: "meter", title: help },
        element("span", { style: `padding-left: ${depth * 16}px` }, name.replace("_", " ")),
        barElement([0, fraction]),
        element("span", {}, showPercentage(fraction)),
    );
}

export function efficiencyCard() {
    const tree = {
        parallel: 0,
        load_balance: 1,
        orchestration: 1,
        communication: 1,
        serialisation: 2,
        transfer: 2,
    };
    const row = rowsOf("efficiency")[0];
    const meters = Object.entries(tree)
        .filter(([name]) => row[name] !== null)
        .map(([name, depth]) => meter("efficiency", name, depth, row[name]));
    const { total_ns, blame_ns, structural_ns, unresolved_ns, startup_ns } = rowsOf("waiting")[0];
    const waits = [
        [blame_ns, "for late ranks"],
        [structural_ns, "by the program's structure"],
        [unresolved_ns, "that the clocks leave open"],
        [startup_ns, "outside the steady steps"],
    ].flatMap(([time, text]) => (time > 0 ? `${showDuration(time)} ${text}` : []));
    return (
        meters.length > 0 &&
        card(
            "efficiency",
            "Efficiency",
            `Each figure is the product of those under it${hang ? ", before the hang" : ""}.`,
            ...meters,
            total_ns > 0 && note(`All ranks wait ${showDuration(total_ns)}: ${waits.join(", ")}.`),
        )
    );
}
