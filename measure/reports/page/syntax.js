// Light colouring of one line of C, C++ or Fortran.
import { span } from "page/dom.js";

const LONGEST_LINE = 1000;
const DIRECTIVE = /^\s*(#\s*pragma\s+p?omp\b|[!c*]\$p?omp\b)/i;
const WORDS = "if|else|for|while|do|switch|case|break|continue|return|void|int|long|double|float|char|const|static";
const C_TOKEN = new RegExp(
    String.raw`(//.*|/\*.*?(?:\*/|$)|^\s+\*(?:[ /].*)?$)|("(?:[^"\\]|\\.)*"|\b\d[\w.]*)|` +
        String.raw`(^\s*#\s*\w+|\b(?:${WORDS}|struct|class|enum|unsigned|auto|bool|template|typedef|sizeof)\b)`,
    "g",
);
const FORTRAN_TOKEN = new RegExp(
    String.raw`(!.*)|("[^"]*"|'[^']*'|\b\d[\w.]*)|` +
        String.raw`(\b(?:${WORDS}|end|then|call|program|module|subroutine|function|use|real|integer|contains)\b)`,
    "gi",
);
const CLASS_OF_GROUP = ["comment", "literal", "keyword"];

/**
 * @param {string} line
 * @param {string} file
 */
export function colored(line, file) {
    const text = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
    if (DIRECTIVE.test(text)) {
        return span("code directive", text);
    }
    const code = span("code");
    let done = 0;
    for (const match of text.matchAll(/\.f(\d\d|or|tn|pp)?$/i.test(file) ? FORTRAN_TOKEN : C_TOKEN)) {
        code.append(text.slice(done, match.index), span(CLASS_OF_GROUP[match.slice(1).findIndex(Boolean)], match[0]));
        done = match.index + match[0].length;
    }
    code.append(text.slice(done));
    return code;
}
