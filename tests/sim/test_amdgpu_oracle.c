/* gfx1010 against llvm-mca 14: every issue cycle, the total, and each unit's pressure. */
#include "base/buffer.h"
#include "tests/support/run.h"

#define OWN_READS "llvm_mca_14_reads=false"
#define PEER_READS "llvm_mca_14_reads=true"

/* Capital letters stand for operands:
 *   V, S  a vector or scalar register to read    D, E  one to write
 *   P, Q  a pair of them                         W     four vector registers
 *   C     a source that may be a constant        N     a small count
 * The forms keep clear of two faults of llvm-mca (docs/reference/gfx10.md). The odd half of a pair
 * is only ever written with the pair, so no tuple is wholly overwritten in parts; and no
 * instruction of two issue cycles follows straight on a branch or barrier. */
static const char *const FORMS[] = {
    "v_add_f32_e32 D, C, V",
    "v_mov_b32_e32 D, C",
    "v_fma_f32 D, -|V|, C, V clamp",
    "v_fmac_f32_e32 D, C, V",
    "v_mac_f32_e64 D, V, V",
    "v_fmaak_f32 D, V, V, 0x40490fdb",
    "v_cvt_f32_i32_e32 D, C",
    "v_pk_fma_f16 D, V, V, C op_sel:[0,1,0] op_sel_hi:[1,0,1]",
    "v_fma_mixlo_f16 D, V, V, V",
    "v_add_f32_dpp D, V, V row_shr:1 row_mask:0xf bank_mask:0xf",
    "v_mov_b32 D, V quad_perm:[1,0,3,2]",
    "v_or_b32_sdwa D, V, V dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:DWORD",
    "v_permlanex16_b32 D, V, S, S",
    "v_readfirstlane_b32 E, V",
    "v_readfirstlane_b32 m0, V",
    "v_readlane_b32 E, V, 3",
    "v_writelane_b32 D, S, 3",
    "v_movrels_b32_e32 D, V",
    "v_interp_p2_f32_e32 D, V, attr0.x",
    "v_swap_b32 D, D",
    "v_cmp_lt_f32_e32 vcc_lo, C, V",
    "v_cmp_eq_u32_e64 E, V, C",
    "v_cmp_gt_u64_e32 vcc_lo, P, P",
    "v_cmp_class_f64_e64 E, P, V",
    "v_cmpx_ne_u32_e32 C, V",
    "v_cmpx_lt_f64_e64 P, P",
    "v_cndmask_b32_e32 D, C, V, vcc_lo",
    "v_cndmask_b32_e64 D, V, V, S",
    "v_add_co_u32 D, vcc_lo, C, V",
    "v_add_co_ci_u32_e32 D, vcc_lo, V, V, vcc_lo",
    "v_sub_co_ci_u32_e64 D, E, V, V, S",
    "v_div_scale_f32 D, vcc_lo, V, V, V",
    "v_div_fmas_f32 D, V, V, V",
    "v_lshlrev_b64 P, V, P",
    "v_mul_lo_u32 D, V, C",
    "v_mad_u64_u32 P, E, V, V, P",
    "v_rcp_f32_e32 D, C",
    "v_exp_f16_e32 D, V",
    "v_sqrt_f32_e64 D, -V",
    "v_rsq_f64_e32 P, P",
    "v_fma_f64 P, P, P, Q",
    "v_cvt_f64_f32_e32 P, V",
    "v_div_scale_f64 P, E, P, P, P",
    "s_mov_b32 E, S",
    "s_mov_b32 vcc_lo, S",
    "s_or_b32 exec_lo, exec_lo, S",
    "s_add_u32 E, S, S",
    "s_addk_i32 E, 0x10",
    "s_and_b64 Q, Q, Q",
    "s_and_saveexec_b32 E, vcc_lo",
    "s_cmp_lg_u32 S, S",
    "s_cselect_b32 E, S, S",
    "s_cbranch_scc1 4\nv_mov_b32_e32 D, V",
    "s_cbranch_execz 4\ns_waitcnt vmcnt(N)",
    "s_clause 0x1",
    "s_barrier\nds_read_b32 D, V",
    "s_load_dword E, Q, 0x10",
    "s_load_dwordx2 Q, Q, S",
    "s_buffer_load_dword E, s[8:11], S",
    "ds_read_b32 D, V offset:16",
    "ds_read2_b64 W, V offset0:1 offset1:2",
    "ds_write_b64 V, P",
    "ds_add_rtn_u32 D, V, V",
    "ds_bpermute_b32 D, V, V",
    "global_load_dword D, P, off",
    "global_load_dwordx4 W, V, Q offset:-16",
    "global_store_dwordx2 P, P, off",
    "global_atomic_add D, P, V, off glc",
    "global_atomic_add P, V, off",
    "flat_load_dwordx2 P, P",
    "scratch_store_dword V, V, off",
    "buffer_load_dword D, V, s[8:11], S offen",
    "buffer_store_dwordx4 W, off, s[8:11], S",
    "buffer_atomic_swap D, off, s[8:11], S glc",
    "buffer_gl0_inv",
    "image_sample W, [V, V], s[8:15], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D",
    "exp mrt0 V, V, off, off done vm",
    "s_waitcnt vmcnt(N)",
    "s_waitcnt lgkmcnt(N)",
    "s_waitcnt vmcnt(N) expcnt(0) lgkmcnt(N)",
    "s_waitcnt_vscnt null, N",
};

