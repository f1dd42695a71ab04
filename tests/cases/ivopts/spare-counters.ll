; A counter that only makes the test goes, unless the one that stays could wrap first.

define void @goes(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %a, %entry ], [ %p.next, %loop ]
  store i32 0, ptr %p
  %p.next = getelementptr inbounds i32, ptr %p, i64 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @stays(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 3, %entry ], [ %j.next, %loop ]
  store volatile i8 %j, ptr %a
  %j.next = add i8 %j, 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @twin(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 3, %entry ], [ %j.next, %loop ]
  store volatile i32 %j, ptr %a
  %j.next = add i32 %j, 1
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ---- expected ----
; 7:3: done[ivopts]: removed this counter: `%p` does its work
; 38:3: done[ivopts]: removed this counter: `%i` does its work
;
; define void @goes(ptr %a, i32 %n) {
; entry:
;   %a.frozen = freeze ptr %a
;   %count = add i32 %n, -1
;   %count.any = icmp ult i32 1, %n
;   %count.1 = select i1 %count.any, i32 %count, i32 0
;   %count.wide = zext i32 %count.1 to i64
;   %trips = add i64 %count.wide, 1
;   %p.end = mul i64 %trips, 4
;   %p.end.1 = getelementptr i8, ptr %a.frozen, i64 %p.end
;   br label %loop
; loop:
;   %p = phi ptr [ %a.frozen, %entry ], [ %p.next, %loop ]
;   store i32 0, ptr %p
;   %p.next = getelementptr i32, ptr %p, i64 1
;   %more = icmp ne ptr %p.next, %p.end.1
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
;
; define void @twin(ptr %a, i32 %n) {
; entry:
;   br label %loop
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %j = add i32 %i, 3
;   store volatile i32 %j, ptr %a
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, %n
;   br i1 %more, label %loop, label %done
; done:
;   ret void
; }
