; Counting set bits, significant bits and characters takes no loop. `strlen` is not called without the library.
; ARGS: --passes scev-cprop,ivcanon

define i64 @ones(i8 %start) {
entry:
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %count.next, %loop ]
  %x = phi i8 [ %start, %entry ], [ %x.next, %loop ]
  %count.next = add i64 %count, 1
  %less = add i8 %x, -1
  %x.next = and i8 %x, %less
  %more = icmp ne i8 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %count
}

define i64 @width(i8 %start) {
entry:
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %count.next, %loop ]
  %x = phi i8 [ %start, %entry ], [ %x.next, %loop ]
  %count.next = add i64 %count, 1
  %x.next = lshr i8 %x, 1
  %more = icmp ne i8 %x.next, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %count.next
}

define i64 @length(ptr %s) {
entry:
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %count.next, %loop ]
  %count.next = add i64 %count, 1
  %c.at = getelementptr inbounds i8, ptr %s, i64 %count
  %c = load i8, ptr %c.at
  %more = icmp ne i8 %c, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %count
}

define i64 @freestanding(ptr %s) "no-builtins" {
entry:
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %count.next, %loop ]
  %count.next = add i64 %count, 1
  %c.at = getelementptr inbounds i8, ptr %s, i64 %count
  %c = load i8, ptr %c.at
  %more = icmp ne i8 %c, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %count
}

; ---- expected ----
; 8:3: done[scev-cprop]: computed the value that this has after the loop
; 7:1: done[ivcanon]: removed this loop, which does nothing
; 7:1: done[ivcanon]: removed `%loop`, which nothing reaches
; 25:3: done[scev-cprop]: computed the value that this has after the loop
; 22:1: done[ivcanon]: removed this loop, which does nothing
; 22:1: done[ivcanon]: removed `%loop`, which nothing reaches
; 37:3: done[scev-cprop]: computed the value that this has after the loop
; 36:1: done[ivcanon]: removed this loop, which does nothing
; 36:1: done[ivcanon]: removed `%loop`, which nothing reaches
; 55:3: missed[scev-cprop]: final values not computed: its iterations cannot be counted, since `%c` is not a counter with a constant step
;
; define i64 @ones(i8 %start) {
; entry:
;   %count = call i8 @llvm.ctpop.i8(i8 %start)
;   %count.wide = zext i8 %count to i64
;   br label %done
; done:
;   ret i64 %count.wide
; }
;
; define i64 @width(i8 %start) {
; entry:
;   %count = lshr i8 %start, 1
;   %count.1 = call i8 @llvm.ctlz.i8(i8 %count, i1 false)
;   %count.2 = sub i8 8, %count.1
;   %count.wide = zext i8 %count.2 to i64
;   %count.next.final = add i64 1, %count.wide
;   br label %done
; done:
;   ret i64 %count.next.final
; }
;
; define i64 @length(ptr %s) {
; entry:
;   %count = call i64 @strlen(ptr %s)
;   br label %done
; done:
;   ret i64 %count
; }
; declare i8 @llvm.ctpop.i8(i8)
; declare i8 @llvm.ctlz.i8(i8, i1)
; declare i64 @strlen(ptr)
