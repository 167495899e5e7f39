#include "measure/sources/sites/real.h"
#include "measure/sources/sites/sites.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static const struct site_type barrier = {.kind = KIND_BARRIER}, lock = {.kind = KIND_LOCK, .name = "a*b"};

TEST(a_site_names_its_module_and_offset)
{
    const char *address = (const char *)unit_random;
    errno = EDOM;
    const struct site *site = site_at(address, &lock);
    CU_ASSERT_EQUAL(errno, EDOM);
    char value[PATH_MAX], self[PATH_MAX];
    ctc_get(site->ctc, "module", value, sizeof value);
    CU_ASSERT(realpath("/proc/self/exe", self) && strcmp(value, self) == 0);
    ctc_get(site->ctc, "name", value, sizeof value);
    CU_ASSERT_STRING_EQUAL(value, "a*b");
    CU_ASSERT_EQUAL(ctc_number(site_at(address + 5, &lock)->ctc, "offset"), ctc_number(site->ctc, "offset") + 5);
}

TEST(equal_requests_give_one_site_also_after_forgetting)
{
    enum { ADDRESSES = 64 };
    const struct site *seen[ADDRESSES][2] = {{0}};
    uint64_t state = 1;
    for (int round = 0; round < 2000; round++) {
        uint32_t index = unit_random(&state, ADDRESSES), is_lock = unit_random(&state, 2);
        const void *address = (const void *)(8 + (uintptr_t)index * SITE_BUCKETS * 4); /* all in one bucket */
        const struct site *site = site_at(address, is_lock ? &lock : &barrier);
        CU_ASSERT(site->address == address && site->type == (is_lock ? &lock : &barrier));
        CU_ASSERT(!seen[index][is_lock] || seen[index][is_lock] == site);
        seen[index][is_lock] = site;
        if (unit_random(&state, 100) == 0) {
            sites_forget();
        }
    }
}

TEST(the_real_function_is_the_loaders)
{
    /* One definition; several versions; chosen by a resolver; none. */
    static const char *const names[] = {"getpid", "realpath", "strlen", "no_such_function"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CU_ASSERT_PTR_EQUAL(real_function((const void *)unit_random, names[i]), dlsym(RTLD_NEXT, names[i]));
    }
}
