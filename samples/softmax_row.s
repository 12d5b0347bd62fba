; The inner loops of a softmax over rows of floats, for gfx1010, in two versions to compare:
;
;     qtrace record samples/softmax_row.s --machine gfx1010 --iterations 100
;     qprof hotspots run.qtr --region serial
;     qprof pipeline run.qtr --region interleaved
;
; Each pass takes two scores from the local data share, subtracts the row's maximum (v1), and adds
; their exponentials to the running sum (v2). v0 is the address, and s4 counts the passes.

; Each score is finished before the next is read.
# LLVM-MCA-BEGIN serial
.Lserial:
	ds_read_b32 v4, v0
	s_waitcnt lgkmcnt(0)
	v_sub_f32_e32 v4, v4, v1
	v_mul_f32_e32 v4, 0x3fb8aa3b, v4        ; log2(e)
	v_exp_f32_e32 v4, v4
	v_add_f32_e32 v2, v2, v4
	ds_read_b32 v5, v0 offset:128
	s_waitcnt lgkmcnt(0)
	v_sub_f32_e32 v5, v5, v1
	v_mul_f32_e32 v5, 0x3fb8aa3b, v5
	v_exp_f32_e32 v5, v5
	v_add_f32_e32 v2, v2, v5
	v_add_nc_u32_e32 v0, 0x100, v0
	s_add_i32 s4, s4, -1
	s_cmp_lg_u32 s4, 0
	s_cbranch_scc1 .Lserial
# LLVM-MCA-END

; The same instructions, ordered so that one score's work hides the other's latency.
# LLVM-MCA-BEGIN interleaved
.Linterleaved:
	ds_read_b32 v4, v0
	ds_read_b32 v5, v0 offset:128
	v_add_nc_u32_e32 v0, 0x100, v0
	s_add_i32 s4, s4, -1
	s_waitcnt lgkmcnt(1)
	v_sub_f32_e32 v4, v4, v1
	s_waitcnt lgkmcnt(0)
	v_sub_f32_e32 v5, v5, v1
	v_mul_f32_e32 v4, 0x3fb8aa3b, v4
	v_mul_f32_e32 v5, 0x3fb8aa3b, v5
	v_exp_f32_e32 v4, v4
	v_exp_f32_e32 v5, v5
	s_cmp_lg_u32 s4, 0
	v_add_f32_e32 v2, v2, v4
	v_add_f32_e32 v2, v2, v5
	s_cbranch_scc1 .Linterleaved
# LLVM-MCA-END
