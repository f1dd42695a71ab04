; In a pipeline the blocks of `crited` last until `sink` has run. It uses the one before `%join`, but not the back edge.
; ARGS: -O2 --disable early,interprocedural,summary,phiopt

declare i1 @more(ptr)

define i32 @edge(i32 %x, ptr %p, i1 %c) {
entry:
  %square = mul i32 %x, %x
  br i1 %c, label %join, label %arm
arm:
  store i32 0, ptr %p
  br label %join
join:
  %r = phi i32 [ %square, %entry ], [ 0, %arm ]
  ret i32 %r
}

define void @walk(ptr %start) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %at, i64 1
  %more = call i1 @more(ptr %at)
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 9:3: done[crited]: split the edge to `%join`
; 8:3: done[sink]: moved this into `%join.edge`, above all its uses
; 21:1: missed[cunroll]: loop not unrolled: its count is not constant
; 21:1: missed[ch]: header not copied: the loop is already tested at the bottom
; 25:3: done[crited]: split the edge to `%loop`
; 25:3: done[jump]: led the edge to `%loop.edge`, which only jumps, on to `%loop`
; 21:1: done[jump]: removed `%loop.edge`, which nothing reaches
; 21:1: missed[lsplit]: loop not split: no branch that stays in the loop tests an `icmp`
; 21:1: missed[cunroll]: loop not unrolled: its count is not constant
; 24:3: missed[vect]: loop not vectorized: it calls `@more`, which has no vector form
; 24:3: missed[unroll]: loop not unrolled: beside this call, one test costs nothing
;
; define i32 @edge(i32 %x, ptr %p, i1 %c) {
; entry:
;   br i1 %c, label %join.edge, label %arm
;
; join.edge:
;   %square = mul i32 %x, %x
;   br label %join
; arm:
;   store i32 0, ptr %p
;   br label %join
; join:
;   %r = phi i32 [ %square, %join.edge ], [ 0, %arm ]
;   ret i32 %r
; }
