/* Prints the nanoseconds for a call of each of several kinds, on one rank, as the best of many batches. */
#include <mpi.h>
#include <stdio.h>

enum { BATCHES = 60, ROUNDS = 2000 };

static double in, out;

static int reduce(void)
{
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return 1;
}

static int exchange(void)
{
    MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return 1;
}

static int post_and_wait(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return 3;
}

int main(int argc, char **argv)
{
    int (*const kinds[])(void) = {reduce, exchange, post_and_wait};
    MPI_Init(&argc, &argv);
    for (int kind = 0; kind < 3; kind++) {
        double best = 1e9;
        for (int batch = 0; batch < BATCHES; batch++) {
            int calls = 0;
            double start = MPI_Wtime();
            for (int round = 0; round < ROUNDS; round++) {
                calls += kinds[kind]();
            }
            double each = (MPI_Wtime() - start) / calls;
            best = each < best ? each : best;
        }
        printf("%.1f\n", best * 1e9);
    }
    return MPI_Finalize();
}
