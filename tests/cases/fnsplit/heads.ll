@calls = global i32 0
declare void @work(i32, i32, i32, i32)

define void @split(i32 %x) {
entry:
  %idle = icmp eq i32 %x, 0
  br i1 %idle, label %done, label %busy
busy:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 5, i32 %x, i32 %x, i32 %x)
  call void @work(i32 6, i32 %x, i32 %x, i32 %x)
  call void @work(i32 7, i32 %x, i32 %x, i32 %x)
  call void @work(i32 8, i32 %x, i32 %x, i32 %x)
  br label %done
done:
  ret void
}

define void @counts(i32 %x) {
entry:
  store i32 1, ptr @calls
  %idle = icmp eq i32 %x, 0
  br i1 %idle, label %done, label %busy
busy:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 5, i32 %x, i32 %x, i32 %x)
  call void @work(i32 6, i32 %x, i32 %x, i32 %x)
  call void @work(i32 7, i32 %x, i32 %x, i32 %x)
  call void @work(i32 8, i32 %x, i32 %x, i32 %x)
  br label %done
done:
  ret void
}

define void @seldom_idle(i32 %x) {
entry:
  %idle = icmp slt i32 %x, 0
  br i1 %idle, label %done, label %busy, !prof !{!"branch_weights", i32 1, i32 9}
busy:
  call void @work(i32 0, i32 %x, i32 %x, i32 %x)
  call void @work(i32 1, i32 %x, i32 %x, i32 %x)
  call void @work(i32 2, i32 %x, i32 %x, i32 %x)
  call void @work(i32 3, i32 %x, i32 %x, i32 %x)
  call void @work(i32 4, i32 %x, i32 %x, i32 %x)
  call void @work(i32 5, i32 %x, i32 %x, i32 %x)
  call void @work(i32 6, i32 %x, i32 %x, i32 %x)
  call void @work(i32 7, i32 %x, i32 %x, i32 %x)
  call void @work(i32 8, i32 %x, i32 %x, i32 %x)
  br label %done
done:
  ret void
}

define void @f(i32 %x) {
  call void @split(i32 %x)
  call void @split(i32 %x)
  call void @counts(i32 %x)
  call void @counts(i32 %x)
  call void @seldom_idle(i32 %x)
  call void @seldom_idle(i32 %x)
  ret void
}

; ---- expected ----
; 43:13: missed[fnsplit]: `@seldom_idle` is not split: its early return is the rarer way
; 7:3: done[fnsplit]: moved what follows this test into `@split.part`
; 8:1: done[fnsplit]: removed `%busy`, which nothing reaches
;
; define void @split(i32 %x) {
; entry:
;   %idle = icmp eq i32 %x, 0
;   br i1 %idle, label %done, label %entry.rest
;
; entry.rest:
;   call void @split.part(i32 %x) noinline
;   ret void
; done:
;   ret void
; }
;
; define internal void @split.part(i32 %x) unnamed_addr {
; entry:
;   br label %split.entry
;
; split.entry:
;   %idle = icmp eq i32 %x, 0
;   br label %split.busy
;
; split.busy:
;   call void @work(i32 0, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 1, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 2, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 3, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 4, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 5, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 6, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 7, i32 %x, i32 %x, i32 %x)
;   call void @work(i32 8, i32 %x, i32 %x, i32 %x)
;   br label %split.done
;
; split.done:
;   br label %split.exit
;
; split.exit:
;   ret void
; }
