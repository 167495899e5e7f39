"""A first event needs nothing of the loader that another thread, or a fork, can be holding."""
import shutil

import pytest
from harness import visits


@pytest.mark.parametrize("activity", ["walk", "load"])
@pytest.mark.parametrize("wrapper, launcher", [(("pomp-cc",), ()), ((), ("dpomp",))])
def test_children_forked_while_a_thread_is_in_the_loader(work, wrapper, launcher, activity):
    work.write("plugin.c", "int plugin(void) { return 1; }\n")
    work.build("plugin.c", "-shared", "-fPIC", wrapper=(), output="plugin.so")
    work.run(*launcher, work.build("load_order/forks.c", "-ldl", wrapper=wrapper), activity, env={"POMP_OUTPUT": "e"})
    assert visits(work.rows("e"), kind="parallel") == 10


def test_threads_that_load_call_and_unload_at_once(work):
    work.write("blas.c", "void xerbla_(void) {}\nvoid dgemm_(int *calls) { ++*calls; }\n")
    work.write("user.c", """void dgemm_();
        int calls(void) { int n = 0, one = 1; dgemm_(&n, "N", &one, &one, &one); return n; }""")
    for index, binding in enumerate(["lazy", "lazy", "now", "now"]):
        blas = work.build("blas.c", "-shared", "-fPIC", wrapper=(), output=f"blas{index}.so")
        work.build("user.c", "-shared", "-fPIC", blas, f"-Wl,-z,{binding}", wrapper=(), output=f"user{index}.so")
    work.write("host.c", """#include <dlfcn.h>
        #include <pthread.h>
        #include <stdlib.h>
        static void *use(void *file) {
            for (int i = 0; i < 300; i++) {
                void *library = dlopen(file, RTLD_LAZY);
                if (((int (*)(void))dlsym(library, "calls"))() != 1) exit(1);
                dlclose(library);
            }
            return 0;
        }
        int main(int argc, char **argv) {
            pthread_t threads[8];
            for (int i = 1; i < argc; i++) pthread_create(&threads[i], 0, use, argv[i]);
            for (int i = 1; i < argc; i++) pthread_join(threads[i], 0);
        }""")
    work.run("dpomp", work.build("host.c", "-ldl", wrapper=()), *(f"./user{index}.so" for index in range(4)))
    assert visits(work.rows(), name="dgemm") == 1200


def test_many_libraries_that_come_and_go(work):
    """The hidden dlclose is one that the interposer does not see, as libc's own are."""
    count = 600
    work.write("blas.c", "void xerbla_(void) {}\nvoid dgemm_(int *calls) { ++*calls; }\n")
    work.write("user.c", """void dgemm_();
        int calls(void) { int n = 0, one = 1; dgemm_(&n, "N", &one, &one, &one); return n; }""")
    blas = work.build("blas.c", "-shared", "-fPIC", wrapper=(), output="blas.so")
    user = work.build("user.c", "-shared", "-fPIC", blas, "-Wl,-z,now", wrapper=(), output="user.so")
    for index in range(count):
        shutil.copy(user, work.folder / f"{index}.so")
    work.write("host.c", """#include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        static void *use(int index) {
            char file[32];
            snprintf(file, sizeof file, "./%d.so", index);
            void *library = dlopen(file, RTLD_LAZY);
            if (((int (*)(void))dlsym(library, "calls"))() != 1) exit(1);
            return library;
        }
        int main(void) {
            int (*hidden_dlclose)(void *) = dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlclose");
            void *libraries[COUNT];
            for (int i = 0; i < COUNT; i++) {
                libraries[i] = use(i);
                int again = i % 3 ? i : i / 2;
                (i % 2 && hidden_dlclose ? hidden_dlclose : dlclose)(libraries[again]);
                libraries[again] = use(again);
            }
        }""")
    work.run("dpomp", work.build("host.c", f"-DCOUNT={count}", "-ldl", wrapper=()))
    assert visits(work.rows(), name="dgemm") == 2 * count
