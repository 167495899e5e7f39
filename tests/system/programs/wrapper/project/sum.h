#ifndef SUM_H
#define SUM_H

int sum_below(int limit);

#endif
