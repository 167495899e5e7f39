! Hazard: COMMON blocks in the clauses of a loop with a variable bound.
      PROGRAM BLOCKS
      COMMON /OWN/ K
      COMMON /WORK/ W
!$omp THREADPRIVATE(/OWN/)
      K = 3
      N = 4
      M = 0
!$omp PARALLEL DO num_threads(2) COPYIN(/OWN/) REDUCTION(+:M)
      DO 10 I = 1, N
      M = M + K
   10 CONTINUE
!$omp PARALLEL DO num_threads(2) REDUCTION(+:M)
      DO 20 I = 1, N
!$omp TASK PRIVATE(/WORK/)
      W = 1
!$omp END TASK
      M = M + 1
   20 CONTINUE
      PRINT *, M
      END
! EXPECT parallel 9 2
! EXPECT loop 9 2
! EXPECT parallel 13 2
! EXPECT loop 13 2
! EXPECT task 15 4
