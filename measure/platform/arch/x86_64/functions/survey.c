#include "measure/sources/functions/planner/survey.h"

#include "measure/platform/arch/x86_64/functions/summary.h"
#include "measure/sources/functions/planner/crew.h"
#include "measure/sources/functions/planner/symbol_roles.h"

#include <string.h>

enum { BYTES_FOR_A_THREAD = 32 * 1024 };

struct edge {
    guint from;
    bool is_jump;
};

/* What the threads of one survey share. */
struct pass {
    struct survey *survey;
    GArray **callers; /* for each piece, its edges, or NULL */
    gint next_position;
};

/* Guards libdw, and all that a walk changes but its own piece's facts. Others change `entered_at` too. */
G_LOCK_DEFINE_STATIC(shared);

/* The state of the pass through one piece. */
struct walk {
    struct survey *survey;
    GArray **callers;
    struct summaries *summaries;
    enum vector_width width;
    guint position;
    const struct piece *piece;
    struct piece_facts *facts;
    struct frame_rule rule;
    GArray *tables; /* addresses that may be of jump tables */
    bool has_indirect_jump, returns, uses_rbx;
};

/* The first byte of a piece is there to be entered, so only a loop to it counts. */
static void note_entry(struct survey *survey, uint64_t address, bool is_loop)
{
    int position = binary_find_piece(survey->binary, address);
    uint64_t offset = position < 0 ? UINT64_MAX : address - binary_piece(survey->binary, position)->start;
    if (offset < SURVEY_HEAD_BYTES && (offset || is_loop)) {
        G_LOCK(shared);
        survey->facts[position].entered_at |= 1U << offset;
        G_UNLOCK(shared);
    }
}

/* GCC names the parts of f "f.cold" and the like. */
static bool belongs_to(const struct piece *part, const struct piece *whole)
{
    const char *name = piece_symbol(whole);
    return part == whole || (*name && g_str_has_prefix(piece_symbol(part), name) &&
                             g_str_has_prefix(piece_symbol(part) + strlen(name), ".cold"));
}

static void follow_direct_branch(struct walk *walk, uint64_t target, bool is_jump)
{
    const struct binary *binary = walk->survey->binary;
    int callee = binary_find_piece(binary, target);
    if (callee < 0) {
        return;
    }
    note_entry(walk->survey, target, is_jump && belongs_to(walk->piece, binary_piece(binary, callee)));
    if ((guint)callee != walk->position && binary_piece(binary, callee)->symbols) {
        struct edge edge = {walk->position, is_jump};
        G_LOCK(shared);
        if (!walk->callers[callee]) {
            walk->callers[callee] = g_array_new(FALSE, FALSE, sizeof edge);
        }
        g_array_append_val(walk->callers[callee], edge);
        G_UNLOCK(shared);
    }
}

/* `call *(%rax)` may be a thread-local access by descriptor, which keeps every register. */
static bool is_ordinary_indirect_call(const struct instruction *call)
{
    const ZydisDecodedOperand *target = call->operands;
    return target->type != ZYDIS_OPERAND_TYPE_MEMORY || target->mem.base != ZYDIS_REGISTER_RAX ||
           target->mem.disp.value != 0;
}

static void see_branch(struct walk *walk, const struct instruction *branch)
{
    bool is_jump = instruction_is_jump(branch), is_imported;
    uint64_t target = instruction_target(branch);
    bool stays = is_jump && target - walk->piece->start < walk->piece->size;
    if (stays && target - walk->piece->start >= SURVEY_HEAD_BYTES && walk->piece->symbols) {
        return;
    }
    const char *callee = instruction_callee(branch, walk->survey->binary, &is_imported);
    if (*callee && !is_jump && symbol_is(callee, SYMBOL_MARKER)) {
        walk->facts->marker = branch->address;
        return;
    }
    if (*callee && !is_jump && symbol_is(callee, SYMBOL_LANDING)) {
        G_LOCK(shared);
        g_array_append_val(walk->survey->landings, branch->address);
        G_UNLOCK(shared);
    }
    walk->facts->passes_return_address |= *callee && is_jump && symbol_is(callee, SYMBOL_ASKS_CALLER);
    walk->facts->may_raise_events |= !stays && !(is_imported && symbol_is(callee, SYMBOL_SILENT));
    walk->facts->has_indirect_branch |= !target && !is_imported;
    if (is_imported) {
        walk->facts->clobbers_all = true;
    } else if (target) {
        follow_direct_branch(walk, target, is_jump);
    } else if (is_jump) {
        walk->has_indirect_jump = true;
    } else {
        walk->facts->clobbers_all |= is_ordinary_indirect_call(branch);
    }
}

