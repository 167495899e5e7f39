#include "measure/sources/functions/guest/request.h"

#include "measure/platform/memory.h"
#include "measure/platform/spawn.h"
#include "measure/sources/functions/guest/attach.h"
#include "pomp/limits.h"
#include "pomp/message.h"
#include "pomp/pomp.h"
#include "pomp/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUMBER_SIZE = 24, LONGEST_MESSAGE = 1024 };

void tell_of_limit(const char *key, const char *arguments)
{
    char sentence[LONGEST_MESSAGE];
    limit_sentence(sentence, sizeof sentence, key, arguments);
    pomp_message("%s", sentence);
    POMP_Process_fact(key, arguments);
}

static void find_planner(char path[PATH_MAX])
{
    const struct loaded_module *us = loaded_module_at(find_planner);
    const char *slash = us ? strrchr(us->path, '/') : NULL;
    if (pomp_functions_planner) {
        text_format(path, PATH_MAX, "%s", pomp_functions_planner);
    } else {
        text_format(path, PATH_MAX, "%.*s/" PLAN_PLANNER, slash ? (int)(slash - us->path) : 0, slash ? us->path : "");
    }
}

/* The planner gets no LD_PRELOAD and none of our settings, or it would be measured too. */
static pid_t spawn(char *const *words, int output)
{
    char *environment[2] = {NULL};
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0) {
            environment[0] = *variable;
        }
    }
    int errors = fcntl(STDERR_FILENO, F_GETFD) < 0 ? SPAWN_CLOSED : STDERR_FILENO;
    return spawn_detached(&(struct spawn_request){
        words[0], words, environment, {SPAWN_CLOSED, output, errors, SPAWN_CLOSED, SPAWN_CLOSED}});
}

static bool read_all(int input, void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(input, (char *)buffer + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool read_plan(struct patch_plan *plan, int input)
{
    const struct plan_header *header = &plan->header;
    if (!read_all(input, &plan->header, sizeof plan->header)) {
        return false;
    }
    size_t size = header->patch_count * sizeof *plan->patches + header->code_size + header->text_size;
    plan->patches = memory_take(size + 1);
    if (!plan->patches || !read_all(input, plan->patches, size)) {
        return false;
    }
    plan->code = (const char *)(plan->patches + header->patch_count);
    plan->text = plan->code + header->code_size;
    return true;
}

static bool run_planner(struct patch_plan *plan, char *const *words, const char *module)
{
    int ends[2] = {-1, -1};
    pid_t planner = pipe2(ends, O_CLOEXEC) == 0 ? spawn(words, ends[1]) : -1;
    close(ends[1]);
    bool has_answer = planner >= 0 && read_plan(plan, ends[0]);
    close(ends[0]);
    /* It is our child only in a process that adopts orphans. */
    while (planner > 0 && waitpid(planner, NULL, 0) < 0 && errno == EINTR) {
    }
    if (!has_answer) {
        char arguments[LONGEST_MESSAGE];
        tell_of_limit(LIMIT_FUNCTIONS_NO_PLANNER, limit_arguments(arguments, sizeof arguments, module, words[0], NULL));
    }
    return has_answer && plan->header.text_size > 0;
}

bool plan_request(struct patch_plan *plan, const struct loaded_module *module, const char *list, struct area area)
{
    static char planner[PATH_MAX];
    char bias[NUMBER_SIZE], start[NUMBER_SIZE], size[NUMBER_SIZE];
    find_planner(planner);
    text_format(bias, sizeof bias, "%" PRIuPTR, module->object.bias);
    text_format(start, sizeof start, "%" PRIuPTR, (uintptr_t)area.start);
    text_format(size, sizeof size, "%zu", area.size);
    const char *kind = *module->object.name ? "library" : PLAN_EXECUTABLE;
    const char *words[] = {planner, "plan", list, module->path, kind, module->build, bias, start, size, NULL};
    return run_planner(plan, (char *const *)words, module->path);
}
