---@type table<string, fun(editor: test.Editor)>
local tests = {}

--- The text of the lines that the preview has marked in a buffer.
---@param editor test.Editor
---@param buffer string
---@param text string
local function marks(editor, buffer, text)
  editor:wait('a mark on ' .. text, function()
    local marked = editor:lua(
      [[
      local buffer, lines = vim.fn.bufnr(...), {}
      for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, vim.api.nvim_create_namespace('irlsp.preview'), 0, -1, {})) do
        table.insert(lines, vim.fn.getbufoneline(buffer, mark[2] + 1))
      end
      return table.concat(lines, '\n')
    ]],
      buffer
    )
    return marked:find(text, 1, true)
  end)
end

function tests.file_types_are_told_apart(editor)
  local cases = {
    { 'llvm', { 'define void @f() {', '  ret void', '}' } },
    { 'llvm', { '/* note */', '%s = type { i32 }' } },
    { 'llvm', {} },
    { 'lex', { '/* a scanner */', '%option noyywrap', '%%' } },
    { 'lex', { '%{', '#include <cstdio>', '%}' } },
    { 'lifelines', { 'proc main() {', '}' } },
  }
  for index, case in ipairs(cases) do
    local file = ('%s/%d.ll'):format(editor.folder, index)
    vim.fn.writefile(case[2], file)
    local found = editor:lua('vim.cmd.edit(...) return vim.bo.filetype', file)
    assert(found == case[1], ('%s was taken for %s'):format(vim.inspect(case[2]), found))
  end
end

function tests.syntax_is_highlighted(editor)
  editor:open('scale.ll', 1)
  local places = {
    Keyword = { 1, 1 },
    Type = { 1, 8 },
    Global = { 1, 13 },
    Label = { 2, 1 },
    Local = { 3, 4 },
    Instruction = { 3, 11 },
    Comment = { 11, 9 },
    Number = { 14, 30 },
  }
  for group, place in pairs(places) do
    local found = editor:lua(
      'local line, column = ... return vim.fn.synIDattr(vim.fn.synID(line, column, 1), "name")',
      unpack(place)
    )
    assert(found == 'llvm' .. group, ('%s was taken for %s'):format(group, found))
  end
end

function tests.a_fix_is_refused_if_the_text_changed_while_its_menu_was_open(editor)
  editor:write('late.ll', 'define void @f(ptr %g) {\n  call void %g(%g)\n  ret void\n}')
  editor:open('late.ll', 2)
  editor:lua([[
    vim.ui.select = function(items, _, choose)
      _G.choose_first = function() choose(items[1], 1) end
    end
    vim.lsp.buf.code_action({ context = { only = { 'quickfix' } } })
  ]])
  editor:until_true('_G.choose_first')
  editor:lua('vim.fn.append(0, { "; one", "; two words that must stay" }) _G.choose_first()')
  editor:is_told('the text has changed')
  assert(editor:lua('return vim.fn.getline(2)') == '; two words that must stay', 'the fix was applied')
end

function tests.an_error_is_shown_and_goes_when_mended(editor)
  editor:open('broken.ll', 11)
  editor:until_true('#vim.diagnostic.get(0, { lnum = 10 }) == 1')
  editor:type('<C-w>d')
  editor:sees('not defined on every path')
  editor:type('$ciwx<Esc>')
  editor:until_true('#vim.diagnostic.get(0, { severity = 1 }) == 0')
end

function tests.a_quick_fix_mends_an_error(editor)
  editor:open('broken.ll', 11)
  editor:until_true('#vim.diagnostic.get(0, { lnum = 10 }) == 1')
  editor:will_pick('')
  editor:lua('vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })')
  editor:sees('= phi i32')
  editor:until_true('#vim.diagnostic.get(0) == 0')
end

function tests.an_inserted_line_is_renumbered_and_a_refusal_is_shown(editor)
  editor:open('slips.ll', 3)
  editor:will_pick('Renumber')
  editor:act('Renumber')
  editor:sees('%3 = mul i32 %2, 7 ; a new line')
  editor:sees('ret i32 %3')
  editor:type('9G')
  editor:act('Renumber')
  editor:is_told('`%9` is not defined')
end

function tests.formatting_names_what_it_skips(editor)
  editor:write('comma.ll', 'define i32 @comma(i32 %a) {\n%x=add i32 %a 1\nret i32 %x\n}')
  editor:open('comma.ll', 1)
  editor:lua('vim.lsp.buf.format({ async = true })')
  editor:is_told('@comma')
end

function tests.llc_makes_the_preview_and_opt_applies_a_pass(editor)
  editor:open('scale.ll', 3)
  editor:type(':Irlsp preview<CR>')
  editor:sees("irlsp's own")
  editor:type(':Irlsp backend<CR>')
  editor:sees('by llc')
  editor:type(':Irlsp backend builtin<CR>')
  editor:sees("irlsp's own")
  editor:type(':Irlsp pass llvm:sroa<CR>')
  editor:sees('add i32 %x, 1234')
  editor:sees('; The factor is arbitrary.')
