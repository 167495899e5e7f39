! Hazard: the counter of an inner loop is private in a team, unless a clause of that team names it.
program counters
  implicit none
  integer :: i, j, k, seen(2)
  k = 5
  !$omp parallel do num_threads(2) schedule(static) firstprivate(k) lastprivate(j)
  do i = 1, 2
    seen(i) = k
    do j = 1, i
      do k = 1, 3
      end do
    end do
  end do
  if (j /= 3 .or. any(seen /= 5)) stop 1
  !$omp parallel sections num_threads(2) lastprivate(j)
  !$omp section
  do j = 1, 7
  end do
  !$omp end parallel sections
  if (j /= 8) stop 2
end program counters
! EXPECT loop 6 2
! EXPECT sections 15 2
