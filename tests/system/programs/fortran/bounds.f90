! only: gfortran
! gfortran evaluates the bounds and chunk size of a combined loop once, outside the team, unless it is static.
program bounds
  implicit none
  integer :: i, j, n, m, step, calls, s
  integer(8) :: wide
  n = 6
  m = 2
  step = 2
  calls = 0
  s = 0
  !$omp parallel do default(private) schedule(dynamic, step) reduction(+:s) ! expect parallel 2 loop 2
  rows: do i = 1, n, step
    s = s + i
  end do rows
  !$omp parallel do default(none) collapse(2) reduction(+:s) ! expect parallel 2 loop 2
  do wide = 2_8**40, 2_8**40 + n
    do j = -m, counted(m)
      s = s + 1
    end do
  end do
  !$omp parallel default(none) shared(n, s) ! expect parallel 2
  !$omp single ! expect single 2
  !$omp parallel do schedule(guided, counted(2)) reduction(+:n) ! expect parallel 1 loop 1
  do i = counted(1), n
    n = n + 1
  end do
  !$omp end parallel do
  !$omp end single
  !$omp end parallel
  !$omp parallel do schedule(static) reduction(+:s) ! expect parallel 2 loop 2
  do i = 1, counted(4)
    s = s + i
  end do
  print '(3(i0,1x))', s, n, calls
contains
  integer function counted(given)
    integer, intent(in) :: given
    !$omp atomic ! expect atomic 5
    calls = calls + 1
    counted = given
  end function counted
end program bounds
