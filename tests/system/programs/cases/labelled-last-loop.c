// Hazard: a loop that looks like a team's last statement is repeated, and needs its barrier.
#include <unistd.h>
static int finished[2], early, round_number;
#pragma omp threadprivate(round_number)
int main(void)
{
#pragma omp parallel num_threads(2)
    {
        while (++round_number < 4)
        again:
#pragma omp for schedule(static)
            for (int i = 0; i < 2; i++) {
                usleep(i * 20000);
                if (finished[1] < round_number - 1)
                    early = 1;
                finished[i] = round_number;
            }
    }
    return early;
}
// EXPECT loop 11 6
