! The constructs whose Fortran entry points differ from those of C.
program everything
  use omp_lib
  implicit none
  integer :: i, total, depth, a(4)
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  total = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$pomp inst begin(all)
  !$omp parallel do reduction(+:total)
  do i = 1, 4
    total = total + i
  end do
  !$omp parallel workshare
  a = 1
  !$omp end parallel workshare
  !$omp parallel sections
  !$omp section
  a(1) = 2
  !$omp section
  a(2) = 3
  !$omp end parallel sections
  !$omp parallel num_threads(3)
  !$omp single
  !$omp task
  total = total + sum(a)
  !$omp end task
  !$omp taskwait
  !$omp end single
  call omp_set_lock(lock)
  total = total + 1
  call omp_unset_lock(lock)
  !$omp barrier
  !$omp critical (named)
  total = total + 1
  !$omp end critical (named)
  !$omp end parallel
  !$pomp inst end(all)
  call omp_set_nest_lock(nest)
  depth = omp_test_nest_lock(nest)
  if (omp_test_lock(lock)) total = total + depth
  print '(i0)', total
end program everything
