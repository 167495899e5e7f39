program solve
  implicit none
  double precision :: a(3, 3), b(3, 2), c(3, 2)
  complex(kind(1d0)) :: h(1, 1), z(1, 1), work(99)
  double precision :: w(1), rwork(99)
  integer :: info, found, support(2), iwork(99)
  a = reshape([4, 1, 0, 1, 4, 1, 0, 1, 4], [3, 3])
  b = 1
  call dgemm('Transposed', 'no', 3, 2, 3, 1d0, a, 3, b, 3, 0d0, c, 3)
  call dposv('Lower', 3, 2, a, 3, c, 3, info)
  print '(i0, f5.1)', info, sum(c)
  h = 7
  call zheevr('V', 'A', 'U', 1, h, 1, 0d0, 0d0, 0, 0, 0d0, found, w, z, 1, support, work, 99, rwork, 99, iwork, 99, info)
  print '(i0, f5.1)', info, w
end program
