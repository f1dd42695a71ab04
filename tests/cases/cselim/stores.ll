define void @overwritten(i1 %c, ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %first, label %join
first:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

define void @same_field(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %first, label %second
first:
  %a = getelementptr inbounds i8, ptr %p, i64 4
  store i32 1, ptr %a
  br label %join
second:
  %b = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %b
  br label %join
join:
  ret void
}

define void @read_first(i1 %c, ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %first, label %join
first:
  %old = load i32, ptr %q
  store i32 %old, ptr %p
  br label %join
join:
  ret void
}

define void @one_way(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %first, label %join
first:
  store i32 1, ptr %p
  br label %join
join:
  ret void
}

define void @watched(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %first, label %second
first:
  store volatile i32 1, ptr %p
  br label %join
second:
  store volatile i32 2, ptr %p
  br label %join
join:
  ret void
}

; ---- expected ----
; 3:3: done[cselim]: made this and the other way's store one, in `%join`
; 17:3: done[cselim]: made this and the other way's store one, in `%join`
; 33:3: missed[cselim]: this store stays: on some path the other one is needed where it is
;
; define void @overwritten(i1 %c, ptr %p, ptr %q) {
; entry:
;   br i1 %c, label %first, label %join
; first:
;   br label %join
; join:
;   %p.stored = phi i32 [ 1, %entry ], [ 2, %first ]
;   store i32 %p.stored, ptr %p
;   ret void
; }
;
; define void @same_field(i1 %c, ptr %p, ptr %q) {
; entry:
;   br i1 %c, label %first, label %second
; first:
;   br label %join
; second:
;   br label %join
; join:
;   %a.stored = phi i32 [ 1, %first ], [ 2, %second ]
;   %a = getelementptr i8, ptr %p, i64 4
;   store i32 %a.stored, ptr %a
;   ret void
; }
