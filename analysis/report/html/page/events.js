// The timeline's events, from the flat lists that detail.c writes.
import { groupBy, rowsOf, run, verdict } from "./data.js";
import { standstills } from "./hang.js";
import { gpuOfTrack, withSeveralGpus } from "./ranks.js";

/**
 * @typedef {{match: number, kind: string, size: number, communicator: number}} Operation
 *
 * @typedef {object} TraceEvent
 * @property {number} rank
 * @property {number | null} gpu where its rank has several
 * @property {string} track the name of its thread or stream
 * @property {string} type one of EVENT_TYPES, or in a hang "stuck" or "absent"
 * @property {string} label
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {number} amount a kernel's blocks, a copy's bytes or a polling loop's calls
 * @property {number} lag since its launch
 * @property {Operation[]} operations
 * @property {number} wait at its start, before the transfer
 * @property {number} blocker the rank whose arrival ended that
 * @property {number} unresolved the part of the wait that the clocks leave open
 * @property {boolean} blamed the analysis names it as a culprit's cause
 * @property {boolean} [estimated] its graph's replay was only timed as a whole
 * @property {import("./data.js").Row} [stuck] the operation, if it is a rank's part in a hang
 *
 * Numbers that are not known are -1.
 */

const EVENT_TYPES = ["range", "mpi", "call", "sync", "kernel", "nccl", "copy", "open"];
const EVENT_FIELDS = 7,
    OPERATION_FIELDS = 8;

/** @type {Operation[]} */
const NO_OPERATIONS = [];
const causes = groupBy(verdict.kind === "straggler" ? rowsOf("culprits") : [], (row) => row.rank);

/** @param {number} rank @param {import("./data.js").RankDetail} detail */
function decodeEvents(rank, { events: numbers, tracks }) {
    /** @type {TraceEvent[]} */
    const events = [];
    const gpus = tracks.map((track) => gpuOfTrack(rank, track));
    for (let i = 0, start = 0; i < numbers.length; i += EVENT_FIELDS) {
        const [label, name] = run.detail.names[numbers[i + 2]];
        const gpu = gpus[numbers[i]];
        start += numbers[i + 3];
        events.push({
            rank,
            gpu,
            track: tracks[numbers[i]],
            type: EVENT_TYPES[numbers[i + 1]],
            label,
            name,
            start,
            end: start + numbers[i + 4],
            amount: numbers[i + 5],
            lag: numbers[i + 6],
            operations: NO_OPERATIONS,
            wait: -1,
            blocker: -1,
            unresolved: -1,
            blamed:
                causes
                    .get(rank)
                    ?.some((row) => row.name === name && (gpu === null || row.gpu === gpu)) ??
                false,
        });
    }
    return events;
}

/** @param {TraceEvent[]} events @param {number[]} numbers */
function addOperations(events, numbers) {
    for (let i = 0; i < numbers.length; i += OPERATION_FIELDS) {
        const [index, match, kind, size, communicator, wait, blocker, unresolved] = numbers.slice(
            i,
            i + OPERATION_FIELDS,
        );
        const event = events[index];
        if (event.operations === NO_OPERATIONS) event.operations = [];
        event.operations.push({ match, kind: run.detail.kinds[kind], size, communicator });
        event.wait = Math.max(event.wait, Math.min(wait, event.end - event.start));
        event.blocker = blocker;
        event.unresolved = unresolved;
    }
}

/**
 * Each rank's, in order of start and the outer of two first.
 * @type {Map<number, TraceEvent[]>}
 */
export const eventsByRank = new Map(
    Object.entries(run.detail.ranks).map(([rank, detail]) => {
        const events = decodeEvents(Number(rank), detail);
        addOperations(events, detail.operations);
        for (const index of detail.estimated) events[index].estimated = true;
        return [Number(rank), events.sort((a, b) => a.start - b.start || b.end - a.end)];
    }),
);

/**
 * Each rank's part in a hang. What never ends leaves no record, so these stand in for it.
 * @type {TraceEvent[]}
 */
export const hangEvents = [...standstills].map(([rank, { stuck, start, end, absent, text }]) => ({
    ...{ rank, start, end, stuck, track: "hang", label: text, name: text, blamed: absent },
    ...{ type: absent ? "absent" : "stuck", operations: NO_OPERATIONS },
    ...{ gpu: null, amount: -1, lag: -1, wait: -1, blocker: -1, unresolved: -1 },
}));
for (const event of hangEvents)
    eventsByRank.set(event.rank, [...(eventsByRank.get(event.rank) ?? []), event]);

/** The kernels and calls that carry operations. */
export const carriers = [...eventsByRank.values()].flatMap((events) =>
    events.filter((event) => event.operations.length > 0),
);

/**
 * An event, and those that carry its operations on other ranks.
 * @param {TraceEvent} event
 */
export function withPartners(event) {
    if (event.stuck) return hangEvents.filter((other) => other.stuck === event.stuck);
    const matches = new Set(event.operations.map((operation) => operation.match));
    matches.delete(-1);
    return [
        event,
        ...carriers.filter(
            (other) => other !== event && other.operations.some(({ match }) => matches.has(match)),
        ),
    ];
}

/**
 * Of the GPUs of the rank that ends an event's wait, the last to arrive; null if it has only one.
 * @param {TraceEvent} event
 */
export function blockingGpu(event) {
    if (!withSeveralGpus.has(event.blocker)) return null;
    const parts = withPartners(event).filter(
        (part) => part !== event && part.rank === event.blocker,
    );
    return parts.sort((a, b) => b.start - a.start)[0]?.gpu ?? null;
}

/**
 * The one that a finding or a moment names.
 * @param {number} rank
 * @param {number} start
 */
export function carrierAt(rank, start) {
    // The analysis may move a start back by this much, to mend the GPUs' stamps.
    const STAMP_ERROR = 100001;
    return carriers.find(
        (event) =>
            event.rank === rank && event.start >= start && event.start <= start + STAMP_ERROR,
    );
}

/**
 * Of the waits that a rank's arrival ends between two times, the longest.
 * @param {number} rank
 * @param {number} from
 * @param {number} to
 */
export function longestWaitFor(rank, from, to) {
    return carriers
        .filter(({ blocker, wait }) => blocker === rank && wait > 0)
        .filter(({ start, wait }) => start + wait > from && start + wait <= to)
        .sort((a, b) => b.wait - a.wait)
        .at(0);
}

/** @param {TraceEvent} event */
export function isOnGpu({ type }) {
    return type === "kernel" || type === "nccl" || type === "copy";
}
