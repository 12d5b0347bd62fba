; Hashes a 64-bit key to a bin, counts it with an atomic, and keeps the key's place in the bin.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @histogram(i64 addrspace(1)* %keys, i32 addrspace(1)* %counts,
                                     i16 addrspace(1)* %places, i32 %bins) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %key.at = getelementptr i64, i64 addrspace(1)* %keys, i32 %i
  %key = load i64, i64 addrspace(1)* %key.at
  %mixed = mul i64 %key, -7046029254386353131
  %high = lshr i64 %mixed, 29
  %hash = trunc i64 %high to i32
  %bin = urem i32 %hash, %bins
  %count.at = getelementptr i32, i32 addrspace(1)* %counts, i32 %bin
  %before = atomicrmw add i32 addrspace(1)* %count.at, i32 1 syncscope("agent") monotonic
  %place = trunc i32 %before to i16
  %place.at = getelementptr i16, i16 addrspace(1)* %places, i32 %i
  store i16 %place, i16 addrspace(1)* %place.at
  ret void
}
