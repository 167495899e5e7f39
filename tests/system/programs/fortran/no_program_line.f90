!$omp parallel if(.false.) ! expect parallel 1
n = 1
!$omp end parallel
n = 0; char = 1; achar = 2; int = 3; omp_get_thread_num = 4; end = 5; use = 6
!$omp parallel reduction(+:n) ! expect parallel 2
n = n + int; n = n + nint(char + achar + omp_get_thread_num + end + use)
!$omp end parallel
print '(i0)', n
end
