! Every host construct that both compilers know, under each kind of default clause.
module work
  implicit none
  integer :: total = 0
contains
  recursive function fibonacci(n) result(f)
    integer, intent(in) :: n
    integer :: f, a, b
    f = n
    if (n < 2) return
    !$omp task default(none) shared(a) firstprivate(n) ! expect task 7
    a = fibonacci(n - 1)
    !$omp end task
    b = fibonacci(n - 2)
    !$omp taskwait ! expect taskwait 7
    f = a + b
  end function fibonacci
end module work
program constructs
  use work
  implicit none
  integer :: i, n, sum, last, order(4), at
  n = 4
  sum = 0
  at = 0
  !$omp parallel do default(none) shared(n) reduction(+:sum) lastprivate(last) ! expect parallel 2 loop 2
  do i = 1, n
    sum = sum + i
    last = i
  end do
  !$omp parallel default(none) shared(total, order, at, n) ! expect parallel 2
  !$omp do ordered ! expect loop 2
  do i = 1, n
    !$omp ordered ! expect ordered 4
    at = at + 1
    order(at) = i
    !$omp end ordered
  end do
  !$omp sections ! expect sections 2
  !$omp section ! expect section 1
  !$omp atomic ! expect atomic 1
  total = total + 1
  !$omp section ! expect section 1
  !$omp atomic ! expect atomic 1
  total = total + 2
  !$omp end sections
  !$omp single ! expect single 2
  !$omp taskgroup ! expect taskgroup 1
  !$omp task default(none) shared(total) ! expect task 1
  !$omp task default(shared) ! expect task 1
  total = total + fibonacci(5)
  !$omp end task
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp critical (named) ! expect critical 2
  total = total + 100
  !$omp end critical (named)
  !$omp barrier ! expect barrier 2
  !$omp master ! expect master 1
  total = total * 2
  !$omp end master
  !$omp end parallel
  !$omp parallel default(private) shared(sum) ! expect parallel 2
  n = 3
  !$omp critical ! expect critical 2
  sum = sum + n
  !$omp end critical
  !$omp end parallel
  !$omp parallel default(firstprivate) shared(sum) ! expect parallel 2
  !$omp parallel num_threads(1) default(none) shared(sum, n) ! expect parallel 2
  !$omp critical ! expect critical 2
  sum = sum + n
  !$omp end critical
  !$omp end parallel
  !$omp end parallel
  print '(7(i0,1x))', sum, last, total, order
end program constructs
