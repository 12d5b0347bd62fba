/* The gfx1010 machine and its assembly, against cycles counted by hand. */
#include "tests/sim/simulated.h"

#define GFX(...) ((struct trial){.machine = "gfx1010", .text = __VA_ARGS__})

static const char ADDS[] = "v_add_f32 v0, v0, v0\n"
                           "v_add_f32 v1, v1, v1\n"
                           "v_add_f32 v2, v1, v0\n";

static int64_t cycles_of(const char *text) {
    return total_cycles(simulate(GFX(text)));
}

static int64_t stalled(const struct profile *profile, const char *stall) {
    return measured(profile, WHOLE_RUN, EVENT_STALL, stall);
}

static const json_t *pipeline_of(const char *text, const int64_t *issues, size_t count) {
    RUN_OK("qtrace", "record", write_text("known.s", text), "--machine", "gfx1010");
    const json_t *json = RUN_JSON("qprof", "pipeline", "run.qtr", "--json");
    for (size_t i = 0; i < count; i++)
        assert_int_equal(count_at(json, text_printf("timeline.%zu.issue", i)), issues[i]);
    assert_int_equal(count_at(json, "instructions"), count);
    return json;
}

static void three_adds_take_12_cycles(void **state) {
    (void)state;
    const json_t *json = pipeline_of(ADDS, (const int64_t[]){0, 1, 6}, 3);
    assert_int_equal(count_at(json, "cycles"), 12);
    assert_int_equal(json_object_size(json_at(json, "units")), 2);
    assert_near(number_at(json, "units.HWRC.per_iteration"), 3, 0);
    assert_near(number_at(json, "units.HWVALU.per_iteration"), 3, 0);
}

static void seven_transcendentals_take_94_cycles(void **state) {
    (void)state;
    const json_t *json = pipeline_of("v_log_f32 v0, v0\nv_rcp_f32 v0, v0\nv_rsq_f32 v1, v1\n"
                                     "v_sqrt_f32 v2, v0\nv_rcp_f64 v[0:1], v[0:1]\n"
                                     "v_rsq_f64 v[1:2], v[1:2]\nv_sqrt_f64 v[2:3], v[0:1]\n",
                                     (const int64_t[]){0, 10, 11, 20, 21, 45, 69}, 7);
    assert_int_equal(count_at(json, "cycles"), 94);
    assert_int_equal(json_object_size(json_at(json, "units")), 3);
    assert_near(number_at(json, "units.HWRC.per_iteration"), 7, 0);
    assert_near(number_at(json, "units.HWTransVALU.per_iteration"), 7, 0);
    assert_near(number_at(json, "units.HWVALU.per_iteration"), 3, 0);
}

static void the_trans_hold_is_a_setting(void **state) {
    (void)state;
    const char *text = "v_rcp_f32 v0, v4\nv_add_f32 v3, v4, v4\nv_rcp_f32 v1, v4\nv_rcp_f32 v2, v4";
    assert_int_equal(cycles_of(text), 3 + 10 + 1);
    const struct profile *held =
        simulate(GFX(text, .settings = WORDS("classes.trans.units.HWTransVALU=4")));
    assert_int_equal(total_cycles(held), 8 + 10 + 1);
    assert_int_equal(stalled(held, "TRANS_BUSY"), 2 + 3);
    assert_int_equal(measured(held, WHOLE_RUN, EVENT_BUSY, "HWTransVALU"), 12);
}

static void a_wait_is_blamed_on_the_memory_that_it_waits_for(void **state) {
    (void)state;
    const struct profile *profile = simulate(GFX("global_load_dword v0, v[2:3], off\n"
                                                 "buffer_load_dword v1, off, s[0:3], 0\n"
                                                 "s_waitcnt vmcnt(1)\n"
                                                 "ds_read_b32 v4, v5\n"
                                                 "s_waitcnt 0xc07f\n"
                                                 "global_store_dword v[2:3], v4, off\n"));
    assert_int_equal(stalled(profile, "VMEM_LOAD"), 318);
    assert_int_equal(stalled(profile, "LDS"), 19);
    assert_int_equal(stalled(profile, "VMEM_STORE"), 319);
    assert_int_equal(total_cycles(profile), 342 + 320 + 1);
    assert_int_equal(total_amount(profile, AMOUNT_INSTRUCTIONS), 6);
    assert_int_equal(metrics_amount(profile, &profile->regions.items->row, AMOUNT_EXT_LOAD_BYTES),
                     UNKNOWN_COUNT);
}

