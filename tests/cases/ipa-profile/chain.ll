declare void @work()

define internal void @helper() {
  call void @work()
  ret void
}

define internal void @shared() {
  call void @work()
  ret void
}

define internal void @complain() {
  call void @helper()
  call void @shared()
  ret void
}

define void @f(i1 %c) {
entry:
  br i1 %c, label %fail, label %done
fail:
  call void @complain()
  unreachable
done:
  ret void
}

define void @usual() {
  call void @shared()
  ret void
}

define void @never() !prof !0 {
  ret void
}

define void @seldom() !prof !1 {
  ret void
}

define void @often() !prof !2 {
  ret void
}

!0 = !{!"function_entry_count", i64 0}
!1 = !{!"function_entry_count", i64 3}
!2 = !{!"function_entry_count", i64 5000}

; ---- expected ----
; 14:3: done[ipa-profile]: marked this function `cold`: only cold code calls it
; 4:3: done[ipa-profile]: marked this function `cold`: only cold code calls it
; 35:3: done[ipa-profile]: marked this function `cold`: the measured run never called it
; 43:3: done[ipa-profile]: marked this function `hot`: the measured run called it often
;
; define internal void @helper() cold {
;   call void @work()
;   ret void
; }
;
; define internal void @complain() cold {
;   call void @helper()
;   call void @shared()
;   ret void
; }
;
; define void @never() cold !prof !0 {
;   ret void
; }
;
; define void @often() hot !prof !2 {
;   ret void
; }
