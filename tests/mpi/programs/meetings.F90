! Rank 1 is 45 ms late for a fence, an epoch and a collective write in turn, after 15 ms of work.
program meetings
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use mpi_f08
    implicit none
    interface
        subroutine usleep(microseconds) bind(c)
            import :: c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface
    type(MPI_Win) :: window
    type(MPI_File) :: file
    type(MPI_Group) :: everyone, other
    type(c_ptr) :: base
    integer :: rank, step, pause

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_group(MPI_COMM_WORLD, everyone)
    call MPI_Group_excl(everyone, 1, [rank], other)
    call MPI_Win_allocate(8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window)
    call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
    pause = merge(60000, 15000, rank == 1)
    do step = 1, 4
        call usleep(pause)
        call MPI_Win_fence(MPI_MODE_NOSUCCEED, window)
        call usleep(pause)
        call MPI_Win_post(other, 0, window)
        call MPI_Win_start(other, 0, window)
        call MPI_Put(rank, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window)
        call MPI_Win_complete(window)
        call MPI_Win_wait(window)
        call usleep(pause)
        call MPI_File_write_ordered(file, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
    end do
    call MPI_File_close(file)
    call MPI_Win_free(window)
    call MPI_Finalize()
end program
