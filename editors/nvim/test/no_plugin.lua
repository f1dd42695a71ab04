-- What the server gives an editor that knows nothing about it.
---@type table<string, fun(editor: test.Editor)>
local tests = {}

---@param editor test.Editor
---@param file string
---@param line integer
local function open(editor, file, line)
  assert(editor:lua('return vim.fn.exists(":Irlsp")') == 0, 'the plugin is loaded')
  editor:lua([[
    vim.api.nvim_create_autocmd('BufReadPost', {
      pattern = '*.ll',
      callback = function() vim.lsp.start({ cmd = { 'irlsp' } }) end,
    })
  ]])
  editor:open(file, line)
end

function tests.an_error_is_shown(editor)
  editor:lua('vim.diagnostic.config({ virtual_text = true })')
  open(editor, 'broken.ll', 1)
  editor:sees('not defined on every path')
end

function tests.a_pass_is_applied(editor)
  open(editor, 'scale.ll', 3)
  editor:lua('vim.lsp.buf.code_action({ apply = true, context = { only = { "refactor.rewrite.pass.jump" } } })')
  editor:loses('hop:')
  editor:sees('add i32 %value, 1234')
end

function tests.hints_are_drawn(editor)
  open(editor, 'sum.ll', 1)
  editor:lua('vim.lsp.inlay_hint.enable()')
  editor:sees('falls through')
end

function tests.the_preview_opens(editor)
  open(editor, 'scale.ll', 20)
  editor:act('Show native code')
  editor:sees('$4242')
  editor:until_true('vim.endswith(vim.fn.bufname(), "answer.s")')
end

return tests
