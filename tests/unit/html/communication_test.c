#include "measure/reports/html/page.h"
#include "tests/unit/unit.h"

#include <string.h>

/* The member "bytes" that the page gets for a ring of ranks, in which each sends 8 bytes to the next. */
static double *ring_matrix(uint32_t ranks, size_t *size)
{
    static const struct column columns[] = {{"bytes", NULL, COLUMN_BYTES},
                                            {"from", NULL, COLUMN_COUNT},
                                            {"to", NULL, COLUMN_COUNT},
                                            {"messages", NULL, COLUMN_COUNT}};
    struct model *model = model_new("");
    struct table *table =
        table_add(model, &(struct table){.key = "communication", .title = "", .columns = columns, .column_count = 4});
    for (uint32_t rank = 0; rank < ranks; rank++) {
        table_add_row(model, table,
                      (union value[]){{.count = 8}, {.count = rank}, {.count = (rank + 1) % ranks}, {.count = 1}});
    }
    struct model job = {.tables = model->tables, .ranks = &(struct rank){0}, .rank_count = 1};
    g_autofree char *text = NULL;
    FILE *out = open_memstream(&text, size);
    struct json *json = json_open(out, true);
    json_begin_object(json, NULL);
    page_communication(json, &job);
    json_close(json);
    fclose(out);
    model_free(model);
    return (double *)g_base64_decode(strstr(text, "\"bytes\":") + strlen("\"bytes\":"), size);
}

TEST(a_row_of_the_matrix_is_a_sender)
{
    const double wanted[] = {0, 8, 0, 0, 0, 8, 8, 0, 0};
    size_t size = 0;
    g_autofree double *matrix = ring_matrix(3, &size);
    CU_ASSERT_EQUAL(size, sizeof wanted);
    for (size_t i = 0; i < MIN(size, sizeof wanted) / sizeof *matrix; i++) {
        CU_ASSERT_EQUAL(matrix[i], wanted[i]);
    }
}

TEST(many_ranks_are_summed_without_loss)
{
    for (uint32_t ranks = 255; ranks < 5000; ranks += ranks < 258 ? 1 : 1279) {
        size_t size = 0;
        g_autofree double *matrix = ring_matrix(ranks, &size);
        double sum = 0;
        for (size_t i = 0; i < size / sizeof *matrix; i++) {
            sum += matrix[i];
        }
        CU_ASSERT(size <= sizeof *matrix * 256 * 256 && sum == 8.0 * ranks);
    }
}
