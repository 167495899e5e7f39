// The tables that modules of the analysis add.
import { card, div, span } from "page/dom.js";
import { Grid } from "page/grid.js";
import { bytes, count, figure, percent, seconds } from "page/numbers.js";
import { Outline } from "page/outline.js";
import { records, regionText, report } from "page/report.js";
import { pathOfRegion, regionLabel, select } from "page/selection.js";

const PIXELS_OF_A_LETTER = 8;

/** @type {Record<import("page/report.js").ValueType, (value: any) => string>} */
const TEXT_OF_TYPE = { text: String, region: regionText, count, bytes, seconds, share: percent, number: figure };

/**
 * @param {import("page/report.js").Table["columns"][0]} column
 * @param {Record<string, any>[]} rows
 */
function tableColumn({ title: heading, type, key }, rows) {
    const title = heading ?? "";
    const isNumber = type !== "text" && type !== "region";
    const value = (/** @type {number} */ row) => rows[row][key] ?? (type === "region" ? report.path_regions[0] : null);
    const text = (/** @type {number} */ row) => (value(row) === null ? "" : TEXT_OF_TYPE[type](value(row)));
    const label = (/** @type {number} */ row) =>
        type === "region" ? regionLabel(value(row)) : Object.assign(span("name", text(row)), { title: text(row) });
    const letters = rows.slice(0, 200).reduce((most, _, row) => Math.max(most, text(row).length), title.length + 2);
    const pixels = PIXELS_OF_A_LETTER * Math.min(letters, isNumber ? 30 : 12);
    return {
        title,
        isNumber,
        text,
        pixels,
        width: `minmax(${pixels}px, ${Math.min(letters, 60)}fr)`,
        key: isNumber ? (/** @type {number} */ row) => Number(value(row) ?? -Number.MAX_VALUE) : text,
        show: (/** @type {number} */ row) => value(row) !== null && (isNumber ? text(row) : label(row)),
    };
}

/**
 * Choosing a row points the other views at its region.
 * @param {import("page/report.js").Table} table
 * @param {(row: number) => void} [chosen]
 */
export function tableCard(table, chosen) {
    const rows = records(table.key);
    const columns = table.columns.filter(({ title }) => title).map((column) => tableColumn(column, rows));
    const regionKey = table.columns.find(({ type }) => type === "region")?.key ?? "";
    const grid = new Grid({
        id: `table-${table.key}`,
        label: table.title,
        maxRows: 10,
        columns,
        text: (row) => columns.map(({ text }) => text(row)).join(" "),
        chosen: (row) => {
            const region = rows[row][regionKey];
            if (typeof region === "number") {
                select({ path: pathOfRegion(region) });
            }
            chosen?.(row);
        },
    });
    grid.element.style.setProperty("--width", `${columns.reduce((sum, { pixels }) => sum + pixels + 10, 24)}px`);
    grid.setItems(Outline.flat(rows.length));
    return { grid, element: card(table.title, [grid.searchBox], grid.element, div("card-foot", table.note)) };
}
