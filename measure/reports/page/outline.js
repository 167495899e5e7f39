// Which items of a list or tree are shown, and in what order. Items are numbers; a parent is less than its children.

export class Outline {
    /** @param {ArrayLike<number>} parents -1 for an item at the top */
    constructor(parents) {
        this.parents = parents;
        this.depths = new Int32Array(parents.length);
        this.isOpen = new Uint8Array(parents.length);
        /** @type {Map<number, number[]>} */
        this.children = new Map([[-1, []]]);
        for (let item = 0; item < parents.length; item++) {
            const parent = parents[item];
            this.depths[item] = parent < 0 ? 0 : this.depths[parent] + 1;
            if (!this.children.has(parent)) {
                this.children.set(parent, []);
            }
            this.children.get(parent)?.push(item);
        }
        this.isTree = this.children.size > 1;
    }

    /** @param {number} length */
    static flat(length) {
        return new Outline(new Int32Array(length).fill(-1));
    }

    /**
     * Opens level after level, for as long as the rows shown stay within a number.
     * @param {number} rows
     */
    openWithin(rows) {
        let level = this.children.get(-1) ?? [];
        for (let shown = level.length; level.length > 0;) {
            const below = level.flatMap((item) => this.children.get(item) ?? []);
            if (level.length > 1 && shown + below.length > rows) {
                break;
            }
            level.forEach((item) => (this.isOpen[item] = 1));
            shown += below.length;
            level = below;
        }
        return this;
    }

    /** @param {number} item */
    reveal(item) {
        for (let above = this.parents[item]; above >= 0; above = this.parents[above]) {
            this.isOpen[above] = 1;
        }
    }

    /**
     * Marks the items that match, and what is above them.
     * @param {(item: number) => boolean} matches
     */
    search(matches) {
        const isKept = new Uint8Array(this.parents.length);
        for (let item = isKept.length - 1; item >= 0; item--) {
            isKept[item] ||= Number(matches(item));
            if (isKept[item] && this.parents[item] >= 0) {
                isKept[this.parents[item]] = this.isOpen[this.parents[item]] = 1;
            }
        }
        return isKept;
    }

    /**
     * @param {((a: number, b: number) => number) | null} compare
     * @param {Uint8Array | null} isKept
     */
    rows(compare, isKept) {
        const rows = [];
        const pending = [-1];
        for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
            if (item >= 0) {
                rows.push(item);
            }
            if (item < 0 || this.isOpen[item]) {
                const below = (this.children.get(item) ?? []).filter((child) => !isKept || isKept[child]);
                (compare ? below.sort(compare) : below).reverse().forEach((child) => pending.push(child));
            }
        }
        return rows;
    }
}
