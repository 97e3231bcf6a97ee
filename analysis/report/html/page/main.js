// Puts the page together.
import { bandwidthCard } from "./bandwidth.js";
import { breakdownCard } from "./breakdown.js";
import { setTheme } from "./canvas.js";
import { comparisonCard, lastRunHeading } from "./comparison.js";
import { job, run } from "./data.js";
import { button, element, tip } from "./dom.js";
import { efficiencyCard } from "./efficiency.js";
import { findingsCard, hiccupsCard } from "./findings.js";
import { flameCard } from "./flame.js";
import { showCount, showDuration, showStamp } from "./format.js";
import { heatCard } from "./heat.js";
import { ledgerCard } from "./ledger.js";
import { linksCard } from "./links.js";
import { clocksCard, migrationsCard, portsCard, sensorsCard } from "./machines.js";
import { matrixCard } from "./matrix.js";
import { memoryCard, metricsCard } from "./metrics.js";
import { paceCard } from "./pace.js";
import { stepsCard } from "./steps.js";
import { changesTable, otherTables, slowdownTable } from "./tables.js";
import { Timeline } from "./timeline.js";
import { verdictCard } from "./verdict.js";

function describeRun() {
    const cut = run.from > 0 || run.to < job.duration_ns;
    return [
        job.program,
        showCount(job.size ?? job.recorded ?? 0, "rank"),
        job.hosts && showCount(job.hosts, "host"),
        cut ? `only ${showStamp(run.from)} to ${showStamp(run.to)}` : showDuration(run.to),
        run.ranks && `only ranks ${run.ranks}`,
        run.range && `only in ${run.range}`,
    ]
        .filter(Boolean)
        .join(" \u00b7 ");
}

/** The theme follows the system's until the button is pressed. */
function themeButton() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const choose = (/** @type {boolean} */ dark) => {
        setTheme(dark);
        toggle.ariaPressed = String(dark);
    };
    const toggle = button("Dark", () => choose(toggle.ariaPressed !== "true"), { id: "theme" });
    system.addEventListener("change", () => choose(system.matches));
    choose(system.matches);
    return toggle;
}

/** @param {Record<string, Element | null | false | undefined>} sections */
function navigation(sections) {
    const links = Object.entries(sections).map(
        ([name, section]) => section && element("a", { href: `#${section.id}` }, name),
    );
    return element(
        "nav",
        {},
        element("strong", {}, "gpuwrap"),
        element("span", {}, describeRun()),
        ...links,
        themeButton(),
    );
}

function buildPage() {
    const timeline = new Timeline(),
        top = element("div", { id: "top" }, verdictCard(), ledgerCard()),
        compared = comparisonCard(),
        flame = flameCard(),
        heat = heatCard(timeline),
        tables = otherTables();
    const charts = element(
        "div",
        { id: "charts", class: "pairs" },
        breakdownCard(),
        stepsCard(timeline),
        matrixCard(),
        bandwidthCard(),
        efficiencyCard(),
    );
    const measured = [
        portsCard(),
        sensorsCard(),
        memoryCard(),
        metricsCard(),
        migrationsCard(),
        clocksCard(),
    ];
    document.title = `${describeRun()} \u2013 gpuwrap`;
    document.body.append(
        navigation({
            Comparison: compared,
            Verdict: top,
            "Call paths": flame,
            "Heat map": heat,
            Timeline: timeline.card,
            Charts: charts,
            Measurements: measured.find(Boolean),
            Tables: tables[0],
        }),
        element(
            "main",
            {},
            compared,
            changesTable(),
            lastRunHeading(),
            top,
            paceCard(timeline),
            slowdownTable(),
            findingsCard(timeline),
            hiccupsCard(timeline),
            flame,
            heat,
            timeline.card,
            charts,
            linksCard(),
            ...measured,
            ...tables,
        ),
        element("footer", {}, `Made by gpuwrap-report ${run.version}`),
        tip,
    );
    timeline.start();
}

buildPage();
