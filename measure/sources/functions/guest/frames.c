/* Memory comes from mmap, since the program may have a malloc of its own that is being measured. */
#include "measure/sources/functions/guest/frames.h"

#include <stddef.h>
#include <sys/mman.h>

enum { BUCKETS = 256, BLOCK_SIZE = 16 << 10 };

struct store {
    struct frame root;
    struct store *next;
    bool is_taken;
    struct frame *unused;
    struct frame *abandoned[BUCKETS];
};

static struct store *stores;

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

struct frame *frames_acquire_root(void)
{
    struct store *store = __atomic_load_n(&stores, __ATOMIC_ACQUIRE);
    while (store && __atomic_exchange_n(&store->is_taken, true, __ATOMIC_ACQUIRE)) {
        store = store->next;
    }
    if (store) {
        return &store->root;
    }
    store = map(sizeof *store);
    if (!store) {
        return NULL;
    }
    store->root = (struct frame){.slot = UINTPTR_MAX, .store = store};
    store->is_taken = true;
    while (!__atomic_compare_exchange_n(&stores, &store->next, store, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    return &store->root;
}

void frames_release_root(struct frame *root)
{
    __atomic_store_n(&root->store->is_taken, false, __ATOMIC_RELEASE);
}

static void recycle(struct frame *frame)
{
    frame->next = frame->store->unused;
    frame->store->unused = frame;
}

bool frames_extend(struct frame *top)
{
    struct store *store = top->store;
    if (top->next) {
        return true;
    }
    struct frame *block = store->unused ? NULL : map(BLOCK_SIZE);
    for (size_t i = block ? BLOCK_SIZE / sizeof *block : 0; i-- > 0;) {
        block[i] = (struct frame){.relay = trampoline_relay, .store = store};
        recycle(&block[i]);
    }
    struct frame *frame = store->unused;
    if (frame) {
        store->unused = frame->next;
        frame->next = NULL;
        frame->caller = top;
        top->next = frame;
    }
    return frame != NULL;
}

/* Only a later call in the same slot proves that an abandoned one will never return. That also bounds their number. */
void frames_abandon(struct frame *frame)
{
    frame->caller->next = frame->next;
    if (frame->next) {
        frame->next->caller = frame->caller;
    }
    struct frame **link = &frame->store->abandoned[frame->slot / 16 % BUCKETS];
    while (*link && (*link)->slot != frame->slot) {
        link = &(*link)->next;
    }
    struct frame *earlier = *link;
    frame->next = earlier ? earlier->next : NULL;
    *link = frame;
    if (earlier) {
        recycle(earlier);
    }
}
