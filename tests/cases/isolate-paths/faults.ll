declare void @check(ptr)

define i32 @divides(i1 %c, i32 %x) {
entry:
  br i1 %c, label %found, label %join
found:
  br label %join
join:
  %v = phi i32 [ %x, %found ], [ 0, %entry ]
  %r = udiv i32 9, %v
  ret i32 %r
}

define i32 @checked(i1 %c, ptr %x) {
entry:
  br i1 %c, label %found, label %join
found:
  br label %join
join:
  %v = phi ptr [ %x, %found ], [ null, %entry ]
  call void @check(ptr %v)
  %r = load i32, ptr %v
  ret i32 %r
}

define i32 @null_is_valid(i1 %c, ptr %x) null_pointer_is_valid {
entry:
  br i1 %c, label %found, label %join
found:
  br label %join
join:
  %v = phi ptr [ %x, %found ], [ null, %entry ]
  %r = load i32, ptr %v
  ret i32 %r
}

define i32 @sanitized(i1 %c, ptr %x) sanitize_address {
entry:
  br i1 %c, label %found, label %join
found:
  br label %join
join:
  %v = phi ptr [ %x, %found ], [ null, %entry ]
  %r = load i32, ptr %v
  ret i32 %r
}

define i32 @watched(i1 %c, ptr %x) {
entry:
  br i1 %c, label %found, label %join
found:
  br label %join
join:
  %v = phi ptr [ %x, %found ], [ null, %entry ]
  %r = load volatile i32, ptr %v
  ret i32 %r
}

; ---- expected ----
; 5:3: done[isolate-paths]: led this edge to a trap: it brings a null pointer or a zero divisor
; 44:3: missed[isolate-paths]: a path makes this undefined, but a sanitizer or a handler may be waiting for that
;
; define i32 @divides(i1 %c, i32 %x) {
; entry:
;   br i1 %c, label %found, label %join.trap
; found:
;   br label %join
; join:
;   %v = phi i32 [ %x, %found ]
;   %r = udiv i32 9, %v
;   ret i32 %r
;
; join.trap:
;   call void @llvm.trap()
;   unreachable
; }
; declare void @llvm.trap()
