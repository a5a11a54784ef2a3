// A qemu plugin that counts the guest instructions of one thread or of all, for each translated block.
//
// The guest commands it by seeking any file to one of the offsets below. Until ARM no code is instrumented, so
// warm-up and timing run at qemu's full speed. Its only argument, out=FILE, receives these lines:
//
//   sample INSTRUCTIONS                    at each STOP that follows a START
//   block ADDRESS EXECUTIONS WORD...       at DUMP, for each block that ran between them; ADDRESS and WORD in hex
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARM UINT64_C(0x5ea000000001)
#define START (ARM + 1)
#define STOP (ARM + 2)
#define DUMP (ARM + 3)
#define START_ALL_THREADS (ARM + 4)
#define GUEST_LSEEK 62
#define NOBODY UINT_MAX
#define EVERYBODY (UINT_MAX - 1)

// Distributions do not package the plugin header, so this is the part of the interface that we use.
typedef uint64_t u64;
struct tb;
struct insn;
u64 qemu_plugin_tb_vaddr(const struct tb *);
size_t qemu_plugin_tb_n_insns(const struct tb *);
struct insn *qemu_plugin_tb_get_insn(const struct tb *, size_t);
void *qemu_plugin_insn_haddr(const struct insn *);
void qemu_plugin_reset(u64, void (*)(u64));
void qemu_plugin_register_vcpu_tb_trans_cb(u64, void (*)(u64, struct tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct tb *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_syscall_cb(
    u64, void (*)(u64, unsigned, int64_t, u64, u64, u64, u64, u64, u64, u64, u64));

int qemu_plugin_version = API_VERSION;

struct block {
    struct block *next;
    u64 address, executions;
    size_t length;
    uint32_t words[];
};

static FILE *out;
static _Atomic(struct block *) blocks;
// While it is one thread, only that touches the counts, so they need no lock.
static atomic_uint counted_thread = NOBODY;
static u64 instructions;

static void executed(unsigned thread, void *data) {
    unsigned counted = atomic_load_explicit(&counted_thread, memory_order_relaxed);
    struct block *block = data;
    if (counted == EVERYBODY) __atomic_fetch_add(&block->executions, 1, __ATOMIC_RELAXED);
    if (thread != counted) return;
    block->executions++;
    instructions += block->length;
}

static void translated(u64 plugin, struct tb *tb) {
    (void)plugin;
    size_t length = qemu_plugin_tb_n_insns(tb);
    struct block *block = calloc(1, sizeof *block + length * sizeof *block->words);
    if (!block) abort();
    block->address = qemu_plugin_tb_vaddr(tb);
    block->length = length;
    for (size_t i = 0; i < length; i++) {
        const void *word = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(tb, i));
        if (word) memcpy(&block->words[i], word, sizeof *block->words);
    }
    block->next = atomic_load(&blocks);
    while (!atomic_compare_exchange_weak(&blocks, &block->next, block)) {}
    qemu_plugin_register_vcpu_tb_exec_cb(tb, executed, 0, block);
}

static void dump(void) {
    for (struct block *block = atomic_load(&blocks); block; block = block->next) {
        if (!block->executions) continue;
        fprintf(out, "block %" PRIx64 " %" PRIu64, block->address, block->executions);
        for (size_t i = 0; i < block->length; i++) fprintf(out, " %" PRIx32, block->words[i]);
        fputc('\n', out);
    }
    fflush(out);
}

static void arm(u64 plugin);

static void system_call(u64 plugin, unsigned thread, int64_t number, u64 file, u64 offset, u64 a3, u64 a4,
                        u64 a5, u64 a6, u64 a7, u64 a8) {
    (void)file, (void)a3, (void)a4, (void)a5, (void)a6, (void)a7, (void)a8;
    if (number != GUEST_LSEEK) return;
    if (offset == ARM) {
        // This discards every translation and callback, and then calls `arm`.
        qemu_plugin_reset(plugin, arm);
    } else if (offset == START) {
        instructions = 0;
        counted_thread = thread;
    } else if (offset == START_ALL_THREADS) {
        counted_thread = EVERYBODY;
    } else if (offset == STOP && counted_thread == thread) {
        counted_thread = NOBODY;
        fprintf(out, "sample %" PRIu64 "\n", instructions);
    } else if (offset == DUMP) {
        dump();
    }
}

static void arm(u64 plugin) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
    qemu_plugin_register_vcpu_syscall_cb(plugin, system_call);
}

int qemu_plugin_install(u64 plugin, const void *info, int argc, char **argv) {
    (void)info;
    if (argc != 1 || strncmp(argv[0], "out=", 4) != 0 || !(out = fopen(argv[0] + 4, "we"))) {
        fputs("the instruction counter needs out=FILE, where FILE can be written\n", stderr);
        return 1;
    }
    qemu_plugin_register_vcpu_syscall_cb(plugin, system_call);
    return 0;
}
