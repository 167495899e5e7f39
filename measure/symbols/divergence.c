/* Follows whatever can differ between threads through a function: the thread's number, its own variables, and what it
 * reads after an atomic operation or a lock. A value differs if it is computed from such a value, or under a branch
 * that depends on one. Whatever is unknown counts as differing. */
#include "measure/symbols/divergence.h"

#include "measure/symbols/callees.h"
#include "measure/symbols/frameless_ways.h"
#include "measure/symbols/names.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_BLOCKS = 2048, SLOT_SIZE = 4, SLOT_WORDS = 4, WORD_BITS = 64 };

/* Sets of registers and stack slots. Slots that are far apart share a bit. */
struct places {
    uint64_t registers, slots[SLOT_WORDS];
};

struct state {
    struct places differing;
    struct places own;       /* may point into the thread's own memory, which is as alike as what was put there */
    bool own_memory_differs; /* something that differs was put there */
    bool is_racing;          /* shared memory may change between one thread's read and another's */
    bool has_differing_push; /* since the last call */
    bool is_guarded;         /* only some threads may be here */
    bool is_reached;
    int64_t stack_depth; /* of the stack pointer, against its value at the entry */
};

struct analysis {
    struct binary *binary;
    const struct flow_graph *graph;
    struct state *states;   /* at the start of each block */
    bool *is_guarded;       /* at the start of each block */
    bool *has_split;        /* by block: its branch differs */
    uint64_t *always_after; /* by block: the set of blocks on every way from it to the function's end */
    size_t set_words;
    struct places bounds;   /* the slots in which a scheduler stores */
    int64_t lowest_exposed; /* pointers may lead to the stack from this depth up */
    unsigned frame_pointer; /* or REGISTER_NONE */
    int64_t frame_depth;
    bool has_changed;
};

static bool visit_slots(struct places *places, int64_t depth, unsigned size, const bool *new_value)
{
    bool is_set = false;
    for (uint64_t at = (uint64_t)depth; at - (uint64_t)depth < size; at += SLOT_SIZE) {
        uint64_t *word = &places->slots[at / SLOT_SIZE / WORD_BITS % SLOT_WORDS];
        uint64_t bit = UINT64_C(1) << at / SLOT_SIZE % WORD_BITS;
        is_set |= (*word & bit) != 0;
        *word = !new_value ? *word : *new_value ? *word | bit : *word & ~bit;
    }
    return is_set;
}

static void assign(uint64_t *set, uint64_t registers, bool value)
{
    *set = value ? *set | registers : *set & ~registers;
}

static uint64_t stack_pointer(void)
{
    return UINT64_C(1) << calling_convention.stack_pointer;
}

static bool is_slot(const struct effect *effect)
{
    return effect->traits & EFFECT_ON_STACK && effect->index == REGISTER_NONE && effect->operation != INTEGER_ADDRESS;
}

static bool exposes_stack(const struct effect *effect)
{
    return effect->reads & stack_pointer() && !(effect->writes & stack_pointer()) && !is_slot(effect);
}

/* A function that ends in a jump leaves no frame, so what it did to its arguments would go unseen. */
static bool hides_frames(const struct analysis *analysis, struct callee callee)
{
    const struct flow_graph *graph = callee.graph;
    for (int i = 0; graph && i < graph->instruction_count; i++) {
        const struct placed_effect *each = &graph->instructions[i];
        if (flow_graph_leaves(graph, each)) {
            struct callee next = callee_of(analysis->binary, each);
            if (next.kind != CALLEE_INERT && next.kind != CALLEE_BARRIER &&
                !(next.graph && strstr(next.graph->symbol->name, ".cold"))) {
                return true;
            }
        }
    }
    return !graph;
}

