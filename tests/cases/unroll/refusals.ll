; Unrolling gains nothing beside a call or in a short loop, and metadata can forbid it.

define void @calls(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @g()
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @short(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @forbidden(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a.i = getelementptr inbounds i8, ptr %a, i64 %i
  store i8 0, ptr %a.i
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare void @g()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; ---- expected ----
; 8:3: missed[unroll]: loop not unrolled: beside this call, one test costs nothing
; 19:1: missed[unroll]: loop not unrolled: it repeats too seldom
; 33:1: missed[unroll]: loop not unrolled: its metadata forbids that
; unchanged
