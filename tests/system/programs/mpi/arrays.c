/* Threads that complete long arrays of requests in every way, and so get each other's handles. Thread T sends itself
 * messages of T + 1 ints. The argument is the number of threads. */
#include <mpi.h>
#include <stdlib.h>

enum { ROUNDS = 50, MESSAGES = 40, REQUESTS = 2 * MESSAGES, MOST_THREADS = 4 };
enum way { WAIT_ANY, TEST_ANY, WAIT_SOME, TEST_SOME, TEST_ALL, WAY_COUNT };

/* Returns how many requests it completed. */
static int complete_some(enum way way, MPI_Request *requests)
{
    int indices[REQUESTS], count = 1;
    switch (way) {
    case WAIT_ANY:
        MPI_Waitany(REQUESTS, requests, indices, MPI_STATUS_IGNORE);
        return 1;
    case TEST_ANY:
        MPI_Testany(REQUESTS, requests, indices, &count, MPI_STATUS_IGNORE);
        return count != 0;
    case WAIT_SOME:
        MPI_Waitsome(REQUESTS, requests, &count, indices, MPI_STATUSES_IGNORE);
        return count;
    case TEST_SOME:
        MPI_Testsome(REQUESTS, requests, &count, indices, MPI_STATUSES_IGNORE);
        return count;
    default:
        MPI_Testall(REQUESTS, requests, &count, MPI_STATUSES_IGNORE);
        return count ? REQUESTS : 0;
    }
}

static void exchange(enum way way, int thread)
{
    int in[MESSAGES][MOST_THREADS], out[MOST_THREADS] = {0}, is_done = 0;
    MPI_Request requests[REQUESTS];
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Irecv(in[i], MOST_THREADS, MPI_INT, 0, thread, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Testall(MESSAGES, requests, &is_done, MPI_STATUSES_IGNORE); /* leaves all of them open */
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Issend(out, thread + 1, MPI_INT, 0, thread, MPI_COMM_WORLD, &requests[MESSAGES + i]);
    }
    for (int done = 0; done < REQUESTS;) {
        done += complete_some(way, requests);
    }
}

int main(int argc, char **argv)
{
    int provided = 0, threads = (int)strtol(argv[1], NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++) {
        for (int i = 0; i < ROUNDS * WAY_COUNT; i++) {
            exchange((i + thread) % WAY_COUNT, thread);
        }
    }
    return MPI_Finalize();
}