/* Whether the letter at `at` stands alone, and is not part of a word such as BYTE_0. */
static bool is_operand(const char *at) {
    return strchr("VSDEPQWCN", *at) && strchr(" [(|-", at[-1]) && strchr(" ,])|", at[1]);
}

static void put_operand(struct buffer *text, char kind, bool with_constants, uint64_t *seed) {
    char file = strchr("SEQ", kind) ? 's' : 'v';
    unsigned number = (unsigned)random_below(seed, 8), pair = 4 + number % 2 * 2;
    if (kind == 'C' && with_constants && random_below(seed, 3) == 0)
        buffer_append_text(text, "2");
    else if (kind == 'N')
        buffer_printf(text, "%u", number % 3);
    else if (kind == 'W')
        buffer_append_text(text, "v[8:11]");
    else if (kind == 'P' || kind == 'Q')
        buffer_printf(text, "%c[%u:%u]", file, pair, pair + 1);
    else if (kind == 'D' || kind == 'E')
        buffer_printf(text, "%c%u", file, number < 4 ? number : pair);
    else
        buffer_printf(text, "%c%u", file, (unsigned)random_below(seed, 10));
}

static const char *write_sequences(unsigned count, bool with_constants, uint64_t seed) {
    struct buffer text = {0};
    for (unsigned sequence = 0; sequence < count; sequence++) {
        buffer_printf(&text, "# LLVM-MCA-BEGIN sequence%u\n", sequence);
        /* A sequence draws on a run of the forms, so that their kinds meet often. */
        size_t first = random_below(&seed, COUNT_OF(FORMS));
        size_t span = 1 + random_below(&seed, COUNT_OF(FORMS));
        for (uint64_t left = 2 + random_below(&seed, 14); left > 0; left--) {
            const char *form = FORMS[(first + random_below(&seed, span)) % COUNT_OF(FORMS)];
            for (const char *at = form; *at; at++)
                if (at > form && is_operand(at))
                    put_operand(&text, *at, with_constants, &seed);
                else
                    buffer_append(&text, at, 1);
            buffer_append_text(&text, "\n");
        }
        buffer_append_text(&text, "# LLVM-MCA-END\n");
    }
    const char *path = write_text("sequences.s", buffer_text(&text));
    buffer_release(&text);
    return path;
}

