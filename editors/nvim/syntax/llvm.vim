" LLVM IR. Any lower-case word that is not listed is a flag, an attribute or a linkage.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,-,$,.
syntax sync minlines=50

syntax keyword llvmInstruction ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret
syntax keyword llvmInstruction unreachable fneg add fadd sub fsub mul fmul udiv sdiv
syntax keyword llvmInstruction fdiv urem srem frem shl lshr ashr and or xor
syntax keyword llvmInstruction extractelement insertelement shufflevector extractvalue insertvalue alloca load store fence cmpxchg
syntax keyword llvmInstruction atomicrmw getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp
syntax keyword llvmInstruction sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp phi select
syntax keyword llvmInstruction freeze call va_arg landingpad catchpad cleanuppad
syntax keyword llvmKeyword define declare global constant alias ifunc type attributes target triple
syntax keyword llvmKeyword datalayout source_filename module asm comdat distinct uselistorder uselistorder_bb
syntax keyword llvmType void half bfloat float double fp128 x86_fp80 ppc_fp128 x86_amx x86_mmx
syntax keyword llvmType ptr label token metadata opaque
syntax keyword llvmConstant true false null none undef poison zeroinitializer

" Of two matches that start at one place, the later wins.
syntax match llvmModifier /\<[a-z_]\w*\>/
syntax match llvmType /\<[ib]\d\+\>/
syntax match llvmConstant /\<\%(DW_\|DIFlag\|DISPFlag\)\w\+/
syntax match llvmNumber /\<-\=\%([usf]\=0x[[:alnum:].+-]\+\|\d\+\%(\.\d*\)\=\%([eE][-+]\=\d\+\)\=\)\>/
syntax region llvmString start=/\%(\<c\)\="/ end=/"/ contains=llvmEscape
syntax match llvmEscape /\\\%(\x\x\|\\\)/ contained
syntax match llvmField /\<\h\w*:/
syntax match llvmLabel /^\%([-[:alnum:]_$.]\+\|"[^"]*"\):/
syntax match llvmLocal /%\%([-[:alnum:]_$.]\+\|"[^"]*"\)/
syntax match llvmGlobal /[@$]\%([-[:alnum:]_$.]\+\|"[^"]*"\)/
syntax match llvmMetadata /[!#][-[:alnum:]_$.]\+/
syntax match llvmComment /;.*/ contains=@Spell
syntax region llvmComment start=+/\*+ end=+\*/+ contains=@Spell

" Lit tests. Any word in capitals may be a check prefix.
syntax match llvmCheck /;\+\s*\%(\%(NOTE\|TODO\|FIXME\|XXX\|BUG\|COM\):\)\@!\u[-A-Z0-9_]\+\%({LITERAL}\)\=:.*/
      \ contains=llvmDirective,llvmCheckRegex,llvmCheckVariable
syntax match llvmRun /;\+\s*\%(RUN\|REQUIRES\|UNSUPPORTED\|XFAIL\|DEFINE\|REDEFINE\):.*/
      \ contains=llvmDirective,llvmSubstitution
syntax match llvmDirective /\%(^\s*;\+\s*\)\@20<=\u[-A-Z0-9_]\+\%({LITERAL}\)\=:/ contained
syntax match llvmSubstitution /%\%({[^}]*}\|\w\+\)/ contained
syntax match llvmCheckRegex /{{.\{-}}}\+/ contained
syntax match llvmCheckVariable /\[\[\[\@![^]:]*\%(\]\]\|:.\{-}\]\]\]\@!\)/ contained contains=llvmCheckPattern
syntax match llvmCheckPattern /:\@1<=.\{-}\ze\]\]\]\@!/ contained

" Pass logs.
syntax match llvmHeading /^\%([;#] \)\=\*\*\* IR .* \*\*\*.*/

highlight default link llvmInstruction Statement
highlight default link llvmKeyword Keyword
highlight default link llvmType Type
highlight default link llvmConstant Constant
highlight default link llvmModifier StorageClass
highlight default link llvmNumber Number
highlight default link llvmString String
highlight default link llvmEscape SpecialChar
highlight default link llvmField Identifier
highlight default link llvmLabel Label
highlight default link llvmLocal Identifier
highlight default link llvmGlobal Function
highlight default link llvmMetadata PreProc
highlight default link llvmComment Comment
highlight default link llvmDirective Keyword
highlight default link llvmCheck Comment
highlight default link llvmRun Comment
highlight default link llvmSubstitution Identifier
highlight default link llvmCheckRegex String
highlight default link llvmCheckPattern String
highlight default link llvmCheckVariable Identifier
highlight default link llvmHeading Title

let b:current_syntax = 'llvm'
