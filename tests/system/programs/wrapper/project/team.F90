#define TEAM 2
module sizes
  implicit none
  include 'start.inc'
end module sizes

program team
  use sizes
  implicit none
  integer :: threads = start
  !$omp parallel reduction(+ : threads) num_threads(2)
  threads = threads + 1
  !$omp end parallel
  print '(i0)', threads * TEAM
end program team
