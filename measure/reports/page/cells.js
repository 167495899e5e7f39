// The parts that the heat maps share: numbers along an edge, and the frame around the chosen cell.
import { span } from "page/dom.js";
import { roundStep } from "page/numbers.js";

/**
 * @param {number} length of the edge, in cells
 * @param {(cell: number) => string} label
 * @param {"left" | "top"} side
 */
export function ticks(length, label, side = "left") {
    const edge = span(side === "top" ? "ticks down" : "ticks");
    const step = Math.max(1, roundStep(length / 12));
    for (let cell = 0; cell < length; cell += step) {
        const tick = span("", label(cell));
        tick.style[side] = `max(8px, ${(100 * (cell + 0.5)) / length}%)`;
        edge.append(tick);
    }
    return edge;
}

/**
 * @param {{x: number, y: number}} cell
 * @param {number} width of the map, in cells
 * @param {number} height
 */
export function cursor({ x, y }, width, height) {
    const frame = span("cursor");
    Object.assign(frame.style, {
        left: `${(100 * x) / width}%`,
        width: `${100 / width}%`,
        top: `${(100 * y) / height}%`,
        height: `${100 / height}%`,
    });
    return frame;
}
