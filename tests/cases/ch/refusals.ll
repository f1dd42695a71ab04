; Each loop stays as it is, and the remark says why.
declare i1 @more()
declare i1 @vote() convergent

define void @small() minsize {
entry:
  br label %head
head:
  %more = call i1 @more()
  br i1 %more, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @convergent() {
entry:
  br label %head
head:
  %more = call i1 @vote()
  br i1 %more, label %body, label %done
body:
  br label %head
done:
  ret void
}

define void @rotated() {
entry:
  br label %head
head:
  %more = call i1 @more()
  br i1 %more, label %head, label %done
done:
  ret void
}

; ---- expected ----
; 8:1: missed[ch]: header not copied: the function is `minsize`
; 20:1: missed[ch]: header not copied: its call of `@vote` is `convergent`
; 32:1: missed[ch]: header not copied: the loop is already tested at the bottom
; unchanged
