define i32 @measured(i1 %c, i32 %x) !prof !0 {
entry:
  br i1 %c, label %usual, label %join, !prof !1
usual:
  br label %join
join:
  %k = phi i32 [ 1, %usual ], [ %x, %entry ]
  %r = call i32 @work(i32 %k)
  br label %done
done:
  ret i32 %r
}

define i32 @even(i1 %c, i32 %x) !prof !0 {
entry:
  br i1 %c, label %usual, label %join, !prof !2
usual:
  br label %join
join:
  %k = phi i32 [ 1, %usual ], [ %x, %entry ]
  %r = call i32 @work(i32 %k)
  br label %done
done:
  ret i32 %r
}

define i32 @guessed(i1 %c, i32 %x) {
entry:
  br i1 %c, label %usual, label %join, !prof !1
usual:
  br label %join
join:
  %k = phi i32 [ 1, %usual ], [ %x, %entry ]
  %r = call i32 @work(i32 %k)
  br label %done
done:
  ret i32 %r
}

define i32 @single(i1 %c, i32 %x) !prof !0 {
entry:
  br i1 %c, label %usual, label %join, !prof !1
usual:
  br label %join
join:
  %k = phi i32 [ 1, %usual ], [ %x, %entry ]
  %r = call i32 @work(i32 %k) noduplicate
  br label %done
done:
  ret i32 %r
}

declare i32 @work(i32)

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 99, i32 1}
!2 = !{!"branch_weights", i32 50, i32 50}

; ---- expected ----
; 5:3: done[tracer]: gave this way its own copy of `%join`
; 44:3: missed[tracer]: `%join` is not copied: its call of `@work` is `noduplicate`
;
; define i32 @measured(i1 %c, i32 %x) !prof !0 {
; entry:
;   br i1 %c, label %usual, label %join, !prof !1
; usual:
;   br label %join.usual
;
; join.usual:
;   %r.usual = call i32 @work(i32 1)
;   br label %done
; join:
;   %k = phi i32 [ %x, %entry ]
;   %r = call i32 @work(i32 %k)
;   br label %done
; done:
;   %r.joined = phi i32 [ %r.usual, %join.usual ], [ %r, %join ]
;   ret i32 %r.joined
; }
