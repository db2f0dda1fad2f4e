! An OpenMP region in a module procedure, which runs for 0.6 s of the process's CPU time.
module solver
contains
  subroutine never_runs()
    print *, 'never'
  end subroutine never_runs

  subroutine relax()
    real :: now
    integer :: i
    integer(8) :: start, clock, rate
    integer, volatile :: sink
    !$omp parallel num_threads(3) private(now, i, start, clock, rate, sink)
    now = 0
    do while (now < 0.6)
      ! The CPU clock is read seldom, for the reason in workload.h.
      call system_clock(start, rate)
      clock = start
      do while (clock - start <= (0.6 - now) / 3 * rate)
        do i = 1, 400000
          sink = i
        end do
        call system_clock(clock)
      end do
      call cpu_time(now)
    end do
    !$omp end parallel
  end subroutine relax
end module solver

program regions
  use solver
  call relax()
end program regions
