; A gap takes the default's value. Equal steps need no table.
define i32 @choose(i8 %n) {
entry:
  switch i8 %n, label %join [ i8 -1, label %a
                              i8 0, label %b
                              i8 2, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %odd = phi i32 [ 7, %a ], [ 4, %b ], [ 9, %c ], [ 1, %entry ]
  ret i32 %odd
}

define i32 @steps(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 3, label %a
                                i32 4, label %b
                                i32 5, label %join ]
a:
  br label %join
b:
  br label %join
other:
  ret i32 %n
join:
  %tens = phi i32 [ 10, %a ], [ 20, %b ], [ 30, %entry ]
  ret i32 %tens
}

define i32 @main() {
entry:
  br label %loop
loop:
  %n = phi i32 [ -3, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %byte = trunc i32 %n to i8
  %chosen = call i32 @choose(i8 %byte)
  %stepped = call i32 @steps(i32 %n)
  %both = add i32 %chosen, %stepped
  %shifted = mul i32 %sum, 3
  %total = add i32 %shifted, %both
  %next = add i32 %n, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

; ---- expected ----
; 4:3: done[switchconv]: replaced this `switch` with a table of 4 rows
; 20:3: done[switchconv]: replaced this `switch` with a table of 3 rows
;
; define i32 @choose(i8 %n) {
; entry:
;   %switch.row = sub i8 %n, -1
;   %switch.inside = icmp ult i8 %switch.row, 4
;   br i1 %switch.inside, label %switch.lookup, label %join
;
; switch.lookup:
;   %switch.row.cast = zext i8 %switch.row to i64
;   %switch.cell = getelementptr i32, ptr @switch.table.1.choose, i64 %switch.row.cast
;   %odd.chosen = load i32, ptr %switch.cell
;   br label %join
; join:
;   %odd = phi i32 [ 1, %entry ], [ %odd.chosen, %switch.lookup ]
;   ret i32 %odd
; }
;
; define i32 @steps(i32 %n) {
; entry:
;   %switch.row = sub i32 %n, 3
;   %switch.inside = icmp ult i32 %switch.row, 3
;   br i1 %switch.inside, label %switch.lookup, label %other
;
; switch.lookup:
;   %switch.offset = mul i32 %switch.row, 10
;   %tens.chosen = add i32 %switch.offset, 10
;   br label %join
; other:
;   ret i32 %n
; join:
;   %tens = phi i32 [ %tens.chosen, %switch.lookup ]
;   ret i32 %tens
; }
; @switch.table.1.choose = private unnamed_addr constant [4 x i32] [i32 7, i32 4, i32 1, i32 9]
