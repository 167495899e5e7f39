C     only: gfortran
C     flags: -std=legacy -Wno-tabs
C     Blanks inside words, tabs, Hollerith constants and shared labels.
      PROGRAM OLD
      IMPLICIT INTEGER (A-Z)
      INCLUDE 'omp_lib.h'
      INTEGER (OMP_LOCK_KIND) GATE
      DIMENSION A(4,3)
      REAL DO10I
      DATA WORD /4H'!;A/
      DO 10 I = 1. 5
	S = 0
	CALL OMP_INIT _LOCK(GATE)
    5 D O 10 K = 1, 2
      DO 10 J = 1, 3
C$OMP PAR ALLEL DO PRIV ! expect parallel 12 loop 12
c     a comment between the lines
*$OMP+ATE(T) REDUCTION(+:
!$OMP1 S)
      DO 10 I = 1, 4
	  T = I *
	1 J
C$       T = T + 1
   10 S = S + T
C$OMP0PARALLEL ! expect parallel 2
      DO 20 J = 1, 3
C$OMP DO ! expect loop 6
      DO 20 I = 1, 4
         CALL OMP_SET_LOCK(GATE) ! expect lock 12
         A(I,J) = I
         IF (I .EQ. 2) GO TO 20
         S = S + 1
   20 CALL OMP_UNSET_LOCK(GATE)
C$OMP END PARALLEL
C$POMP INST BEGIN(TAIL) ! expect user 1
      S = S + 1; S = S + A(4,3)
C$POMP INST END(TAIL)
      WRITE (*,30) S, DO10I
   30 FORMAT (6HIT'S ;,I5,F4.1)
      E N D