static void compare_pressure(const json_t *peer, const json_t *region, const json_t *row,
                             int64_t iterations) {
    size_t i, total_row = json_array_size(json_at(region, "Instructions"));
    size_t units = 0;
    json_t *use;
    json_array_foreach (json_at(region, "ResourcePressureView.ResourcePressureInfo"), i, use) {
        if (count_at(use, "InstructionIndex") != (int64_t)total_row)
            continue;
        const json_t *unit = json_array_get(json_at(peer, "TargetInfo.Resources"),
                                            (size_t)count_at(use, "ResourceIndex"));
        assert_near((double)count_at(json_at(row, "busy"), json_string_value(unit)),
                    number_at(use, "ResourceUsage") * (double)iterations, 1e-6);
        units++;
    }
    assert_int_equal(json_object_size(json_at(row, "busy")), units);
}

/* Gives the number of regions, which is 1 for a file that marks none. */
static size_t compare(const char *path, int iterations, const char *setting) {
    const char *count = text_printf("%d", iterations);
    struct result result = RUN_OK("llvm-mca-14", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1010",
                                  "--json", "--instruction-info=false", "--timeline",
                                  "--timeline-max-cycles=0", "--iterations", count, path);
    assert_lacks(result.err, "error");
    const json_t *peer = parse_json(result.out), *regions = json_at(peer, "CodeRegions");
    RUN_OK("qtrace", "record", path, "--machine", "gfx1010", "--iterations", count, "--set",
           setting);
    const json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    const char *events = RUN_OK("qprof", "dump", "run.qtr").out;
    int64_t start = 0;
    size_t i, k;
    json_t *region, *step;
    json_array_foreach (regions, i, region) {
        const json_t *row = json_array_size(regions) == 1
                                ? json_at(summary, "total")
                                : json_array_get(json_at(summary, "regions"), i);
        assert_int_equal(json_array_size(json_at(region, "TimelineView.TimelineInfo")),
                         count_at(region, "SummaryView.Instructions"));
        json_array_foreach (json_at(region, "TimelineView.TimelineInfo"), k, step) {
            for (; strncmp(events, "0,exec,", 7) != 0; events++)
                require(*events);
            events += 7;
            events += strcspn(events, ",");
            if (strtoll(events + 1, NULL, 10) - start != count_at(step, "CycleIssued"))
                fail_msg("llvm-mca issues at %d, counting from %d: %.90s",
                         (int)count_at(step, "CycleIssued"), (int)start, events);
        }
        assert_int_equal(count_at(row, "cycles"), count_at(region, "SummaryView.TotalCycles"));
        compare_pressure(peer, region, row, iterations);
        start += count_at(row, "cycles");
    }
    return json_array_size(regions);
}

static void random_sequences_match(void **state) {
    (void)state;
    assert_int_equal(compare(write_sequences(1000, false, 1), 2, OWN_READS), 1000);
}

static void sequences_with_constants_match_once_they_are_read_as_llvm_mca_reads_them(void **state) {
    (void)state;
    assert_int_equal(compare(write_sequences(300, true, 2), 1, PEER_READS), 300);
}

static void compiled_kernels_match(void **state) {
    (void)state;
    /* In softmax, llvm-mca misses a dependency that follows a constant, and a note says so. */
    static const struct {
        const char *name, *setting;
    } KERNELS[] = {{"saxpy", OWN_READS},
                   {"gravity", OWN_READS},
                   {"histogram", OWN_READS},
                   {"softmax", PEER_READS}};
    for (size_t i = 0; i < COUNT_OF(KERNELS); i++) {
        RUN_OK("llc-14", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1010", "-o", "kernel.s",
               source_path(text_printf("tests/sim/kernels/%s.ll", KERNELS[i].name)));
        assert_int_equal(compare("kernel.s", 5, KERNELS[i].setting), 1);
        const char *said = RUN_OK("qtrace", "record", "kernel.s", "--machine", "gfx1010").err;
        assert_int_equal(strstr(said, "llvm-mca 14 may count") != NULL,
                         strcmp(KERNELS[i].setting, PEER_READS) == 0);
    }
}

int main(void) {
    need_program("llvm-mca-14");
    need_program("llc-14");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sequences_match),
        cmocka_unit_test(sequences_with_constants_match_once_they_are_read_as_llvm_mca_reads_them),
        cmocka_unit_test(compiled_kernels_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