end

function tests.a_pass_is_applied_and_undone(editor)
  editor:open('scale.ll', 3)
  editor:type(':Irlsp pass mem2reg<CR>')
  editor:sees('add i32 %x, 1234')
  editor:sees('; The factor is arbitrary.')
  editor:type('u')
  editor:sees('add i32 %value, 1234')
  editor:until_true('not vim.bo.modified')
end

function tests.a_pass_is_picked(editor)
  editor:open('scale.ll', 3)
  editor:will_pick('mem2reg')
  editor:type(':Irlsp pass<CR>')
  editor:sees('add i32 %x, 1234')
end

function tests.commands_complete(editor)
  editor:open('scale.ll', 3)
  editor:until_true('vim.deep_equal(vim.fn.getcompletion("Irlsp pi", "cmdline"), { "pipeline" })')
  editor:until_true('vim.list_contains(vim.fn.getcompletion("Irlsp pass ", "cmdline"), "jump")')
  editor:until_true('vim.list_contains(vim.fn.getcompletion("Irlsp pass mem", "cmdline"), "mem2reg")')
end

function tests.refusals_are_explained(editor)
  editor:open('scale.ll', 20)
  editor:type(':Irlsp pass jump<CR>')
  editor:is_told('jump found nothing to change')
  editor:type(':Irlsp pass jumb<CR>')
  editor:is_told('jumb')
  editor:type(':Irlsp fly<CR>')
  editor:is_told('takes one of')
end

function tests.hints_are_drawn_and_toggled(editor)
  editor:open('sum.ll', 1)
  editor:sees('falls through')
  editor:type(':Irlsp hints<CR>')
  editor:loses('falls through')
  editor:type(':Irlsp hints<CR>')
  editor:sees('falls through')
  editor:type(':Irlsp hints emitOrder<CR>')
  editor:loses('falls through')
end

function tests.the_preview_follows_edits_and_the_cursor(editor)
  editor:open('scale.ll', 14)
  editor:type(':Irlsp preview<CR>')
  editor:sees('$1234,')
  editor:type('A5<Esc>')
  editor:sees('$12345,')
  editor:type('A oops<Esc>')
  editor:loses('x86-64')
  editor:sees('$12345,')
  editor:type('20G')
  editor:sees('$4242')
  editor:type('<C-w>lq')
  editor:loses('$4242')
end

function tests.the_preview_marks_lines_both_ways(editor)
  editor:open('sum.ll', 28)
  editor:act('Show native code')
  editor:sees('ud2')
  marks(editor, 'irlsp://preview', 'add')
  editor:type('<C-w>l/call<CR>')
  marks(editor, 'sum.ll', 'call void @overflow')
end

function tests.the_preview_counts_a_loop_and_explains_an_instruction(editor)
  editor:open('sum.ll', 28)
  editor:act('Show native code')
  editor:sees('instructions per iteration')
  editor:type('<C-w>l/ret$<CR>')
  editor:until_true('vim.trim(vim.fn.getline(".")) == "ret"')
  editor:type('K')
  editor:sees('Pops an address')
end

function tests.a_loop_is_vectorized_once_its_order_is_free(editor)
  editor:open('total.ll', 12)
  editor:act('in any order')
  editor:sees('fadd reassoc float')
  editor:act('Vectorize this loop')
  editor:sees('loop.vector:')
  editor:type('u')
  editor:loses('loop.vector:')
end

function tests.the_pipeline_shows_remarks_and_diffs(editor)
  editor:open('scale.ll', 3)
  editor:type(':Irlsp pipeline Og<CR>')
  editor:sees('=== ssa')
  editor:sees('promoted `%slot`')
  editor:sees('-  %slot = alloca i32')
end

function tests.a_function_is_copied_to_a_new_buffer(editor)
  editor:open('scale.ll', 20)
  editor:act('module of its own')
  editor:until_true('vim.fn.search("4242") > 0 and vim.fn.search("@scale") == 0')
  editor:type('Aoops<Esc>')
  editor:until_true('#vim.diagnostic.get(0) > 0')
end

function tests.a_value_is_renamed(editor)
  editor:open('scale.ll', 12)
  editor:lua('vim.cmd("normal! ^l") vim.lsp.buf.rename("loaded")')
  editor:sees('add i32 %loaded, 1234')
end

function tests.health_names_the_version(editor)
  editor:type(':checkhealth irlsp<CR>')
  editor:sees('OK irlsp ')
end

function tests.a_missing_server_is_explained(editor)
  editor:lua('vim.lsp.config("irlsp", { cmd = { "/nowhere/irlsp" } }) vim.cmd.edit("sum.ll")')
  editor:is_told('cargo install')
end

function tests.help_opens(editor)
  editor:type(':helptags pack/test/start/irlsp/doc | help :Irlsp-pass<CR>')
  editor:sees('Applies a pass')
end

return tests
