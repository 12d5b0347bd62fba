#include "sim/targets/amdgpu/opcodes.h"

enum { MNEMONIC_MOST_BYTES = 64 };

enum {
    VECTOR = WRITES_FIRST | READS_EXEC,
    UPDATES = WRITES_FIRST | UPDATES_FIRST,
    MASKS = READS_EXEC | WRITES_EXEC,
    SWAPS = UPDATES | UPDATES_SECOND,
};

#define FLOAT_TESTS "{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru,class}"
#define ORDERS "{lt,eq,le,gt,ne,ge}"
#define INTEGER_TESTS "{f,lt,eq,le,gt,ne,ge,t}"
#define NARROW_COMPARES(name)                                                                      \
    name FLOAT_TESTS "_f{16,32} " name ORDERS "_{i,u}16 " name INTEGER_TESTS "_{i,u}32"
#define ROUNDINGS "{ceil,floor,fract,rndne,trunc,frexp_mant}"
#define ATOMICS "{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}"
#define VECTOR_ATOMICS "{" ATOMICS ",fcmpswap,fmin,fmax}"
#define LOADS "load_{{u,s}{byte,short},dword{,x2,x3,x4},{ubyte,sbyte,short}_d16{,_hi}}"
#define STORES "store_{{byte,short}{,_d16_hi},dword{,x2,x3,x4}}"
#define FORMATS "_format{,_d16}_{x,xy,xyz,xyzw}"
#define LDS_ATOMICS(form)                                                                          \
    "ds_{add,sub,rsub,inc,dec}" form "_u{32,64} ds_{min,max}" form "_{i,u,f}{32,64} "              \
    "ds_{and,or,xor}" form "_b{32,64} ds_add" form "_f32 "

#define ROW(name, count, roles, list)                                                              \
    .class = (name), .operands = (count), .traits = (roles), .mnemonics = (list)

