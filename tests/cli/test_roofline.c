#include "tests/cli/sketch.h"

/* Each core does 64 MACs or 16 vector operations a cycle, reads 8 bytes, writes 4 and moves 16 on
 * chip. */
static const char MACHINE[] = "pe_rows=4 pe_columns=4 macs_per_pe=4 clock_ghz=2 ext_read_gbps=16 "
                              "ext_write_gbps=8 ocm_bytes_per_cycle=16";

#define CORE                                                                                       \
    "[dense +macs=5120 +ext_load_bytes=120 +ext_store_bytes=40 MAC=100 ] "                         \
    "[reads +macs=640 +ext_load_bytes=640 MAC=10 ~EXT_LOAD=90 ] "                                  \
    "[writes +macs=64 +ext_load_bytes=80 +ext_store_bytes=260 MAC=1 ~EXT_STORE=99 ] "              \
    "[onchip +macs=1600 +ocm_load_bytes=1000 +ocm_store_bytes=440 MAC=25 ~LOAD=75 ] "              \
    "[slow +macs=4096 MAC=30 ~DIV=70 ] "                                                           \
    "[norm +vector_ops=1200 +ext_load_bytes=100 COMPUTE=100 ] "                                    \
    "[prefetch +macs=64 +ext_load_bytes=800 @DMA_IN=100 MAC=10 ] .=90 "

static int pack(void **state) {
    (void)state;
    sketch("run.qtr", CORE "| " CORE "[alone +macs=6400 MAC=100 ]", MACHINE);
    return 0;
}

static void expect_row(const json_t *row, double intensity, double attained, double roof,
                       const char *bound) {
    if (intensity > 0)
        assert_near(number_at(row, "intensity"), intensity, 1e-12);
    else
        assert_true(json_is_null(json_at(row, "intensity")));
    assert_near(number_at(row, "attained"), attained, 1e-12);
    assert_near(number_at(row, "roof"), roof, 1e-12);
    assert_near(number_at(row, "efficiency"), attained / roof, 1e-12);
    assert_string_equal(text_at(row, "bound"), bound);
    assert_true(json_is_false(json_at(row, "estimated")));
}

static void each_roof_binds_as_worked_out_by_hand(void **state) {
    (void)state;
    json_t *roofline = RUN_JSON("qprof", "roofline", "run.qtr", "--json");
    expect_row(json_at(roofline, "regions.0"), 32, 102.4, 128, "mac_array");
    assert_near(number_at(roofline, "regions.0.macs_per_cycle"), 102.4, 1e-12);
    expect_row(json_at(roofline, "regions.1"), 1, 12.8, 16, "external_read");
    /* 260 bytes at 4 a cycle are 65 of its 100 cycles: just enough to bind. */
    expect_row(json_at(roofline, "regions.2"), 64 / 340.0, 1.28, 128 / 65.0, "external_write");
    expect_row(json_at(roofline, "regions.3"), 0, 32, 128, "ocm_bandwidth");
    assert_near(number_at(roofline, "regions.3.use.ocm_bandwidth"), 0.9, 1e-12);
    expect_row(json_at(roofline, "regions.4"), 0, 81.92, 128, "none");
    assert_string_equal(text_at(roofline, "regions.4.largest_bucket"), "compute");
    expect_row(json_at(roofline, "regions.5"), 12, 24, 32, "vector_array");
    assert_string_equal(text_at(roofline, "regions.5.operations"), "vector_ops");
    assert_near(number_at(roofline, "regions.5.macs_per_cycle"), 0, 0);
    expect_row(json_at(roofline, "regions.7"), 0, 64, 64, "mac_array");
    /* 29,568 MACs in 800 cycles; they need 231, and the 3,480 bytes read 217.5. */
    expect_row(json_at(roofline, "total"), 29568 / 4080.0, 29568 / 800.0, 128, "none");
}

static void a_region_whose_transfer_outlives_it_has_no_efficiency(void **state) {
    (void)state;
    json_t *row = json_at(RUN_JSON("qprof", "roofline", "run.qtr", "--json"), "regions.6");
    assert_near(number_at(row, "intensity"), 0.08, 1e-12);
    assert_true(json_is_null(json_at(row, "efficiency")));
    assert_true(json_is_null(json_at(row, "bound")));
    assert_contains(RUN_OK("qprof", "roofline", "run.qtr").out, "prefetch *");
}

static void filtering_changes_no_figure(void **state) {
    (void)state;
    json_t *all = RUN_JSON("qprof", "roofline", "run.qtr", "--json");
    json_t *one = RUN_JSON("qprof", "roofline", "run.qtr", "--json", "--region", "rea*");
    assert_int_equal(json_array_size(json_at(one, "regions")), 1);
    assert_true(json_equal(json_at(one, "regions.0"), json_at(all, "regions.1")));
    assert_true(json_equal(json_at(one, "total"), json_at(all, "total")));
}

