/* ---- The entry point. ---- */

#if defined(_WIN32)
#define UBOT_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define UBOT_EXPORT __attribute__((visibility("default")))
#else
#define UBOT_EXPORT
#endif

/* The one symbol that a backend exports. `abi_version` is the host's UBOT_ABI_VERSION: return
 * your table whatever it is, and the host compares the two. It may be called more than once. */
UBOT_EXPORT const UbotBackend *ubot_physics_backend(uint32_t abi_version);

/* For a host: the symbol's name and type. Check the table's abi_version, then its struct_size.
 * Keep the library loaded while any solver lives, and permanently if it may have started a thread. */
#define UBOT_ENTRY_POINT "ubot_physics_backend"
typedef const UbotBackend *(*UbotEntryPoint)(uint32_t abi_version);

/* ---- Helpers. They are compiled into your code, and are no part of the binary interface. ---- */

/* A pointer to an item of a UbotArray: UBOT_AT(UbotShape, body->shapes, i)->radius. */
#define UBOT_AT(Type, array, index) \
    ((const Type *)(const void *)((const char *)(array).items + (index) * (array).stride))

/* Whether the struct that `pointer` points to is long enough to hold `field`. */
#define UBOT_HAS_FIELD(Type, pointer, field) \
    ((pointer)->struct_size >= offsetof(Type, field) + sizeof((pointer)->field))

/* Writes a message as printf does and returns UBOT_ERROR: return ubot_fail(error, "no meshes"); */
#if defined(__GNUC__)
__attribute__((format(printf, 2, 3)))
#endif
static inline UbotStatus ubot_fail(UbotError *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, error->capacity, format, arguments);
    va_end(arguments);
    return UBOT_ERROR;
}

/* The value under `key`, or NULL. */
static inline const char *ubot_setting(UbotArray settings, const char *key) {
    for (size_t i = 0; i < settings.count; i++) {
        const UbotSetting *setting = UBOT_AT(UbotSetting, settings, i);
        if (strcmp(setting->key, key) == 0) return setting->value;
    }
    return NULL;
}

/* Reads a number from `least` to `most` under `key`. Without that key, *value stays as it is. */
static inline UbotStatus ubot_setting_number(UbotArray settings, const char *key, double least,
                                             double most, double *value, UbotError *error) {
    const char *text = ubot_setting(settings, key);
    if (text == NULL) return UBOT_OK;
    /* Settings have a decimal point, and strtod wants the separator of the host's locale. */
    char half[8], local[512], *end = local;
    snprintf(half, sizeof half, "%.1f", 0.5);
    int decimal = snprintf(local, sizeof local, "%s", text) < (int)sizeof local &&
                  strpbrk(text, ",xX") == NULL;
    char *point = strchr(local, '.');
    if (point != NULL) *point = half[1];
    double number = strtod(local, &end);
    if (!decimal || end == local || end[strspn(end, " \t\r\n")] != '\0' ||
        !(number >= least && number <= most)) {
        return ubot_fail(error, "the setting %s is \"%s\", but must be a number from %g to %g", key,
                         text, least, most);
    }
    *value = number;
    return UBOT_OK;
}
