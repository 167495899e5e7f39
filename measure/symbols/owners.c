#include "measure/symbols/owners.h"

#include "measure/platform/unwind_table.h"
#include "measure/symbols/ranges.h"

enum { LARGEST_CODE = 64 << 20, MOST_FUNCTIONS = 8, SHORTEST_REFERENCE = 6, BLOCK_SIZE = 256 };

/* An index of all references costs about as much as this many searches for those to one function. */
enum { SEARCHES_BEFORE_INDEX = 32 };

struct search {
    struct binary *binary;
    const unsigned char *code;
    uintptr_t code_start, code_end, table_address;
    const struct unwind_table *table;
    uintptr_t functions[MOST_FUNCTIONS]; /* the nameless ones that lead to the offset */
    size_t function_count;
    const char *owner;
    bool is_ambiguous;
};

static void take_segment(struct search *search, const GElf_Phdr *segment, const unsigned char *bytes, uint64_t offset)
{
    const struct unwind_table *table = (const void *)bytes;
    if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_filesz &&
        segment->p_filesz <= LARGEST_CODE) {
        search->code = bytes;
        search->code_start = segment->p_vaddr;
        search->code_end = segment->p_vaddr + segment->p_filesz;
    } else if (segment->p_type == PT_GNU_EH_FRAME && segment->p_offset % 4 == 0 && segment->p_filesz >= sizeof *table &&
               table->count <= (segment->p_filesz - sizeof *table) / sizeof *table->rows) {
        search->table = table;
        search->table_address = segment->p_vaddr;
    }
}

static bool find_segments(struct search *search, uint64_t offset)
{
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(search->binary->module, &bias);
    size_t size = 0;
    const unsigned char *file = (const unsigned char *)elf_rawfile(elf, &size);
    GElf_Ehdr header;
    GElf_Phdr segment;
    if (!file || !gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64) {
        return false;
    }
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset) {
            take_segment(search, &segment, file + segment.p_offset, offset);
        }
    }
    return search->code && search->table;
}

static uintptr_t function_around(const struct search *search, uintptr_t address)
{
    uintptr_t start = search->code_start, end = search->code_end;
    unwind_table_narrow(search->table, search->table_address, address, &start, &end);
    return start;
}

static void add_user(struct search *search, uintptr_t address)
{
    GElf_Off distance = 0;
    const char *symbol = binary_symbol_at(search->binary, address, &distance);
    if (symbol) {
        search->is_ambiguous |= search->owner && search->owner != symbol;
        search->owner = symbol;
        return;
    }
    uintptr_t start = function_around(search, address);
    for (size_t i = 0; i < search->function_count; i++) {
        if (search->functions[i] == start) {
            return;
        }
    }
    if (search->function_count == MOST_FUNCTIONS) {
        search->is_ambiguous = true;
    } else {
        search->functions[search->function_count++] = start;
    }
}

static const unsigned char *operand_before(const struct search *search, uintptr_t end)
{
    return search->code + (end - search->code_start) - sizeof(int32_t);
}

/* Where the call, jump or `lea` that ends at this address leads; 0 for other instructions. */
static inline uintptr_t reference_target(const struct search *search, uintptr_t end)
{
    const unsigned char *operand = operand_before(search, end);
    if (operand[-1] != 0xe8 && operand[-1] != 0xe9 && operand[-2] != 0x8d) {
        return 0;
    }
    int32_t distance;
    memcpy(&distance, operand, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* From one operand of a block to the next, the first byte of the distance to a function falls from 255 to 0, and the
 * second stays. Compilers vectorise this loop, which rules out nearly all blocks. */
static bool may_have_distance(const unsigned char *operands, unsigned char second_byte)
{
    unsigned char has_match = 0, first_byte = BLOCK_SIZE - 1;
    for (size_t i = 0; i < BLOCK_SIZE; i++, first_byte--) {
        has_match |= (operands[i] == first_byte) & (operands[i + 1] == second_byte);
    }
    return has_match;
}

static void add_users_by_search(struct search *search, uintptr_t function)
{
    uintptr_t end = search->code_start + SHORTEST_REFERENCE;
    while (end <= search->code_end && !search->is_ambiguous) {
        uintptr_t distance = function - end, count = MIN(distance % BLOCK_SIZE, search->code_end - end) + 1;
        if (count < BLOCK_SIZE || may_have_distance(operand_before(search, end), (unsigned char)(distance >> 8))) {
            for (uintptr_t each = end; each < end + count; each++) {
                if (reference_target(search, each) == function) {
                    add_user(search, each - 1);
                }
            }
        }
        end += count;
    }
}

/* The references that lead to the entry of a function: `start` is that entry, `end` the instruction's end. */
static void index_references(const struct search *search, GArray *references)
{
    for (uintptr_t end = search->code_start + SHORTEST_REFERENCE; end <= search->code_end; end++) {
        struct range reference = {.start = reference_target(search, end), .end = end};
        if (reference.start && function_around(search, reference.start) == reference.start) {
            g_array_append_val(references, reference);
        }
    }
    ranges_sort(references);
}

static void add_users_from_index(struct search *search, uintptr_t function)
{
    GArray *references = search->binary->references;
    if (!references->len) {
        index_references(search, references);
    }
    for (guint i = ranges_count_up_to(references, function); i-- > 0 && !search->is_ambiguous;) {
        const struct range *reference = &g_array_index(references, struct range, i);
        if (reference->start != function) {
            break;
        }
        add_user(search, reference->end - 1);
    }
}

const char *owner_of(struct binary *binary, uint64_t offset)
{
    struct search search = {.binary = binary};
    if (!find_segments(&search, offset)) {
        return NULL;
    }
    add_user(&search, offset);
    for (size_t i = 0; i < search.function_count && !search.is_ambiguous; i++) {
        if (binary->code_searches < SEARCHES_BEFORE_INDEX) {
            binary->code_searches++;
            add_users_by_search(&search, search.functions[i]);
        } else {
            add_users_from_index(&search, search.functions[i]);
        }
    }
    return search.is_ambiguous ? NULL : search.owner;
}
