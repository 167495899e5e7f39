! The POMP interface as a module. Module files differ between compilers, so compile this with your own.
module pomp
  implicit none
  include 'pomp.inc'
end module pomp