/* clang-format off */
static const struct opcode OPCODES[] = {
    {ROW("valu", 0, READS_EXEC, "v_{nop,clrexcp,pipeflush}")},
    {ROW("valu", 2, VECTOR,
         "v_{mov,not,bfrev,ffbl,readfirstlane}_b32 v_ffbh_{i,u}32 v_sat_pk_u8_i16 "
         "v_" ROUNDINGS "_f{16,32} v_frexp_exp_{i16_f16,i32_f32} "
         "v_cvt_f32_{i32,u32,f16,ubyte{0,1,2,3}} v_cvt_f16_{f32,i16,u16} v_cvt_off_f32_i4 "
         "v_cvt_{i32,u32,flr_i32,rpi_i32}_f32 v_cvt{,_norm}_{i,u}16_f16")},
    {ROW("valu", 3, VECTOR,
         "v_{add,sub,subrev,mul,min,max,ldexp}_f{16,32} v_mul_legacy_f32 v_{min,max}_{i,u}{16,32} "
         "v_{add,sub}_nc_{i,u}{16,32} v_subrev_nc_u32 v_mul{,_hi}_{i32_i24,u32_u24} v_mul_lo_u16 "
         "v_{and,or,xor,xnor,bfm}_b32 v_{lshl,lshr}rev_b{16,32} v_ashrrev_i{16,32} "
         "v_{bcnt,mbcnt_lo,mbcnt_hi}_u32_b32 v_pack_b32_f16 "
         "v_cvt_{pkrtz_f16_f32,pk_i16_i32,pk_u16_u32,pknorm_{i,u}16_f{16,32}} "
         "v_pk_{{add,mul,min,max,fmac}_f16,{add,sub,min,max}_{i,u}16,mul_lo_u16} "
         "v_pk_{lshlrev_b16,lshrrev_b16,ashrrev_i16}")},
    {ROW("valu", 4, VECTOR,
         "v_{fma,fmaak,fmamk,div_fixup}_f{16,32} v_{mad,madak,madmk,mad_legacy,mullit,fma_mix}_f32 "
         "v_mad_{i16,u16,i32_i{16,24},u32_u{16,24}} v_{min3,max3,med3}_{f,i,u}{16,32} "
         "v_{add3,add_lshl,lshl_add,xad}_u32 v_bfe_{i,u}32 v_cube{id,ma,sc,tc}_f32 "
         "v_{alignbit,alignbyte,and_or,bfi,lshl_or,or3,xor3,perm}_b32 v_cvt_pk_u8_f32 "
         "v_sad_u{16,32} v_{lerp,sad,sad_hi,msad,mqsad_pk_u16}_u8 v_pk_{fma_f16,mad_{i,u}16}")},
    {ROW("valu", 3, VECTOR | UPDATES,
         "v_{fmac_f16,fmac_f32,mac_f32,mac_legacy_f32} v_fma_mix{lo,hi}_f16 v_permlane{,x}16_b32")},
    {ROW("valu", 4, VECTOR,
         "v_dot2_{f32_f16,i32_i16,u32_u16} v_dot4_{i32_i8,u32_u8} v_dot8_{i32_i4,u32_u4} "
         "v_fma_legacy_f32")},
    {ROW("valu", 3, VECTOR | UPDATES, "v_dot{2c_f32_f16,4c_i32_i8,8c_i32_i4} v_fmac_legacy_f32")},
    {ROW("valu", 4, VECTOR, "v_cndmask_b32"), .vcc_operands = 1 << 3},
    {ROW("valu", 4, VECTOR | READS_VCC, "v_div_fmas_f32")},
    {ROW("valu", 3, WRITES_FIRST, "v_readlane_b32")},
    {ROW("valu", 3, UPDATES, "v_writelane_b32")},
    {ROW("valu", 2, VECTOR | READS_M0,
         "v_movrels_b32 v_interp_{mov_f32,p1_f32,p1ll_f16,p1lv_f16,p2_f16}")},
    {ROW("valu", 3, VECTOR | UPDATES | READS_M0, "v_interp_p2_f32")},
    {ROW("valu", 2, READS_EXEC | READS_M0, "v_{movreld,movrelsd}_b32")},
    {ROW("valu", 2, READS_M0, "v_movrelsd_2_b32")},
    {ROW("valu", 3, VECTOR, NARROW_COMPARES("v_cmp_")), .vcc_operands = 1},
    {ROW("valu", 2, MASKS, NARROW_COMPARES("v_cmpx_"))},
    {ROW("valu_carry", 4, VECTOR | CARRIES_OUT, "v_{add,sub,subrev}_co_u32 v_div_scale_f32")},
    {ROW("valu_carry", 5, VECTOR | CARRIES_OUT, "v_{add,sub,subrev}_co_ci_u32"),
     .vcc_operands = 1 << 1 | 1 << 4},
    {ROW("wide", 3, VECTOR, "v_{lshlrev_b,lshrrev_b,ashrrev_i}64")},
    {ROW("wide", 3, VECTOR, "v_cmp_" INTEGER_TESTS "_{i,u}64"), .vcc_operands = 1},
    {ROW("wide", 2, MASKS, "v_cmpx_{" INTEGER_TESTS "_{i,u}," FLOAT_TESTS "_f}64")},
    {ROW("swap", 2, SWAPS | READS_EXEC, "v_swap_b32")},
    {ROW("swap", 2, SWAPS | READS_M0, "v_swaprel_b32")},
    {ROW("quarter", 3, VECTOR, "v_mul_{lo,hi}_{i,u}32 v_{mqsad_u32,qsad_pk_u16}_u8")},
    {ROW("quarter_carry", 5, VECTOR | CARRIES_OUT, "v_mad_{i64_i32,u64_u32}")},
    {ROW("trans", 2, VECTOR, "v_{exp,log,rcp,rsq,sqrt,sin,cos}_f{16,32} v_rcp_iflag_f32")},
    {ROW("double_trans", 2, VECTOR, "v_{rcp,rsq,sqrt}_f64")},
    {ROW("double", 2, VECTOR,
         "v_" ROUNDINGS "_f64 v_frexp_exp_i32_f64 v_cvt_{{f,i,u}32_f64,f64_{f,i,u}32}")},
    {ROW("double", 3, VECTOR, "v_{add,mul,min,max,ldexp,trig_preop}_f64")},
    {ROW("double", 4, VECTOR, "v_{fma,div_fixup}_f64")},
    {ROW("double", 4, VECTOR | READS_VCC, "v_div_fmas_f64")},
    {ROW("double", 3, VECTOR, "v_cmp_" FLOAT_TESTS "_f64"), .vcc_operands = 1},
    {ROW("double_carry", 5, VECTOR | CARRIES_OUT, "v_div_scale_f64")},

    {ROW("salu", 0, 0,
         "s_{endpgm{,_saved,_ordered_ps_done},code_end,icache_inv,ttracedata,wait_idle,wakeup}")},
    {ROW("salu", 1, 0,
         "s_{nop,clause,sleep,trap,version,inst_prefetch,waitcnt_depctr,ttracedata_imm,rfe_b64} "
         "s_{round,denorm}_mode s_{inc,dec}perflevel s_set{halt,kill,prio} s_sendmsg{,halt}")},
    {ROW("salu", 2, 0,
         "s_cmp{,k}_{eq,lg,gt,ge,lt,le}_{i,u}32 s_cmp_{eq,lg}_u64 s_bitcmp{0,1}_b{32,64} "
         "s_movreld_b{32,64} s_setreg{,_imm32}_b32")},
    {ROW("salu", 1, WRITES_FIRST, "s_getpc_b64")},
    {ROW("salu", 2, WRITES_FIRST,
         "s_{mov,cmov,not,wqm,brev,quadmask,movrels,bitset0,bitset1}_b{32,64} "
         "s_{movk,cmovk,abs}_i32 s_{bcnt0,bcnt1,ff0,ff1,flbit}_i32_b{32,64} s_flbit_i32{,_i64} "
         "s_sext_i32_i{8,16} s_{getreg,movrelsd_2,bitreplicate_b64}_b32 s_{call,swappc}_b64 "
         "s_{and,or,xor,nand,nor,xnor,{andn,orn}{1,2}}_saveexec_b{32,64} "
         "s_andn{1,2}_wrexec_b{32,64}")},
    {ROW("salu", 2, UPDATES, "s_{addk,mulk}_i32")},
    {ROW("salu", 3, WRITES_FIRST,
         "s_{add,sub,min,max,mul_hi}_{i,u}32 s_{addc,subb,lshl{1,2,3,4}_add}_u32 "
         "s_{mul,absdiff}_i32 s_ashr_i{32,64} s_bfe_{i,u}{32,64} s_pack_{ll,lh,hh}_b32_b16 "
         "s_{cselect,and,or,xor,andn2,orn2,nand,nor,xnor,lshl,lshr,bfm}_b{32,64}")},
    {ROW("wait", 1, WAITS, "s_waitcnt")},
    {ROW("wait", 2, WAITS, "s_waitcnt_{vm,vs,lgkm,exp}cnt")},
    {ROW("branch", 1, BRANCHES | TAKES_LABEL,
         "s_branch s_cbranch_{scc0,scc1,{vcc,exec}{z,nz},cdbguser,cdbgsys{,_and_user,_or_user}}")},
    {ROW("branch", 1, BRANCHES, "s_setpc_b64 s_subvector_loop_{begin,end}")},
    {ROW("barrier", 0, BRANCHES, "s_barrier")},

    {ROW("smem", 0, 0, "s_dcache_{inv,wb,discard{,_x2}} s_gl1_inv s_atc_probe{,_buffer}")},
    {ROW("smem", 1, WRITES_FIRST, "s_{memtime,memrealtime,get_waveid_in_workgroup}")},
    {ROW("smem", 2, WRITES_FIRST,
         "s_{,buffer_,scratch_}load_dword{,x2,x4} s_{,buffer_}load_dword{x8,x16}")},
    {ROW("smem", 2, 0, "s_{,buffer_,scratch_}store_dword{,x2,x4}")},
    {ROW("smem", 2, UPDATES_FIRST, "s_{,buffer_}atomic_" ATOMICS "{,_x2}"),
     .returning_class = "smem"},

    {ROW("lds", 0, 0, "ds_nop")},
    {ROW("lds", 0, READS_M0, "ds_gws_{init,barrier,sema_{br,p,v,release_all}}")},
    {ROW("lds", 1, READS_M0, LDS_ATOMICS("_src2") "ds_write_{src2_b{32,64},addtid_b32}")},
    {ROW("lds", 2, READS_M0,
         LDS_ATOMICS("") "ds_{mskor_b,cmpst_{b,f}}{32,64} ds_write2{,st64}_b{32,64} "
         "ds_write_b{{8,16}{,_d16_hi},32,64,96,128}")},
    {ROW("lds", 1, WRITES_FIRST | READS_M0, "ds_{append,consume,read_addtid_b32}")},
    {ROW("lds", 2, WRITES_FIRST | READS_M0,
         "ds_read_{b{32,64,96,128},i16,{i8,u8,u16}{,_d16,_d16_hi}} ds_read2{,st64}_b{32,64} "
         "ds_swizzle_b32 ds_ordered_count")},
    {ROW("lds", 3, WRITES_FIRST | READS_M0,
         LDS_ATOMICS("_rtn") "ds_{mskor,cmpst,wrxchg{,2,2st64}}_rtn_b{32,64} "
         "ds_cmpst_rtn_f{32,64} ds_wrap_rtn_b32 ds_condxchg32_rtn_b64 ds_{,b}permute_b32")},

    {ROW("flat_load", 2, WRITES_FIRST, "flat_" LOADS)},
    {ROW("flat_store", 2, 0, "flat_" STORES)},
    {ROW("flat_store", 2, 0, "flat_atomic_" VECTOR_ATOMICS "{,_x2}"),
     .returning_class = "flat_load"},
    {ROW("global_load", 3, WRITES_FIRST | MAY_LOAD_TO_LDS, "{global,scratch}_" LOADS)},
    {ROW("global_load", 2, WRITES_FIRST | MAY_LOAD_TO_LDS, "global_load_dword_addtid")},
    {ROW("global_store", 2, 0, "global_store_dword_addtid")},
    {ROW("global_store", 3, 0, "{global,scratch}_" STORES)},
    {ROW("global_store", 3, 0, "global_atomic_{csub," VECTOR_ATOMICS "{,_x2}}"),
     .returning_class = "global_load"},
    {ROW("buffer_load", 3, WRITES_FIRST | MAY_LOAD_TO_LDS,
         "buffer_" LOADS " {,t}buffer_load" FORMATS)},
    {ROW("buffer_store", 3, 0, "buffer_" STORES " {,t}buffer_store" FORMATS)},
    {ROW("buffer_store", 3, UPDATES_FIRST, "buffer_atomic_{csub," VECTOR_ATOMICS "{,_x2}}"),
     .returning_class = "buffer_load"},
    {ROW("buffer_load", 3, VECTOR,
         "image_load{,_mip}{,_pck,_pck_sgn} image_get_{lod,resinfo} image_msaa_load "
         "image_bvh{,64}_intersect_ray image_gather4h "
         "image_{sample,gather4}{,_c}{,_cl,_l,_lz,_b,_b_cl}{,_o} "
         "image_sample{,_c}_{d,cd}{,_cl}{,_o}{,_g16}")},
    {ROW("buffer_load", 3, VECTOR | UPDATES, "image_atomic_" VECTOR_ATOMICS)},
    {ROW("buffer_store", 3, READS_EXEC, "image_store{,_mip}{,_pck}")},
    {ROW("invalidate", 0, 0, "buffer_{gl0_inv,gl1_inv,wbinvl1}")},
    {ROW("export", 4, READS_EXEC, "exp")},
};
/* clang-format on */

