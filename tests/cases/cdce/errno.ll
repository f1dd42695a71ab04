target triple = "x86_64-unknown-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
declare float @expf(float)
declare double @tan(double)
declare ptr @__errno_location()

define void @unknown(double %x) {
  call double @tan(double %x)
  ret void
}

define void @report(float %x) {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call float @expf(float %x)
  %number = load i32, ptr %errno
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

define i32 @main() {
  call void @report(float 1.0)
  call void @report(float 100.0)
  call void @report(float -200.0)
  ret i32 0
}

; ---- expected ----
; 10:3: missed[cdce]: this call always runs: which arguments set `errno` is not known
; 17:3: done[cdce]: this call now runs only for an argument that may set `errno`
;
; define void @report(float %x) {
;   %errno = call ptr @__errno_location()
;   store i32 0, ptr %errno
;   %call.freeze = freeze float %x
;   %call.fcmp = fcmp olt float %call.freeze, -8.700000e+01
;   %call.fcmp.1 = fcmp ogt float %call.freeze, 8.700000e+01
;   %call.or = or i1 %call.fcmp, %call.fcmp.1
;   br i1 %call.or, label %bb.errno, label %bb.rest, !prof !0
;
; bb.errno:
;   %1 = call float @expf(float %call.freeze) cold
;   br label %bb.rest
;
; bb.rest:
;   %number = load i32, ptr %errno
;   call i32 (ptr, ...) @printf(ptr @format, i32 %number)
;   ret void
; }
; !0 = !{!"branch_weights", i32 1, i32 2000}
