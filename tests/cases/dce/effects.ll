declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_loop(i32) memory(none) nounwind
declare i32 @may_throw(i32) memory(none) willreturn
declare i32 @may_write(i32) nounwind willreturn
declare i32 @llvm.smax.i32(i32, i32)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.assume(i1)

define void @goes(i32 %x, ptr %p) {
  %unused = alloca i32
  call void @llvm.lifetime.start.p0(ptr %unused)
  %read = load i32, ptr %p
  %quotient = sdiv i32 %x, %read
  %result = call i32 @pure(i32 %quotient)
  %larger = call i32 @llvm.smax.i32(i32 %result, i32 0)
  call void @llvm.assume(i1 true)
  ret void
}

define void @stays(i32 %x, ptr %p, i1 %fact) {
  %watched = load volatile i32, ptr %p
  %ordered = load atomic i32, ptr %p acquire, align 4
  %a = call i32 @may_loop(i32 %x)
  %b = call i32 @may_throw(i32 %x)
  %c = call i32 @may_write(i32 %x)
  %d = call i32 @pure(i32 %x) [ "deopt"() ]
  %e = call i32 asm sideeffect "", "=r"() memory(none) nounwind willreturn
  call void @llvm.assume(i1 %fact)
  ret void
}

; ---- expected ----
; 10:3: done[dce]: removed `%unused`, which nothing needs
; 11:3: done[dce]: removed this call, which has no effect
; 12:3: done[dce]: removed `%read`, which nothing needs
; 13:3: done[dce]: removed `%quotient`, which nothing needs
; 14:3: done[dce]: removed `%result`, which nothing needs
; 15:3: done[dce]: removed `%larger`, which nothing needs
; 16:3: done[dce]: removed this call, which has no effect
;
; define void @goes(i32 %x, ptr %p) {
;   ret void
; }
