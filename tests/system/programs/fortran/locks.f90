program locks
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: gates(2)
  integer(omp_nest_lock_kind) :: nest
  integer :: n, picks, depth
  n = 0
  picks = 0
  call omp_init_lock(gates(1))
  call omp_init_lock(gates(2))
  call omp_init_nest_lock(nest)
  call omp_set_lock(gates(pick())) ! expect lock 1
  if (omp_test_lock(gates(pick()))) n = n + 1000 ! expect lock 1
  call omp_unset_lock(gates(pick()))
  !$omp parallel default(none) shared(gates, nest, n) private(depth) ! expect parallel 2
  if (size(gates) == 2) call OMP_Set_Lock( & ! expect lock 2
    gates(min(1, size(gates))))
  n = n + 1
  if (size(gates) == 3) call omp_set_lock(gates(2))
  go to 10
10 call omp_unset_lock(gates(1))
  call omp_set_nest_lock(nest) ! expect lock 2
  depth = omp_test_nest_lock(nest) + len('omp_test_nest_lock(nest)') ! expect lock 2
  n = n + depth
  call omp_unset_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  !$omp end parallel
  do while (.not. omp_test_lock(gates(2))) ! expect lock 1
  end do
  print '(i0,1x,i0)', n, picks
contains
  integer function pick()
    picks = picks + 1
    pick = 1
  end function pick
end program locks
