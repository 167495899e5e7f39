#include "measure/runtime/store.h"

#include "measure/format/naming/experiment.h"
#include "measure/platform/lock.h"
#include "measure/platform/memory.h"
#include "measure/platform/shared_memory.h"
#include "measure/platform/ticks.h"
#include "measure/runtime/keeper.h"
#include "pomp/message.h"
#include "pomp/text.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SEGMENT = 16 * 1024 * 1024, MOST_NAME_TRIES = 1000 };

/* Records' ids bound the file. */
static const uint64_t longest_file = (uint64_t)UINT32_MAX * RECORD_ALIGNMENT;

struct segment {
    struct segment *older;
    char *address;
    uint64_t offset, length, used;
    bool is_shared; /* with the keeper */
};

struct profile_header *store_header;

static struct {
    char stem[PATH_MAX], path[PATH_MAX + sizeof PROFILE_SUFFIX];
    struct shared_memory memory;
    struct segment *newest;
    struct store_cursor shared;
    bool has_warned;
} store;

static struct {
    struct lock lock;
    pthread_t owner;
    char *address;
    uint64_t length;
} copy;

const char *store_stem(void)
{
    return store.stem;
}

const char *store_path(void)
{
    return store.path;
}

void store_warn(const char *path, const char *consequence)
{
    if (!__atomic_exchange_n(&store.has_warned, true, __ATOMIC_RELAXED)) {
        pomp_message("cannot write %s: %m. %s; set POMP_OUTPUT to a folder that can take it", path, consequence);
    }
}

bool store_has_warned(void)
{
    return __atomic_load_n(&store.has_warned, __ATOMIC_RELAXED);
}

void store_count_dropped(void)
{
    if (store_header) {
        __atomic_fetch_add(&store_header->dropped_events, 1, __ATOMIC_RELAXED);
    }
}

static char *map_private(uint64_t length)
{
    char *address = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return address == MAP_FAILED ? NULL : address;
}

/* Private memory follows when a limit on the size of files ends the shared memory. */
static bool add_segment(uint64_t offset, uint64_t length, bool may_share)
{
    static struct segment *spare;
    spare = spare ? spare : memory_take(sizeof *spare);
    if (!spare || offset + length > longest_file) {
        return false;
    }
    char *shared = may_share ? shared_memory_extend(&store.memory, length) : NULL;
    char *address = shared || (may_share && errno != EFBIG) ? shared : map_private(length);
    if (!address || (shared && !shared_memory_commit(shared, FORMAT_PAGE))) {
        store.memory.room = shared ? 0 : store.memory.room; /* a later piece would be at the wrong offset */
        return false;
    }
    struct segment *segment = __atomic_exchange_n(&spare, NULL, __ATOMIC_ACQ_REL);
    *segment = (struct segment){store.newest, address, offset, length, 0, shared != NULL};
    __atomic_store_n(&store.newest, segment, __ATOMIC_RELEASE);
    return true;
}

/* Hands the next pages of the newest segment to a cursor. The keeper sees only those that it shares. */
static void use_pages(struct store_cursor *cursor, size_t length)
{
    struct segment *segment = store.newest;
    char *pages = segment->address + segment->used;
    uint32_t id = (uint32_t)((segment->offset + segment->used) / RECORD_ALIGNMENT);
    *cursor = (struct store_cursor){pages, pages + length, id};
    segment->used += length;
    if (segment->is_shared || !store_header->keeper_pid) {
        store_header->length = segment->offset + segment->used;
    } else {
        store_header->unsaved_bytes += length;
    }
}

/* The rest of the segment's first page serves the process's own records. */
static void describe_segment(size_t start)
{
    const struct segment *segment = store.newest;
    use_pages(&store.shared, FORMAT_PAGE);
    store.shared.next += start;
    store.shared.next_id += (uint32_t)(start / RECORD_ALIGNMENT);
    struct segment_record *record = store_take(NULL, sizeof *record);
    record->address = (uintptr_t)segment->address;
    record->offset = segment->offset;
    record->length = segment->length;
    store_publish(&record->record, RECORD_SEGMENT, sizeof *record);
}

