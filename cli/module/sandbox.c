#include "cli/module/sandbox.h"

#include "kernel/sanki.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <wasmtime.h>

enum {
    TICKS_PER_SECOND = 10
};

struct sandbox {
    wasmtime_module_t *module;
    wasmtime_store_t *store; /* NULL when there is no instance */
    wasmtime_context_t *context;
    wasmtime_extern_t memory, abi, alloc, call;
};

static wasm_engine_t *engine;

static void tick(int signal_number)
{
    (void)signal_number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): wasmtime documents this as signal-safe */
    wasmtime_engine_increment_epoch(engine);
}

static bool timer_set(bool running)
{
    struct timeval period = {.tv_usec = running ? 1000000 / TICKS_PER_SECOND : 0};
    struct sigaction action = {.sa_handler = running ? tick : SIG_IGN,
                               .sa_flags = SA_RESTART | SA_ONSTACK};
    sigset_t ticks;
    sigemptyset(&ticks);
    sigaddset(&ticks, SIGPROF);
    return sigaction(SIGPROF, &action, NULL) == 0 && sigprocmask(SIG_UNBLOCK, &ticks, NULL) == 0 &&
           setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0;
}

static bool refuse(struct buffer *fault, const char *why)
{
    buffer_add_string(fault, why);
    return false;
}

/* Takes the error and the trap, of which at most one is set. */
static bool succeeded(wasmtime_error_t *error, wasm_trap_t *trap, struct buffer *fault)
{
    wasm_byte_vec_t message;
    wasmtime_trap_code_t code;
    if (!error && !trap)
        return true;
    if (error)
        wasmtime_error_message(error, &message);
    else
        wasm_trap_message(trap, &message);
    if (trap && wasmtime_trap_code(trap, &code) && code == WASMTIME_TRAP_CODE_INTERRUPT) {
        buffer_add_string(fault, "the module ran out of time");
    } else {
        /* The last line has the cause; those before it are a backtrace. */
        size_t end = message.size;
        while (end > 0 && (uint8_t)message.data[end - 1] <= ' ')
            end--;
        const char *line = memrchr(message.data, '\n', end);
        for (line = line ? line : message.data; line < message.data + end && *line <= ' ';)
            line++;
        for (; line < message.data + end; line++)
            buffer_add(fault, *line >= ' ' && *line <= '~' ? line : "?", 1);
    }
    wasm_byte_vec_delete(&message);
    if (error)
        wasmtime_error_delete(error);
    else
        wasm_trap_delete(trap);
    return false;
}

static bool invoke(struct sandbox *sandbox, const wasmtime_extern_t *function,
                   const uint32_t *arguments, size_t count, uint32_t *address, struct buffer *fault)
{
    wasmtime_val_t values[2];
    wasmtime_val_t result;
    wasm_trap_t *trap = NULL;
    for (size_t i = 0; i < count; i++)
        values[i] = (wasmtime_val_t){.kind = WASMTIME_I32, .of.i32 = (int32_t)arguments[i]};
    wasmtime_error_t *error =
        wasmtime_func_call(sandbox->context, &function->of.func, values, count, &result, 1, &trap);
    if (!succeeded(error, trap, fault))
        return false;
    if (result.kind != WASMTIME_I32 || result.of.i32 == 0)
        return refuse(fault, "the module gave no address");
    *address = (uint32_t)result.of.i32;
    return true;
}

/* NULL unless the bytes lie within the module's memory. */
static uint8_t *bytes_at(struct sandbox *sandbox, uint64_t address, uint64_t size)
{
    const wasmtime_memory_t *memory = &sandbox->memory.of.memory;
    return address + size <= wasmtime_memory_data_size(sandbox->context, memory)
               ? wasmtime_memory_data(sandbox->context, memory) + address
               : NULL;
}

static bool answer_at(struct sandbox *sandbox, uint64_t address, struct text *answer,
                      struct buffer *fault)
{
    const uint8_t *head = bytes_at(sandbox, address, 4);
    uint32_t size = 0;
    for (int i = 0; head && i < 4; i++)
        size |= (uint32_t)head[i] << 8 * i;
    *answer = (struct text){(const char *)bytes_at(sandbox, address + 4, size), size};
    return (answer->bytes && size <= SANDBOX_ANSWER_MAX) ||
           refuse(fault, "the module answered out of bounds");
}

static void instance_drop(struct sandbox *sandbox)
{
    if (sandbox->store)
        wasmtime_store_delete(sandbox->store);
    sandbox->store = NULL;
}

static bool export_find(struct sandbox *sandbox, const wasmtime_instance_t *instance,
                        const char *name, wasmtime_extern_t *found, wasmtime_extern_kind_t kind)
{
    return wasmtime_instance_export_get(sandbox->context, instance, name, strlen(name), found) &&
           found->kind == kind;
}

static void deadline_set(struct sandbox *sandbox)
{
    wasmtime_context_set_epoch_deadline(sandbox->context, SANDBOX_CALL_SECONDS * TICKS_PER_SECOND);
}

