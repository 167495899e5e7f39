/* The matrix of messages between ranks; with many ranks, between groups of neighbours. */
#include "measure/reports/html/page.h"

enum { LONGEST_SIDE = 256 };
enum { FROM, TO, MESSAGES, BYTES, COLUMNS };

void page_communication(struct json *json, const struct model *model)
{
    int at[COLUMNS];
    const struct table *table =
        page_find_table(model, "communication", (const char *[]){"from", "to", "messages", "bytes", NULL}, at);
    if (!table || table->row_count == 0) {
        return;
    }
    uint64_t last_rank = model->ranks[model->rank_count - 1].number;
    for (uint32_t i = 0; i < table->row_count; i++) {
        const union value *row = table_row(table, i);
        last_rank = MAX(last_rank, MAX(row[at[FROM]].count, row[at[TO]].count));
    }
    uint64_t ranks_per_cell = last_rank / LONGEST_SIDE + 1, side = last_rank / ranks_per_cell + 1;
    double *messages = g_new0(double, side *side);
    double *bytes = g_new0(double, side *side);
    for (uint32_t i = 0; i < table->row_count; i++) {
        const union value *row = table_row(table, i);
        uint64_t cell = row[at[FROM]].count / ranks_per_cell * side + row[at[TO]].count / ranks_per_cell;
        messages[cell] += (double)row[at[MESSAGES]].count;
        bytes[cell] += (double)row[at[BYTES]].count;
    }
    json_begin_object(json, "communication");
    json_count(json, "ranks", last_rank + 1);
    json_count(json, "ranks_per_cell", ranks_per_cell);
    page_block(json, "messages", messages, side * side * sizeof *messages);
    page_block(json, "bytes", bytes, side * side * sizeof *bytes);
    json_end_object(json);
    g_free(messages);
    g_free(bytes);
}
