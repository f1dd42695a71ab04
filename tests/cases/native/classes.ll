; Called by classes.c, and calls it back.

%floats = type <4 x float>

declare x86_fp80 @x87(i32, x86_fp80, double, x86_fp80)
declare { x86_fp80, x86_fp80 } @make_complex(x86_fp80, x86_fp80)
declare fp128 @quad(fp128, double, fp128)
declare %floats @vectors(%floats, %floats, %floats, %floats, %floats, %floats, %floats, %floats, double, %floats)
declare i128 @wide(i64, i64, i64, i64, i64, i128, i64)
declare i64 @take_aligned(i32, ptr byval([8 x i64]) align 64)

define x86_fp80 @relay_x87(i32 %a, x86_fp80 %b, double %c, x86_fp80 %d) {
  %twice = fadd x86_fp80 %d, %d
  %r = call x86_fp80 @x87(i32 %a, x86_fp80 %b, double %c, x86_fp80 %twice)
  ret x86_fp80 %r
}

define { x86_fp80, x86_fp80 } @relay_complex(x86_fp80 %a, x86_fp80 %b) {
  %product = fmul x86_fp80 %a, %b
  %negated = fneg x86_fp80 %b
  %r = call { x86_fp80, x86_fp80 } @make_complex(x86_fp80 %product, x86_fp80 %negated)
  ret { x86_fp80, x86_fp80 } %r
}

define fp128 @relay_quad(fp128 %a, double %b, fp128 %c) {
  %difference = fsub fp128 %a, %c
  %r = call fp128 @quad(fp128 %a, double %b, fp128 %difference)
  ret fp128 %r
}

define %floats @relay_vectors(%floats %a, %floats %b, %floats %c, %floats %d, %floats %e, %floats %f, %floats %g, %floats %h, double %i, %floats %j) {
  %r = call %floats @vectors(%floats %h, %floats %a, %floats %b, %floats %c, %floats %d, %floats %e, %floats %f, %floats %g, double %i, %floats %j)
  ret %floats %r
}

define i128 @relay_wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 %f, i64 %g) {
  %r = call i128 @wide(i64 %g, i64 %a, i64 %b, i64 %c, i64 %d, i128 %f, i64 %e)
  ret i128 %r
}

define i64 @relay_aligned(i32 %a, ptr byval([8 x i64]) align 64 %b) {
  %r = call i64 @take_aligned(i32 %a, ptr byval([8 x i64]) align 64 %b)
  ret i64 %r
}
