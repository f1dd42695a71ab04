target triple = "x86_64-unknown-linux-gnu"

@base = constant [2 x ptr] [ptr @one, ptr @one]
@derived = constant [2 x ptr] [ptr @two, ptr @one]
declare i64 @wide()
declare i32 @one()
declare i32 @two()

define i32 @inherited(i1 %c) {
  %table = select i1 %c, ptr @base, ptr @derived
  %slot = getelementptr ptr, ptr %table, i64 1
  %method = load ptr, ptr %slot
  %r = call i32 %method()
  ret i32 %r
}

define i32 @listed(ptr %callee) {
  %r = call i32 %callee(), !callees !0
  ret i32 %r
}

define i32 @single(ptr %callee) {
  %r = musttail call i32 (ptr) %callee(ptr null), !callees !1
  ret i32 %r
}

define i32 @other_type(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @wide
  %r = call i32 %callee()
  ret i32 %r
}

!0 = !{ptr @one, ptr @two}
!1 = !{ptr @listed, ptr @single}

; ---- expected ----
; 13:3: done[devirt]: this always calls `@one`
; 18:3: done[devirt]: this calls `@one` or `@two`, now directly
; 23:3: missed[devirt]: this stays indirect: it would take 2 calls
; 29:3: missed[devirt]: this stays indirect: it has a bundle, or a target of another type
;
; define i32 @inherited(i1 %c) {
;   %r = call i32 @one()
;   ret i32 %r
; }
;
; define i32 @listed(ptr %callee) {
;   %r.icmp = icmp eq ptr %callee, @one
;   br i1 %r.icmp, label %bb.direct, label %bb.direct.1
;
; bb.direct:
;   %r.direct = call i32 @one()
;   br label %bb.called
;
; bb.direct.1:
;   %r.direct.1 = call i32 @two()
;   br label %bb.called
;
; bb.called:
;   %r = phi i32 [ %r.direct, %bb.direct ], [ %r.direct.1, %bb.direct.1 ]
;   ret i32 %r
; }
