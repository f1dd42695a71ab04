; A call of a "dontcall-error" function would stop the build, and `nomerge` calls must stay two.
; Only `@plain.twin` may become a call.

declare void @work(i32)

define void @banned() "dontcall-error" {
  call void @work(i32 1)
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define void @banned.twin() "dontcall-error" {
  call void @work(i32 1)
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define void @distinct() {
  call void @work(i32 2) nomerge
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define void @distinct.twin() {
  call void @work(i32 2) nomerge
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define void @plain() "frame-pointer"="all" "no-nans-fp-math"="true" {
  call void @work(i32 3)
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

define void @plain.twin() "frame-pointer"="all" "no-nans-fp-math"="true" {
  call void @work(i32 3)
  call void @work(i32 8)
  call void @work(i32 9)
  ret void
}

; ---- expected ----
; 41:13: done[icf]: `@plain.twin` has the code of `@plain`, so it now calls that
;
; define void @plain.twin() "frame-pointer"="all" "no-nans-fp-math"="true" {
; entry:
;   call void @plain()
;   ret void
; }