static void the_faults_of_llvm_mca_are_not_copied(void **state) {
    (void)state;
    assert_int_equal(cycles_of("v_rcp_f64 v[0:1], v[8:9]\nv_mov_b32 v0, v8\nv_mov_b32 v1, v8\n"
                               "v_add_f64 v[2:3], v[0:1], v[0:1]"),
                     7 + 22 + 1);
    assert_int_equal(cycles_of("s_branch 0\nv_div_scale_f64 v[0:1], s0, 1.0, 1.0, 1.0\n"
                               "v_rcp_f64 v[0:1], v[0:1]"),
                     1 + 22 + 24 + 1);
    const char *text = "v_add_f32 v0, 1.0, v1\nv_add_f32 v2, v0, v1";
    assert_int_equal(cycles_of(text), 5 + 5 + 1);
    assert_int_equal(total_cycles(simulate(GFX(text, .settings = WORDS("llvm_mca_14_reads=true")))),
                     1 + 5 + 1);
}

static const char *said_of(const char *text, const char *iterations) {
    return RUN_OK("qtrace", "record", write_text("k.s", text), "--machine", "gfx1010",
                  "--iterations", iterations)
        .err;
}

static void a_note_tells_where_llvm_mca_would_differ(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"v_add_f32 v0, 1.0, v1\nv_add_f32 v2, v0, v1", "k.s:2: llvm-mca 14 may count fewer"},
        {"v_rcp_f64 v[0:1], v[8:9]\nv_mov_b32 v0, v8\nv_mov_b32 v1, v8\n"
         "v_add_f64 v[2:3], v[0:1], v[0:1]",
         "k.s:4: llvm-mca 14 may count more"},
        {"s_barrier\nv_add_co_u32 v0, s0, v1, v2", "k.s:2: llvm-mca 14 may count fewer"},
        {"s_call_b64 s[0:1], 0", "k.s:1: llvm-mca 14 may count more"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(said_of(CASES[i][0], "1"), CASES[i][1]);
        assert_lacks(said_of(text_printf("%s\n# LLVM-MCA-BEGIN\nv_nop", CASES[i][0]), "1"),
                     "llvm-mca");
    }
    const char *carried = "v_add_f32 v0, 1.0, v1\nv_add_f32 v2, v2, v1";
    assert_lacks(said_of(carried, "1"), "llvm-mca");
    assert_contains(said_of(carried, "2"), "k.s:2: ");
    assert_lacks(said_of("v_mov_b32 v0, 0\nds_read_b32 v1, v2\ns_waitcnt 0\nv_mov_b32 v3, v1", "1"),
                 "llvm-mca");
}

static void lds_loads_dot_products_and_relocations_are_read(void **state) {
    (void)state;
    assert_int_equal(cycles_of("buffer_load_dword v1, s[0:3], 0 offen lds\nv_mov_b32 v2, v1"), 321);
    assert_int_equal(cycles_of("global_load_dword v[0:1], off lds\ns_waitcnt vmcnt(0)"), 323);
    assert_int_equal(cycles_of("v_dot2c_f32_f16 v5, v1, v2\nv_dot8c_i32_i4 v5, v1, v2"), 11);
    assert_int_equal(cycles_of("s_mov_b32 s0, 0\n\t0000000000000004:  R_AMDGPU_ABS32_LO\tx"), 3);
    assert_int_equal(
        cycles_of("# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx1030\n"
                  ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\ns_endpgm\n"
                  "# __CLANG_OFFLOAD_BUNDLE____START__ host-x86_64\nretq"),
        3);
    assert_contains(said_of("top: v_nop\ns_cbranch_scc1 top", "1"), "a loop counts once");
}

static void vcc_may_be_left_out_or_named_whole(void **state) {
    (void)state;
    assert_int_equal(cycles_of("v_cmp_lt_f32 v0, v1\nv_cndmask_b32 v2, v3, v4"), 11);
    assert_int_equal(cycles_of("v_cmp_lt_f32 vcc, v0, v1\nv_cndmask_b32 v2, v3, v4, vcc"), 11);
    assert_int_equal(cycles_of("v_cmp_lt_f32 v0, v1\nv_add_f32 v2, v0, v1"), 7);
}

