! hybrid.c in Fortran: the same two faults, and the same arguments to repair them.
program hybrid
  use, intrinsic :: iso_c_binding, only: c_int
  use mpi_f08
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface
  integer, parameter :: steps = 10, edge_cells = 8, cells = 8, extra_cells = 24
  integer :: provided, rank, ranks, extra, step
  character(len=16) :: repair
  double precision :: start, residual

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call get_command_argument(1, repair)
  extra = merge(extra_cells, 0, rank == ranks - 1)
  if (repair == 'balance') extra = extra_cells / ranks

  call MPI_Barrier(MPI_COMM_WORLD)
  start = MPI_Wtime()
  residual = 0
  do step = 1, steps
    call pass_on_inflow(repair == 'send-first')
    call MPI_Barrier(MPI_COMM_WORLD)
    call update_interior(cells + extra)
    call MPI_Allreduce(MPI_IN_PLACE, residual, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end do
  if (rank == 0) print '(f0.3, a)', MPI_Wtime() - start, ' s'
  call MPI_Finalize()

contains

  subroutine work_on_cell()
    if (usleep(5000) /= 0) error stop 'interrupted'
  end subroutine

  subroutine update_edge()
    integer :: cell
    !$omp parallel do ! late sender
    do cell = 1, edge_cells
      call work_on_cell()
    end do
  end subroutine

  subroutine update_interior(count)
    integer, intent(in) :: count
    integer :: cell
    !$omp parallel do ! rank imbalance
    do cell = 1, count
      call work_on_cell()
    end do
  end subroutine

  subroutine pass_on_inflow(sends_first)
    logical, intent(in) :: sends_first
    double precision :: inflow
    inflow = 1
    call MPI_Recv(inflow, 1, MPI_DOUBLE_PRECISION, merge(rank - 1, MPI_PROC_NULL, rank > 0), 0, MPI_COMM_WORLD, &
                  MPI_STATUS_IGNORE)
    if (.not. sends_first) call update_edge()
    call MPI_Send(inflow, 1, MPI_DOUBLE_PRECISION, merge(rank + 1, MPI_PROC_NULL, rank + 1 < ranks), 0, MPI_COMM_WORLD)
    if (sends_first) call update_edge()
  end subroutine
end program