static void the_table_and_the_csv_give_the_same_answer(void **state) {
    (void)state;
    const char *table = RUN_OK("qprof", "roofline", "run.qtr").out;
    assert_contains(table, "Peaks per cycle: 128 MACs, 32 vector operations, 16 B read");
    assert_contains(table, "80.0%  external reads 80%");
    assert_contains(table, "64.0%  compute");
    assert_contains(RUN_OK("qprof", "roofline", "run.qtr", "--csv").out,
                    "\nregion,reads,reads,0,100,2,false,false,1,12.8,12.8,16,0.8,macs,"
                    "external_read,data_external,0.1,0,0.8,0,0,,memory,128,5e-08,1280,1280,"
                    "51200000000,25600000000\n");
}

static void macs_that_are_not_counted_are_estimated_and_marked(void **state) {
    (void)state;
    const char *profile = sample_path("chimera_profile.json");
    /* One core of 4,096 MACs a cycle, which waits for them in 5,200 of 10,000 cycles. */
    json_t *row =
        json_at(RUN_JSON("qprof", "roofline", profile, "--machine", "qc-p", "--json"), "regions.0");
    assert_true(json_is_true(json_at(row, "estimated")));
    assert_near(number_at(row, "macs_per_cycle"), 0.52 * 4096, 1e-9);
    assert_near(number_at(row, "intensity"), 5200.0 * 4096 / 65536, 1e-9);
    assert_near(number_at(row, "efficiency"), 0.52, 1e-12);
    assert_contains(RUN_OK("qprof", "roofline", profile, "--machine", "qc-p").out, "≈2,130");
}

static void the_table_says_where_the_peaks_do_not_fit(void **state) {
    (void)state;
    static const char MACHINE[] = "pe_rows=1 pe_columns=1 macs_per_pe=1";
    const char *table =
        RUN_OK("qprof", "roofline", sketch("odd.qtr", "[a +macs=20 MAC=10 ] | MAC=9", MACHINE)).out;
    assert_contains(table, "Above 100%");
    assert_contains(table, "only some cores enter");
    table = RUN_OK("qprof", "roofline", sketch("full.qtr", "[a +macs=9 MAC=9 ]", MACHINE)).out;
    assert_lacks(table, "Above 100%");
    assert_lacks(table, "only some cores enter");
}

static void peaks_are_never_guessed(void **state) {
    (void)state;
    assert_refused("--machine", "qprof", "roofline", sketch("bare.qtr", CORE, "clock_ghz=1"));
    assert_refused("--machine", "qprof", "roofline", sample_path("chimera_profile.json"));
    assert_refused("counts of MACs", "qprof", "roofline", "--machine", "qc-p",
                   sample_path("ascend_op_summary.csv"));
    json_t *roofline = RUN_JSON("qprof", "roofline", "bare.qtr", "--json", "--set", "pe_rows=4",
                                "--set", "pe_columns=4", "--set", "macs_per_pe=4");
    assert_true(json_is_null(json_at(roofline, "regions.1.roof")));
    assert_true(json_is_null(json_at(roofline, "regions.1.bound")));
    assert_near(number_at(roofline, "regions.4.roof"), 64, 0);
    assert_contains(text_at(roofline, "notes.0"), "ext_read_gbps");
}

static void dram_is_one_peak_for_all_cores_and_both_directions(void **state) {
    (void)state;
    /* The two cores move 680 bytes in `writes`, which at 8 a cycle are 85 of its 100 cycles. */
    json_t *roofline = RUN_JSON("qprof", "roofline", "run.qtr", "--json", "--set", "dram_gbps=16");
    expect_row(json_at(roofline, "regions.2"), 64 / 340.0, 1.28, 128 / 85.0, "dram_bandwidth");
    assert_string_equal(text_at(roofline, "regions.2.verdict"), "memory");
    assert_near(number_at(roofline, "core_peaks.dram_bandwidth"), 4, 0);
    /* It is enough for a roof, without the cores' own links. */
    sketch("chip.qtr", CORE "| " CORE,
           "pe_rows=4 pe_columns=4 macs_per_pe=4 clock_ghz=2 dram_gbps=16");
    roofline = RUN_JSON("qprof", "roofline", "chip.qtr", "--json");
    expect_row(json_at(roofline, "regions.2"), 64 / 340.0, 1.28, 128 / 85.0, "dram_bandwidth");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_roof_binds_as_worked_out_by_hand),
        cmocka_unit_test(a_region_whose_transfer_outlives_it_has_no_efficiency),
        cmocka_unit_test(filtering_changes_no_figure),
        cmocka_unit_test(the_table_and_the_csv_give_the_same_answer),
        cmocka_unit_test(macs_that_are_not_counted_are_estimated_and_marked),
        cmocka_unit_test(the_table_says_where_the_peaks_do_not_fit),
        cmocka_unit_test(dram_is_one_peak_for_all_cores_and_both_directions),
        cmocka_unit_test(peaks_are_never_guessed),
    };
    return cmocka_run_group_tests(tests, pack, NULL);
}
