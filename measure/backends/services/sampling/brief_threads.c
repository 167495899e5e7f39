#include "measure/backends/services/sampling/brief_threads.h"

enum {
    BRIEF_NS = 500 * 1000,
    LONGEST_CARRIED_NS = 3 * SAMPLER_PERIOD_NS,
    FIRST_SERIES = 64,
    MOST_DOUBLINGS = 24,
    LEFT_OUT_NS = 1000 * 1000, /* of CPU time between two threads that are sampled */
};

/* Each miss doubles the series that is needed, so a program whose threads differ soon has all of them sampled. */
void brief_thread_start(struct sampler *sampler)
{
    struct brief_threads *brief = &sampler->brief;
    brief->is_left_out = !*sampler->thread && brief->in_a_row >= (uint32_t)FIRST_SERIES << brief->misses &&
                         brief->left_out_ns < LEFT_OUT_NS;
    if (!brief->is_left_out) {
        sampler_start(sampler);
    }
    brief->start_ns = brief->is_left_out ? cpu_timer_usage().cpu_ns : sampler->usage.cpu_ns;
}

bool brief_thread_stop(struct sampler *sampler)
{
    struct brief_threads *brief = &sampler->brief;
    if (samplers_have_ended()) {
        return true;
    }
    uint64_t life_ns = cpu_timer_usage().cpu_ns - brief->start_ns;
    brief->in_a_row = life_ns < BRIEF_NS ? brief->in_a_row + 1 : 0;
    brief->left_out_ns = brief->is_left_out ? brief->left_out_ns + life_ns : 0;
    if (!brief->is_left_out) {
        sampler_stop(sampler);
    } else if (life_ns <= LONGEST_CARRIED_NS) {
        sampler->unsampled_ns += life_ns;
    } else {
        brief->misses += brief->misses < MOST_DOUBLINGS;
        return false;
    }
    return true;
}