static struct frame_rule read_rule(const struct walk *walk, uint64_t address)
{
    G_LOCK(shared);
    struct frame_rule rule = binary_frame_rule(walk->survey->binary, address);
    G_UNLOCK(shared);
    return rule;
}

static struct frame_rule rule_at(struct walk *walk, uint64_t address)
{
    if (address >= walk->rule.end) {
        walk->rule = read_rule(walk, address);
    }
    return walk->rule;
}

static void see_frame_access(struct walk *walk, const struct summary *access, uint64_t address)
{
    struct piece_facts *facts = walk->facts;
    /* Anything but an access below the return address counts. */
    if (access->base == FRAME_RSP && !facts->may_reach_arguments) {
        struct frame_rule rule = rule_at(walk, address);
        facts->may_reach_arguments =
            rule.base != FRAME_RSP || (int64_t)access->offset + access->size > rule.offset - RETURN_ADDRESS_SIZE;
    }
    if (access->moves_frame_slot && access->offset >= 0) {
        struct frame_rule rule = rule_at(walk, address);
        facts->reads_return_address |= rule.base == access->base && rule.offset - RETURN_ADDRESS_SIZE == access->offset;
    }
}

/* Returns the instruction's length. */
static uint8_t see_summary(struct walk *walk, const struct summary *summary, uint64_t address)
{
    walk->width = MAX(walk->width, summary->width);
    walk->uses_rbx |= summary->uses_rbx;
    walk->returns |= summary->returns;
    walk->facts->uses_last_vector |= summary->uses_last_vector;
    walk->facts->saves_rbx |= summary->puts_rbx_away;
    walk->facts->may_reach_arguments |= summary->exposes_stack;
    see_frame_access(walk, summary, address);
    return summary->length;
}

static void see_addresses(struct walk *walk, const struct instruction *instruction)
{
    for (int i = 0; i < instruction->decoded.operand_count_visible; i++) {
        bool is_memory = instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
        uint64_t address = is_memory ? instruction_operand_address(instruction, i) : 0;
        if (address) {
            g_array_append_val(walk->tables, address);
            note_entry(walk->survey, address, false);
        }
    }
    if (instruction_is_call(instruction) || instruction_is_jump(instruction)) {
        see_branch(walk, instruction);
    }
}

/* Returns how many bytes to go on by. */
static uint8_t see_instruction(struct walk *walk, uint64_t offset)
{
    const uint8_t *bytes = walk->piece->code + offset;
    uint64_t address = walk->piece->start + offset, size = walk->piece->size - offset;
    const struct summary *known = summaries_find(walk->summaries, bytes, size);
    if (known) {
        return see_summary(walk, known, address);
    }
    struct instruction instruction;
    if (!instruction_decode(&instruction, address, bytes, size)) {
        walk->facts->is_undecodable = true;
        return 1;
    }
    struct summary summary = summaries_add(walk->summaries, &instruction);
    if (summary.names_address) {
        see_addresses(walk, &instruction);
    }
    return see_summary(walk, &summary, address);
}

/* A table holds addresses, or offsets from itself, for as long as they lead into the function. */
static void follow_table(struct walk *walk, uint64_t table, size_t entry_size)
{
    size_t size;
    const uint8_t *entries = binary_bytes(walk->survey->binary, table, &size);
    for (size_t at = 0; at + entry_size <= size; at += entry_size) {
        uint64_t target = 0;
        memcpy(&target, entries + at, entry_size);
        if (entry_size == sizeof(int32_t)) {
            target = table + (int32_t)target;
        }
        int position = binary_find_piece(walk->survey->binary, target);
        if (position < 0 || !belongs_to(binary_piece(walk->survey->binary, position), walk->piece)) {
            return;
        }
        note_entry(walk->survey, target, entry_size == sizeof(int32_t));
    }
}

