  integer, parameter :: start = 0
