! As planted.c, with a module, a contained procedure and MPI's Fortran library.
module solver
   use mpi
   use iso_c_binding
   implicit none
   real(8), volatile :: total = 0
   interface
      subroutine usleep(microseconds) bind(c)
         import
         integer(c_int), value :: microseconds
      end subroutine
   end interface
contains
   subroutine compute()
      real :: began, now
      call cpu_time(began)
      now = began
      do while (now < began + 0.3)
         call accumulate() ! compute
         call cpu_time(now)
      end do
   contains
      subroutine accumulate()
         integer :: i
         do i = 1, 1000000; total = total * 0.5 + i; end do ! accumulate
      end subroutine
   end subroutine

   subroutine doze()
      call usleep(300000) ! doze
      total = 0
   end subroutine

   subroutine store()
      integer :: i, file
      real :: began, now
      open (newunit=file, status='scratch')
      call cpu_time(began)
      now = began
      do while (now < began + 0.3)
         write (file, *) (total, i=1, 2000) ! store
         call cpu_time(now)
      end do
   end subroutine

   subroutine exchange()
      integer :: error
      call MPI_Barrier(MPI_COMM_WORLD, error) ! exchange
      total = 0
   end subroutine
end module

program planted
   use solver
   integer :: error, i
   call MPI_Init(error)
   call usleep(200000)
   do i = 1, 5
      call exchange() ! first
      call exchange() ! second
   end do
   call compute() ! computing
   call doze() ! asleep
   call store() ! storing
   call MPI_Finalize(error)
end program
