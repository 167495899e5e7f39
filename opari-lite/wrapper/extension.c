#include "opari-lite/wrapper/extension.h"

#define EXTENSION(name) extern const struct extension name##_extension;
#include "wrapper_extensions.def"
#undef EXTENSION

const struct extension *const extensions[] = {
#define EXTENSION(name) &name##_extension,
#include "wrapper_extensions.def"
#undef EXTENSION
    NULL};
