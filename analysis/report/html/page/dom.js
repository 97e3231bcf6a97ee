// Building the page. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    for (const child of children) if (child) node.append(child);
    return node;
}

/** @param {string} text @param {() => void} action @param {Record<string, string>} attributes */
export function button(text, action, attributes = {}) {
    const node = element("button", { type: "button", ...attributes }, text);
    node.addEventListener("click", action);
    return node;
}

/** @param {Child[]} children */
export function note(...children) {
    return element("p", { class: "note" }, ...children);
}

/** @param {string} id @param {string} title @param {string} about @param {Child[]} children */
export function card(id, title, about, ...children) {
    const header = element("header", {}, element("h2", {}, title), note(about));
    return element("section", { id, class: "card", "aria-label": title }, header, ...children);
}

/**
 * Entries are a CSS background, its meaning and perhaps a class.
 * @param {string[][]} entries
 */
export function legend(entries) {
    return element(
        "div",
        { class: "legend" },
        ...entries.map(([background, text, kind = ""]) =>
            element(
                "span",
                {},
                element("i", { class: kind, style: `background: ${background}` }),
                text,
            ),
        ),
    );
}

/**
 * A legend's entry for shades of a colour.
 * @param {string} colour
 * @param {string} text
 */
export function shades(colour, text) {
    return [`linear-gradient(to right, var(--well), var(--${colour}))`, text, "scale"];
}

export const tip = element("div", { id: "tip", role: "status" });

/** @param {string[]} lines @param {number} x @param {number} y in the window */
export function showTip(lines, x, y) {
    tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
    tip.style.left = "0";
    const { offsetWidth, offsetHeight } = tip;
    tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - offsetWidth - 24))}px`;
    tip.style.top = `${y + offsetHeight + 24 > innerHeight ? y - offsetHeight - 10 : y + 16}px`;
}

export function hideTip() {
    tip.replaceChildren();
}
