-- Fragments, pass logs, lit tests, excerpts and debug information.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

local ERRORS = '#vim.diagnostic.get(0, { severity = 1 })'

---@param editor test.Editor
---@param text string
local function is_on(editor, text)
  editor:until_true(('vim.fn.getline("."):find(%q, 1, true)'):format(text))
end

---@param editor test.Editor
---@param line integer
local function open_test(editor, line)
  editor:open('lit.ll', line)
  editor:until_true('vim.b.irlsp_kind == "test"')
  -- The server asks whether it may run the line, and its first answer is yes.
  editor:lua([[vim.lsp.handlers['window/showMessageRequest'] = function(_, question) return question.actions[1] end]])
end

function tests.a_pasted_function_is_a_fragment(editor)
  editor:lua(
    'vim.fn.setreg("a", vim.tbl_map(function(line) return "    " .. line end, vim.fn.readfile("fragment.ll")))'
  )
  editor:type('"aP')
  editor:until_true('vim.tbl_get(vim.diagnostic.get(0), 1, "code") == "fragment"')
  editor:until_true(ERRORS .. ' == 0')
  editor:sees('falls through')
  editor:configure({ fragments = 'never' })
  editor:until_true(ERRORS .. ' > 0')
  editor:type(':saveas kept.ll<CR>')
  editor:until_true('vim.fn.filereadable("kept.ll") == 1 and not vim.bo.modified')
end

function tests.a_log_is_known_by_its_heading(editor)
  for name, case in pairs({
    ['a.txt'] = { 'llvm', '*** IR Dump At Start ***' },
    ['b'] = { 'llvm', '; *** IR Dump Before SROAPass on f ***' },
    ['e.log'] = { 'llvm', ('a.c:1:1: warning: unused\n'):rep(50) .. '; *** IR Dump At Start ***' },
    ['c.txt'] = { 'text', 'Notes' },
    ['d.lua'] = { 'lua', 'return' },
  }) do
    editor:write(name, case[2])
    assert(editor:lua('vim.cmd.edit(...) return vim.bo.filetype', name) == case[1], name)
  end
  editor:open('passes.log', 1)
  editor:highlights('IR Dump', 'Heading')
end

function tests.a_log_is_stepped_through(editor)
  editor:open('passes.log', 1)
  editor:type(':Irlsp pipeline<CR>')
  editor:sees('3 of 7 passes changed something')
  editor:sees('-  %x.addr = alloca i32')
  editor:type('j')
  editor:sees('+  %add = shl nsw i32 %x, 1')
  editor:type('<CR>')
  is_on(editor, 'After InstCombinePass on twice')
  editor:type(':Irlsp next<CR>')
  editor:sees('# SROAPass on four')
  editor:type(':Irlsp previous<CR>')
  editor:sees('# InstCombinePass on twice')
  editor:until_true('vim.deep_equal(vim.fn.getcompletion("Irlsp pipeline f", "cmdline"), { "four" })')
  editor:type(':Irlsp pipeline four<CR>')
  editor:sees('1 of 7 passes changed @four')
  editor:will_pick('twice')
  editor:type('f')
  editor:sees('2 of 7 passes changed @twice')
  editor:type('q')
  editor:until_true('vim.fn.winnr("$") == 1')
end

function tests.a_line_of_a_log_is_traced(editor)
  editor:open('passes.log', 1)
  editor:type('/add = add<CR>n:Irlsp removed<CR>')
  editor:is_told('InstCombinePass')
  is_on(editor, 'After InstCombinePass on twice')
end

function tests.check_lines_are_highlighted(editor)
  open_test(editor, 1)
  for text, group in pairs({
    ['RUN:'] = 'Directive',
    ['%s'] = 'Substitution',
    ['FOLD-NEXT'] = 'Directive',
    ['{{'] = 'CheckRegex',
    ['[[SUM:'] = 'CheckVariable',
    ['%.*]]'] = 'CheckPattern',
    ['[[SUM]]'] = 'CheckVariable',
    ['= shl'] = 'Check',
  }) do
    editor:highlights(text, group)
  end
end

function tests.a_pass_leaves_a_test_alone(editor)
  open_test(editor, 16)
  editor:type(':Irlsp pass llvm:instcombine<CR>')
  editor:sees('+  ret i32 %x')
  editor:type('<C-w>lq')
  editor:loses('+  ret i32 %x')
  editor:lua([[
    local has_pass = function(action) return vim.tbl_get(action, 'command', 'arguments', 1, 'pass') ~= nil end
    vim.ui.select = function(items, _, choose) choose(items[1]) end
    vim.lsp.buf.code_action({ apply = true, filter = has_pass })
  ]])
  editor:sees('The file is not changed')
  editor:until_true('not vim.bo.modified')
end

function tests.a_test_has_its_own_switch_for_hints(editor)
  open_test(editor, 1)
  editor:type(':Irlsp hints<CR>')
  editor:sees('entry: #1')
  editor:type(':Irlsp hints<CR>')
  editor:loses('entry: #1')
end

function tests.a_run_line_is_run(editor)
  open_test(editor, 1)
  editor:type(':%s/= shl/= mul/<CR>:Irlsp run<CR>')
  editor:until_true('#vim.diagnostic.get(0, { lnum = 3, severity = 1 }) == 1')
end

function tests.a_lens_shows_the_output_for_the_last_function(editor)
  open_test(editor, 16)
  editor:sees('Show output')
  editor:will_pick('Show output')
  editor:type('gg:lua vim.lsp.codelens.run()<CR>')
  editor:sees('Output of line 1 for @same')
  editor:type('8G:Irlsp output<CR>')
  editor:sees('Output of line 1 for @twice')
  editor:sees('%sum = shl i32 %x, 1')
end

function tests.a_function_is_opened_from_a_file(editor)
  editor:will_pick('four (')
  editor:type(':Irlsp open debug.ll<CR>')
  editor:sees('entry: #1')
  editor:until_true('vim.b.irlsp_kind == "excerpt" and not vim.bo.modifiable and vim.bo.syntax == "llvm"')
  editor:type(':Irlsp preview<CR>')
  editor:sees("irlsp's own")
  editor:type('/@twice<CR>l<C-]>')
  is_on(editor, 'define i32 @twice')
  editor:sees('twice:')
  editor:type(':edit<CR>')
  editor:sees('entry: #1')
end

function tests.an_excerpt_follows_its_file(editor)
  editor:will_pick('answer')
  editor:type(':Irlsp open scale.ll<CR>')
  editor:sees('ret i32 4242')
  editor:write('scale.ll', 'define i32 @answer() {\n  ret i32 777\n}')
  editor:sees('ret i32 777')
end

function tests.a_huge_file_gets_a_notice(editor)
  vim.fn.writefile(vim.fn['repeat']({ '' }, 300001), editor.folder .. '/huge.ll')
  editor:open('huge.ll', 1)
  editor:is_told(':Irlsp open')
end

function tests.source_and_ir_lead_to_each_other(editor)
  editor:open('debug.ll', 10)
  editor:will_pick('inlined at twice.c:2')
  editor:type(':Irlsp source<CR>')
  is_on(editor, 'int four(')
  editor:will_pick('four (inlined)')
  editor:type('gg:Irlsp ir<CR>')
  is_on(editor, '%inner = shl')
end

return tests