/* Where an alternative or a pattern ends: at a comma, brace or space of its own level. */
static const char *skip_alternative(const char *at) {
    for (unsigned depth = 0; *at && (depth > 0 || !strchr(",} ", *at)); at++)
        depth = *at == '{' ? depth + 1 : *at == '}' ? depth - 1 : depth;
    return at;
}

/* Adds every mnemonic that starts as `name` does for `size` bytes, and goes on as the pattern. */
static bool expand(struct opcodes *opcodes, const struct opcode *opcode, char *name, size_t size,
                   const char *pattern, struct error *error) {
    const char *at = pattern;
    for (; *at && *at != ' ' && *at != '{'; at++) {
        while (*at == ',')
            at = skip_alternative(at + 1);
        if (*at != '}')
            name[size++] = *at;
    }
    uint32_t index;
    if (*at != '{')
        return names_add(&opcodes->mnemonics, 0, name, size, &index, error) &&
               (index < opcodes->rows.count || ARRAY_PUSH(&opcodes->rows, error, opcode));
    for (; *at != '}'; at = skip_alternative(at + 1))
        if (!expand(opcodes, opcode, name, size, at + 1, error))
            return false;
    return true;
}

bool opcodes_init(struct opcodes *opcodes, struct error *error) {
    *opcodes = (struct opcodes){0};
    char name[MNEMONIC_MOST_BYTES];
    for (const struct opcode *opcode = OPCODES; opcode < OPCODES + COUNT_OF(OPCODES); opcode++)
        for (const char *at = opcode->mnemonics; *at; at = skip_alternative(at)) {
            at += *at == ' ';
            if (!expand(opcodes, opcode, name, 0, at, error))
                return false;
        }
    return true;
}

void opcodes_release(struct opcodes *opcodes) {
    names_release(&opcodes->mnemonics);
    free(opcodes->rows.items);
}

const struct opcode *opcodes_find(const struct opcodes *opcodes, struct text mnemonic) {
    uint32_t index = names_find(&opcodes->mnemonics, 0, mnemonic.bytes, mnemonic.size);
    return index == NO_INDEX ? NULL : opcodes->rows.items[index];
}
