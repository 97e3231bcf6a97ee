! Rank 2 sleeps before each step: an MPI_Allreduce, a ring of messages and a barrier.
! BINDING is 1 for mpif.h, 2 for `use mpi` and 3 for `use mpi_f08`.
program straggler
    use, intrinsic :: iso_c_binding, only: c_int
#if BINDING == 2
    use mpi
#elif BINDING == 3
    use mpi_f08
#endif
    implicit none
#if BINDING == 1
    include 'mpif.h'
#endif
#if BINDING == 3
    type(MPI_Comm) :: ring
    type(MPI_Request) :: requests(2)
#else
    integer :: ring, requests(2)
#endif
    interface
        subroutine usleep(microseconds) bind(c)
            import :: c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface
    integer, parameter :: steps = 6
    integer :: rank, ranks, step, total, error, truth
    integer, asynchronous :: sent(steps), received(steps)
    character(16) :: name

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call MPI_Comm_dup(MPI_COMM_WORLD, ring, error)
    sent = rank
    do step = 1, steps
        call usleep(merge(100000, 2000, rank == 2))
        total = rank
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        call MPI_Irecv(received, steps, MPI_INTEGER, MPI_ANY_SOURCE, 1, ring, requests(1), error)
        call MPI_Isend(sent, step, MPI_INTEGER, mod(rank + 1, ranks), 1, ring, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        call MPI_Barrier(ring, error)
        if (total /= ranks*(ranks - 1)/2) error stop 'wrong sum'
        if (received(step) /= mod(rank + ranks - 1, ranks)) error stop 'wrong message'
    end do
    call MPI_Comm_free(ring, error)
    call MPI_Finalize(error)

    write (name, '(a, i0)') 'truth.', rank
    open (newunit=truth, file=name)
    write (truth, '(a, " 1")') 'calls MPI_Init', 'calls MPI_Comm_dup', 'calls MPI_Comm_free', &
        'calls MPI_Finalize'
    do step = 1, steps
        write (truth, '(a, " 1")') 'calls MPI_Allreduce', 'calls MPI_Irecv', 'calls MPI_Isend', &
            'calls MPI_Waitall', 'calls MPI_Barrier', 'message'
    end do
end program