/* A compiler may keep values in any register across a call of a function that it knows. */
static bool follow_call(const struct analysis *analysis, const struct placed_effect *call, struct state *state)
{
    struct callee callee = callee_of(analysis->binary, call);
    uint64_t results = callee.kind == CALLEE_POINTER || callee.kind == CALLEE_CLOCK ? calling_convention.single_results
                                                                                    : calling_convention.results;
    uint64_t arguments = calling_convention.arguments & ~callee.unread;
    bool gets_own_memory = state->own.registers & arguments;
    bool gets_differing = state->differing.registers & (arguments | call->effect.reads) || state->has_differing_push ||
                          state->is_racing || (gets_own_memory && state->own_memory_differs);
    bool is_opaque = callee.kind <= CALLEE_POINTER, uses_arguments = callee.kind <= CALLEE_TASK;
    bool gives_differing =
        is_opaque || callee.kind == CALLEE_CLOCK || (uses_arguments && (gets_differing || state->is_guarded));
    if (!callee.graph) {
        state->differing.registers &= ~calling_convention.clobbered;
        state->own.registers &= ~calling_convention.clobbered;
    }
    state->differing.registers |= callee.kind >= CALLEE_THREAD_NUMBER ? results & -results
                                  : gives_differing                   ? results
                                                                      : 0;
    state->own.registers |= uses_arguments ? results & -results : 0;
    state->own_memory_differs |=
        ((gives_differing && uses_arguments) || callee.kind == CALLEE_SCHEDULER) && gets_own_memory;
    state->is_guarded &= callee.kind != CALLEE_BARRIER;
    state->is_racing = callee.kind == CALLEE_OPAQUE || (state->is_racing && callee.kind != CALLEE_BARRIER);
    state->has_differing_push = false;
    return uses_arguments && (gets_differing || (callee.kind == CALLEE_OPAQUE && hides_frames(analysis, callee)));
}

/* The block's first call of a kind from this instruction on, or NULL. */
static const struct placed_effect *find_call(const struct analysis *analysis, const struct placed_effect *from,
                                             unsigned kinds)
{
    const struct placed_effect *end = analysis->graph->instructions + analysis->graph->blocks[from->block].end;
    while (from < end && !(from->effect.flow == FLOW_CALL && kinds >> callee_of(analysis->binary, from).kind & 1)) {
        from++;
    }
    return from < end ? from : NULL;
}

/* Whether anything but the call uses an instruction's result. */
static bool is_read_before(const struct placed_effect *instruction, const struct placed_effect *call)
{
    uint64_t read = 0;
    for (const struct placed_effect *each = instruction + 1; each < call; each++) {
        read |= each->effect.reads;
    }
    return read & instruction->effect.writes;
}

/* Returns whether the instruction takes an address on the stack that may lead to more than a loop's bound. */
static bool note_exposure(struct analysis *analysis, const struct placed_effect *instruction, int64_t depth)
{
    const struct placed_effect *call = find_call(analysis, instruction, UINT_MAX);
    if (instruction->effect.operation == INTEGER_ADDRESS && call &&
        callee_of(analysis->binary, call).kind == CALLEE_SCHEDULER) {
        analysis->has_changed |= !visit_slots(&analysis->bounds, depth, SLOT_SIZE, &(bool){true});
        return false;
    }
    if (instruction->effect.writes & calling_convention.arguments && call && !is_read_before(instruction, call) &&
        callee_of(analysis->binary, call).kind == CALLEE_INERT) {
        return true;
    }
    analysis->has_changed |= depth < analysis->lowest_exposed;
    analysis->lowest_exposed = MIN(analysis->lowest_exposed, depth);
    return true;
}

