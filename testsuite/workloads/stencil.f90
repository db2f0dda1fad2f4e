! Module procedures and internal ones, inlined into each other and into an OpenMP region.
module stencil
  implicit none
contains
  pure real function blend(a, b)
    real, intent(in) :: a, b
    blend = sqrt(abs(a * b)) + a / 2
  end function

  subroutine relax(grid)
    real, intent(inout) :: grid(:, :)
    integer :: i, j
    !$omp parallel do private(i)
    do j = 1, size(grid, 2)
      do i = 2, size(grid, 1) - 1
        grid(i, j) = around(i, j)
      end do
    end do
  contains
    real function around(i, j)
      integer, intent(in) :: i, j
      around = blend(grid(i - 1, j), grid(i + 1, j)) - blend(grid(i, j), 1.0)
    end function
  end subroutine
end module

program main
  use stencil
  implicit none
  real, allocatable :: grid(:, :)
  allocate (grid(64 + command_argument_count(), 64))
  call random_number(grid)
  call relax(grid)
  call show(sum(grid))
  call show(maxval(matmul(transpose(grid), grid)))
contains
  subroutine show(figure)
    real, intent(in) :: figure
    print *, blend(figure, grid(1, 1))
  end subroutine
end program
