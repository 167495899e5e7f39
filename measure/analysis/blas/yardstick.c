#include "measure/analysis/blas/yardstick.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>

#define KEPT_NAME "core-gflops"

/* Enough independent sums to keep two units of four cycles' latency busy, in bursts too short to be interrupted. */
enum { CHAINS = 12, STEPS = 8000, BURSTS = 200 };

#ifdef __x86_64__
#include <immintrin.h>
#define FOR_FMA __attribute__((target("avx,fma")))
#define HAS_FMA __builtin_cpu_supports("fma")
#define STEP(sum, factor) __asm__ volatile("vfmadd231pd %1,%1,%0" : "+x"(sum) : "x"(factor))
typedef __m256d vector;
#else
#define FOR_FMA
#define HAS_FMA true
#define STEP(sum, factor) __asm__ volatile("fmla %0.2d,%1.2d,%1.2d" : "+w"(sum) : "w"(factor))
typedef double vector __attribute__((vector_size(16)));
#endif

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

FOR_FMA static double burst_gflops(void)
{
    vector sums[CHAINS] = {0}, factor = sums[0] + 1.1;
    double start = now_ns();
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++) {
            STEP(sums[chain], factor);
        }
    }
    return 2.0 * STEPS * CHAINS * sizeof(vector) / sizeof(double) / MAX(now_ns() - start, 1);
}

static double measure_gflops(void)
{
    double best = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        best = fmax(best, burst_gflops());
    }
    return round(best);
}

static double kept_gflops(const char *path)
{
    g_autofree char *text = NULL;
    bool is_there = g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL);
    double gflops = is_there ? g_ascii_strtod(text, NULL) : 0;
    return isfinite(gflops) && gflops > 0 ? gflops : 0;
}

/* The folder keeps its date, by which the newest experiment is chosen. It may be read-only. */
static void keep(const char *folder, const char *path, double gflops)
{
    struct stat before;
    g_autofree char *text = g_strdup_printf("%.0f\n", gflops);
    if (stat(folder, &before) == 0 && g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL)) {
        utimensat(AT_FDCWD, folder, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    }
}

struct yardstick yardstick_find(struct model *model, const struct stored_process *process)
{
    const char *vectors = stored_fact(process, "cpu_vectors");
    double megahertz = stored_positive_fact(process, "cpu_mhz", 0);
    double per_cycle = stored_positive_fact(process, "cpu_flops_per_cycle", 0);
    double nominal = megahertz * per_cycle / 1000;
    g_autofree char *path = g_build_filename(model->folder, KEPT_NAME, NULL);
    double gflops = kept_gflops(path);
    if (!gflops && vectors && HAS_FMA && !g_strcmp0(stored_fact(process, "host"), g_get_host_name())) {
        gflops = measure_gflops();
        gflops = gflops > nominal / 2 ? gflops : 0; /* less is an unoptimised build of this file, or an emulator */
        if (gflops) {
            keep(model->folder, path, gflops);
        }
    }
    vectors = vectors ? vectors : "its vector units";
    g_autofree char *source =
        gflops
            ? g_strdup_printf("the peak of %s in double precision, timed by pomp report on this run's machine", vectors)
            : g_strdup_printf("%.0f MHz times the %.0f operations a cycle of %s", megahertz, per_cycle, vectors);
    return (struct yardstick){gflops ? gflops : nominal, model_string(model, source)};
}
