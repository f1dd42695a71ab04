; `dereferenceable` holds on entry. After a call that may free, or under a sanitizer, a load stays behind its test.
declare void @release(ptr)
declare void @look(ptr) nofree nosync

define void @freed(ptr dereferenceable(1) %p, i1 %wanted) {
entry:
  call void @release(ptr %p)
  br label %loop
loop:
  br i1 %wanted, label %read, label %loop
read:
  %more = load i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @alive(ptr dereferenceable(1) %p, i1 %wanted) {
entry:
  call void @look(ptr %p)
  br label %loop
loop:
  br i1 %wanted, label %read, label %loop
read:
  %more = load i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @watched(ptr dereferenceable(1) %p, i1 %wanted) sanitize_thread {
entry:
  br label %loop
loop:
  br i1 %wanted, label %read, label %loop
read:
  %more = load i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 12:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
; 25:3: done[lim]: moved this before the loop at `%loop`
; 37:3: missed[lim]: this stays in the loop: it may trap, and the loop might not have run it
;
; define void @alive(ptr dereferenceable(1) %p, i1 %wanted) {
; entry:
;   call void @look(ptr %p)
;   %more = load i1, ptr %p
;   br label %loop
; loop:
;   br i1 %wanted, label %read, label %loop
; read:
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