static bool grow(size_t needed)
{
    bool was_shared = store.newest->is_shared;
    uint64_t offset = store.newest->offset + store.newest->length;
    uint64_t length = offset / 4 < LARGEST_SEGMENT ? offset / 4 : LARGEST_SEGMENT;
    length = round_up(length > needed + FORMAT_PAGE ? length : needed + FORMAT_PAGE, SHARED_MEMORY_UNIT);
    if (!add_segment(offset, length, was_shared)) {
        return false;
    }
    if (was_shared && !store.newest->is_shared) {
        errno = EFBIG;
        store_warn(store.path, "Regions that are met from now on will be missing");
    }
    describe_segment(0);
    return true;
}

static bool refill(struct store_cursor *cursor, size_t size)
{
    size_t length = round_up(size, FORMAT_PAGE);
    if (!store_header || (store.newest->used + length > store.newest->length && !grow(length))) {
        return false;
    }
    if (store.newest->is_shared && !shared_memory_commit(store.newest->address + store.newest->used, length)) {
        return false;
    }
    use_pages(cursor, length);
    return true;
}

void *store_take(struct store_cursor *cursor, size_t size)
{
    cursor = cursor ? cursor : &store.shared;
    size = round_up(size, RECORD_ALIGNMENT);
    if (size > (size_t)(cursor->end - cursor->next) && !refill(cursor, size)) {
        return NULL;
    }
    struct record *record = (struct record *)cursor->next;
    record->id = cursor->next_id;
    cursor->next += size;
    cursor->next_id += (uint32_t)(size / RECORD_ALIGNMENT);
    return record;
}

void store_publish(struct record *record, enum record_type type, size_t size)
{
    uint32_t units = (uint32_t)(round_up(size, RECORD_ALIGNMENT) / RECORD_ALIGNMENT);
    __atomic_store_n(&record->tag, units << 8 | type, __ATOMIC_RELEASE);
}