static void every_spelling_of_a_program_takes_as_long(void **state) {
    (void)state;
    static const char *const SPELLINGS[] = {
        "\xef\xbb\xbfv_add_f32 v0, v0, v0\r\nv_add_f32 v1, v1, v1\r\n\r\nv_add_f32 v2, v1, v0",
        "V_ADD_F32_E32 V0,V0,V0\n\tv_add_f32_e64\tv[1] , v1 , v1\nv_add_f32 v2, -|v[1:1]|, abs(v0)",
        "a: v_add_f32 v0, v0, v0 ; v_nop\n\"b c\": .L1:v_add_f32 v1, v1, v1 // v_nop\n"
        "/* v_nop\nv_nop */ v_add_f32 v2, /* v9, */ v1, v0 # v_nop",
        ".text\nsize = 4\n.ascii \"/* \\\" ;\"\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 3\n"
        ".end_amdhsa_kernel\nv_add_f32 v0, v0, v0\nv_add_f32 v1, v1, v1\nv_add_f32 v2, v1, v0\n"
        ".amdgpu_metadata\n---\namdhsa.kernels:\n  - .name: k\n...\n.end_amdgpu_metadata\n",
        "\033[32mv_add_f32\033[0m v0, v0, v0\n\033[1;31mv_add_f32 v1, v1, v1\033[m\n"
        "v_add_f32 \033[36mv2\033[0m, v1, v0\033[K",
        "2026-01-31T12:00:00.1234567Z \tv_add_f32 v0, v0, v0\n2026-01-31T12:00:00.2Z \n"
        "2026-01-31 12:00:01,005 1: v_add_f32 v1, v1, v1\n12:00:02 v_add_f32 v2, v1, v0",
        "[12:00:00] .amdgpu_metadata\n[12:00:00] .end_amdgpu_metadata\n"
        "[12:00:00] v_add_f32 v0, v0, v0\n[2026/01/31 12:00:00+01:00] v_add_f32 v1, v1, v1\n"
        "\033[2m[12:00:00]\033[0m v_add_f32 v2, v1, v0",
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        assert_int_equal(cycles_of(SPELLINGS[i]), 12);
        assert_contains(refusal((struct trial){.text = SPELLINGS[i]}), "give --machine gfx1010");
    }
}

static int64_t region_cycles(const struct profile *profile, const char *name) {
    return profile->regions.items[region_named(profile, name)].row.cycles;
}

static void each_marked_region_runs_alone_from_an_empty_pipeline(void **state) {
    (void)state;
    const struct profile *profile = simulate(GFX("s_barrier\n"
                                                 "# LLVM-MCA-BEGIN outer\n"
                                                 "v_rcp_f32 v0, v0\n"
                                                 "; LLVM-MCA-BEGIN inner\n"
                                                 "v_add_f32 v1, v0, v1\n"
                                                 "# LLVM-MCA-END outer\n"
                                                 "# LLVM-MCA-END\n"
                                                 "# LLVM-MCA-BEGIN empty\n"
                                                 "# LLVM-MCA-END\n"
                                                 "# LLVM-MCA-BEGIN inner\n"
                                                 "s_nop 0\n"
                                                 "# LLVM-MCA-END\n"
                                                 "# LLVM-MCA-BEGIN\n"
                                                 "s_branch v999\n",
                                                 .options.iterations = 2));
    assert_int_equal(profile->regions.count, 1 + 4);
    assert_int_equal(region_cycles(profile, "outer"), 21 + 5 + 1);
    assert_int_equal(region_cycles(profile, "inner"), 5 + 5 + 1);
    assert_int_equal(region_cycles(profile, "inner, line 10"), 1 + 2 + 1);
    assert_int_equal(region_cycles(profile, "line 13"), 1 + 32 + 1);
    assert_int_equal(total_cycles(profile), 27 + 11 + 4 + 34);
    assert_int_equal(cycles_of("v_nop\n# LLVM-MCA-END\ns_barrier"), 6);
}

static void without_markers_functions_are_regions(void **state) {
    (void)state;
    const struct profile *profile =
        simulate(GFX(".type f,@function\nf:\nv_rcp_f32 v0, v1\n.type data,@object\n"
                     ".type g, @function\ng:\nv_mov_b32 v2, v0\n",
                     .options.iterations = 3));
    assert_int_equal(profile->regions.count, 1 + 2);
    assert_int_equal(region_cycles(profile, "f"), 3);
    assert_int_equal(region_cycles(profile, "g"), 30);
}

