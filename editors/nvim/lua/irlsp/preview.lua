-- The native code of the function at the cursor, in a split. Matching lines light up on both sides.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

--- Long enough to ask once for a burst of keystrokes.
local DELAY_MS = 60
--- How long old code may stand for code that is still being made.
local PATIENCE_MS = 400
local namespace = vim.api.nvim_create_namespace('irlsp.preview')

---@class irlsp.NativeCode: irlsp.Answer
---@field text string
---@field sourceLines table<integer, integer|vim.NIL> the 0-based IR line of each line
---@field mnemonics? table<string, string> what each instruction does

---@class irlsp.Preview
---@field buffer integer
---@field timer uv.uv_timer_t
---@field withdraw? fun()
---@field shown? {code: irlsp.NativeCode, buffer: integer, tick: integer} nil while out of date
---@field last? {code: irlsp.NativeCode, buffer: integer} whose code is in the buffer, even so
local Preview = {}
Preview.__index = Preview

---@param buffer integer
---@param line integer
local function mark(buffer, line)
  if line < vim.api.nvim_buf_line_count(buffer) then
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, { line_hl_group = 'IrlspMatch' })
  end
end

---@param buffer integer
---@param line integer
local function reveal(buffer, line)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 and line < vim.api.nvim_buf_line_count(buffer) then
    vim.api.nvim_win_set_cursor(window, { line + 1, 0 })
  end
end

function Preview:clear_marks()
  for _, buffer in ipairs({ self.buffer, self.shown and self.shown.buffer }) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

--- Marks an IR line and its native code, and returns the first line of that code.
---@param ir_line integer
---@return integer?
function Preview:match(ir_line)
  self:clear_marks()
  local first
  for line = 0, vim.api.nvim_buf_line_count(self.buffer) - 1 do
    if self.shown.code.sourceLines[line + 1] == ir_line then
      first = first or line
      mark(self.buffer, line)
    end
  end
  if first then
    mark(self.shown.buffer, ir_line)
  end
  return first
end

--- The message takes the place of the heading, so that no line moves while a statement is half typed.
---@param message string
---@param is_own boolean whether the code on show is an earlier state of the same function, and may stay
function Preview:show_notice(message, is_own)
  self:clear_marks()
  self.shown, self.last = nil, is_own and self.last or nil
  local lines = is_own and vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false) or {}
  lines[1] = '# ' .. scratch.one_line(message)
  scratch.fill(self.buffer, lines)
  vim.api.nvim_buf_set_extmark(self.buffer, namespace, 0, 0, { end_row = #lines, hl_group = 'IrlspStale' })
  reveal(self.buffer, 0)
end

--- Brings the preview into step with the current window.
function Preview:follow()
  local window, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  local line, shown = vim.fn.line('.') - 1, self.shown
  if buffer == self.buffer then
    local ir_line = shown and server.optional(shown.code.sourceLines[line + 1])
    if ir_line and vim.api.nvim_buf_is_loaded(shown.buffer) then
      self:match(ir_line)
      reveal(shown.buffer, ir_line)
    elseif shown then
      self:clear_marks()
    end
  elseif server.client(buffer) then
    self:cancel()
    local is_current = shown and shown.buffer == buffer and shown.tick == vim.b.changedtick
    if is_current and shown.code.range.start.line <= line and line <= shown.code.range['end'].line then
      local first = self:match(line)
      if first then
        reveal(self.buffer, first)
      end
    else
      self.timer:start(
        DELAY_MS,
        0,
        vim.schedule_wrap(function()
          self:ask(window)
        end)
      )
    end
  end
end

---@param window integer
function Preview:ask(window)
  if not (vim.api.nvim_win_is_valid(window) and vim.api.nvim_buf_is_valid(self.buffer)) then
    return
  end
  self:cancel()
  local buffer = vim.api.nvim_win_get_buf(window)
  local tick = vim.b[buffer].changedtick
  local last, line = self.last, vim.api.nvim_win_get_cursor(window)[1] - 1
  local code = last and last.buffer == buffer and last.code or nil
  local is_waiting = true
  local withdraw = server.ask(window, 'nativePreview', {}, function(answer)
    is_waiting = false
    self:clear_marks()
    self.shown = { code = answer, buffer = buffer, tick = tick }
    self.last = self.shown
    scratch.fill(self.buffer, scratch.lines(answer.text))
    self:follow()
  end, function(message, broken)
    is_waiting = false
    self:show_notice(message, code ~= nil and broken == code['function'])
  end)
  self.withdraw = function()
    is_waiting = false
    withdraw()
  end
  vim.defer_fn(function()
    if is_waiting then
      self:show_notice('Working…', code ~= nil and code.range.start.line <= line and line <= code.range['end'].line)
    end
  end, PATIENCE_MS)
end

--- Says what the instruction on the cursor's line does.
function Preview:explain()
  local mnemonics, meanings = self.last and self.last.code.mnemonics or {}, {}
  for word in vim.api.nvim_get_current_line():gsub('# .*', ''):gsub('//.*', ''):gmatch('%S+') do
    meanings[#meanings + 1] = mnemonics[word] and word .. ': ' .. mnemonics[word] or nil
  end
  if #meanings > 0 then
    vim.lsp.util.open_floating_preview(meanings, 'plaintext', { focusable = false })
  end
end

function Preview:cancel()
  self.timer:stop()
  if self.withdraw then
    self.withdraw()
  end
end

--- Says that a setting has changed, and shows what that gives.
---@param message string
local function announce(message)
  vim.notify('irlsp: ' .. message)
  if vim.fn.bufwinid('irlsp://preview') ~= -1 then
    M.open()
  end
end

M.BACKENDS = { 'builtin', 'llc' }

--- Chooses whose code the preview and the emit-order hints show.
---@param name? string with none, the other one
function M.choose_backend(name)
  if name and not vim.list_contains(M.BACKENDS, name) then
    return server.warn('the back ends are builtin and llc')
  end
  server.switch('preview', 'backend', function(current)
    return name or (current == 'llc' and 'builtin' or 'llc')
  end, function(chosen)
    announce('the preview and the hints now come from ' .. chosen)
  end)
end

--- Those of the built-in back end.
M.TARGETS = { 'x86_64-linux-gnu', 'aarch64-linux-gnu', 'arm64-apple-macos' }

--- Chooses the target for files that name none.
---@param triple? string with none, the next of the built-in ones
function M.choose_target(triple)
  server.switch('preview', 'target', function(current)
    return triple or M.TARGETS[(math.max(vim.fn.index(M.TARGETS, current), 0) + 1) % #M.TARGETS + 1]
  end, function(chosen)
    announce('a file that names no target is now shown for ' .. chosen)
  end)
end

function M.open()
  if not server.client(0) then
    return server.warn(server.missing() or 'the server is not attached to this buffer')
  end
  local buffer = scratch.open('irlsp://preview', 'asm')
  vim.bo[buffer].syntax = 'irlsp_assembly'
  local preview = setmetatable({ buffer = buffer, timer = assert(vim.uv.new_timer()) }, Preview)
  vim.keymap.set('n', 'K', function()
    preview:explain()
  end, { buffer = buffer, desc = 'Say what the instruction does' })
  local group = vim.api.nvim_create_augroup('irlsp.preview', {})
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'TextChanged', 'TextChangedI', 'BufEnter' }, {
    group = group,
    callback = function()
      preview:follow()
    end,
  })
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = buffer,
    callback = function()
      preview:cancel()
      preview:clear_marks()
      preview.timer:close()
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  preview:ask(vim.api.nvim_get_current_win())
end

return M
