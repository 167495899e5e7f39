! Hazard: undeclared names that first appear in a clause or in the loop, also where all is saved.
      SUBROUTINE SAVED(N, M)
      COMMON /WORK/ W
      SAVE
!$omp PARALLEL DO num_threads(2) PRIVATE(/WORK/) LASTPRIVATE(L)
      DO 10 I = 1, N
      L = I
   10 CONTINUE
      M = L
      END
      PROGRAM FIRST
      KIND = 4
!$omp PARALLEL DO num_threads(2) LASTPRIVATE(LAST)
      DO 20 I = 1, KIND
      DATA K /5/
      LAST = I + K
   20 CONTINUE
      CALL SAVED(3, M)
      CALL SAVED(5, N)
      PRINT *, LAST, K, M, N
      END
! EXPECT parallel 5 4
! EXPECT loop 5 4
! EXPECT parallel 13 2
! EXPECT loop 13 2
! FLAGS -Wall -Werror
