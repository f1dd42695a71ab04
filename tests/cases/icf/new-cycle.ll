; `@outer` reaches its twin through `@middle`, so merging them puts both on a cycle. `@leaf` is on none.

define internal void @leaf() norecurse {
  ret void
}

define void @outer(i1 %deeper) norecurse {
  br i1 %deeper, label %down, label %done
down:
  call void @middle()
  br label %done
done:
  ret void
}

define internal void @middle() norecurse {
  call void @leaf()
  call void @inner(i1 false)
  ret void
}

define internal void @inner(i1 %deeper) norecurse {
  br i1 %deeper, label %down, label %done
down:
  call void @middle()
  br label %done
done:
  ret void
}

; The callback may call the other twin.
define void @first(ptr %callback) norecurse {
  call void %callback(i32 1)
  call void %callback(i32 2)
  call void %callback(i32 3)
  ret void
}

define void @second(ptr %callback) norecurse {
  call void %callback(i32 1)
  call void %callback(i32 2)
  call void %callback(i32 3)
  ret void
}

; ---- expected ----
; 22:22: done[icf]: `@inner` has the code of `@outer`, so it is removed
; 39:13: done[icf]: `@second` has the code of `@first`, so it now calls that
;
; define void @outer(i1 %deeper) {
;   br i1 %deeper, label %down, label %done
; down:
;   call void @middle()
;   br label %done
; done:
;   ret void
; }
;
; define internal void @middle() {
;   call void @leaf()
;   call void @outer(i1 false)
;   ret void
; }
;
; define void @first(ptr %callback) {
;   call void %callback(i32 1)
;   call void %callback(i32 2)
;   call void %callback(i32 3)
;   ret void
; }
;
; define void @second(ptr %callback) {
; entry:
;   call void @first(ptr %callback)
;   ret void
; }
