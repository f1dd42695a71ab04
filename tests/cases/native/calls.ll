; Stack arguments, byval and sret, variable arguments, setjmp, constructors, thread-local storage and unwinding.
%big = type { [12 x i64] }

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr null }]
@constructed = private constant [12 x i8] c"constructed\00"
@cleanup = private constant [8 x i8] c"cleanup\00"
@again = private constant [13 x i8] c"again %d %d\0A\00"
@thread = thread_local global i32 40

define internal void @construct() {
  call i32 @puts(ptr @constructed)
  ret void
}

define void @reversed(ptr sret(%big) %result, ptr byval(%big) align 8 %value) {
  call void @swap.ends(ptr %result, ptr byval(%big) align 8 %value)
  ret void
}

define internal void @swap.ends(ptr %result, ptr byval(%big) align 8 %value) {
  %first = load i64, ptr %value
  %from = getelementptr i64, ptr %value, i64 11
  %last = load i64, ptr %from
  %to = getelementptr i64, ptr %result, i64 11
  store i64 %last, ptr %result
  store i64 %first, ptr %to
  ret void
}

define double @sum(i32 %count, ...) {
entry:
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %total = phi double [ 0.0, %entry ], [ %next, %loop ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %int = va_arg ptr %list, i32
  %float = va_arg ptr %list, double
  %converted = sitofp i32 %int to double
  %both = fadd double %converted, %float
  %next = fadd double %total, %both
  %fewer = sub i32 %left, 1
  %more = icmp sgt i32 %fewer, 0
  br i1 %more, label %loop, label %end
end:
  ret double %next
}

define void @forward(ptr %format, ...) {
  %list = alloca [24 x i8], align 8
  %copy = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call i32 @vprintf(ptr %format, ptr %copy)
  ret void
}

define internal void @jumps() {
entry:
  %buffer = alloca [256 x i8], align 16
  %seed = load i32, ptr @thread
  %kept = add i32 %seed, 2
  %code = call i32 @_setjmp(ptr %buffer)
  %first = icmp eq i32 %code, 0
  br i1 %first, label %leave, label %back
leave:
  call void @longjmp(ptr %buffer, i32 2)
  unreachable
back:
  call i32 (ptr, ...) @printf(ptr @again, i32 %kept, i32 %code)
  ret void
}

; Ending a thread unwinds its stack, and so runs cleanups.
define internal void @unwinds() personality ptr @__gcc_personality_v0 {
entry:
  invoke void @pthread_exit(ptr null)
          to label %never unwind label %pad
never:
  unreachable
pad:
  %text = phi ptr [ @cleanup, %entry ]
  %exception = landingpad { ptr, i32 }
          cleanup
  call i32 @puts(ptr %text)
  resume { ptr, i32 } %exception
}

define i32 @main() {
  call void @many(i8 signext 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, double 1.0, double 2.0, double 3.0, double 4.0, double 5.0, double 6.0, double 7.0, double 8.0, double 9.0, float 10.0, i128 -5)
  call void @call_back()
  call void @jumps()
  call void @unwinds()
  ret i32 1
}

declare void @many(i8 signext, i64, i64, i64, i64, i64, i64, i64, double, double, double, double, double, double, double, double, double, float, i128)
declare void @call_back()
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare i32 @vprintf(ptr, ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)
