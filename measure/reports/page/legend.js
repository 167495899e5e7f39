// Colours that tell series apart, and their key.
import { div, span } from "page/dom.js";

const SERIES = 8;

/**
 * The name of a variable of the style sheet.
 * @param {number} number
 */
export function seriesColor(number) {
    return `series-${number % SERIES}`;
}

/** @param {[string, string][]} entries a label and the name of its colour */
export function legend(entries) {
    return div(
        "legend",
        ...entries.map(([label, name]) => {
            const swatch = span("swatch");
            swatch.style.background = `var(--${name})`;
            return span("", swatch, label);
        }),
    );
}
