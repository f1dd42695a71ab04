; A `swifterror` slot may not go through a phi, so the block that makes it is not copied.
; ARGS: -O2
declare swiftcc void @try(ptr swifterror)

define swiftcc ptr @attempts(i32 %limit) {
entry:
  br label %test
test:
  %tried = phi i32 [ 0, %entry ], [ %more, %body ]
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  %again = icmp ult i32 %tried, %limit
  br i1 %again, label %body, label %done
body:
  call swiftcc void @try(ptr swifterror %error)
  %more = add i32 %tried, 1
  br label %test
done:
  %last = load ptr, ptr %error
  ret ptr %last
}

; ---- expected ----
; 10:3: missed[ssa]: `%error` stays in memory: the calling convention needs it
; 19:3: done[fre]: replaced this load by `null`, which was stored there
; 8:1: missed[cunroll]: loop not unrolled: its count is not constant
; 16:3: done[vrp]: made this `add nuw`, which the ranges of its operands allow
; 8:1: missed[ch]: header not copied: it has `alloca`, which cannot be copied
; 8:1: missed[lsplit]: loop not split: no branch that stays in the loop tests an `icmp`
; 8:1: missed[cunroll]: loop not unrolled: its count is not constant
; 10:3: missed[vect]: loop not vectorized: there is no vector form of this `alloca`
; 8:1: missed[unroll]: loop not unrolled: it has `alloca`, which cannot be copied
; 6:1: done[layout]: gave 2 of 4 blocks a new place
;
; define swiftcc ptr @attempts(i32 %limit) {
; entry:
;   br label %test
; body:
;   call swiftcc void @try(ptr swifterror %error)
;   %more = add nuw i32 %tried, 1
;   br label %test
; test:
;   %tried = phi i32 [ 0, %entry ], [ %more, %body ]
;   %error = alloca swifterror ptr
;   store ptr null, ptr %error
;   %again = icmp ult i32 %tried, %limit
;   br i1 %again, label %body, label %done
; done:
;   ret ptr null
; }
