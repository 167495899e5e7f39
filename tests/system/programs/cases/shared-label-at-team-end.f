! Hazard: the label that ends a team's last loop also ends one around
! it, so the barrier is needed.
      program rounds
      integer done(2), early, k, i
      done = 0
      early = 0
!$omp parallel num_threads(2) private(k)
      do 10 k = 1, 3
!$omp do schedule(static)
      do 10 i = 1, 2
      if (i .eq. 2) call linger
      if (done(2) .lt. k - 1) early = 1
      done(i) = k
   10 continue
!$omp end parallel
      if (early .ne. 0) stop 1
      end

      subroutine linger
      use omp_lib
      double precision start
      start = omp_get_wtime()
      do while (omp_get_wtime() .lt. start + 0.02)
      end do
      end
! EXPECT loop 9 6
