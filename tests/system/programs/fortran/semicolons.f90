! Statements that share a line with the places where code is added, and text that only looks like code.
module gates; use omp_lib; implicit none
  type box; integer :: n = 0
  contains; procedure :: add
  end type box
  interface; pure integer function outside(n); implicit none; integer, intent(in) :: n; end function; end interface
  integer(omp_lock_kind) :: gate
contains; subroutine add(self); implicit none; class(box) :: self
    call omp_set_lock(gate); self%n = self%n + 1; call omp_unset_lock(gate); end subroutine ! expect lock 6
end module gates
program semicolons; use gates; implicit none; type(box) :: b; integer :: i, s; character(60) :: text
  s = 0; call omp_init_lock(gate); text = 'end do; !$omp barrier & ! it''s &
    &still text'
  !$omp parallel do reduction(+:s) ! expect parallel 2 loop 2
  do i = 1, 4; s = s + i; call b%add(); end do; s = s * 2; &
    s = s + outside(1)
  !$omp parallel do ! expect parallel 2 loop 2
  rows: do, i = 1, 2; call b%add(); end do rows;
  print '(2(i0,1x),a)', s, b%n, trim(text)
end program semicolons
pure integer function outside(n); integer, intent(in) :: n; outside = n; end
