; Without a data layout, no size in bytes may be written into the file.
define void @f(ptr noundef %begin, ptr noundef %middle, ptr noundef %end) {
entry:
  br label %head
head:
  %p = phi ptr [ %begin, %entry ], [ %p.next, %latch ]
  %more = icmp ne ptr %p, %end
  br i1 %more, label %body, label %done
body:
  %item = load i32, ptr %p
  %early = icmp ult ptr %p, %middle
  br i1 %early, label %low, label %high
low:
  call void @show(i8 76, i32 %item)
  br label %latch
high:
  call void @show(i8 72, i32 %item)
  br label %latch
latch:
  %p.next = getelementptr inbounds i32, ptr %p, i64 1
  br label %head
done:
  ret void
}

declare void @show(i8, i32)

; ---- expected ----
; 11:3: missed[lsplit]: loop not split: the step of `%p` in bytes depends on the target: add a `target datalayout` line
; unchanged
