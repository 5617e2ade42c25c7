! A time loop in Fortran, around loops in C and C++.  Its arrays stay on the GPU between the calls.
program rod
  use, intrinsic :: iso_c_binding
  implicit none
  include 'offload.f03'

  interface
    subroutine step(cells, scratch, count) bind(c)
      import :: c_double, c_long
      real(c_double) :: cells(*), scratch(*)
      integer(c_long), value :: count
    end subroutine

    real(c_double) function energy(cells, count) bind(c)
      import :: c_double, c_long
      real(c_double), intent(in) :: cells(*)
      integer(c_long), value :: count
    end function
  end interface

  integer(c_long), parameter :: count = 20000
  real(c_double), allocatable, target :: cells(:), scratch(:)
  real(c_double) :: last
  integer(c_size_t) :: bytes
  integer :: i

  allocate (cells(count), scratch(count))
  cells = [(mod(i, 17), i = 1, count)]
  bytes = count * c_sizeof(cells(1))

  call offload_retain(c_loc(cells), bytes)
  call offload_retain(c_loc(scratch), bytes)
  do i = 1, 10
    call step(cells, scratch, count)
    last = energy(cells, count)
  end do
  call offload_release(c_loc(cells), bytes)
  call offload_release(c_loc(scratch), bytes)

  print '(a, f0.1, a, f0.4)', 'energy ', last, ', middle ', cells(count / 2)
end program
