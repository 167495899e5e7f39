module grid
contains
  recursive function depth(n) result(d)
    integer, intent(in) :: n
    integer :: d
    d = 0
    if (n > 0) d = depth(n - 1) + 1
    if (d < 0) print *, d
  end function
end module

subroutine relax(x, label)
  real(8) :: x
  character(*) :: label
  x = x / 2 + len(label)
  if (x < 0) print *, label
end subroutine

program solver
  use grid
  real(8) :: x(8) = 1
  integer :: i, base
  base = command_argument_count() + 2
  !$omp parallel do
  do i = 1, 8
    call relax(x(i), 'abc')
  end do
  call show(depth(base))
  call show(1)
contains
  subroutine show(n)
    integer :: n
    print *, n + base, sum(x)
  end subroutine
end program
