! Four OpenMP threads share 400,000 calls of one subroutine.
subroutine leaf(total)
  integer :: total
  total = total + 1
end subroutine leaf

program call_loop
  integer :: i, total
  total = 0
  !$omp parallel do num_threads(4) reduction(+:total)
  do i = 1, 400000
    call leaf(total)
  end do
  if (total /= 400000) error stop
end program call_loop
