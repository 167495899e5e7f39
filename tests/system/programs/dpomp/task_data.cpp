// Tasks whose data the runtime writes to, copies with a constructor, or throws away.
#include <cstdio>
#include <omp.h>
#include <string>

int main()
{
    std::string text(40, 'x');
    long total = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t plain, copied;
#pragma omp task detach(plain)
        omp_fulfill_event(plain);
#pragma omp task detach(copied) firstprivate(text) shared(total)
        {
            total += text.size();
            omp_fulfill_event(copied);
        }
#pragma omp taskwait
#pragma omp taskloop firstprivate(text) reduction(+ : total) num_tasks(3)
        for (unsigned long i = 0; i < text.size(); i++) {
            total += text[i];
        }
#pragma omp taskgroup
        {
#pragma omp task depend(out : total)
            {
#pragma omp cancel taskgroup
            }
#pragma omp task depend(in : total) shared(total)
            total = -1;
        }
    }
    std::printf("%ld\n", total);
}
