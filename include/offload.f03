! offload.f03 - the calls of offload.h that serve a Fortran caller, which offload.h describes.
!
!     use, intrinsic :: iso_c_binding
!     include 'offload.f03'
!
! An address is c_loc(x), of an array that has the target attribute.
interface
  subroutine offload_init() bind(c)
  end subroutine

  subroutine offload_sync() bind(c)
  end subroutine

  subroutine offload_sync_range(address, bytes) bind(c)
    import :: c_ptr, c_size_t
    type(c_ptr), value :: address
    integer(c_size_t), value :: bytes
  end subroutine

  subroutine offload_retain(address, bytes) bind(c)
    import :: c_ptr, c_size_t
    type(c_ptr), value :: address
    integer(c_size_t), value :: bytes
  end subroutine

  subroutine offload_release(address, bytes) bind(c)
    import :: c_ptr, c_size_t
    type(c_ptr), value :: address
    integer(c_size_t), value :: bytes
  end subroutine
end interface
