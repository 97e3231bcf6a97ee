// Where each rank stands in a hang: stuck in an operation, or absent from one.
import { rowsOf } from "./data.js";
import { showDuration } from "./format.js";
import { listRanks, nameRanks } from "./ranks.js";

/**
 * @typedef {object} Standstill
 * @property {import("./data.js").Row} stuck the operation's row
 * @property {number} start
 * @property {number} end when it was last seen
 * @property {boolean} absent
 * @property {string} text what the rank does, without a subject
 */

const doing = new Map(rowsOf("absent").map((row) => [row.rank, row.doing]));

/** @param {import("./data.js").Row} stuck @param {number} rank @param {boolean} absent */
function makeStandstill(stuck, rank, absent) {
    const text = absent
        ? `Absent from ${stuck.operation}${doing.has(rank) ? `: ${doing.get(rank)}` : ""}`
        : `Stuck in ${stuck.operation}`;
    return { stuck, start: stuck.since, end: stuck.since + stuck.stuck_ns, absent, text };
}

/**
 * By rank. One that is absent because it is stuck elsewhere counts as stuck there.
 * @type {Map<number, Standstill>}
 */
export const standstills = new Map();
for (const list of ["waiting", "absent"])
    for (const stuck of rowsOf("stuck").filter((row) => row.since !== null))
        for (const rank of listRanks(stuck[list]).filter((each) => !standstills.has(each)))
            standstills.set(rank, makeStandstill(stuck, rank, list === "absent"));

/** The operation that is the cause, if the run stands still. */
export const hang = rowsOf("stuck").find((row) => row.since !== null);

/** @param {import("./data.js").Row} stuck */
export function describeStuck({ operation, waiting, absent, stuck_ns, disagreement }) {
    const first = listRanks(absent).find((rank) => doing.has(rank));
    return [
        `${nameRanks(waiting)} stood still in ${operation} for ${showDuration(stuck_ns)}.`,
        absent && `${nameRanks(absent)} never entered it.`,
        first !== undefined && `Rank ${first} ${doing.get(first)}.`,
        disagreement,
    ]
        .filter(Boolean)
        .join(" ");
}