static bool instance_make(struct sandbox *sandbox, struct buffer *fault)
{
    wasmtime_instance_t instance;
    wasm_trap_t *trap = NULL;
    sandbox->store = wasmtime_store_new(engine, NULL, NULL);
    sandbox->context = wasmtime_store_context(sandbox->store);
    wasmtime_store_limiter(sandbox->store, SANDBOX_MEMORY_MAX, SANDBOX_TABLE_MAX, 1, 1, 1);
    deadline_set(sandbox);
    wasmtime_error_t *error =
        wasmtime_instance_new(sandbox->context, sandbox->module, NULL, 0, &instance, &trap);
    return succeeded(error, trap, fault) &&
           ((export_find(sandbox, &instance, "memory", &sandbox->memory, WASMTIME_EXTERN_MEMORY) &&
             export_find(sandbox, &instance, "abi", &sandbox->abi, WASMTIME_EXTERN_FUNC) &&
             export_find(sandbox, &instance, "alloc", &sandbox->alloc, WASMTIME_EXTERN_FUNC) &&
             export_find(sandbox, &instance, "call", &sandbox->call, WASMTIME_EXTERN_FUNC)) ||
            refuse(fault, "the module must export memory, abi, alloc and call"));
}

static bool module_check(struct sandbox *sandbox, struct buffer *fault)
{
    wasm_importtype_vec_t imports;
    wasmtime_module_imports(sandbox->module, &imports);
    size_t count = imports.size;
    wasm_importtype_vec_delete(&imports);
    if (count > 0)
        return refuse(fault, "the module has imports, which the ABI forbids");
    uint32_t address;
    struct text abi;
    return (timer_set(true) || refuse(fault, "the processor timer could not be set")) &&
           instance_make(sandbox, fault) &&
           invoke(sandbox, &sandbox->abi, NULL, 0, &address, fault) &&
           answer_at(sandbox, address, &abi, fault) &&
           (text_is(abi, SANKI_ABI_ID) || refuse(fault, "the module's abi is not " SANKI_ABI_ID));
}

static wasmtime_error_t *compile_with(struct sandbox *sandbox, struct text code,
                                      wasmtime_strategy_t strategy)
{
    wasm_config_t *config = wasm_config_new();
    wasmtime_config_strategy_set(config, strategy);
    wasmtime_config_epoch_interruption_set(config, true);
    /* Every validator must get the same answer, and none may block or allocate past the limit. */
    wasmtime_config_cranelift_nan_canonicalization_set(config, true);
    wasmtime_config_wasm_relaxed_simd_deterministic_set(config, true);
    wasmtime_config_wasm_threads_set(config, false);
    wasmtime_config_wasm_gc_set(config, false);
    engine = wasm_engine_new_with_config(config);
    return wasmtime_module_new(engine, (const uint8_t *)code.bytes, code.size, &sandbox->module);
}

static wasmtime_error_t *module_compile(struct sandbox *sandbox, struct text code)
{
#ifdef __x86_64__
    /* Winch compiles ten times as fast, and its code runs nearly as well, but it knows less. */
    wasmtime_error_t *error = compile_with(sandbox, code, WASMTIME_STRATEGY_WINCH);
    if (!error)
        return NULL;
    wasmtime_error_delete(error);
    wasm_engine_delete(engine);
#endif
    return compile_with(sandbox, code, WASMTIME_STRATEGY_CRANELIFT);
}

struct sandbox *sandbox_create(struct text code, struct buffer *fault)
{
    struct sandbox *sandbox = calloc(1, sizeof *sandbox);
    if (!sandbox) {
        refuse(fault, "out of memory");
        return NULL;
    }
    if (succeeded(module_compile(sandbox, code), NULL, fault) && module_check(sandbox, fault))
        return sandbox;
    sandbox_destroy(sandbox);
    return NULL;
}

void sandbox_destroy(struct sandbox *sandbox)
{
    timer_set(false);
    instance_drop(sandbox);
    if (sandbox->module)
        wasmtime_module_delete(sandbox->module);
    wasm_engine_delete(engine);
    free(sandbox);
}

static bool exchange(struct sandbox *sandbox, struct text request, struct text *answer,
                     struct buffer *fault)
{
    uint32_t span[2] = {0, (uint32_t)request.size};
    uint32_t address;
    deadline_set(sandbox);
    if (!invoke(sandbox, &sandbox->alloc, &span[1], 1, &span[0], fault))
        return false;
    uint8_t *room = bytes_at(sandbox, span[0], request.size);
    if (!room)
        return refuse(fault, "the module allocated out of bounds");
    memcpy(room, request.bytes, request.size);
    return invoke(sandbox, &sandbox->call, span, 2, &address, fault) &&
           answer_at(sandbox, address, answer, fault);
}

bool sandbox_call(struct sandbox *sandbox, struct text request, struct text *answer,
                  struct buffer *fault)
{
    if ((sandbox->store || instance_make(sandbox, fault)) &&
        exchange(sandbox, request, answer, fault))
        return true;
    instance_drop(sandbox);
    return false;
}
