; Only %count leads to %end, which uses its values. Were the entry's branch to lead there too, they would be missing.
@format = private constant [18 x i8] c"%ld %ld %d %g %d\0A\00"
@targets = global [2 x ptr] [ptr blockaddress(@show, %count), ptr blockaddress(@show, %end)]

declare i32 @printf(ptr, ...)

define void @show(ptr %p, ptr %q) {
entry:
  %field = getelementptr i8, ptr %p, i64 8
  store i64 1, ptr %field
  %first = load ptr, ptr @targets
  indirectbr ptr %first, [label %count]
count:
  %n = phi i32 [ 0, %entry ], [ %next, %count ]
  %sums = phi <4 x i32> [ <i32 0, i32 0, i32 0, i32 2>, %entry ], [ %more, %count ]
  %again = getelementptr i8, ptr %p, i64 8
  %other = getelementptr i8, ptr %p, i64 16
  %next = add i32 %n, 1
  %more = add <4 x i32> %sums, splat (i32 2)
  %real = sitofp i32 %n to double
  %scaled = fmul double %real, 2.5
  %is_done = icmp eq i32 %n, 3
  %index = zext i1 %is_done to i64
  %entry_of = getelementptr ptr, ptr @targets, i64 %index
  %target = load ptr, ptr %entry_of
  indirectbr ptr %target, [label %count, label %end]
end:
  %base = ptrtoint ptr %q to i64
  %again_at = ptrtoint ptr %again to i64
  %other_at = ptrtoint ptr %other to i64
  %eight = sub i64 %again_at, %base
  %sixteen = sub i64 %other_at, %base
  %lane = extractelement <4 x i32> %more, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i64 %eight, i64 %sixteen, i32 %n, double %scaled, i32 %lane)
  ret void
}

define i32 @main() {
  %record = alloca [3 x i64]
  call void @show(ptr %record, ptr %record)
  ret i32 0
}