/* Returns whether the instruction does different work in different threads. Only to move a value is no work. */
static bool follow(struct analysis *analysis, const struct placed_effect *instruction, const struct effect *effect,
                   struct state *state)
{
    if (effect->flow == FLOW_CALL || (effect->flow == FLOW_JUMP && flow_graph_leaves(analysis->graph, instruction))) {
        return follow_call(analysis, instruction, state);
    }
    int64_t depth = state->stack_depth + effect->displacement;
    bool takes_address = exposes_stack(effect);
    bool exposes = takes_address && note_exposure(analysis, instruction, depth);
    uint64_t address = (UINT64_C(1) << effect->base | UINT64_C(1) << effect->index) & GENERAL_REGISTERS;
    bool is_in_own_memory = is_slot(effect) ? depth >= analysis->lowest_exposed
                                            : effect->traits & EFFECT_ON_STACK || state->own.registers & address;
    bool differs =
        state->differing.registers & effect->reads || effect->traits & (EFFECT_THREAD_LOCAL | EFFECT_SYNCHRONISES);
    bool is_own = state->own.registers & effect->reads || exposes;
    differs |= takes_address && !exposes;
    if (effect->traits & EFFECT_LOADS) {
        differs |= is_slot(effect) && visit_slots(&analysis->bounds, depth, effect->size, NULL);
        differs |= is_in_own_memory && state->own_memory_differs;
        differs |= is_slot(effect) ? visit_slots(&state->differing, depth, effect->size, NULL) : state->is_racing;
        is_own |= is_in_own_memory || (is_slot(effect) && visit_slots(&state->own, depth, effect->size, NULL));
    }
    bool result_differs = differs || state->is_guarded;
    if (effect->traits & EFFECT_STORES && is_slot(effect)) {
        visit_slots(&state->differing, depth, effect->size, &result_differs);
        visit_slots(&state->own, depth, effect->size, &is_own);
    }
    state->own_memory_differs |= effect->traits & EFFECT_STORES && is_in_own_memory && result_differs;
    state->is_racing |= (effect->traits & EFFECT_SYNCHRONISES) != 0;
    assign(&state->differing.registers, effect->writes & ~stack_pointer(), result_differs);
    assign(&state->own.registers, effect->writes & GENERAL_REGISTERS & ~stack_pointer(), is_own);
    if (effect->result == calling_convention.stack_pointer && effect->right == OPERAND_CONSTANT) {
        state->stack_depth += effect->operation == INTEGER_SUBTRACT ? -effect->constant : effect->constant;
        state->has_differing_push |= differs;
        return false;
    }
    bool only_stores = (effect->traits & (EFFECT_LOADS | EFFECT_STORES | EFFECT_THREAD_LOCAL)) == EFFECT_STORES;
    bool fills_common_place = only_stores && !is_in_own_memory && !(state->differing.registers & address);
    return differs && !fills_common_place && !(effect->operation == INTEGER_MOVE && (!effect->size || is_slot(effect)));
}

static bool add_places(struct places *to, const struct places *from)
{
    struct places before = *to;
    to->registers |= from->registers;
    for (int i = 0; i < SLOT_WORDS; i++) {
        to->slots[i] |= from->slots[i];
    }
    return memcmp(&before, to, sizeof before) != 0;
}

static bool merge(struct state *to, const struct state *from)
{
    bool has_changed = add_places(&to->differing, &from->differing) || !to->is_reached ||
                       from->own_memory_differs > to->own_memory_differs || from->is_racing > to->is_racing;
    has_changed |= add_places(&to->own, &from->own);
    to->own_memory_differs |= from->own_memory_differs;
    to->is_racing |= from->is_racing;
    to->stack_depth = to->is_reached ? to->stack_depth : from->stack_depth;
    to->is_reached = true;
    return has_changed;
}

static uint64_t *always_after(const struct analysis *analysis, int block)
{
    return analysis->always_after + (size_t)block * analysis->set_words;
}

static void find_postdominators(struct analysis *analysis)
{
    const struct flow_graph *graph = analysis->graph;
    memset(analysis->always_after, UINT8_MAX, (size_t)graph->block_count * analysis->set_words * sizeof(uint64_t));
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = graph->block_count; i-- > 0;) {
            int number = graph->order[i];
            const int *next = graph->blocks[number].next;
            for (size_t word = 0; word < analysis->set_words; word++) {
                uint64_t set = next[0] == NO_BLOCK && next[1] == NO_BLOCK ? 0 : UINT64_MAX;
                for (int way = 0; way < 2; way++) {
                    set &= next[way] == NO_BLOCK ? UINT64_MAX : always_after(analysis, next[way])[word];
                }
                set |= word == (size_t)number / WORD_BITS ? UINT64_C(1) << number % WORD_BITS : 0;
                has_changed |= set != always_after(analysis, number)[word];
                always_after(analysis, number)[word] = set;
            }
        }
    }
}

