/* Finds the longest single wait in a traced experiment.
 *
 *     cc longest-wait.c -lpomp-reader -o longest-wait
 *     POMP_BACKEND=trace POMP_OUTPUT=run ./program && ./longest-wait run
 */
#include <pomp_reader.h>
#include <stdio.h>

enum { MOST_THREADS = 4096 };

int main(int argc, char **argv)
{
    char error[512] = "usage: longest-wait EXPERIMENT";
    POMP_Reader *reader = argc == 2 ? POMP_Reader_open(argv[1], error, sizeof error) : NULL;
    if (!reader) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    static POMP_Event before[MOST_THREADS];
    POMP_Event longest = {.kind = "", .file = ""};
    double longest_s = 0;
    long count = 0;
    for (const POMP_Event *event; (event = POMP_Reader_next(reader)); count++) {
        if (event->rank != 0 || event->thread >= MOST_THREADS) {
            continue;
        }
        const POMP_Event *last = &before[event->thread];
        if (last->waiting && event->time_s - last->time_s > longest_s) {
            longest_s = event->time_s - last->time_s;
            longest = *last;
        }
        before[event->thread] = *event;
    }
    printf("%ld events; thread %u waited %.6f s in the %s at %s:%u\n", count, longest.thread, longest_s, longest.kind,
           longest.file, longest.line);
    if (POMP_Reader_gap(reader)) {
        printf("but %s\n", POMP_Reader_gap(reader));
    }
    POMP_Reader_close(reader);
    return 0;
}
