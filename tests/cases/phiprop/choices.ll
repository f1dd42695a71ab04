define i32 @joined(i1 %c, i32 %x, i32 %y, ptr %p) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %at = phi ptr [ %a, %entry ], [ %b, %arm ]
  %r = load i32, ptr %at
  ret i32 %r
}

define i32 @written(i1 %c, i32 %x, i32 %y, ptr %p) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %at = phi ptr [ %a, %entry ], [ %b, %arm ]
  store i32 0, ptr %a
  %r = load i32, ptr %at
  ret i32 %r
}

define i32 @may_trap(i1 %c, i32 %x, i32 %y, ptr %p) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %at = select i1 %c, ptr %a, ptr %p
  %r = load i32, ptr %at
  ret i32 %r
}

define i32 @stored_through(i1 %c, i32 %x, i32 %y, ptr %p) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %at = select i1 %c, ptr %a, ptr %b
  store i32 0, ptr %at
  %r = load i32, ptr %at
  ret i32 %r
}

; ---- expected ----
; 12:3: done[phiprop]: made this a choice between loads of what `%at` chooses
; 26:3: missed[phiprop]: this stays a choice of addresses: memory may change before the load
; 26:3: missed[phiprop]: this stays a choice of addresses: memory may change before the load
; 38:3: missed[phiprop]: this stays a choice of addresses: a load of one of them may trap
; 49:3: missed[phiprop]: this stays a choice of addresses: it is not only loaded from
; 49:3: missed[phiprop]: this stays a choice of addresses: it is not only loaded from
;
; define i32 @joined(i1 %c, i32 %x, i32 %y, ptr %p) {
; entry:
;   %a = alloca i32
;   %b = alloca i32
;   store i32 %x, ptr %a
;   store i32 %y, ptr %b
;   %a.value = load i32, ptr %a
;   br i1 %c, label %arm, label %join
; arm:
;   %b.value = load i32, ptr %b
;   br label %join
; join:
;   %r = phi i32 [ %a.value, %entry ], [ %b.value, %arm ]
;   ret i32 %r
; }