/* Marks what lies between a branch and the first block at which all its ways have met again. All threads
 * meet at a barrier, also if the compiler has copied it into each way. */
static void guard_blocks_after(struct analysis *analysis, int branch)
{
    const struct flow_graph *graph = analysis->graph;
    const uint64_t *meetings = always_after(analysis, branch);
    bool may_leave = flow_graph_leaves(graph, &graph->instructions[graph->blocks[branch].end - 1]);
    g_autofree int *stack = g_new(int, graph->block_count + 2);
    g_autofree bool *is_seen = g_new0(bool, graph->block_count);
    int depth = 0;
    for (stack[depth++] = branch; depth;) {
        const int *ways = graph->blocks[stack[--depth]].next;
        for (const int *next = ways; next < ways + 2; next++) {
            if (*next != NO_BLOCK && !is_seen[*next] &&
                (*next == branch || may_leave || !(meetings[*next / WORD_BITS] >> *next % WORD_BITS & 1))) {
                is_seen[*next] = analysis->is_guarded[*next] = true;
                stack[depth] = *next;
                depth += !find_call(analysis, &graph->instructions[graph->blocks[*next].first], 1U << CALLEE_BARRIER);
            }
        }
    }
    analysis->has_split[branch] = analysis->has_changed = true;
}

/* The same effect, with an address in the frame counted from the stack pointer. */
static struct effect without_frame_pointer(struct analysis *analysis, struct effect effect, int64_t stack_depth)
{
    if (analysis->frame_pointer == REGISTER_NONE) {
        return effect;
    }
    analysis->frame_depth = effect.result == analysis->frame_pointer ? stack_depth : analysis->frame_depth;
    if (effect.base == analysis->frame_pointer) {
        effect.reads = (effect.reads & ~(UINT64_C(1) << effect.base)) | stack_pointer();
        effect.traits |= EFFECT_ON_STACK;
        effect.base = calling_convention.stack_pointer;
        effect.displacement += analysis->frame_depth - stack_depth;
    }
    return effect;
}

/* A copy of the stack pointer that is made at the entry, and that only the return changes again. */
static unsigned find_frame_pointer(const struct flow_graph *graph)
{
    unsigned found = REGISTER_NONE;
    for (int i = 0; i < graph->instruction_count; i++) {
        const struct effect *effect = &graph->instructions[i].effect;
        if (found == REGISTER_NONE && i < graph->blocks[0].end && effect->operation == INTEGER_MOVE &&
            effect->left == calling_convention.stack_pointer && effect->result < SAMPLED_REGISTER_COUNT) {
            found = effect->result;
        } else if (found != REGISTER_NONE && effect->writes >> found & 1 && !(effect->writes & stack_pointer())) {
            return REGISTER_NONE;
        }
    }
    return found;
}

static void follow_block(struct analysis *analysis, int number, uint8_t *differs)
{
    const struct block *block = &analysis->graph->blocks[number];
    struct state state = analysis->states[number];
    bool last_differs = false;
    differs[number] = state.is_guarded = analysis->is_guarded[number];
    for (int i = block->first; i < block->end; i++) {
        const struct placed_effect *instruction = &analysis->graph->instructions[i];
        struct effect effect = without_frame_pointer(analysis, instruction->effect, state.stack_depth);
        last_differs = follow(analysis, instruction, &effect, &state);
        differs[number] |= last_differs;
    }
    if (last_differs && analysis->graph->instructions[block->end - 1].effect.flow == FLOW_BRANCH &&
        !analysis->has_split[number]) {
        guard_blocks_after(analysis, number);
    }
    for (int way = 0; way < 2; way++) {
        analysis->has_changed |= block->next[way] != NO_BLOCK && merge(&analysis->states[block->next[way]], &state);
    }
}

/* Where the cases of a switch, or a function's cold part, come back from is not known. */
static bool can_follow(const struct flow_graph *graph)
{
    for (int i = 0; i < graph->instruction_count; i++) {
        const struct effect *effect = &graph->instructions[i].effect;
        if (effect->flow == FLOW_JUMP && !effect->has_target && effect->base != REGISTER_INSTRUCTION) {
            return false;
        }
    }
    return graph->block_count <= MOST_BLOCKS && !strstr(graph->symbol->name, ".cold");
}

