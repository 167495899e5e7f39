program solve
  implicit none
  double precision :: a(3, 3), b(3, 2), c(3, 2)
  integer :: info
  a = reshape([4, 1, 0, 1, 4, 1, 0, 1, 4], [3, 3])
  b = 1
  call dgemm('Transposed', 'no', 3, 2, 3, 1d0, a, 3, b, 3, 0d0, c, 3)
  call dposv('Lower', 3, 2, a, 3, c, 3, info)
  print '(i0, f5.1)', info, sum(c)
end program