static void a_disassembly_is_read_without_its_headings_and_padding(void **state) {
    (void)state;
    const struct profile *profile =
        simulate(GFX("\nk.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n"
                     "0000000000000000 <f>:\n\ts_nop 0 // 000000000000: BF800000\n"
                     "0000000000000004 <BB0_1>:\n\ts_setpc_b64 s[30:31]\n\ts_nop 0\n\ts_nop 0\n"
                     "0000000000000100 <Lanes>:\n<L0>:\n\ts_endpgm\n\ts_code_end\n\t\t...\n"));
    assert_int_equal(profile->regions.count, 1 + 2);
    assert_int_equal(region_cycles(profile, "f"), 2);
    assert_int_equal(region_cycles(profile, "Lanes"), 1);
}

static void a_fault_is_an_error_with_its_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"v_nop\n\nv_add_f33 v0, v1, v2", ":3: unknown mnemonic \"v_add_f33\""},
        {"frobnicate", ":1: unknown mnemonic \"frobnicate\""},
        {"v_nip\n# LLVM-MCA-BEGIN\nv_nop", ":1: unknown mnemonic"},
        {"v_add_f32 v0, v1", ":1: v_add_f32 needs at least 3 operands, and has 2"},
        {"v_add_f32 v0, , v1", ":1: operand 2 is empty"},
        {"v_mov_b32 v0, v1 v_mov_b32_e32 v2, v0", ":1: v_mov_b32_e32 starts a second instruction"},
        {"v_mov_b32 v0,", ":1: operand 2 is empty"},
        {"v_mov_b32 1, v0", ":1: the first operand of v_mov_b32 must be a register"},
        {"v_mov_b32 v256, 0", ":1: there is no register v256"},
        {"s_mov_b64 s[104:107], 0", ":1: there is no register s107"},
        {"v_mov_b32 v[base+1], 0", ":1: write a range of registers in plain numbers"},
        {"v_rcp_f64 v[1:0], 0", ":1: write a range"},
        {"v_mov_b32 v0, abs(v1", ":1: the brackets do not match"},
        {"v_mov_b32 v[0:255], 0", ":1: the instruction has too many operands"},
        {"s_waitcnt vmcnt(64)", ":1: write counts"},
        {"s_waitcnt loadcnt(0)", ":1: write counts"},
        {"s_waitcnt_vscnt null, x", ":1: write a register and a count"},
        {"v_nop\n.rept 4\nv_nop\n.endr", ":2: .rept is not expanded"},
        {"v_nop\n.amdgpu_metadata\n---", ":2: this block of metadata has no end"},
        {".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\nv_nop",
         ":1: this code is for gfx90a;"},
        {"s_clause 1\n.amd_amdgpu_isa \"amdgcn----gfx1100\"", ":2: this code is for gfx1100;"},
        {".hsa_code_object_isa 9,0,6,\"AMD\",\"AMDGPU\"\nv_nop", "gfx9 (ISA 9.0.6)"},
        {"s_load_dword s2, s[0:1], 0x0 // 000000000010: C0020080 00000000", "not for gfx10"},
        {"v_nop\n.long 0xd3d94000", ":2: .long among the code"},
        {"v_nop\n/* v_nop", ":2: this comment has no end"},
        {"# LLVM-MCA-BEGIN a\nv_nop\n# LLVM-MCA-END b", ":3: this LLVM-MCA-END names no region"},
        {"# LLVM-MCA-BEGIN\nv_nop\n# LLVM-MCA-BEGIN", ":3: regions that overlap"},
        {".amdgcn_target \"gfx1010\"", "has no instructions"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal(GFX(CASES[i][0])), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_adds_take_12_cycles),
        cmocka_unit_test(seven_transcendentals_take_94_cycles),
        cmocka_unit_test(the_trans_hold_is_a_setting),
        cmocka_unit_test(a_wait_is_blamed_on_the_memory_that_it_waits_for),
        cmocka_unit_test(the_faults_of_llvm_mca_are_not_copied),
        cmocka_unit_test(a_note_tells_where_llvm_mca_would_differ),
        cmocka_unit_test(lds_loads_dot_products_and_relocations_are_read),
        cmocka_unit_test(vcc_may_be_left_out_or_named_whole),
        cmocka_unit_test(every_spelling_of_a_program_takes_as_long),
        cmocka_unit_test(each_marked_region_runs_alone_from_an_empty_pipeline),
        cmocka_unit_test(without_markers_functions_are_regions),
        cmocka_unit_test(a_disassembly_is_read_without_its_headings_and_padding),
        cmocka_unit_test(a_fault_is_an_error_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
