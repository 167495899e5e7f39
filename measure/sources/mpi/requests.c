#include "measure/sources/mpi/requests.h"

#include "measure/sources/mpi/held_requests.h"
#include "measure/sources/mpi/scratch.h"

enum { FEW_REQUESTS = 16 };

static mpi_handle request_at(const struct mpi_call *call, int index)
{
    return handle_at(call_pointer(call, 'q'), (size_t)index);
}

static void raise_start(const struct mpi_call *call, struct pending *pending)
{
    bool is_receive = pending->start.direction == POMP_TRANSFER_POST;
    pending->is_active = is_receive || mpi.wants_requests;
    if (!is_receive || mpi.wants_requests) {
        call_raise(call, &pending->start);
    }
}

static void raise_done(const struct mpi_call *call, const struct pending *pending)
{
    if (mpi.wants_requests) {
        call_raise(call,
                   &(POMP_Transfer){.direction = POMP_TRANSFER_DONE, .peer = -1, .request = pending->start.request});
    }
}

void request_begin(const struct mpi_call *call, const POMP_Transfer *start, const struct members *members)
{
    enum mpi_action action = call->target->spelling.routine->action;
    bool is_persistent = action == ACTION_SEND_INIT || action == ACTION_RECV_INIT;
    if (!is_persistent && !mpi.wants_requests && start->direction != POMP_TRANSFER_POST) {
        call_raise(call, start);
        return;
    }
    struct request *record = request_record(request_at(call, 0));
    if (!record) {
        return;
    }
    /* Libraries give one handle to all requests that are complete at once. */
    if (record->pending.is_active) {
        raise_done(call, &record->pending);
    }
    struct pending pending = {*start, members, false, is_persistent};
    pending.start.request = record->keyed.number;
    if (!is_persistent) {
        raise_start(call, &pending);
    }
    record->pending = pending;
}

static int request_count(const struct mpi_call *call)
{
    return !call_pointer(call, 'q') ? 0 : call_has(call, 'l') ? call_int(call, 'l') : 1;
}

/* A library may give a persistent request a new handle when it starts it. */
static void follow_handle(const struct mpi_call *call, int index, struct held *held)
{
    struct request *record = request_record(request_at(call, index));
    if (record) {
        held->pending.start.request = record->keyed.number;
        raise_start(call, &held->pending);
        record->pending = held->pending;
    }
}

/* Room for a call's requests, and after them as many statuses; NULL when there is none. */
static struct held *make_room(int count, struct held *few)
{
    if (count <= FEW_REQUESTS) {
        return few;
    }
    return scratch_take((size_t)count * (sizeof *few + sizeof(union mpi_status)));
}

void act_start(struct mpi_call *call)
{
    int count = request_count(call);
    struct held few[FEW_REQUESTS], *held = make_room(count, few);
    count = held ? count : 0;
    requests_end_deferral();
    for (int i = 0; i < count; i++) {
        request_hold(request_at(call, i), true, &held[i]);
    }
    bool has_started = call_forward(call);
    for (int i = 0; i < count; i++) {
        if (held[i].record && has_started) {
            follow_handle(call, i, &held[i]);
        } else if (held[i].record) {
            held[i].record->pending = held[i].pending;
        }
    }
    if (held != few) {
        scratch_release(held);
    }
}

static void complete(const struct mpi_call *call, struct held *held, size_t status)
{
    if (!held->record) {
        return;
    }
    held->record = NULL;
    POMP_Transfer *start = &held->pending.start;
    struct arrival arrival =
        held->pending.members ? arrival_at(call_pointer(call, 's'), status, true) : (struct arrival){.source = -1};
    if (arrival.source >= 0) {
        raise_arrival(call, POMP_TRANSFER_RECEIVE, (struct addressing){held->pending.members, start->communicator},
                      arrival, start->request);
    } else if (start->direction == POMP_TRANSFER_POST && !held->pending.members) {
        start->direction = POMP_TRANSFER_RECEIVE;
        call_raise(call, start);
    } else {
        raise_done(call, &held->pending);
    }
}

/* After a call that has succeeded. */
static struct reported reported_by(const struct mpi_call *call, int count)
{
    if (call_has(call, 'f') && !*(int *)call_pointer(call, 'f')) {
        return (struct reported){0};
    }
    const int *indices = call_has(call, 'i') ? call_pointer(call, 'i') : NULL;
    return (struct reported){indices, call_has(call, 'k') ? *(int *)call_pointer(call, 'k') : indices ? 1 : count};
}

static void complete_reported(const struct mpi_call *call, struct reported reported, struct held *held, int count)
{
    for (int i = 0; i < reported.count; i++) {
        int index = reported_index(reported, i);
        if (index >= 0 && index < count) {
            complete(call, &held[index], (size_t)i);
        }
    }
}

/* After an error, a request is still open if its handle is unchanged. */
static void put_back(const struct mpi_call *call, const struct held *held, int count)
{
    for (int i = 0; i < count; i++) {
        if (held[i].record && request_at(call, i) == held[i].record->keyed.key) {
            held[i].record->pending.is_active = true;
        }
    }
}

static void provide_statuses(const struct mpi_call *call, void *room)
{
    if (*call_word(call, 's') == mpi.abi.ignored_status) {
        *call_word(call, 's') = (uintptr_t)room;
    }
}

static void complete_with_all_held(struct mpi_call *call, int count)
{
    struct held few[FEW_REQUESTS], *held = make_room(count, few);
    union mpi_status few_statuses[FEW_REQUESTS];
    bool knows_any = false, needs_status = false;
    for (int i = 0; held && i < count; i++) {
        if (request_hold(request_at(call, i), false, &held[i])) {
            knows_any = true;
            needs_status |= held[i].pending.members != NULL;
        }
    }
    if (needs_status) {
        provide_statuses(call, held == few ? (void *)few_statuses : held + count);
    }
    if (call_forward(call) && knows_any) {
        complete_reported(call, reported_by(call, count), held, count);
    }
    if (knows_any) {
        put_back(call, held, count);
    }
    if (held != few) {
        scratch_release(held);
    }
}

static void complete_deferred(struct mpi_call *call, struct deferral *deferral)
{
    provide_statuses(call, deferral->statuses);
    bool has_succeeded = call_forward(call);
    struct reported reported = has_succeeded ? reported_by(call, deferral->count) : (struct reported){0};
    bool holds_all = deferral_hold(deferral, has_succeeded ? &reported : NULL);
    complete_reported(call, reported, deferral->held, deferral->count);
    if (holds_all) {
        put_back(call, deferral->held, deferral->count);
    }
    scratch_release(deferral);
}

void act_complete(struct mpi_call *call)
{
    int count = request_count(call);
    bool may_leave_most_open = count > FEW_REQUESTS && (call_has(call, 'i') || call_has(call, 'f'));
    requests_end_deferral();
    struct deferral *deferral = may_leave_most_open ? deferral_begin(call_pointer(call, 'q'), count) : NULL;
    if (deferral) {
        complete_deferred(call, deferral);
    } else {
        complete_with_all_held(call, count);
    }
}

void act_release(struct mpi_call *call)
{
    requests_end_deferral();
    struct request *record = request_count(call) ? records_find(&request_records, request_at(call, 0)) : NULL;
    if (record) {
        if (record->pending.is_active) {
            raise_done(call, &record->pending);
        }
        record->pending.is_active = record->pending.is_persistent = false;
    }
    call_forward(call);
}
