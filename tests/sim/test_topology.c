#include "tests/sim/simulated.h"

#define HEADER                                                                                     \
    "Layer name,IFMAP Height,IFMAP Width,Filter Height,Filter Width,Channels,Num Filter,Strides"

static void every_spelling_gives_the_same_layer(void **state) {
    (void)state;
    static const char *const FILES[] = {
        HEADER "\nc,12,11,3,2,5,7,2\nTotal,12,11,3,2,5,7,2\n",
        "\xEF\xBB\xBF" HEADER
        ",\r\n,,,,,,,,\r\n# a note\r\nc \t,\xC2\xA0 12, 11,3,2,5,7,2,\r\n\r\n",
        "My network\n\n" HEADER ",Sparsity,Note\nc,12,11,3,2,5,7,2,1:1,#first",
        "Region proposal\nLayer,H,W,R,S,C,K,Stride\nc,12,11,3,2,5,7,2 # the first",
        "LAYER;ifmap_h;ifmap_w;filter_h;filter_w;channels;filters;stride\nc;12;11;3;2;5;7;2",
        "Strides\tName\tChannels\tFilters\tHeight\tWidth\tKH\tKW\n2\tc\t5\t7\t12\t11\t3\t2",
        "Layer,IFMAP Width,IFMAP Width,Filter Height,Filter Width,Channels,Num Filter,Strides\n"
        "c,12,11,3,2,5,7,2",
        HEADER "\nBlock 1 of 2,,,,,,,\nc,12,11,3,2,5,7,2\nClassifier",
        HEADER ",Outputs\nc,12,11,3,2,5,7,2,36",
        "Op,IFMAP Hgt,IFMAP Wdt,Filter Height,Filter "
        "Width,Channels,Kernels,Stride\nc,12,11,3,2,5,7,2",
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const struct profile *profile = simulate((struct trial){.text = FILES[i]});
        assert_int_equal(region_named(profile, "c"), 1);
        /* ceil((12 − 3 + 2) / 2) = 6 by ceil((11 − 2 + 2) / 2) = 6 outputs. */
        assert_int_equal(total_amount(profile, AMOUNT_MACS), 6 * 6 * 3 * 2 * 5 * 7);
    }
}

static void a_name_with_dp_is_a_layer_for_each_channel(void **state) {
    (void)state;
    const struct profile *profile =
        simulate((struct trial){.text = HEADER "\nc_DP,10,10,3,3,5,2,1"});
    assert_int_equal(total_amount(profile, AMOUNT_MACS), 5 * (8 * 8 * 9 * 2));
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), 5 * (8 * 8 * 2));
}

static void a_second_stride_is_across(void **state) {
    (void)state;
    struct trial trial = {.text = HEADER ",Stride Width\nc,9,9,1,1,1,1,2,4"};
    assert_int_equal(total_amount(simulate(trial), AMOUNT_MACS), 5 * 3);
}

static void further_columns_are_run(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int macs;
    } CASES[] = {
        {HEADER ",Batch Size\nc,8,8,3,3,4,6,1,5", 5 * 36 * 9 * 24},
        {HEADER ",num_groups,Repeats\nc,8,8,3,3,4,6,1,2,3", 3 * 36 * 9 * 12},
        {HEADER ",Padding\nc,8,8,3,3,4,6,2,1", 16 * 9 * 24},
        {HEADER ",pad_h,pad_w\nc,8,8,3,3,4,6,1,1,0", 8 * 6 * 9 * 24},
        {HEADER ",Dilation\nc,8,8,3,3,4,6,1,2", 16 * 9 * 24},
        {HEADER ",Dilation,Pad\nc,8,8,3,3,4,6,1,2,SAME", 64 * 9 * 24},
        {HEADER ",OFMAP Height,OFMAP Width\nc,8,8,3,3,4,6,1,8,8", 64 * 9 * 24},
        {HEADER ",Type\nc,8,8,3,3,4,4,1,DWConv\np,8,8,2,2,4,4,2,MaxPool", 36 * 9 * 4},
        {"name,H,W,Cin,Cout,kernel,Strides H,Strides W\nc,9,9,4,6,3x1,1,2", 7 * 5 * 3 * 24},
        {"name,N,C,H,W,K,R,S,stride\nc,2,4,8,8,6,3,3,1", 2 * 36 * 9 * 24},
        {"Layer,B,Heads,M,N,K,Count\na,2,3,4,5,6,7", 2 * 3 * 4 * 5 * 6 * 7},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(total_amount(simulate((struct trial){.text = CASES[i].text}), AMOUNT_MACS),
                         CASES[i].macs);
    struct trial wide = {.text = "Layer,M,N,K,dtype\na,4,5,6,fp16"};
    assert_int_equal(total_amount(simulate(wide), AMOUNT_EXT_STORE_BYTES), 4 * 5 * 2);
}

