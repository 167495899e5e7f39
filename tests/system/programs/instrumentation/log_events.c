/* A POMP library that prints one line for each event: system thread, event, the region's CTC string, arguments. */
#define _GNU_SOURCE
#include <pomp.h>
#include <stdio.h>
#include <unistd.h>

static void print(const char *event, const void *ctc, long first, long last)
{
    printf("@\t%d\t%s\t%s\t%ld\t%ld\n", (int)gettid(), event, (const char *)ctc, first, last);
}

#define OPEN(event) __atomic_store_n(handle, (void *)ctc, __ATOMIC_RELAXED), print(event, ctc, 0, 0)
#define LATER(event) print(event, handle, 0, 0)

#define LOG_NONE(event) print(event, "", 0, 0)
#define LOG_OPEN OPEN
#define LOG_LOOP OPEN
#define LOG_CREATE OPEN
#define LOG_LOCK_OPEN OPEN
#define LOG_LOCK_TEST OPEN
#define LOG_SETTER OPEN
#define LOG_PARALLEL OPEN
#define LOG_LATER LATER
#define LOG_TEAM LATER
#define LOG_MEMBER LATER
#define LOG_TASK LATER
#define LOG_LOCK_LATER LATER
#define LOG_CHUNK(event) print(event, handle, first, last)
#define LOG_ITERATION(event) print(event, handle, iteration, 0)
#define LOG_HANDLE(event)
#define LOG_NAME(event)
#define LOG_FACT(event)
#define LOG_BLAS(event)
#define LOG_TRANSFER(event)

#define POMP_EVENT(number, name, signature, ...)                                                                       \
    void POMP_##name POMP_PARAMS_##signature                                                                           \
    {                                                                                                                  \
        LOG_##signature(#name);                                                                                        \
    }
#include <pomp/events.def>
