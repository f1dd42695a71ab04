; No call is made before an access that must come first, nor in the function of that name, nor without the library.

define i8 @watched(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %x.at
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %sum.next = add i8 %sum, %x
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %sum.next
}

define void @freestanding(ptr %a, i64 %n) "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @memset(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 12:3: missed[ldist]: no library call made: another access in the loop may touch the same memory first
; 10:3: missed[ldist]: this is the other place
; 27:3: missed[ldist]: no library call made: the C library's `memset` is not to be called here
; 41:3: missed[ldist]: no library call made: the C library's `memset` is not to be called here
; unchanged
