declare void @work(i32, i32, i32, i32)

define void @run(i1 %fast, i32 %x) {
entry:
  br i1 %fast, label %short, label %long
short:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 5, i32 %x, i32 %x, i32 %x)
  ret void
long:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -5, i32 %x, i32 %x, i32 %x)
  ret void
}

define weak void @replaceable(i1 %fast, i32 %x) {
entry:
  br i1 %fast, label %short, label %long
short:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 5, i32 %x, i32 %x, i32 %x)
  ret void
long:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 -5, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @f(i32 %x, i1 %c) {
  call void @run(i1 true, i32 %x)
  call void @run(i1 true, i32 %x)
  call void @run(i1 %c, i32 %x)
  call void @replaceable(i1 true, i32 %x)
  ret void
}

; ---- expected ----
; 24:18: missed[ipa-cp-clone]: `@replaceable` is not copied for its constants: the linker may choose another body
; 46:3: done[ipa-cp-clone]: this now calls `@run.constprop`, a copy for its constant arguments
; 47:3: done[ipa-cp-clone]: this now calls `@run.constprop`, a copy for its constant arguments
;
; define void @f(i32 %x, i1 %c) {
;   call void @run.constprop(i1 true, i32 %x)
;   call void @run.constprop(i1 true, i32 %x)
;   call void @run(i1 %c, i32 %x)
;   call void @replaceable(i1 true, i32 %x)
;   ret void
; }
;
; define internal void @run.constprop(i1 %fast, i32 %x) unnamed_addr {
; entry:
;   br label %run.entry
;
; run.entry:
;   br i1 true, label %run.short, label %run.long
;
; run.short:
;   call void @work(i32 0, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 1, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 2, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 3, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 4, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 5, i32 %x, i32 %x, i32 %x)
;   br label %run.exit
;
; run.long:
;   call void @work(i32 0, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 -1, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 -2, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 -3, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 -4, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 -5, i32 %x, i32 %x, i32 %x)
;   br label %run.exit
;
; run.exit:
;   ret void
; }
