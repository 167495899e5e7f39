! Hazard: `default` with a counter that is written back, and with the bounds of a nest whose depth has a name.
program defaults
  implicit none
  integer, parameter :: depth = 2
  integer :: i, j, m, total
  total = 0
  m = 3
  !$omp parallel do simd num_threads(2) default(private) reduction(+:total)
  do i = 1, 4
    total = total + i
  end do
  print '(i0,1x,i0)', total, i
  !$omp parallel do num_threads(2) default(none) collapse(depth) reduction(+:total)
  do i = 1, m
    do j = 1, m
      total = total + j
    end do
  end do
  print '(i0)', total
end program defaults
! EXPECT parallel 8 2
! EXPECT loop 8 2
! EXPECT parallel 13 2
! EXPECT loop 13 2
