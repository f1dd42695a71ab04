; Odd sizes, aggregates, dynamic and over-aligned slots, atomics, and two indirect branches with phis.
%mixed = type { i8, [2 x i24], double }

@format = private constant [38 x i8] c"%d %d %d %d | %d %d %d %d %d | %d %d\0A\00"
@initial = internal constant %mixed { i8 7, [2 x i24] [i24 -1, i24 2], double 0.5 }
@targets = internal constant [3 x ptr] [ptr blockaddress(@walk, %one), ptr blockaddress(@walk, %two), ptr blockaddress(@walk, %end)]

define i32 @walk() {
entry:
  %first = load ptr, ptr @targets
  indirectbr ptr %first, [label %one, label %two]
one:
  %a = phi i32 [ 1, %entry ], [ 0, %two ]
  %a.more = add i32 %a, 20
  %second = load ptr, ptr getelementptr (ptr, ptr @targets, i64 1)
  indirectbr ptr %second, [label %two, label %end]
two:
  %b = phi i32 [ 0, %entry ], [ %a.more, %one ]
  %b.more = add i32 %b, 300
  %third = load ptr, ptr getelementptr (ptr, ptr @targets, i64 2)
  indirectbr ptr %third, [label %one, label %end]
end:
  %c = phi i32 [ 0, %one ], [ %b.more, %two ]
  ret i32 %c
}

; The two phis change places on each trip.
define i32 @swap(i32 %trips) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 3, %entry ], [ %y, %loop ]
  %y = phi i32 [ 4, %entry ], [ %x, %loop ]
  %left = phi i32 [ %trips, %entry ], [ %fewer, %loop ]
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %x
}

define i32 @main() {
entry:
  %aligned = alloca i8, align 256
  %count = call i32 @swap(i32 5)
  br label %body
body:
  %stack = call ptr @llvm.stacksave.p0()
  %copies = alloca %mixed, i32 %count
  %whole = load %mixed, ptr @initial
  %last = getelementptr %mixed, ptr %copies, i32 2
  store %mixed %whole, ptr %last
  call void @llvm.memmove.p0.p0.i64(ptr %copies, ptr %last, i64 24, i1 false)
  %byte = load i8, ptr %copies
  %byte.wide = zext i8 %byte to i32
  %odd.at = getelementptr %mixed, ptr %copies, i64 0, i32 1, i64 0
  %odd = load i24, ptr %odd.at
  %odd.signed = sext i24 %odd to i32
  %odd.unsigned = zext i24 %odd to i32
  call void @llvm.stackrestore.p0(ptr %stack)
  %address = ptrtoint ptr %aligned to i32
  %misalignment = and i32 %address, 255

  store atomic i32 5, ptr %aligned seq_cst, align 4
  %before.add = atomicrmw add ptr %aligned, i32 4 seq_cst
  %before.min = atomicrmw min ptr %aligned, i32 6 monotonic
  fence seq_cst
  %attempt = cmpxchg ptr %aligned, i32 6, i32 9 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %attempt, 0
  %won = extractvalue { i32, i1 } %attempt, 1
  %won.wide = zext i1 %won to i32
  %now = load atomic i32, ptr %aligned acquire, align 4
  %walked = call i32 @walk()
  call i32 (ptr, ...) @printf(ptr @format, i32 %byte.wide, i32 %odd.signed, i32 %odd.unsigned, i32 %misalignment, i32 %before.add, i32 %before.min, i32 %now, i32 %old, i32 %won.wide, i32 %walked, i32 %count)
  ret i32 0
}

declare i32 @printf(ptr, ...)
