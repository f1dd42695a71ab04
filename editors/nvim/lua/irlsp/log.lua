-- The passes in a log that changed something: a list, over the diff of the one at its cursor.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

local STEP = 'irlsp://step'
local LIST_HEIGHT = 12
--- The lines above the first step.
local HEADER = 2

---@class irlsp.LogStep
---@field index integer
---@field title string
---@field changed boolean|vim.NIL
---@field functions string[]
---@field range lsp.Range

---@class irlsp.LogView
---@field log integer the log's buffer
---@field list integer
---@field diff integer
---@field steps irlsp.LogStep[]
---@field listed irlsp.LogStep[]
---@field current? integer the place in `listed` of the step on show
---@field withdraw fun()
local View = {}
View.__index = View

---@type irlsp.LogView?
local view

---@param steps irlsp.LogStep[]
---@return string[]
local function functions_of(steps)
  local names, seen = {}, {}
  for _, step in ipairs(steps) do
    for _, name in ipairs(step.functions) do
      if not seen[name] then
        seen[name] = true
        table.insert(names, name)
      end
    end
  end
  return names
end

---@param log integer a buffer
---@param diff integer the buffer to fill
---@param step {index: integer, title: string}
---@return fun() withdraw
local function show_diff(log, diff, step)
  return server.ask_about(log, 'passLogStep', { index = step.index }, function(texts)
    if vim.api.nvim_buf_is_valid(diff) then
      local heading = '# ' .. scratch.one_line(step.title)
      scratch.fill(diff, vim.list_extend({ heading }, scratch.diff(texts.aligned.before, texts.aligned.after)))
      vim.fn.win_execute(vim.fn.bufwinid(diff), 'normal! gg')
    end
  end)
end

---@param place integer in `listed`
function View:show(place)
  local step, window = self.listed[place], vim.fn.bufwinid(self.list)
  if not step or place == self.current then
    return
  end
  self.current = place
  if window ~= -1 then
    vim.api.nvim_win_set_cursor(window, { HEADER + place, 0 })
  end
  self.withdraw()
  self.withdraw = show_diff(self.log, self.diff, step)
end

---@param only? string a function
function View:narrow(only)
  self.current = nil
  self.listed = vim.tbl_filter(function(step)
    return step.changed == true and (not only or vim.list_contains(step.functions, only))
  end, self.steps)
  local subject = only and '@' .. scratch.one_line(only) or 'something'
  local lines = {
    ('# %d of %d passes changed %s'):format(#self.listed, #self.steps, subject),
    '# <CR> goes to the dump, f narrows to a function, q closes',
  }
  for _, step in ipairs(self.listed) do
    table.insert(lines, scratch.one_line(step.title))
  end
  scratch.fill(self.list, lines)
  scratch.fill(self.diff, {})
  self:show(1)
end

function View:choose_function()
  local names = vim.list_extend({ 'All functions' }, functions_of(self.steps))
  vim.ui.select(names, { prompt = 'List the passes that changed' }, function(name, place)
    if name and view == self then
      self:narrow(place > 1 and name or nil)
    end
  end)
end

function View:go_to_dump()
  local step = self.listed[self.current]
  if step then
    local window = vim.fn.bufwinid(self.log)
    vim.api.nvim_set_current_win(
      window ~= -1 and window or vim.api.nvim_open_win(self.log, false, { split = 'left', win = -1 })
    )
    vim.cmd(('normal! %dGzt'):format(step.range.start.line + 1))
  end
end

--- The list and the diff go together.
function View:close()
  self.withdraw()
  view = view ~= self and view or nil
  vim.schedule(function()
    for _, buffer in ipairs({ self.list, self.diff }) do
      if vim.api.nvim_buf_is_valid(buffer) then
        vim.api.nvim_buf_delete(buffer, { force = true })
      end
    end
  end)
end

function View:listen()
  for _, buffer in ipairs({ self.list, self.diff }) do
    for key, action in pairs({ ['<CR>'] = 'go_to_dump', f = 'choose_function' }) do
      vim.keymap.set('n', key, function()
        self[action](self)
      end, { buffer = buffer, desc = (action:gsub('_', ' ')) })
    end
    vim.api.nvim_create_autocmd('BufWipeout', {
      buffer = buffer,
      callback = function()
        self:close()
      end,
    })
  end
  vim.api.nvim_create_autocmd('CursorMoved', {
    buffer = self.list,
    callback = function()
      self:show(vim.fn.line('.') - HEADER)
    end,
  })
end

---@param window integer that shows the log
---@param only? string a function
function M.open(window, only)
  local log = vim.api.nvim_win_get_buf(window)
  server.ask_about(log, 'passLog', {}, function(answer)
    only = only and only:gsub('^@', '')
    if only and not vim.list_contains(functions_of(answer.steps), only) then
      return server.warn(('no pass in this log changed @%s'):format(only))
    end
    local diff, diff_window = scratch.open(STEP, 'diff', { win = -1 })
    local list, list_window =
      scratch.open('irlsp://passes', 'conf', { split = 'above', win = diff_window, height = LIST_HEIGHT })
    vim.wo[list_window][0].cursorline = true
    view = setmetatable({ log = log, list = list, diff = diff, steps = answer.steps, withdraw = function() end }, View)
    view:listen()
    view:narrow(only)
    vim.api.nvim_set_current_win(list_window)
  end)
end

---@return string[]
function M.function_names()
  local answer = server.ask_now('passLog')
  return answer and functions_of(answer.steps) or {}
end

---@param direction 1|-1
---@return fun()
function M.stepper(direction)
  return function()
    local place = view and (view.current or 0) + direction
    if not view then
      server.warn('run :Irlsp pipeline in a pass log first')
    elseif not view.listed[place] then
      server.warn(('no %s pass changed anything'):format(direction == 1 and 'later' or 'earlier'))
    else
      view:show(place)
    end
  end
end

---@return boolean
function M.is_listed()
  return view ~= nil
end

---@param direction 'added'|'removed'
---@return fun()
function M.tracer(direction)
  return function()
    local log = vim.api.nvim_get_current_buf()
    server.execute(log, 'traceLine', { position = server.cursor(0), direction = direction }, function(found)
      for place, step in ipairs(view and view.log == log and view.listed or {}) do
        if step.index == found.index then
          return view:show(place)
        end
      end
      scratch.close(STEP)
      if server.optional(found.index) then
        show_diff(log, scratch.open(STEP, 'diff', { win = -1 }), found)
      end
    end)
  end
end

return M
