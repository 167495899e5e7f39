program by_hand
  use omp_lib, only: omp_get_thread_num
  implicit none
  include 'pomp.inc'
  integer(8) :: team = 0, phase = 0
  character(100) :: padded = '*type=user*name=phase*file=demo.f90*slines=3,3**'
  integer :: round
  call POMP_Init()
  call POMP_Get_handle(phase, padded)
  do round = 1, 3
    call POMP_User_region_enter(phase, 0, '')
    !$pomp noinstrument
    call POMP_Parallel_enter(team, 0, -1, 1, '51*type=pregion*file=demo.f90*slines=4,4*elines=8,8**')
    !$omp parallel
    call POMP_Parallel_begin(team, omp_get_thread_num())
    call POMP_Parallel_end(team, omp_get_thread_num())
    !$omp end parallel
    call POMP_Parallel_exit(team, 0)
    !$pomp instrument
    call POMP_User_region_exit(phase, 0)
  end do
  !$omp barrier
  call POMP_Finalize()
end program by_hand
