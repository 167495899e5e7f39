/* Memory comes from mmap, since the program may have a malloc of its own that is being measured. */
#include "measure/sources/functions/guest/frames.h"

#include <stddef.h>
#include <sys/mman.h>

enum { BUCKETS = 256, BLOCK_SIZE = 16 << 10 };

struct frame_pool {
    struct call_frame root;
    struct frame_pool *next;
    bool is_taken;
    struct call_frame *unused;
    struct call_frame *abandoned[BUCKETS];
};

static struct frame_pool *pools;
static int free_count; /* spares a new thread the search while thousands of others live */

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static struct frame_pool *take_free_pool(void)
{
    for (struct frame_pool *pool = __atomic_load_n(&pools, __ATOMIC_ACQUIRE);
         pool && __atomic_load_n(&free_count, __ATOMIC_RELAXED) > 0; pool = pool->next) {
        if (!__atomic_load_n(&pool->is_taken, __ATOMIC_RELAXED) &&
            !__atomic_exchange_n(&pool->is_taken, true, __ATOMIC_ACQUIRE)) {
            __atomic_fetch_sub(&free_count, 1, __ATOMIC_RELAXED);
            return pool;
        }
    }
    return NULL;
}

struct call_frame *frames_acquire_root(void)
{
    struct frame_pool *pool = take_free_pool();
    if (pool) {
        return &pool->root;
    }
    pool = map(sizeof *pool);
    if (!pool) {
        return NULL;
    }
    pool->root = (struct call_frame){.slot = UINTPTR_MAX, .pool = pool};
    pool->is_taken = true;
    while (!__atomic_compare_exchange_n(&pools, &pool->next, pool, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    return &pool->root;
}

void frames_release_root(struct call_frame *root)
{
    __atomic_fetch_add(&free_count, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&root->pool->is_taken, false, __ATOMIC_RELEASE);
}

static void recycle(struct call_frame *frame)
{
    frame->next = frame->pool->unused;
    frame->pool->unused = frame;
}

bool frames_extend(struct call_frame *top)
{
    struct frame_pool *pool = top->pool;
    if (top->next) {
        return true;
    }
    struct call_frame *block = pool->unused ? NULL : map(BLOCK_SIZE);
    for (size_t i = block ? BLOCK_SIZE / sizeof *block : 0; i-- > 0;) {
        block[i] = (struct call_frame){.relay = trampoline_relay, .pool = pool};
        recycle(&block[i]);
    }
    struct call_frame *frame = pool->unused;
    if (frame) {
        pool->unused = frame->next;
        frame->next = NULL;
        frame->caller = top;
        top->next = frame;
    }
    return frame != NULL;
}

/* Only a later call in the same slot proves that an abandoned one will never return. That also bounds their number. */
void frames_abandon(struct call_frame *frame)
{
    frame->caller->next = frame->next;
    if (frame->next) {
        frame->next->caller = frame->caller;
    }
    struct call_frame **link = &frame->pool->abandoned[frame->slot / 16 % BUCKETS];
    while (*link && (*link)->slot != frame->slot) {
        link = &(*link)->next;
    }
    struct call_frame *earlier = *link;
    frame->next = earlier ? earlier->next : NULL;
    *link = frame;
    if (earlier) {
        recycle(earlier);
    }
}
