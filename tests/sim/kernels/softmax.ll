; A softmax over 64 scores, whose sum is taken through the local data share.
@weights = internal addrspace(3) global [64 x float] undef

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare float @llvm.exp.f32(float)

define amdgpu_kernel void @softmax(float addrspace(1)* %scores, float %most) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %score.at = getelementptr float, float addrspace(1)* %scores, i32 %i
  %score = load float, float addrspace(1)* %score.at
  %shifted = fsub float %score, %most
  %weight = call float @llvm.exp.f32(float %shifted)
  %own.at = getelementptr [64 x float], [64 x float] addrspace(3)* @weights, i32 0, i32 %i
  store float %weight, float addrspace(3)* %own.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %add
add:
  %k = phi i32 [0, %entry], [%next, %add]
  %partial = phi float [0.0, %entry], [%sum, %add]
  %other.at = getelementptr [64 x float], [64 x float] addrspace(3)* @weights, i32 0, i32 %k
  %other = load float, float addrspace(3)* %other.at
  %sum = fadd float %partial, %other
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %add, label %divide
divide:
  %share = fdiv float %weight, %sum
  store float %share, float addrspace(1)* %score.at
  ret void
}
