! Image 2 skips co_sum.
module totals
contains
  subroutine add_up(x)
    integer :: x
    if (this_image() /= 2) call co_sum(x)
  end subroutine
end module

program coarray_skip
  use totals
  integer :: x[*]
  x = this_image()
  sync all
  call add_up(x)
  sync all ! The one that image 2 waits in.
end program
