C     Fixed form in standard Fortran 95, with sequence numbers.
      SUBROUTINE SUMUP(TOTAL); IMPLICIT NONE; INTEGER TOTAL, I          CARD0010
!$OMP DO ! expect loop 2
      DO I = 1, 4                                                       CARD0020
!$OMP ATOMIC ! expect atomic 4
        TOTAL = TOTAL + I                                               CARD0030
      END DO; CONTINUE                                                  CARD0040
      END SUBROUTINE SUMUP                                              CARD0050
      PROGRAM CARDS                                                     CARD0060
      IMPLICIT NONE                                                     CARD0070
      INTEGER TOTAL                                                     CARD0080
      TOTAL = 0                                                         CARD0090
!$OMP PARALLEL DEFAULT(NONE) SHARED(TOTAL) ! expect parallel 2
!$OMP& IF('A STRING THAT IS LONGER THAN ANY LINE, SO THAT IT MUST BE CUT
!$OMP& WHEREVER IT IS PUT' .EQ. 'A STRING THAT IS LONGER THAN ANY LINE,
!$OMP&SO THAT IT MUST BE CUT WHEREVER IT IS PUT')
      CALL SUMUP(TOTAL)                                                 CARD0100
!$OMP END PARALLEL                                                      CARD0110
      PRINT '(I0)', TOTAL                                               CARD0120
      END PROGRAM CARDS                                                 CARD0130
