#include "opari-lite/fortran/syntax.h"

#include "opari-lite/fortran/words.h"

#include <stdlib.h>
#include <string.h>

static const char *after_type(const char *text)
{
    static const char *const types[] = {"integer",         "real",          "complex", "logical", "character", "byte",
                                        "doubleprecision", "doublecomplex", "type",    "class",   NULL};
    text = after_any_word(text, types);
    const char *size = after_blanks(after_word(text, "*"));
    if (size) {
        return *size == '(' ? after_group(size) : size + strspn(size, "0123456789");
    }
    return after_word(text, "(") ? after_group(text) : text;
}

static bool read_procedure(const char *text, struct syntax *syntax)
{
    static const char *const pure[] = {"pure", "elemental", "simple", NULL};
    static const char *const neutral[] = {"recursive", "non_recursive", "module", NULL};
    bool is_pure = false, is_impure = false, typed = false;
    for (const char *next = text; next;) {
        text = next;
        if ((next = after_any_word(text, pure))) {
            is_pure = true;
        } else if ((next = after_word(text, "impure"))) {
            is_impure = true;
        } else if ((next = after_any_word(text, neutral))) {
            continue;
        } else if (!typed && (next = after_type(text))) {
            typed = true;
        }
    }
    const char *name = typed ? NULL : after_word(text, "subroutine");
    if (!after_name(name)) {
        /* "real functions(3)" declares an array. */
        name = after_word(text, "function");
        const char *arguments = after_word(after_name(name), "(");
        if (!after_word(arguments, ")") && !after_name(arguments)) {
            return false;
        }
    }
    syntax->name = after_blanks(name);
    syntax->pure = is_pure && !is_impure;
    return true;
}

static bool read_unit(const char *text, enum syntax_place place, struct syntax *syntax)
{
    static const char *const units[] = {"program", "module", "submodule", "blockdata", NULL};
    switch (place) {
    case PLACE_OUTSIDE:
        return after_any_word(text, units) || read_procedure(text, syntax);
    case PLACE_CONTAINS:
        return after_word(text, "moduleprocedure") || read_procedure(text, syntax);
    case PLACE_INTERFACE:
        return read_procedure(text, syntax);
    default:
        return false;
    }
}

static bool read_do(const char *text, struct syntax *syntax)
{
    text = after_blanks(after_word(text, "do"));
    if (!text) {
        return false;
    }
    const char *label_end = text + strspn(text, "0123456789");
    syntax->label = label_end > text ? strtol(text, NULL, 10) : 0;
    syntax->control = text = after_word(label_end, ",") ? after_word(label_end, ",") : label_end;
    if (find_outside_groups(after_word(after_name(text), "="), ',')) {
        syntax->variable = after_blanks(text);
        return true;
    }
    const char *locality = after_group(after_word(text, "concurrent"));
    syntax->concurrent = at_end(locality) || after_name(locality);
    return syntax->concurrent || at_end(text) || at_end(after_group(after_word(text, "while")));
}

static enum syntax_kind kind_of_end(const char *rest, enum syntax_place place)
{
    static const char *const units[] = {"program", "module", "submodule", "subroutine", "function", "procedure", NULL};
    if (at_end(rest) || after_any_word(rest, units) || (place != PLACE_BLOCK && after_word(rest, "blockdata"))) {
        return SYNTAX_END_UNIT;
    }
    return after_word(rest, "do")          ? SYNTAX_END_DO
           : after_word(rest, "block")     ? SYNTAX_END_BLOCK
           : after_word(rest, "interface") ? SYNTAX_END_INTERFACE
           : after_word(rest, "type")      ? SYNTAX_END_TYPE
                                           : SYNTAX_OTHER;
}

static enum syntax_kind kind_by_keyword(const char *text)
{
    static const struct {
        const char *word;
        bool alone;
        enum syntax_kind kind;
    } keywords[] = {
        {"contains", true, SYNTAX_CONTAINS},    {"block", true, SYNTAX_BLOCK},
        {"save", true, SYNTAX_SAVE_ALL},        {"use", false, SYNTAX_USE},
        {"import", false, SYNTAX_USE},          {"implicit", false, SYNTAX_IMPLICIT},
        {"interface", false, SYNTAX_INTERFACE}, {"abstractinterface", true, SYNTAX_INTERFACE},
        {"include", false, SYNTAX_INCLUDE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        const char *rest = after_word(text, keywords[i].word);
        if (rest && (!keywords[i].alone || at_end(rest))) {
            return keywords[i].kind;
        }
    }
    return SYNTAX_OTHER;
}

static enum syntax_branch branch_of(const char *text)
{
    return at_end(after_word(after_group(after_word(text, "if")), "then")) ? BRANCH_IF
           : after_word(text, "else") && !after_word(text, "elsewhere")    ? BRANCH_ELSE
           : after_word(text, "endif")                                     ? BRANCH_END_IF
                                                                           : BRANCH_NONE;
}

struct syntax syntax_of(const char *text, enum syntax_place place)
{
    const char *after_construct_name = after_word(after_name(text), ":");
    if (after_construct_name && !after_word(after_construct_name, ":")) {
        text = after_construct_name;
    }
    struct syntax syntax = {.kind = SYNTAX_DO};
    if (read_do(text, &syntax)) {
        return syntax;
    }
    syntax = (struct syntax){.kind = SYNTAX_OTHER};
    if (after_word(after_designator(text), "=")) {
        return syntax;
    }
    syntax.branch = branch_of(text);
    const char *ended = after_word(text, "end");
    syntax.kind = ended                             ? kind_of_end(ended, place)
                  : read_unit(text, place, &syntax) ? SYNTAX_UNIT
                                                    : kind_by_keyword(text);
    return syntax;
}