static void repeated_names_add_up_as_calls(void **state) {
    (void)state;
    const struct profile *profile =
        simulate((struct trial){.text = "Layer,M,N,K,\nadd ,2,3,4,\nmul ,1,1,1,\nadd ,5,6,7,",
                                .options = {.iterations = 2}});
    assert_int_equal(profile->regions.count, 3);
    assert_int_equal(profile->regions.items[1].depth, 0);
    assert_int_equal(profile->regions.items[1].row.calls, 4);
    assert_int_equal(measured(profile, 1, EVENT_AMOUNT, AMOUNT_MACS), 2 * (24 + 210));
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {HEADER "\n\nc,8,8,3,3,1,1,0", "work:3: stride is \"0\"; it must be at least 1"},
        {HEADER "\nc,8,8,3,3,1,1", "work:2: stride is missing"},
        {HEADER "\nc,8,8,9,3,1,1,1", "work:2: filter height is \"9\"; it is more than"},
        {HEADER "\nc,8,8,3,9,1,1,1", "work:2: filter width is \"9\"; it is more than"},
        {HEADER "\nc,8,-8,3,3,1,1,1", "work:2: input width is \"-8\""},
        {HEADER "\n,8,8,3,3,1,1,1", "work:2: the layer has no name"},
        {HEADER "\nc\t8\t8\t3\t3\t1\t1\t1", "work:2: input height is missing"},
        {"Layer,M,N,K\na,1,024,512,64", "work:2: \"1,024\" is two cells"},
        {"Layer,M,N,K,Note\na,64,512,4,096", "work:2: \"4,096\" is two cells"},
        {"Layer,M,N,K\nc,8,8,3,3,1,1,1", "work:2: this is a convolution"},
        {"Layer,K,M,N,N\na,1,1,1,1", "no column \"N\", or more than one"},
        /* Every row is read before any is scheduled. */
        {"Layer,M,N,K\na,2000000000,10000000,2\nb,1,1,0", "work:3: K is \"0\""},
        {HEADER "\n", "has a header but no layers"},
        {"Layer,Channels,Height,Width\nc,1,1,1",
         "work:1: the header has no column \"filter height\""},
        {"name,H,W,a,b,c1,d,stride\nc,8,8,3,3,1,1,1", "ambiguous: \"a\""},
        {"name,H,W,Cin,Cout,K,S\nc,8,8,1,1,3,1", "ambiguous: \"K\", \"S\""},
        {HEADER ",Pad Left\nc,8,8,3,3,1,1,1,1", "work:2: the column \"Pad Left\""},
        {HEADER ",Batch,Batch\nc,8,8,3,3,1,1,1,2,4", "work:2: the column \"Batch\""},
        {HEADER ",Batch\nc,8,8,3,3,4,6,1,#REF!", "batch size is \"#REF!\""},
        {HEADER ",Groups\nc,8,8,3,3,4,6,1,4", "it must divide"},
        {HEADER ",Type\nc,8,8,3,3,4,6,1,ConvTranspose", "cannot describe it"},
        {"Layer,M,N,K\na,2,500,512,64", "the number 64 has no column"},
        {"Layer,M,N\na,1,1", "no column \"K\""},
        {"Layer,M,N,K\na,1,1,3000000000", "at most 2,000,000,000"},
        {"Layer,M,N,K\na,2000000000,2000000000,2", "work:2: a: the operator is too large"},
        {"c,8,8,3,3,1,1,1", "needs a header row"},
        {"", "is not a workload"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal((struct trial){.text = CASES[i][0]}), CASES[i][1]);
    assert_contains(refusal((struct trial){.text = "Layer,M,N,K\nfc,64,64,64",
                                           .settings = WORDS("ocm_bytes=4")}),
                    "work:2: fc: even its smallest tile does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_layer),
        cmocka_unit_test(a_name_with_dp_is_a_layer_for_each_channel),
        cmocka_unit_test(a_second_stride_is_across),
        cmocka_unit_test(further_columns_are_run),
        cmocka_unit_test(repeated_names_add_up_as_calls),
        cmocka_unit_test(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
