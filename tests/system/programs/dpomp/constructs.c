/* Every construct that a runtime shows. A comment "KIND VISITS [runtime]" says what a team of two leaves on its line.
 */
#include <omp.h>
#include <stdio.h>

static long total;
static long double wide;
static omp_lock_t lock;
static omp_nest_lock_t nest;

__attribute__((noinline)) static void add(long value)
{
    __atomic_fetch_add(&total, value, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void fork_by_tail_call(void)
{
#pragma omp parallel /* parallel 4 */
    add(1);
}

__attribute__((noinline)) static void wait_by_tail_call(void)
{
    add(1);
#pragma omp barrier /* barrier 2 */
}

static void loops(unsigned long count)
{
    long sum = 0;
#pragma omp parallel /* parallel 2 */
    {
#pragma omp for /* loop 2 clang */ /* barrier 2 gcc */
        for (int i = 0; i < 4; i++) {
            add(i);
        }
#pragma omp for schedule(dynamic) reduction(+ : sum) /* loop 2 */
        for (int i = 0; i < 4; i++) {
            sum += i;
        }
#pragma omp for schedule(monotonic : dynamic) nowait /* loop 2 */
        for (int i = 0; i < 4; i++) {
            add(i);
        }
#pragma omp for schedule(guided) /* loop 2 */
        for (unsigned long i = 0; i < count; i++) {
            add((long)i);
        }
#pragma omp for schedule(runtime) /* loop 2 */
        for (int i = 4; i > 0; i--) {
            add(i);
        }
#pragma omp for ordered /* loop 2 */
        for (int i = 0; i < 4; i++) {
#pragma omp ordered /* ordered 4 */
            add(i);
        }
        add(1);
    }
#pragma omp parallel for schedule(dynamic) /* parallel 2 */ /* loop 2 */
    for (int i = 0; i < 4; i++) {
        add(i + sum);
    }
}

static void sharing(void)
{
#pragma omp parallel /* parallel 2 */
    {
        int copied = 0;
#pragma omp sections /* sections 2 */ /* section 2 gcc */
        {
            add(1);
#pragma omp section
            add(2);
        }
#pragma omp single /* single 2 */
        add(3);
#pragma omp single copyprivate(copied) /* single 2 */
        copied = 4;
#pragma omp single nowait /* single 2 */
        add(5);
        add(copied);
#pragma omp barrier /* barrier 2 */
#pragma omp master  /* master 1 clang */
        add(6);
        wait_by_tail_call();
#pragma omp flush /* flush 2 clang */
        add(1);
#pragma omp barrier /* barrier 2 */
    }
#pragma omp parallel sections /* parallel 2 */ /* sections 2 */ /* section 2 gcc */
    {
        add(1);
#pragma omp section
        add(2);
    }
}

static void exclusion(void)
{
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel /* parallel 2 */
    {
        for (int i = 0; i < 5000; i++) {
#pragma omp critical /* critical 10000 */
            {
#pragma omp critical(inner) /* critical 10000 */
                add(1);
            }
        }
#pragma omp barrier /* barrier 2 */
        omp_set_lock(&lock);       /* lock 2 */
        add(omp_test_lock(&lock)); /* lock 2 */
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);       /* lock 2 */
        omp_set_nest_lock(&nest);       /* lock 2 */
        add(omp_test_nest_lock(&nest)); /* lock 2 */
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
#pragma omp atomic /* atomic 2 gcc */
        wide += 1;
    }
}

static void tasks(void)
{
    _Alignas(128) long aligned[40] = {7};
    long sum = 0;
#pragma omp parallel reduction(task, + : sum) /* parallel 2 */ /* taskgroup 2 clang */
    {
#pragma omp task in_reduction(+ : sum) /* task 2 */
        sum += 1;
    }
#pragma omp parallel /* parallel 2 */
    {
#pragma omp task firstprivate(aligned) /* task 2 */
        add(aligned[0]);
#pragma omp task untied /* task 2 */
        {
            add(1);
#pragma omp taskyield
            add(2);
        }
#pragma omp taskwait  /* taskwait 2 */
#pragma omp taskgroup /* taskgroup 2 */
        {
#pragma omp task if (0) /* task 2 */
            add(3);
        }
#pragma omp single /* single 2 */
        {
            add(1);
#pragma omp taskloop grainsize(1) reduction(+ : sum) /* taskloop 1 */ /* taskgroup 1 clang */
            for (int i = 0; i < 300; i++) {
                sum += i;
            }
        }
    }
    add(sum);
}

static void nesting(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel /* parallel 2 */
#pragma omp parallel /* parallel 4 */
    add(1);
#pragma omp parallel if (total < 0) /* parallel 1 */
    add(1);
#pragma omp teams num_teams(1) /* teams 1 */
    add(1);
}

int main(int argc, char **argv)
{
    (void)argv;
    fork_by_tail_call();
    fork_by_tail_call();
    loops(argc + 9UL);
    sharing();
    exclusion();
    tasks();
    nesting();
    printf("%ld %.0Lf\n", total, wide);
    return 0;
}
