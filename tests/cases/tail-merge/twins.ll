declare i32 @work(i32)

define i32 @flags(i1 %c, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  %one = add nsw i32 %x, 1
  br label %join
second:
  %two = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %one, %first ], [ %two, %second ]
  ret i32 %r
}

define i32 @other_entry(i1 %c, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  %one = call i32 @work(i32 %x)
  br label %join
second:
  %two = call i32 @work(i32 %x)
  br label %join
join:
  %r = phi i32 [ %one, %first ], [ 0, %second ]
  ret i32 %r
}

define i32 @kept_apart(i1 %c, i32 %x) {
entry:
  br i1 %c, label %first, label %second
first:
  %one = call i32 @work(i32 %x) nomerge
  br label %join
second:
  %two = call i32 @work(i32 %x) nomerge
  br label %join
join:
  %r = phi i32 [ %one, %first ], [ %two, %second ]
  ret i32 %r
}

; ---- expected ----
; 9:1: done[tail-merge]: replaced `%second` by `%first`, which has the same code
; 37:1: missed[tail-merge]: this has the shape of `%first`, but an instruction depends on where it is
;
; define i32 @flags(i1 %c, i32 %x) {
; entry:
;   br i1 %c, label %first, label %first
; first:
;   %one = add i32 %x, 1
;   br label %join
; join:
;   %r = phi i32 [ %one, %first ]
;   ret i32 %r
; }
