// The source, with times beside its lines. Where the text is absent, the measured lines are listed alone.
import { card, div, dropdown, replace, section, span } from "page/dom.js";
import { Grid } from "page/grid.js";
import { largest, plural, ratio } from "page/numbers.js";
import { Outline } from "page/outline.js";
import { metricNumber, metrics, records, report, summary } from "page/report.js";
import { heaviestPath, onSelection, select, selection } from "page/selection.js";
import { groupTotals, valueText } from "page/severities.js";
import { colored } from "page/syntax.js";
import { bar } from "page/theme.js";

const LINES_ABOVE = 5;
const HOT_LINES = records("hot_lines");

/** @type {(file: string, line: number) => void} */
let showLine = () => {};

/**
 * Brings a line into sight, if the page knows its file.
 * @param {string} file
 * @param {number} line
 */
export function jumpToLine(file, line) {
    if (report.sources.some((source) => source.file === file)) {
        showLine(file, line);
        document.getElementById("source")?.scrollIntoView();
    }
}

/** One file's lines and their values. */
class Listing {
    /** @param {import("page/report.js").Source} source */
    constructor(source) {
        this.file = source.file;
        /** @type {Map<number, string>} */
        this.texts = new Map(
            source.text
                ?.replace(/\r?\n$/, "")
                .split(/\r\n|\n|\r/)
                .map((text, i) => [i + 1, text]),
        );
        /** @type {Map<number, number>} */
        this.sampled = new Map();
        for (const { file, line, what, directive } of report.regions) {
            if (file === this.file && line > 0 && !this.texts.has(line)) {
                this.texts.set(line, directive || what);
            }
        }
        for (const hot of HOT_LINES.filter(({ file, line }) => file === this.file && line > 0)) {
            this.sampled.set(hot.line, (this.sampled.get(hot.line) ?? 0) + hot.time_s);
            this.texts.set(hot.line, this.texts.get(hot.line) ?? `in ${hot.function}`);
        }
        this.lines = [...this.texts.keys()].sort((a, b) => a - b);
    }

    /** @param {number} metric */
    totals(metric) {
        return groupTotals(metric, (path) => {
            const { file, line } = report.regions[report.path_regions[path]];
            return file === this.file ? line : 0;
        });
    }

    /** @param {number} line */
    code(line) {
        const flags = summary.findings
            .filter((finding) => finding.file === this.file && finding.line === line)
            .map(({ title }) => span("flag", title));
        return span("annotated", colored(this.texts.get(line) ?? "", this.file), ...flags);
    }
}

class SourceView {
    constructor() {
        this.listing = new Listing(report.sources[0]);
        this.notice = div("notice");
        this.menu = dropdown("File", shortNames(report.sources.map(({ file }) => file)), (index) => this.open(index));
        this.grid = new Grid({
            id: "source-lines",
            label: "Source",
            maxRows: 20,
            rowHeight: 21,
            columns: [],
            text: (item) => this.listing.texts.get(this.listing.lines[item]) ?? "",
            rowClass: (item) => (this.isInside(this.listing.lines[item]) ? "inside" : ""),
            chosen: (item) => this.chooseLine(this.listing.lines[item]),
        });
        this.isChoosing = false;
        this.open(0);
        onSelection(({ metric, path }) => (metric !== undefined || path !== undefined) && this.follow());
    }

    /** @param {number} index */
    open(index) {
        this.listing = new Listing(report.sources[index]);
        this.menu.selectedIndex = index;
        replace(this.notice, report.sources[index].remark);
        this.setColumns();
        this.grid.setItems(Outline.flat(this.listing.lines.length));
    }

    /** Beside the time stands the chosen metric; while that is the time itself, what was lost in OpenMP. */
    setColumns() {
        const { lines, sampled } = this.listing;
        const second = selection.metric || metricNumber("openmp");
        const times = this.listing.totals(0);
        /** @type {(title: string, values: Map<number, number>, metric: number) => import("page/grid.js").Column} */
        const column = (title, values, metric) => {
            const isPartOfTime = metric > 0 && metrics[metric].isTime;
            const highest = largest([...(isPartOfTime ? times : values).values()]);
            const value = (/** @type {number} */ item) => values.get(lines[item]) ?? 0;
            const show = (/** @type {number} */ item) =>
                value(item) > 0 &&
                span(
                    "timed",
                    span("", valueText(metric, value(item))),
                    bar(ratio(value(item), highest), metrics[metric].isLoss),
                );
            return { title, width: "112px", key: value, show };
        };
        this.grid.options.columns = [
            column("Time", times, 0),
            column(metrics[second].title, this.listing.totals(second), second),
            ...(HOT_LINES.length > 0 ? [column("Sampled", sampled, 0)] : []),
            {
                title: "Line",
                width: "44px",
                isNumber: true,
                key: (i) => String(lines[i]),
                show: (i) => span("muted", `${lines[i]}`),
            },
            { title: "", width: "minmax(0, 1fr)", show: (item) => this.listing.code(lines[item]) },
        ];
        this.grid.drawHead();
    }

    /** @param {number} line */
    isInside(line) {
        const region = report.regions[report.path_regions[selection.path]];
        return region.file === this.listing.file && line >= region.line && line <= region.end_line;
    }

    /** @param {number} line */
    chooseLine(line) {
        const path = heaviestPath(
            (i) => report.regions[i].file === this.listing.file && report.regions[i].line === line,
        );
        if (path > 0) {
            this.isChoosing = true;
            select({ path });
            this.isChoosing = false;
        }
    }

    follow() {
        const { file, line } = report.regions[report.path_regions[selection.path]];
        this.setColumns();
        this.grid.refresh();
        if (!this.isChoosing) {
            this.show(file, line);
        }
    }

    /**
     * @param {string} file
     * @param {number} line
     */
    show(file, line) {
        const index = report.sources.findIndex((source) => source.file === file);
        if (index < 0) {
            this.grid.select(-1);
            return;
        }
        if (file !== this.listing.file) {
            this.open(index);
        }
        this.grid.select(this.listing.lines.indexOf(line));
        this.grid.element.scrollTop = (this.grid.rows.indexOf(this.grid.selected) - LINES_ABOVE) * this.grid.rowHeight;
        this.grid.drawRows();
    }
}

/**
 * Base names, but whole paths for files that share one.
 * @param {string[]} files
 */
function shortNames(files) {
    const names = files.map((file) => file.slice(file.lastIndexOf("/") + 1));
    return names.map((name, i) => (names.indexOf(name) === names.lastIndexOf(name) ? name : files[i]));
}

export function sourceSection() {
    if (report.sources.length === 0) {
        return null;
    }
    const view = new SourceView();
    showLine = (file, line) => view.show(file, line);
    const embedded = report.sources.filter(({ text }) => text !== null).length;
    const subtitle =
        embedded === 0
            ? "This page holds no source files."
            : `This page holds the text of ${plural(embedded, "source file")}; --no-source leaves that out.`;
    return section(
        "source",
        "Source",
        subtitle,
        card(view.menu, [view.grid.searchBox], view.notice, view.grid.element),
    );
}
