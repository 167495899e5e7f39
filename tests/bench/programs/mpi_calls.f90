! mpi_calls.c through the Fortran binding.
program mpi_calls
  use mpi
  implicit none
  integer, parameter :: batches = 60, rounds = 2000, calls(3) = [1, 1, 3], double = MPI_DOUBLE_PRECISION
  integer :: kind, batch, round, error, requests(2)
  double precision :: in = 0, out = 0, best, start

  call MPI_Init(error)
  do kind = 1, 3
    best = 1e9
    do batch = 1, batches
      start = MPI_Wtime()
      do round = 1, rounds
        select case (kind)
        case (1)
          call MPI_Allreduce(out, in, 1, double, MPI_SUM, MPI_COMM_WORLD, error)
        case (2)
          call MPI_Sendrecv(out, 1, double, 0, 0, in, 1, double, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        case (3)
          call MPI_Irecv(in, 1, double, 0, 0, MPI_COMM_WORLD, requests(1), error)
          call MPI_Isend(out, 1, double, 0, 0, MPI_COMM_WORLD, requests(2), error)
          call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        end select
      end do
      best = min(best, (MPI_Wtime() - start) / (rounds * calls(kind)))
    end do
    print '(f0.1)', best * 1e9
  end do
  call MPI_Finalize(error)
end program