static void walk_piece(struct walk *walk)
{
    const struct piece *piece = walk->piece;
    for (uint64_t offset = 0; offset < piece->size;) {
        offset += see_instruction(walk, offset);
    }
    for (guint i = 0; walk->has_indirect_jump && i < walk->tables->len; i++) {
        follow_table(walk, g_array_index(walk->tables, uint64_t, i), sizeof(int32_t));
        follow_table(walk, g_array_index(walk->tables, uint64_t, i), sizeof(uint64_t));
    }
    if (walk->uses_rbx && !walk->facts->saves_rbx && walk->returns && !walk->facts->is_undecodable &&
        !walk->facts->reads_return_address && !symbol_is(piece_symbol(piece), SYMBOL_GENERATED)) {
        walk->facts->takes_rbx = frame_rule_is_entry(read_rule(walk, piece->start));
    }
}

static void *walk_free_pieces(void *argument)
{
    struct pass *pass = argument;
    struct survey *survey = pass->survey;
    g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autofree struct summaries *summaries = summaries_new();
    for (guint i; (i = (guint)g_atomic_int_add(&pass->next_position, 1)) < survey->binary->pieces->len;) {
        struct walk walk = {.survey = survey,
                            .callers = pass->callers,
                            .summaries = summaries,
                            .position = i,
                            .piece = binary_piece(survey->binary, i),
                            .facts = &survey->facts[i],
                            .tables = g_array_set_size(tables, 0)};
        walk_piece(&walk);
        G_LOCK(shared);
        survey->width = MAX(survey->width, walk.width);
        G_UNLOCK(shared);
    }
    return NULL;
}

static int compare_addresses(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void walk_all_pieces(struct survey *survey, GArray **callers)
{
    uint64_t size = 0;
    for (guint i = 0; i < survey->binary->pieces->len; i++) {
        size += binary_piece(survey->binary, i)->size;
    }
    crew_run(walk_free_pieces, &(struct pass){.survey = survey, .callers = callers}, size / BYTES_FOR_A_THREAD);
    g_array_sort(survey->landings, compare_addresses);
}

/* Returns whether the caller has learnt something. */
static bool inherit(struct piece_facts *caller, const struct piece_facts *callee, bool is_jump)
{
    bool clobbers = callee->clobbers_all && !caller->clobbers_all;
    bool passes = is_jump && callee->passes_return_address && !caller->passes_return_address;
    bool takes = callee->takes_rbx && !caller->saves_rbx && !caller->takes_rbx;
    caller->clobbers_all |= clobbers;
    caller->passes_return_address |= passes;
    caller->takes_rbx |= takes;
    return clobbers || passes || takes;
}

static void spread_to_callers(struct survey *survey, GArray **callers)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < survey->binary->pieces->len; i++) {
        g_array_append_val(pending, i);
    }
    for (guint next = 0; next < pending->len; next++) {
        guint callee = g_array_index(pending, guint, next);
        for (guint i = 0; callers[callee] && i < callers[callee]->len; i++) {
            struct edge edge = g_array_index(callers[callee], struct edge, i);
            if (inherit(&survey->facts[edge.from], &survey->facts[callee], edge.is_jump)) {
                g_array_append_val(pending, edge.from);
            }
        }
    }
}

/* A function that takes rbx and has no direct caller may be the target of any indirect call or jump. */
static void suspect_indirect_branches(struct survey *survey, GArray **callers)
{
    bool is_suspect = false;
    for (guint i = 0; i < survey->binary->pieces->len; i++) {
        is_suspect |= survey->facts[i].takes_rbx && !callers[i];
    }
    for (guint i = 0; is_suspect && i < survey->binary->pieces->len; i++) {
        survey->facts[i].takes_rbx |= survey->facts[i].has_indirect_branch && !survey->facts[i].saves_rbx;
    }
}

struct survey *survey_new(const struct binary *binary)
{
    guint count = binary->pieces->len;
    size_t size;
    struct survey *survey = g_new0(struct survey, 1);
    survey->binary = binary;
    survey->facts = g_new0(struct piece_facts, count);
    survey->landings = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    survey->is_go = binary_section(binary, ".gopclntab", &size) != NULL;
    GArray **callers = g_new0(GArray *, count);
    walk_all_pieces(survey, callers);
    for (guint i = 0; i < binary->code_labels->len; i++) {
        note_entry(survey, g_array_index(binary->code_labels, uint64_t, i), false);
    }
    suspect_indirect_branches(survey, callers);
    spread_to_callers(survey, callers);
    for (guint i = 0; i < count; i++) {
        if (callers[i]) {
            g_array_unref(callers[i]);
        }
    }
    g_free(callers);
    return survey;
}

void survey_free(struct survey *survey)
{
    g_free(survey->facts);
    g_array_unref(survey->landings);
    g_free(survey);
}
