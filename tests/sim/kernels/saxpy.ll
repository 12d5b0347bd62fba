; y[i] = a * x[i] + y[i], for each work-item below n.
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fma.f32(float, float, float)

define amdgpu_kernel void @saxpy(float addrspace(1)* %x, float addrspace(1)* %y, float %a, i32 %n) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %x.at = getelementptr float, float addrspace(1)* %x, i32 %i
  %y.at = getelementptr float, float addrspace(1)* %y, i32 %i
  %x.i = load float, float addrspace(1)* %x.at
  %y.i = load float, float addrspace(1)* %y.at
  %sum = call float @llvm.fma.f32(float %a, float %x.i, float %y.i)
  store float %sum, float addrspace(1)* %y.at
  br label %done
done:
  ret void
}
