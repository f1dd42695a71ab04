; Loops are followed up to a bound.

; bounded: checked up to 8 iterations
define i8 @src_counts(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_counts(i8 %n) {
  ret i8 %n
}

; refuted: the source returns 6, and the target 0
define i8 @src_wrong_in_time(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_wrong_in_time(i8 %n) {
  %c = icmp eq i8 %n, 6
  %r = select i1 %c, i8 0, i8 %n
  ret i8 %r
}

; bounded
define i8 @src_wrong_too_late(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_wrong_too_late(i8 %n) {
  %c = icmp eq i8 %n, 60
  %r = select i1 %c, i8 0, i8 %n
  ret i8 %r
}

; unknown: no run of the source ends
define i8 @src_never_checked() {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %next = add i16 %i, 1
  %more = icmp ult i16 %i, 1000
  br i1 %more, label %loop, label %done
done:
  ret i8 0
}
define i8 @tgt_never_checked() {
  unreachable
}

; proved
define i8 @src_fixed_count() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, 100
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_fixed_count() {
  ret i8 100
}

; proved
define i8 @src_few_iterations(i8 range(i8 0, 4) %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_few_iterations(i8 range(i8 0, 4) %n) {
  ret i8 %n
}

; refuted: the target never returns where the source returns
define void @src_never_ends() {
  ret void
}
define void @tgt_never_ends() {
  br label %loop
loop:
  br label %loop
}

; refuted: the source returns 4
define i8 @src_two_entries(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i8 [ 0, %entry ], [ %z, %b ]
  %w = add i8 %x, 1
  br label %b
b:
  %y = phi i8 [ 0, %entry ], [ %w, %a ]
  %z = add i8 %y, 1
  %e = icmp ugt i8 %z, 2
  br i1 %e, label %done, label %a
done:
  ret i8 %z
}
define i8 @tgt_two_entries(i1 %c) {
  ret i8 3
}
