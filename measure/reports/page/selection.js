// What the reader has chosen. Every view follows it.
import { dropdown, span } from "page/dom.js";
import { metrics, report } from "page/report.js";
import { totalValues } from "page/severities.js";

/** @typedef {{metric: number, path: number, location: number}} Selection */

/** @type {Selection} */
export const selection = { metric: 0, path: 0, location: -1 };

/** @type {((change: Partial<Selection>) => void)[]} */
const listeners = [];

/** @param {(change: Partial<Selection>) => void} listener */
export function onSelection(listener) {
    listeners.push(listener);
}

/** @param {Partial<Selection>} change */
export function select(change) {
    Object.assign(selection, change);
    listeners.forEach((listener) => listener(change));
}

/**
 * Of the call paths that pass a test, the one with the most time; the root when there is none.
 * @param {(region: number) => boolean} accepts
 */
export function heaviestPath(accepts) {
    const times = totalValues(0);
    let best = -1;
    report.path_regions.forEach((region, path) => {
        if (accepts(region) && (best < 0 || times[path] > times[best])) {
            best = path;
        }
    });
    return Math.max(best, 0);
}

/** @param {number} wanted */
export function pathOfRegion(wanted) {
    return heaviestPath((region) => region === wanted);
}

/** A menu of the metrics that have a value. */
export function metricMenu() {
    const offered = metrics.map((_, metric) => metric).filter((metric) => totalValues(metric)[0] > 0);
    /** @type {(metric: number) => string} */
    const indent = (metric) => (metric < 0 ? "" : `\u2003${indent(metrics[metric].parent)}`);
    const labels = offered.map((metric) => indent(metrics[metric].parent) + metrics[metric].title);
    const menu = dropdown("Metric", labels, (index) => select({ metric: offered[index] }));
    onSelection(() => (menu.selectedIndex = offered.indexOf(selection.metric)));
    return menu;
}

/** @param {number} region */
export function regionLabel(region) {
    const { what, place, file, estimated } = report.regions[region];
    const label = span("name", what, span("muted", place), estimated && span("muted", "≈"));
    label.title = [what, place && `${file} (${place})`, estimated && "≈ some visits were timed on a sample"]
        .filter(Boolean)
        .join("\n");
    return label;
}
