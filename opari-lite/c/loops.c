#include "opari-lite/c/loops.h"

#include "opari-lite/c/spellings.h"
#include "opari-lite/rewrite/safety.h"

/* The offsets that divide `for (init; test; step)`. The range of a range-based loop is its limit. */
struct header {
    struct token type, counter; /* the two tokens before the first `=` */
    size_t first_start, first_end, limit_start, limit_end, step_start, step_end, end;
};

static bool read_header(struct unit *unit, const struct c_site *site, size_t start, struct header *header)
{
    struct lexer lexer = {unit, start, false};
    if (!token_is(unit, lexer_next(&lexer), "for") || lexer_next(&lexer).kind != '(') {
        return false;
    }
    struct token previous = {0};
    struct token token;
    for (; (token = lexer_next(&lexer)).kind != TOKEN_END && token_nesting(token) >= 0; previous = token) {
        if (token_nesting(token) > 0) {
            lexer_close(&lexer);
        } else if (token.kind == ':' && !header->first_start && !header->limit_start) {
            header->limit_start = header->first_end = token.end;
        } else if (token.kind == '=' && !header->first_start && !header->first_end) {
            header->counter = previous;
            header->first_start = token.end;
        } else if (!header->first_start && !header->first_end && token.kind != ';') {
            header->type = previous;
        } else if (token.kind == ';' && !header->first_end) {
            header->first_end = token.start;
            header->limit_start = token.end;
        } else if (token.kind == ';') {
            header->limit_end = token.start;
            header->step_start = token.end;
        }
    }
    header->step_end = token.start;
    header->limit_end = header->step_start ? header->limit_end : token.start;
    header->end = token.end;
    return token.kind == ')' && header->limit_start && token.end < site->end;
}

/* The size of the step, with either sign: what is assigned or added, with 0 in place of the counter. */
static char *read_step(struct unit *unit, const struct header *header, const char *counter)
{
    struct lexer lexer = {unit, header->step_start, true};
    struct token token;
    do {
        token = lexer_next(&lexer);
    } while (token.start < header->step_end && token.kind != '=');
    if (token.start >= header->step_end) {
        return g_strdup("1");
    }
    GString *step = g_string_new(NULL);
    for (struct token previous = token; (token = lexer_next(&lexer)).start < header->step_end; previous = token) {
        bool is_member = previous.kind == '.' || previous.kind == TOKEN_ARROW || previous.kind == TOKEN_SCOPE;
        g_string_append(step, token.start > previous.end ? " " : "");
        if (token_is(unit, token, counter) && !is_member) {
            g_string_append_c(step, '0');
        } else {
            g_string_append_len(step, unit->text + token.start, (gssize)(token.end - token.start));
        }
    }
    return g_string_free(step, FALSE);
}

static struct loop_header describe(struct unit *unit, size_t start, const struct header *header)
{
    static const char *const integers[] = {"int", "long", "unsigned", "short", "size_t", "ptrdiff_t", "int64_t", NULL};
    if (!header->step_start) {
        return (struct loop_header){.limit = tokens_text(unit, header->limit_start, header->limit_end)};
    }
    if (header->counter.kind != TOKEN_WORD) {
        struct lexer lexer = {unit, start, false};
        lexer_next(&lexer);
        return (struct loop_header){.limit = tokens_text(unit, lexer_next(&lexer).end, header->step_start)};
    }
    struct loop_header loop = {.counter = token_text(unit, header->counter),
                               .first = tokens_text(unit, header->first_start, header->first_end),
                               .limit = tokens_text(unit, header->limit_start, header->limit_end)};
    loop.step = read_step(unit, header, loop.counter);
    loop.counts_integers =
        token_is_one_of(unit, header->type, integers) || g_ascii_isdigit(loop.first[strspn(loop.first, " ")]);
    return loop;
}

/* The next loop of a nest, after what may stand between the two. A directive there ends the search. */
static size_t next_loop(struct unit *unit, const struct c_site *site, size_t body)
{
    struct lexer lexer = {unit, body, false};
    struct token token;
    do {
        token = lexer_next(&lexer);
    } while (token.start < site->end && !token_is(unit, token, "for") && !token_holds_directives(token));
    return token.start;
}

void loops_read(struct unit *unit, const struct c_site *site)
{
    bool has_loops = !site->node->silent && directive_association(site->directive) == ASSOCIATION_LOOP;
    size_t start = site->head_end;
    for (int left = has_loops ? directive_collapsed_loops(site->directive) : 0; left--;) {
        struct header header = {0};
        if (!read_header(unit, site, start, &header)) {
            g_clear_pointer(&site->node->loops, g_array_unref);
            return;
        }
        node_add_loop(site->node, describe(unit, start, &header));
        site->node->body_start = header.end;
        start = left ? next_loop(unit, site, header.end) : 0;
    }
}

