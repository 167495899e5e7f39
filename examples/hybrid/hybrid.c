/* A hybrid program with two faults, each of which an argument repairs:
 *   send-first  A rank updates its edge before it sends what the next rank waits for, although it need not.
 *   balance     The last rank has more cells than the others.
 * Work is played by sleeping, so that the example behaves the same on any number of cores. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { STEPS = 10, EDGE_CELLS = 8, CELLS = 8, EXTRA_CELLS = 24 };

static void work_on_cell(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

static void update_edge(void)
{
#pragma omp parallel for /* late sender */
    for (int cell = 0; cell < EDGE_CELLS; cell++) {
        work_on_cell();
    }
}

static void update_interior(int cells)
{
#pragma omp parallel for /* rank imbalance */
    for (int cell = 0; cell < cells; cell++) {
        work_on_cell();
    }
}

static void pass_on_inflow(int rank, int ranks, int sends_first)
{
    double inflow = 1;
    MPI_Recv(&inflow, 1, MPI_DOUBLE, rank ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!sends_first) {
        update_edge();
    }
    MPI_Send(&inflow, 1, MPI_DOUBLE, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    if (sends_first) {
        update_edge();
    }
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *repair = argc > 1 ? argv[1] : "";
    int extra = strcmp(repair, "balance") == 0 ? EXTRA_CELLS / ranks : rank == ranks - 1 ? EXTRA_CELLS : 0;

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), residual = 0;
    for (int step = 0; step < STEPS; step++) {
        pass_on_inflow(rank, ranks, strcmp(repair, "send-first") == 0);
        MPI_Barrier(MPI_COMM_WORLD);
        update_interior(CELLS + extra);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("%.3f s\n", MPI_Wtime() - start);
    }
    return MPI_Finalize();
}
