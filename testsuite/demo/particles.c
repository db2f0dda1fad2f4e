/* The Lennard-Jones energy of a heated lattice: a right answer, found more slowly than need be.
   The README pictures it.  Build: gcc -O2 -g -fopenmp -pg particles.c -lm -lmcountmt  */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 16,
    COUNT = SIDE * SIDE * SIDE,
    STEPS = 8
};

struct particle {
    double x, y, z;
};

static struct particle particles[COUNT];

static double jitter(void)
{
    return 0.1 * (drand48() - 0.5);
}

static void shake_lattice(void)
{
    struct particle *next = particles;
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            for (int z = 0; z < SIDE; z++)
                *next++ = (struct particle){x + jitter(), y + jitter(), z + jitter()};
}

static double distance_squared(const struct particle *a, const struct particle *b)
{
    double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
    return dx * dx + dy * dy + dz * dz;
}

double pair_energy(const struct particle *a, const struct particle *b)
{
    double attraction = pow(distance_squared(a, b), -3);
    return 4 * (attraction * attraction - attraction);
}

double total_energy(void)
{
    double energy = 0;
#pragma omp parallel for reduction(+ : energy)
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < i; j++)
            energy += pair_energy(&particles[i], &particles[j]);
    return energy;
}

int main(void)
{
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        shake_lattice();
        sum += total_energy();
    }
    printf("mean energy %.3f\n", sum / STEPS / COUNT);
    return 0;
}