/* After `else`, an empty body would draw a warning. */
bool loop_can_count(struct unit *unit, const struct c_site *site)
{
    struct lexer lexer = {unit, site->node->body_start, true};
    return site->node->loops &&
           (lexer_next(&lexer).kind != ';' || levels_allow(&unit->options->levels, POMP_EVENT_Loop_chunk_begin));
}

void write_chunk_variables(struct writer *writer, const struct c_site *site, int region)
{
    write_code(writer, "long __pomp_next_%d = -1, __pomp_size_%d = (long)((%s)); ", region, region,
               loop_chunk_size(site->node));
}

void write_last_chunk_end(struct writer *writer, struct call call)
{
    write_code(writer, "if (__pomp_next_%d >= 0) { ", call.region);
    write_event(writer, POMP_EVENT_Loop_chunk_end, call);
    write_code(writer, "} ");
}

/* This form needs nothing at the end of the body. */
void emit_count(struct writer *writer, const struct c_site *site, int region)
{
    size_t body = site->node->body_start;
    writer_begin(writer, body);
    write_code(writer, "if ((void)(__pomp_count_%1$d = __pomp_ordinal_%1$d++), 0) {} else", region);
    writer_replace(writer, body, body);
}

/* Ends the open edit at the head of the body. Inside `do ... while (0)`, `continue` still reaches the closing event. */
static void wrap_body(struct writer *writer, const struct c_site *site, enum pomp_event closing, struct call call)
{
    write_code(writer, "do ");
    writer_replace(writer, site->node->body_start, site->node->body_start);
    writer_begin(writer, site->end);
    write_code(writer, "while (0); ");
    if (closing != POMP_EVENT_None) {
        write_event(writer, closing, call);
    }
    write_code(writer, "}");
    writer_close(writer, site->end);
}

void emit_iterations(struct writer *writer, const struct c_site *site, struct call call)
{
    const struct loop_header *loop = node_loop(site->node, 0);
    g_autofree char *index = g_strdup_printf("__pomp_index_%d", call.region);
    g_autofree char *next = g_strdup_printf("__pomp_next_%d", call.region);
    g_autofree char *size = g_strdup_printf("__pomp_size_%d", call.region);
    g_autofree char *last = g_strdup_printf("%s ? %s + %s - 1 : -1", size, index, size);
    /* g++ lets a `void *` count, but does not subtract one from another. */
    writer->needs_position = writer->unit->options->language == LANGUAGE_CXX;
    g_autofree char *counter =
        g_strdup_printf("%s(%s)", writer->needs_position ? "::__pomp_position" : "", loop->counter);
    /* In single parentheses, C++ would read `T()` as the type of another cast. */
    g_autofree char *first = g_strdup_printf("(__typeof__(%s))((%s))", counter, loop->first);
    call.first = index;
    call.second = last;
    writer_begin(writer, site->node->body_start);
    write_code(writer, "{ long %s = (long)(%s < %s ? %s - %s : %s - %s) / __builtin_labs((long)((%s))); ", index,
               counter, first, first, counter, counter, first, loop->step);
    write_code(writer, "if (%s != %s || (%s && %s %% %s == 0)) { ", index, next, size, index, size);
    write_last_chunk_end(writer, call);
    write_event(writer, POMP_EVENT_Loop_chunk_begin, call);
    write_code(writer, "} %s = %s + 1; ", next, index);
    bool iterations = levels_allow(&writer->unit->options->levels, POMP_EVENT_Loop_iter_begin);
    if (iterations) {
        write_event(writer, POMP_EVENT_Loop_iter_begin, call);
    }
    wrap_body(writer, site, iterations ? POMP_EVENT_Loop_iter_end : POMP_EVENT_None, call);
}

void emit_task_pieces(struct writer *writer, const struct c_site *site, int region)
{
    g_autofree char *thread = thread_variable(region, true);
    struct call call = {.region = region, .thread = thread, .first = "0"};
    writer_begin(writer, site->node->body_start);
    write_code(writer, "{ ");
    write_thread_variable(writer, thread);
    if (site->node->cancelled) {
        write_cleanup(writer, POMP_EVENT_Task_suspend, region);
    }
    write_event(writer, POMP_EVENT_Task_resume, call);
    wrap_body(writer, site, site->node->cancelled ? POMP_EVENT_None : POMP_EVENT_Task_suspend, call);
}
