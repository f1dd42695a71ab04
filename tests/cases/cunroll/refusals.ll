; The count must be a small constant, and neither metadata nor `optsize` may forbid copies.

define void @unknown(ptr %a, i64 %n) {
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

define void @long(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @small(ptr %a) optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @forbidden(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; ---- expected ----
; 6:1: missed[cunroll]: loop not unrolled: its count is not constant
; 20:1: missed[cunroll]: loop not unrolled: it repeats more than 16 times
; 34:1: missed[cunroll]: loop not unrolled: the function is `optsize`
; 48:1: missed[cunroll]: loop not unrolled: its metadata forbids that
; unchanged
