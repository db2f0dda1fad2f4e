// Usage: app THREADS PRODUCTS.  Each OpenMP thread multiplies PRODUCTS pairs of matrices.  Eigen's
// own parallel product spins while it waits, which would swamp the figures on a crowded machine.
#include "workload.h"

#include <Eigen/Core>

static const long order = 96;

KEEP double multiply(const Eigen::MatrixXd &left, const Eigen::MatrixXd &right)
{
    Eigen::MatrixXd product = left * right;
    return product.trace();
}

int main(int argc, char **argv)
{
    Eigen::setNbThreads(1);
    const Eigen::MatrixXd ones = Eigen::MatrixXd::Ones(order, order);
#pragma omp parallel num_threads(NUMBER(1, 1))
    for (long i = NUMBER(2, 1); i > 0; i--)
        CHECK(multiply(ones, ones) == static_cast<double>(order * order));
    return 0;
}
