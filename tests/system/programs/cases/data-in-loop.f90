! Hazard: a DATA statement among the statements of a loop with a variable bound.
program late_data
  implicit none
  integer :: i, n, step, total
  n = 2
  total = 0
  !$omp parallel do num_threads(2) reduction(+:total)
  do i = 1, n
    data step /4/
    total = total + step
  end do
  print '(i0)', total
end program late_data
! EXPECT parallel 7 2
! EXPECT loop 7 2
