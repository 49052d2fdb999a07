// What the C++ programs in this folder share. Each is a single source file.
#pragma once

#include <dlfcn.h>

#include "ubot_physics.h"

namespace {

char message[256];
UbotError error{sizeof error, message, sizeof message};

[[noreturn]] inline void fail(const char* why) {
    fprintf(stderr, "host: %s\n", why);
    exit(1);
}

inline void check(UbotStatus status) {
    if (status != UBOT_OK) fail(message);
}

template <typename T>
T blank() {
    T value{};
    value.struct_size = sizeof value;
    return value;
}

template <typename T, size_t N>
UbotArray array_of(const T (&items)[N]) {
    return {items, N, sizeof(T)};
}

inline UbotPose at(double x, double y, double z) { return {{x, y, z}, {0, 0, 0, 1}}; }

inline UbotShape shape_of(uint32_t kind) {
    auto shape = blank<UbotShape>();
    shape.kind = kind;
    shape.local_pose = at(0, 0, 0);
    return shape;
}

inline const UbotBackend& load(const char* path) {
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* entry = library ? dlsym(library, UBOT_ENTRY_POINT) : nullptr;
    if (!entry) fail(dlerror());
    const UbotBackend* backend = reinterpret_cast<UbotEntryPoint>(entry)(UBOT_ABI_VERSION);
    if (!backend || backend->abi_version != UBOT_ABI_VERSION) fail("another ABI version");
    if (!UBOT_HAS_FIELD(UbotBackend, backend, update_scene) || !backend->update_scene) {
        fail("this host needs update_scene");
    }
    return *backend;
}

}  // namespace
