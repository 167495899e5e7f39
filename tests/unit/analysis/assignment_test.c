#include "measure/analysis/openmp/assignment.h"
#include "tests/unit/unit.h"

#include <glib.h>

static void expect_variable(const char *line, const char *expected)
{
    g_autofree char *variable = assigned_variable(line);
    CU_ASSERT_STRING_EQUAL(variable ? variable : "", expected);
    if (!g_str_equal(variable ? variable : "", expected)) {
        g_printerr("%s gave %s\n", line, variable ? variable : "nothing");
    }
}

TEST(the_target_of_an_assignment_is_named_up_to_its_subscript)
{
    expect_variable("\tsums[id] += a[i] * b[i];\r", "sums");
    expect_variable("grid->sums[omp_get_thread_num()].x = f(grid->sums[t].x);", "grid->sums");
    expect_variable("for (int i = 0, k = 1; i < n; i++) hits[t][bin(x[i])]++;", "hits");
    expect_variable("if (x * x + y * y <= 1) ++inside[t]; else inside[t] -= 0;", "inside");
    expect_variable("*mine += 1;", "mine");
    expect_variable("counts[t].fetch_add(1, std::memory_order_relaxed);", "counts");
    expect_variable("state.found.push_back(i);", "state.found");
    expect_variable("  10  IF (X(I) .GT. 0) PART(ID+1) = PART(ID+1) + X(I)", "PART");
    expect_variable("work%sums(1, id) = work%sums(1, id) + 1", "work%sums");
}

TEST(a_line_with_no_target_or_with_several_names_none)
{
    expect_variable("", "");
    expect_variable("if (a[i] == b[i]) count(&c[t]);", "");
    expect_variable("call add(total=sums(id))", "");
    expect_variable("double x = next(&seeds[t]);", "");
    expect_variable("low[t] = a; high[t] = b;", "");
}

TEST(an_atomic_accumulates_if_nothing_uses_its_result)
{
    CU_ASSERT(only_accumulates("", "  #pragma omp atomic"));
    CU_ASSERT(only_accumulates("  !$omp atomic update", "f(j) = f(j) - force"));
    CU_ASSERT(only_accumulates("", "bins[bin(x[i])].fetch_add(1, std::memory_order_relaxed);"));
    CU_ASSERT(only_accumulates("", "if (x[i] > 0) __sync_fetch_and_add(&bins[k], 1);"));
    CU_ASSERT(only_accumulates("", "for (int k : keys) ++table->bins[k];"));
    CU_ASSERT(only_accumulates("", "sums[k] += x[i];"));
    CU_ASSERT(!only_accumulates("#pragma omp atomic capture", "slot = ends[k]++;"));
    CU_ASSERT(!only_accumulates("", "return __sync_fetch_and_add(&x, 1);"));
    CU_ASSERT(!only_accumulates("", "list[ends[k].fetch_add(1)] = i;"));
    CU_ASSERT(!only_accumulates("", "if (--degree[v] == 0) push(v);"));
    CU_ASSERT(!only_accumulates("", "while (!value.compare_exchange_weak(old, least)) {"));
    CU_ASSERT(!only_accumulates("", "for (int i = 0; i < n; i++) claim(&owner[i]);"));
    CU_ASSERT(!only_accumulates("", "total += ends[k].fetch_add(1);"));
    CU_ASSERT(!only_accumulates("", ""));
}

TEST(a_scalar_is_replaced_only_by_a_new_computed_value)
{
    CU_ASSERT(replaces_scalar("  spin = lattice(i,k)") && replaces_scalar("t = a[i] * 2;"));
    CU_ASSERT(!replaces_scalar("a[i] = t;") && !replaces_scalar("double t = a[i];") && !replaces_scalar("t += a[i];"));
    CU_ASSERT(!replaces_scalar("t = max(t, a(i))") && !replaces_scalar("found = 1;") &&
              !replaces_scalar("ok = .false."));
}
