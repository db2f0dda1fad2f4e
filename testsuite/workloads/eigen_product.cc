// Usage: app THREADS [ORDER [PRODUCTS]].  Multiply square matrices on OpenMP threads.
#include "workload.h"

#include <Eigen/Core>

KEEP static double multiply(const Eigen::MatrixXd &left, const Eigen::MatrixXd &right)
{
    Eigen::MatrixXd product = left * right;
    return product.trace();
}

int main(int argc, char **argv)
{
    Eigen::setNbThreads(static_cast<int>(NUMBER(1, 2)));
    long order = NUMBER(2, 600);
    Eigen::MatrixXd ones = Eigen::MatrixXd::Ones(order, order);
    for (long i = NUMBER(3, 10); i > 0; i--)
        CHECK(multiply(ones, ones) == static_cast<double>(order * order));
    return 0;
}