/* The first process of a run gets the plain name, and so is the one that names the experiment to the user. */
static int create_file(bool *is_first)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    bool has_folder = file_make_folder(experiment_folder());
    text_format(store.path, sizeof store.path, "%s", experiment_folder());
    for (int attempt = 0; has_folder && attempt < MOST_NAME_TRIES; attempt++) {
        experiment_stem(store.stem, sizeof store.stem);
        if (attempt) {
            text_append(store.stem, sizeof store.stem, "-%s-%d-%d", host, getpid(), attempt);
        }
        text_format(store.path, sizeof store.path, "%s" PROFILE_SUFFIX, store.stem);
        int file = file_create(store.path);
        if (file >= 0) {
            *is_first = attempt == 0 && (!experiment_job()->launcher || experiment_mark_job());
            return file;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    store.stem[0] = '\0';
    return -1;
}

static bool open_memory(const struct profile_header *header, bool wants_keeper)
{
    int memory = wants_keeper ? shared_memory_create(&store.memory, KEEPER_PROFILE_NAME, longest_file) : -1;
    if (add_segment(0, SHARED_MEMORY_UNIT, memory >= 0)) {
        store_header = memcpy(store.newest->address, header, sizeof *header);
        describe_segment(sizeof *header);
        if (store.newest->is_shared) {
            store_header->keeper_pid = keeper_start(memory, store.stem, experiment_job()->size);
        }
    }
    file_close(memory);
    return store_header != NULL;
}

/* The delay would pass for the program's serial code, so the run is made to start that much later. The
 * header's later readings are from just before the opening. */
static void leave_out_opening(struct profile_header *header)
{
    struct clock_pair now = clock_read_pair();
    uint64_t ticks = now.ticks - header->later_ticks, nanoseconds = now.nanoseconds - header->later_monotonic_ns;
    header->later_ticks = now.ticks;
    header->later_monotonic_ns = now.nanoseconds;
    header->start_ticks += ticks;
    header->start_monotonic_ns += nanoseconds;
    header->start_realtime_ns += nanoseconds;
    header->paused_since += header->paused_since ? ticks : 0;
}

/* The file begins as a header alone, which leads a reader to the keeper. The lock tells that the run goes on. */
static void begin_file(int file)
{
    struct stat status;
    store_header->file_inode = fstat(file, &status) == 0 ? status.st_ino : 0;
    struct profile_header header = *store_header;
    header.length = sizeof header;
    header.is_checkpoint = true;
    file_lock_for_life(file);
    if (!file_write_at(file, &header, sizeof header, 0)) {
        store_warn(store.path, "The measurement stays in memory, and is saved later if that is possible then");
    }
}

bool store_open(const struct profile_header *header)
{
    bool is_first = false;
    int file = create_file(&is_first);
    if (file < 0) {
        store_warn(store.path, "Nothing will be saved");
    }
    bool is_open = open_memory(header, file >= 0 && keeper_is_possible());
    if (is_open && file >= 0) {
        leave_out_opening(store_header);
        begin_file(file);
    }
    file_close(file);
    if (is_open && is_first && !store.has_warned) {
        pomp_message("measuring into %s; see it with 'pomp report'", experiment_folder());
    }
    return is_open;
}

/* What fits is written even if the rest does not: a reader notices that the file is shorter than its header says. */
bool store_write(int file, struct profile_header header)
{
    const struct segment *segment = __atomic_load_n(&store.newest, __ATOMIC_ACQUIRE);
    header.length = segment->offset + segment->used;
    header.unsaved_bytes = 0;
    int error = 0;
    for (; segment; segment = segment->older) {
        size_t start = segment->offset ? 0 : sizeof header;
        if (!file_write_at(file, segment->address + start, segment->used - start, segment->offset + start)) {
            error = errno;
        }
    }
    errno = file_write_at(file, &header, sizeof header, 0) ? error : errno;
    return errno == 0;
}

uint64_t store_checksum(void)
{
    uint64_t sum = 0;
    for (const struct segment *segment = store.newest; segment; segment = segment->older) {
        sum += segment->is_shared ? keeper_checksum(segment->address, segment->used, segment->offset) : 0;
    }
    return sum;
}

void store_copy_for_child(void)
{
    const struct segment *segment = __atomic_load_n(&store.newest, __ATOMIC_ACQUIRE);
    if (!segment || !lock_try(&copy.lock)) {
        return;
    }
    int saved_errno = errno;
    copy.owner = pthread_self();
    copy.length = segment->offset + segment->length;
    copy.address = map_private(copy.length);
    for (; copy.address && segment; segment = segment->older) {
        memcpy(copy.address + segment->offset, segment->address, segment->used);
    }
    errno = saved_errno;
}

static bool owns_copy(void)
{
    return pthread_equal(copy.owner, pthread_self());
}

void store_drop_copy(void)
{
    if (owns_copy()) {
        if (copy.address) {
            munmap(copy.address, copy.length);
        }
        copy.owner = 0;
        lock_release(&copy.lock);
    }
}

static void leave_files(void)
{
    keeper_forget();
    store.stem[0] = '\0';
}

bool store_use_copy(void)
{
    bool has_copy = owns_copy() && copy.address;
    for (struct segment *segment = store.newest; has_copy && segment; segment = segment->older) {
        if (segment->is_shared) {
            shared_memory_leave(segment->address, segment->length);
            memcpy(segment->address, copy.address + segment->offset, segment->offset < copy.length ? segment->used : 0);
            segment->is_shared = false;
        }
    }
    if (has_copy) {
        leave_files();
    }
    store_drop_copy();
    return has_copy;
}

/* A location begins a page. */
static void leave_segment(const struct segment *segment, const void *empty_location, size_t size)
{
    static bool has_location[LARGEST_SEGMENT / FORMAT_PAGE];
    size_t pages = empty_location ? segment->used / FORMAT_PAGE : 0;
    for (size_t page = 0; page < pages; page++) {
        const struct record *first = (const void *)(segment->address + page * FORMAT_PAGE);
        has_location[page] = (first->tag & UINT8_MAX) == RECORD_LOCATION;
    }
    shared_memory_leave(segment->address, segment->length);
    for (size_t page = 0; page < pages; page++) {
        if (has_location[page]) {
            memcpy(segment->address + page * FORMAT_PAGE, empty_location, size);
        }
    }
}

void store_abandon(const void *empty_location, size_t size)
{
    for (const struct segment *segment = store.newest; segment; segment = segment->older) {
        leave_segment(segment, empty_location, size);
    }
    leave_files();
    store_header = NULL;
    store.newest = NULL;
    store.shared = (struct store_cursor){0};
}
