; Two sums keep their order, each in its lane.

define double @f(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %even = phi double [ 0.0, %entry ], [ %even.next, %loop ]
  %odd = phi double [ 0.0, %entry ], [ %odd.next, %loop ]
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %j = add nuw i64 %i, 1
  %y.at = getelementptr inbounds double, ptr %b, i64 %j
  %y = load double, ptr %y.at
  %even.next = fadd double %even, %x
  %odd.next = fadd double %odd, %y
  %next = add nuw i64 %i, 2
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %both = fsub double %even.next, %odd.next
  ret double %both
}

; ---- expected ----
; 8:3: done[slp]: vectorized this and 1 like it, for SSE2
;
; define double @f(ptr %b, i64 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %even.vec = phi <2 x double> [ zeroinitializer, %entry ], [ %odd.next.vec, %loop ]
;   %x.at = getelementptr inbounds double, ptr %b, i64 %i
;   %y.vec = load <2 x double>, ptr %x.at, align 4
;   %odd.next.vec = fadd <2 x double> %even.vec, %y.vec
;   %next = add nuw i64 %i, 2
;   %more = icmp ult i64 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   %even.next.lane = extractelement <2 x double> %odd.next.vec, i64 0
;   %odd.next.lane = extractelement <2 x double> %odd.next.vec, i64 1
;   %both = fsub double %even.next.lane, %odd.next.lane
;   ret double %both
; }
