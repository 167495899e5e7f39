program constructs
  use omp_lib
  implicit none
  integer :: i, total
  integer(omp_lock_kind) :: lock
  total = 0
  call omp_init_lock(lock)
  !$omp parallel & ! parallel 2
  !$omp default(shared)
  !$omp do schedule(dynamic) ! loop 2
  do i = 1, 4
    call omp_set_lock(lock) ! lock 4
    total = total + i
    call omp_unset_lock(lock)
  end do
  !$omp end do
  !$omp critical ! critical 2
  total = total + 1
  !$omp end critical
  !$omp end parallel
  print '(i0)', total
end program constructs
