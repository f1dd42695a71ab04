-- Views show one function, one version and one back end, and nothing stale without a mark.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

---@param editor test.Editor
local function use_faulty_llvm(editor)
  editor:configure({ llvm = { directory = editor.folder .. '/faulty' } })
end

function tests.a_pass_does_what_its_row_says(editor)
  editor:open('border.ll', 3)
  editor:will_pick('lsplit')
  editor:type(':Irlsp pass<CR>')
  editor:is_told('applied lsplit to @border')
  editor:sees('branch_weights')
end

function tests.a_crash_of_opt_is_named_and_a_stalled_pass_holds_up_no_other(editor)
  editor:open('scale.ll', 3)
  use_faulty_llvm(editor)
  editor:type(':Irlsp pass llvm:gvn<CR>')
  editor:is_told('gvn')
  editor:type(':Irlsp pass llvm:licm<CR>')
  editor:type(':Irlsp pass llvm:sroa,dce<CR>')
  editor:is_told('applied llvm:sroa,dce to @scale, by opt 22')
  editor:loses('%unused')
end

function tests.a_stalled_llc_clears_the_preview(editor)
  editor:open('scale.ll', 3)
  use_faulty_llvm(editor)
  editor:type(':Irlsp hints<CR>:Irlsp backend llc<CR>:Irlsp preview<CR>')
  editor:sees('by llc 22')
  editor:type('20G')
  editor:sees('Working…')
  editor:loses('scale:')
  editor:type('3G')
  editor:sees('by llc 22')
end

function tests.the_hints_follow_the_back_end(editor)
  editor:write('same.ll', 'define void @f() {\nentry:\n  br label %next\nnext:\n  ret void\n}')
  editor:open('same.ll', 1)
  editor:sees('next: #2')
  editor:type(':Irlsp backend llc<CR>')
  editor:loses('next: #2')
  editor:type(':Irlsp backend builtin<CR>')
  editor:sees('next: #2')
end

function tests.a_file_that_names_no_target_is_shown_for_another(editor)
  editor:open('scale.ll', 3)
  editor:type(':Irlsp preview<CR>:Irlsp target<CR>')
  editor:sees('AArch64 Linux')
  editor:type('<C-w>l/#1234<CR>')
  editor:until_true("vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('.'), 1), 'name') == 'irlspAsmNumber'")
  editor:type('K')
  editor:sees('add: Adds.')
  editor:type('<C-w>h:Irlsp target arm64-apple-macos<CR>')
  editor:sees('_scale:')
  editor:type(':Irlsp target<CR>')
  editor:sees('$1234,')
end

function tests.a_broken_function_shows_its_error_alone(editor)
  editor:open('scale.ll', 20)
  editor:type('A oops<Esc>3G:Irlsp preview<CR>')
  editor:sees('$1234,')
  editor:type('20G')
  editor:loses('$1234,')
  editor:sees('error')
end

function tests.the_pipeline_says_when_it_is_out_of_date(editor)
  editor:open('scale.ll', 14)
  editor:type(':Irlsp pipeline<CR>')
  editor:sees('=== ssa')
  editor:type('<C-w>hA5<Esc>')
  editor:sees('Out of date')
end

function tests.hints_follow_irlsp_toml_and_can_still_be_toggled(editor)
  editor:write('irlsp.toml', 'hints.predecessors = true')
  editor:open('scale.ll', 1)
  editor:sees('← %hop')
  editor:type(':split irlsp.toml<CR>$ciwfalse<Esc>:wq<CR>')
  editor:loses('← %hop')
  editor:type(':split irlsp.toml<CR>$ciwtrue<Esc>:wq<CR>')
  editor:sees('← %hop')
  editor:type(':Irlsp hints predecessors<CR>')
  editor:loses('← %hop')
end

return tests
