! As late.c.
module solver
  use iso_c_binding
  use mpi
  implicit none
  double precision, volatile :: total = 0
  double precision :: block(131072) = 1
  double precision, parameter :: delay = 0.04d0
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end function
  end interface
contains
  subroutine relax()
    integer :: i
    do i = 1, 500000; total = total * 0.5d0 + i; end do
  end subroutine

  subroutine refine()
    double precision :: until
    integer :: i
    until = MPI_Wtime() + delay
    do while (MPI_Wtime() < until)
      do i = 1, 100000; total = total * 0.25d0 + i; end do ! computing
    end do
  end subroutine

  subroutine doze()
    total = usleep(int(delay * 1d6)) ! asleep
  end subroutine

  subroutine dump()
    double precision :: until
    until = MPI_Wtime() + delay
    do while (MPI_Wtime() < until)
      write (10, pos=1) block ! io
    end do
  end subroutine
end module

program late
  use solver
  implicit none
  integer :: rank, token = 0, phase, step, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 1) open (10, file='dump', access='stream', form='unformatted')
  do phase = 0, 2
    call MPI_Barrier(MPI_COMM_WORLD, error)
    do step = 1, 10
      call relax()
      if (rank == 1 .and. phase == 0) call refine()
      if (rank == 1 .and. phase == 1) call doze()
      if (rank == 1 .and. phase == 2) call dump()
      call MPI_Allreduce(MPI_IN_PLACE, token, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! reduce
    end do
  end do
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
