! Hazard: an empty last section, which an idle thread would take, and write its unset copy back from.
program empty_section
  use omp_lib, only: omp_get_wtime
  implicit none
  integer :: last
  double precision :: start
  !$omp parallel sections num_threads(2) lastprivate(last)
  !$omp section
  last = 42
  start = omp_get_wtime()
  do while (omp_get_wtime() < start + 0.05d0)
  end do
  !$omp section
  !$omp end parallel sections
  print '(i0)', last
end program empty_section
! EXPECT parallel 7 2
! EXPECT sections 7 2
