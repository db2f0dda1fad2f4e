/* A ring of MPI ranks, each with two OpenMP threads, that relax a strip and swap its edges.  Rank
   SLOW_RANK has much more to do, so the others wait for it.  Each rank writes what it measured for
   itself to times.RANK: the CPU seconds in relax, and the CPU and elapsed seconds in the exchange.
 */
#include "workload.h"

#include <mpi.h>

enum {
    SLOW_RANK = 2,
    STEPS = 4,
    ROWS = 10,
    CELLS = 1000
};

static double strip[ROWS + 2][CELLS];

static KEEP void update_cell(double *cell)
{
    *cell = *cell / 2 + 1;
}

static KEEP double relax_row(int row, double seconds)
{
    double start = THREAD_CPU();
    for (int cell = 0; cell < CELLS; cell++)
        update_cell(&strip[row][cell]);
    BURN(seconds);
    return THREAD_CPU() - start;
}

static KEEP double relax(double row_seconds)
{
    double used = 0;
#pragma omp parallel for num_threads(2) reduction(+ : used)
    for (int row = 1; row <= ROWS; row++)
        used += relax_row(row, row_seconds);
    return used;
}

static KEEP void exchange_halo(int above, int below)
{
    MPI_Sendrecv(strip[1], CELLS, MPI_DOUBLE, above, 0, strip[ROWS + 1], CELLS, MPI_DOUBLE, below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(strip[ROWS], CELLS, MPI_DOUBLE, below, 1, strip[0], CELLS, MPI_DOUBLE, above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    FENCE();
}

int main(int argc, char **argv)
{
    int provided, rank, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double working = 0, spinning = 0, waiting = 0;
    for (int step = 0; step < STEPS; step++) {
        working += relax(rank == SLOW_RANK ? 0.025 : 0.003);
        double cpu = THREAD_CPU(), start = seconds_of(CLOCK_MONOTONIC);
        exchange_halo((rank + size - 1) % size, (rank + 1) % size);
        spinning += THREAD_CPU() - cpu;
        waiting += seconds_of(CLOCK_MONOTONIC) - start;
    }
    MPI_Finalize();

    char name[32];
    snprintf(name, sizeof name, "times.%d", rank);
    FILE *times = fopen(name, "w");
    if (!times)
        return 1;
    fprintf(times, "%f %f %f\n", working, spinning, waiting);
    return fclose(times) != 0;
}