/* By block. */
static const uint8_t *divergence_of(struct binary *binary, struct flow_graph *graph)
{
    size_t count = (size_t)graph->block_count;
    if (graph->divergence) {
        return graph->divergence;
    }
    graph->divergence = memset(g_malloc(count), true, count);
    if (!can_follow(graph)) {
        return graph->divergence;
    }
    size_t set_words = count / WORD_BITS + 1;
    g_autofree struct state *states = g_new0(struct state, count);
    g_autofree bool *is_guarded = g_new0(bool, count), *has_split = g_new0(bool, count);
    g_autofree uint64_t *sets = g_new(uint64_t, count * set_words);
    struct analysis analysis = {binary,
                                graph,
                                states,
                                is_guarded,
                                has_split,
                                sets,
                                set_words,
                                .frame_pointer = find_frame_pointer(graph),
                                .has_changed = true};
    find_postdominators(&analysis);
    states[0].is_reached = true;
    states[0].own.registers =
        name_is_outlined(graph->symbol->name) ? 0 : calling_convention.arguments & GENERAL_REGISTERS;
    while (analysis.has_changed) {
        analysis.has_changed = false;
        for (const int *number = graph->order; number < graph->order + count; number++) {
            if (states[*number].is_reached) {
                follow_block(&analysis, *number, graph->divergence);
            }
        }
    }
    return graph->divergence;
}

/* A loop is one piece of work, even if some of its blocks are alike. */
static bool differs_at(struct binary *binary, struct flow_graph *graph, int block)
{
    const uint8_t *differs = divergence_of(binary, graph);
    if (differs[block]) {
        return true;
    }
    g_autofree bool *is_inside = g_new(bool, graph->block_count);
    flow_graph_loop_around(graph, block, is_inside);
    for (int i = 0; i < graph->block_count; i++) {
        if (is_inside[i] && differs[i]) {
            return true;
        }
    }
    return false;
}

/* The answer for those of a function's instructions that are alike. */
static const char *answer_for(struct binary *binary, struct flow_graph *graph)
{
    if (!graph->answer) {
        bool is_led_to = frameless_ways_pass(binary, graph, differs_at);
        graph->answer = name_is_outlined(graph->symbol->name) ? (is_led_to ? ALIKE_IN_TASK : ALIKE_IN_TEAM)
                                                              : (is_led_to ? ALIKE_AFTER_JUMP : ALIKE_IN_CALLEE);
    }
    return graph->answer;
}

char *divergence_describe(struct binary *binary, uint64_t offset)
{
    struct flow_graph *graph = flow_graph_at(binary, offset);
    const struct placed_effect *instruction = graph ? flow_graph_find(graph, offset) : NULL;
    return instruction
               ? g_strdup(differs_at(binary, graph, instruction->block) ? MAY_DIVERGE : answer_for(binary, graph))
               : NULL;
}

bool divergence_follows_caller(const char *text)
{
    return g_strcmp0(text, ALIKE_IN_CALLEE) == 0 || g_strcmp0(text, ALIKE_AFTER_JUMP) == 0;
}

uint32_t divergence_team_of(const struct stored_process *process, uint32_t node)
{
    while (node != STORED_NONE && (process->nodes[node].kind == KIND_FUNCTION ||
                                   process->nodes[node].kind == KIND_TASK || process->nodes[node].kind == KIND_USER)) {
        node = process->nodes[node].parent;
    }
    return node != STORED_NONE && process->nodes[node].kind == KIND_PARALLEL ? node : STORED_NONE;
}

static bool is_mathematics(const char *module)
{
    return strstr(module, "/libm") &&
           (fnmatch("*/libm[.-]*", module, 0) == 0 || fnmatch("*/libmvec[.-]*", module, 0) == 0);
}

const struct stored_frame *divergence_first_frame(const struct stored_frame *frame)
{
    while (frame && frame->module && is_mathematics(frame->module->path)) {
        frame = frame->caller;
    }
    return frame;
}
