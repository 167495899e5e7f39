! The constructs of constructs.c, from Fortran. Prints "name nanoseconds" for each.
program constructs
  use omp_lib
  implicit none
  integer, parameter :: repeats = 20000, batches = 5
  character(12), parameter :: names(9) = [character(12) :: 'parallel', 'parallel_for', 'for', 'barrier', 'single', &
                                          'critical', 'lock', 'atomic', 'task']
  integer(omp_lock_kind) :: lock
  integer :: threads, counter, which, batch
  double precision :: start, best
  threads = omp_get_max_threads()
  counter = 0
  call omp_init_lock(lock)
  do which = 1, size(names)
    best = huge(best)
    do batch = 1, batches
      start = omp_get_wtime()
      if (which <= 2) then
        call run_teams(names(which))
      else
        !$omp parallel
        call run_in_team(names(which))
        !$omp end parallel
      end if
      best = min(best, omp_get_wtime() - start)
    end do
    print '(a,1x,f0.1)', trim(names(which)), best / repeats * 1d9
  end do
contains
  subroutine body()
    integer, volatile :: step
    step = 1
  end subroutine body

  subroutine run_teams(name)
    character(*), intent(in) :: name
    integer :: r, i
    do r = 1, merge(repeats, 0, name == 'parallel')
      !$omp parallel
      call body()
      !$omp end parallel
    end do
    do r = 1, merge(repeats, 0, name == 'parallel_for')
      !$omp parallel do
      do i = 1, threads
        call body()
      end do
    end do
  end subroutine run_teams

  subroutine run_in_team(name)
    character(*), intent(in) :: name
    integer :: r, i
    select case (name)
    case ('for')
      do r = 1, repeats
        !$omp do
        do i = 1, threads
          call body()
        end do
      end do
    case ('barrier')
      do r = 1, repeats
        call body()
        !$omp barrier
      end do
    case ('single')
      do r = 1, repeats
        !$omp single
        call body()
        !$omp end single
      end do
    case ('critical')
      do r = 1, repeats / threads
        !$omp critical
        call body()
        !$omp end critical
      end do
    case ('lock')
      do r = 1, repeats / threads
        call omp_set_lock(lock)
        call body()
        call omp_unset_lock(lock)
      end do
    case ('atomic')
      do r = 1, repeats / threads
        !$omp atomic
        counter = counter + 1
      end do
    case ('task')
      do r = 1, repeats / threads
        !$omp task
        call body()
        !$omp end task
        !$omp taskwait
      end do
    end select
  end subroutine run_in_team
end program constructs
