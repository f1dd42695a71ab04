-- Runs the `RUN` lines of a lit test, and shows their output.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

local FILETYPES = { llvm = 'llvm', assembly = 'asm', plain = 'text' }

--- Holds one mark: where the cursor last was in a function. It has to leave there to reach a `RUN` line.
local namespace = vim.api.nvim_create_namespace('irlsp.lit')
local MARK = 1

local function note_cursor()
  local line = vim.fn.line('.')
  local above = vim.fn.search([[^\s*define\>\|^[}!@]\%<]] .. line .. 'l', 'bcnW')
  if above > 0 and vim.fn.getline(above):find('^%s*define') then
    vim.api.nvim_buf_set_extmark(0, namespace, line - 1, 0, { id = MARK })
  end
end

--- Keeps an eye on a test's cursor.
---@param buffer integer
function M.watch(buffer)
  local group = vim.api.nvim_create_augroup('irlsp.lit.' .. buffer, {})
  vim.api.nvim_create_autocmd('CursorMoved', { group = group, buffer = buffer, callback = note_cursor })
  if buffer == vim.api.nvim_get_current_buf() then
    note_cursor()
  end
end

---@param buffer integer
---@param position lsp.Position on a `RUN` line
function M.show_output(buffer, position)
  local line = vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, MARK, {})[1]
  local options = { position = position, cursor = line and { line = line, character = 0 } }
  server.ask_about(buffer, 'runOutput', options, function(output)
    local side, window = scratch.open('irlsp://output', FILETYPES[output.language])
    scratch.fill(side, scratch.lines(output.text))
    local name = server.optional(output['function'])
    local title = ('Output of line %d%s'):format(position.line + 1, name and ' for @' .. scratch.one_line(name) or '')
    vim.wo[window][0].winbar = title:gsub('%%', '%%%%')
    scratch.mark_when_stale(window, buffer)
  end)
end

--- Acts on the `RUN` line at the cursor, or else on the only one, or else on the one that the user picks.
---@param act fun(buffer: integer, position: lsp.Position)
local function choose(act)
  local buffer, here = vim.api.nvim_get_current_buf(), vim.fn.line('.') - 1
  server.ask_about(buffer, 'textDocument/codeLens', {}, function(lenses)
    local positions = {} ---@type lsp.Position[]
    for _, lens in ipairs(server.optional(lenses) or {}) do
      if vim.tbl_get(lens, 'command', 'command') == 'irlsp.server.runLine' then
        if lens.range.start.line == here then
          return act(buffer, lens.range.start)
        end
        table.insert(positions, lens.range.start)
      end
    end
    if #positions == 0 then
      return server.warn('this buffer has no RUN line')
    elseif #positions == 1 then
      return act(buffer, positions[1])
    end
    vim.ui.select(positions, {
      prompt = 'Choose a RUN line',
      format_item = function(position)
        return (vim.fn.getbufoneline(buffer, position.line + 1):gsub('^.-RUN:%s*', ''))
      end,
    }, function(position)
      if position then
        act(buffer, position)
      end
    end)
  end)
end

function M.run()
  choose(function(buffer, position)
    server.execute(buffer, 'runLine', { position = position })
  end)
end

function M.output()
  choose(M.show_output)
end

M.SCOPES = { 'function', 'file' }

---@param scope? string with none, the function at the cursor, or outside any the file
function M.update_checks(scope)
  if scope and not vim.list_contains(M.SCOPES, scope) then
    return server.warn(':Irlsp checks takes function or file')
  end
  server.execute(vim.api.nvim_get_current_buf(), 'updateChecks', { position = server.cursor(0), scope = scope })
end

return M
