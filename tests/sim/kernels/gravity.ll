; The potential of a body in double precision: the sum of mass / distance over all others.
declare i32 @llvm.amdgcn.workitem.id.x()
declare double @llvm.sqrt.f64(double)

define amdgpu_kernel void @gravity(<4 x double> addrspace(1)* %bodies, double addrspace(1)* %out,
                                   i32 %n) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %own.at = getelementptr <4 x double>, <4 x double> addrspace(1)* %bodies, i32 %i
  %own = load <4 x double>, <4 x double> addrspace(1)* %own.at
  br label %pair
pair:
  %k = phi i32 [0, %entry], [%next, %pair]
  %partial = phi double [0.0, %entry], [%sum, %pair]
  %other.at = getelementptr <4 x double>, <4 x double> addrspace(1)* %bodies, i32 %k
  %other = load <4 x double>, <4 x double> addrspace(1)* %other.at
  %apart = fsub <4 x double> %other, %own
  %squares = fmul <4 x double> %apart, %apart
  %xx = extractelement <4 x double> %squares, i32 0
  %yy = extractelement <4 x double> %squares, i32 1
  %zz = extractelement <4 x double> %squares, i32 2
  %mass = extractelement <4 x double> %other, i32 3
  %flat = fadd double %xx, %yy
  %square = fadd double %flat, %zz
  %distance = call double @llvm.sqrt.f64(double %square)
  %pull = fdiv double %mass, %distance
  %is.self = icmp eq i32 %k, %i
  %term = select i1 %is.self, double 0.0, double %pull
  %sum = fadd double %partial, %term
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %pair, label %done
done:
  %out.at = getelementptr double, double addrspace(1)* %out, i32 %i
  store double %sum, double addrspace(1)* %out.at
  ret void
}
