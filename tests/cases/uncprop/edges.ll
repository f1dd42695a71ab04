@g = global i8 0
declare void @work()

define ptr @null(ptr %x, ptr %y) {
entry:
  %test = icmp eq ptr %x, null
  br i1 %test, label %join, label %arm
arm:
  call void @work()
  br label %join
join:
  %r = phi ptr [ null, %entry ], [ %x, %arm ]
  ret ptr %r
}

define i32 @other_edge(i32 %x, i32 %y) {
entry:
  %test = icmp ne i32 %x, 0
  br i1 %test, label %join, label %arm
arm:
  call void @work()
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %x, %arm ]
  ret i32 %r
}

define i32 @no_gain(i32 %x, i32 %y) {
entry:
  %test = icmp eq i32 %x, 0
  br i1 %test, label %join, label %arm
arm:
  call void @work()
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %y, %arm ]
  ret i32 %r
}

; An equal pointer may reach another object.
define ptr @address(ptr %x, ptr %y) {
entry:
  %test = icmp eq ptr %x, @g
  br i1 %test, label %join, label %arm
arm:
  call void @work()
  br label %join
join:
  %r = phi ptr [ @g, %entry ], [ %x, %arm ]
  ret ptr %r
}

; ---- expected ----
; 12:3: done[uncprop]: this takes `%x` where that is `null`
;
; define ptr @null(ptr %x, ptr %y) {
; entry:
;   %test = icmp eq ptr %x, null
;   br i1 %test, label %join, label %arm
; arm:
;   call void @work()
;   br label %join
; join:
;   ret ptr %x
; }
