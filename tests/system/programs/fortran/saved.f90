! After a bare SAVE statement, local variables are shared by all threads.
subroutine spawn(n)
  implicit none
  integer :: n
  save
  !$omp task shared(n) ! expect task 2
  !$omp atomic ! expect atomic 2
  n = n + 1
  !$omp end task
  !$omp taskwait ! expect taskwait 2
end subroutine spawn
program saved
  implicit none
  integer :: n
  save
  interface
    subroutine spawn(n)
      integer :: n
    end subroutine spawn
  end interface
  n = 0
  !$omp parallel ! expect parallel 2
  call spawn(n)
  !$omp end parallel
  print '(i0)', n
end program saved
