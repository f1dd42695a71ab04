; Calls that must become jumps, inline assembly, atomics that need a loop, and rare forms of data.

@tail = private constant [14 x i8] c"tail %ld %ld\0A\00"
@forwarded = private constant [19 x i8] c"forwarded %d %.1f\0A\00"
@assembly = private constant [17 x i8] c"asm %d %d %d %d\0A\00"
@atomic = private constant [21 x i8] c"atomic %ld %ld %.1f\0A\00"
@copy = private constant [15 x i8] c"copy %d %d %d\0A\00"
@pair = global i128 18446744073709551615, align 16
@total = global double 1.5
@bits = global <4 x i1> <i1 true, i1 false, i1 true, i1 true>
@huge = global i200 -2

declare i32 @printf(ptr, ...)

; Ten million frames would not fit the stack. The last two arguments are on it, and change places.
define { i64, i64 } @count(i64 %left, i64 %b, i64 %c, i64 %d, i64 %e, ptr %next, i64 %x, i64 %y) {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %end, label %again
again:
  %fewer = sub i64 %left, 1
  %more = add i64 %x, 2
  %steps = add i64 %b, 1
  %r = musttail call { i64, i64 } %next(i64 %fewer, i64 %steps, i64 %c, i64 %d, i64 %e, ptr %next, i64 %y, i64 %more)
  ret { i64, i64 } %r
end:
  %sum = add i64 %x, %y
  %first = insertvalue { i64, i64 } poison, i64 %b, 0
  %both = insertvalue { i64, i64 } %first, i64 %sum, 1
  ret { i64, i64 } %both
}

define i32 @"thunk, for; printf"(ptr %ignored, ...) {
  %r = musttail call i32 (ptr, ...) @printf(ptr @forwarded, ...)
  ret i32 %r
}

; No library has this one.
define available_externally [5 x i32] @only_inline(i32 %x) alwaysinline {
  %r = insertvalue [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5], i32 %x, 4
  ret [5 x i32] %r
}

define i32 @main() {
  %counted = call { i64, i64 } @count(i64 10000000, i64 0, i64 0, i64 0, i64 0, ptr @count, i64 1, i64 2)
  %steps = extractvalue { i64, i64 } %counted, 0
  %sum = extractvalue { i64, i64 } %counted, 1
  call i32 (ptr, ...) @printf(ptr @tail, i64 %steps, i64 %sum)
  call i32 (ptr, ...) @"thunk, for; printf"(ptr null, i32 7, double 2.5)

  %slot = alloca i32
  %tied = call i32 asm "addl $2, $0", "=r,0,ri,~{flags}"(i32 5, i32 7)
  %below = call i8 asm "cmp$(l $2, $1$| $1, $2$)", "={@ccb},r,r"(i32 %tied, i32 13)
  call void asm sideeffect "leal (${1:q},${1:q},2), %ebx\0A\09jmp .Lover${:uid}\0A.Lover${:uid}: movl %ebx, $0", "=*m,{cx},~{rbx}"(ptr elementtype(i32) %slot, i32 10)
  %intel = call i32 asm inteldialect "lea $0, [$1 + 1]", "=&r,r"(i64 4)
  %flag = zext i8 %below to i32
  %stored = load i32, ptr %slot
  call i32 (ptr, ...) @printf(ptr @assembly, i32 %tied, i32 %flag, i32 %stored, i32 %intel)

  atomicrmw add ptr @pair, i128 2 seq_cst, align 16
  cmpxchg ptr @pair, i128 18446744073709551617, i128 18446744073709551620 seq_cst seq_cst, align 16
  %whole = load atomic i128, ptr @pair seq_cst, align 16
  %low = trunc i128 %whole to i64
  %upper = lshr i128 %whole, 64
  %high = trunc i128 %upper to i64
  atomicrmw fadd ptr @total, double 2.0 seq_cst
  %float = load atomic double, ptr @total acquire, align 8
  call i32 (ptr, ...) @printf(ptr @atomic, i64 %low, i64 %high, double %float)

  %array = call [5 x i32] @only_inline(i32 8)
  %last = extractvalue [5 x i32] %array, 4
  %number = load i200, ptr @huge
  %top = lshr i200 %number, 196
  %nibble = trunc i200 %top to i32
  %byte = load i8, ptr @bits
  %lanes = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @copy, i32 %last, i32 %nibble, i32 %lanes)
  ret i32 0
}
