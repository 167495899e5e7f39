module parent
  implicit none
  abstract interface
    subroutine action(n)
      integer :: n
    end subroutine action
  end interface
  interface
    module subroutine count_threads(n)
      integer :: n
    end subroutine count_threads
  end interface
  interface again
    module procedure count_threads
  end interface again
end module parent
submodule (parent) child
contains
  module procedure count_threads
    !$omp parallel reduction(+:n) ! expect parallel 2
    n = n + 1
    !$omp end parallel
  end procedure count_threads
end submodule child
integer(kind=selected_int_kind(9)) recursive function functions(n) result(r)
  use parent
  implicit none (type, external)
  integer :: n
  data_block: block
    use iso_fortran_env, only: int32
    integer(int32) :: own
    own = n
    call again(own)
    r = own
  end block data_block
  !$omp barrier ! expect barrier 1
end function functions
program uses
  implicit none
  integer, external :: functions
  print '(i0)', functions(1)
end program uses
