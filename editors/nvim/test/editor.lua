-- A real Neovim in a child process, driven by keys and read from its screen.
local TIMEOUT_MS = tonumber(vim.env.TEST_TIMEOUT_MS) or 30000

---@class test.Editor
---@field channel integer
---@field folder string
local Editor = {}
Editor.__index = Editor

--- Starts in a copy of the fixtures, with `$IRLSP` on the path as `irlsp`.
---@param plugin? string the plugin's folder, to install it as a package
---@return test.Editor
function Editor.start(plugin)
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder .. '/bin', 'p')
  vim.fn.mkdir(folder .. '/pack/test/start', 'p')
  assert(vim.uv.fs_symlink(assert(vim.env.IRLSP, 'set IRLSP to the server'), folder .. '/bin/irlsp'))
  if plugin then
    assert(vim.uv.fs_symlink(plugin, folder .. '/pack/test/start/irlsp'))
  end
  for name, kind in vim.fs.dir('../fixtures', { depth = 2 }) do
    local copy = folder .. '/' .. name
    assert(kind == 'directory' and vim.fn.mkdir(copy) or vim.uv.fs_copyfile('../fixtures/' .. name, copy), name)
  end
  local options = ('set packpath^=%s columns=200 lines=60 cmdheight=4 noswapfile'):format(folder)
  local channel = vim.fn.jobstart({ vim.v.progpath, '--clean', '--embed', '--headless', '--cmd', options }, {
    rpc = true,
    cwd = folder,
    env = { PATH = folder .. '/bin:' .. vim.env.PATH, XDG_STATE_HOME = folder },
  })
  return setmetatable({ channel = channel, folder = folder }, Editor)
end

function Editor:stop()
  vim.fn.jobstop(self.channel)
end

---@param code string
---@return any
function Editor:lua(code, ...)
  assert(not vim.rpcrequest(self.channel, 'nvim_get_mode').blocking, 'Neovim is waiting at a prompt')
  return vim.rpcrequest(self.channel, 'nvim_exec_lua', code, { ... })
end

---@param keys string
function Editor:type(keys)
  vim.rpcrequest(self.channel, 'nvim_input', keys)
end

---@return string
function Editor:screen()
  return self:lua([[
    vim.cmd('redraw!')
    local rows = {}
    for row = 1, vim.o.lines do
      local cells = {}
      for column = 1, vim.o.columns do
        cells[column] = vim.fn.screenstring(row, column)
      end
      rows[row] = table.concat(cells):gsub('%s+$', '')
    end
    return table.concat(rows, '\n')
  ]])
end

---@param what string
---@param condition fun(): any
function Editor:wait(what, condition)
  local deadline = vim.uv.hrtime() + TIMEOUT_MS * 1e6
  while not condition() do
    if vim.uv.hrtime() > deadline then
      error(('waited in vain for %s\n%s\n%s'):format(what, self:screen(), self:messages()))
    end
    vim.wait(20)
  end
end

---@param expression string in Lua
function Editor:until_true(expression)
  self:wait(expression, function()
    return self:lua('return not not (' .. expression .. ')')
  end)
end

---@param text string
function Editor:sees(text)
  self:wait(text, function()
    return self:screen():find(text, 1, true)
  end)
end

---@param text string
function Editor:loses(text)
  self:wait('the end of ' .. text, function()
    return not self:screen():find(text, 1, true)
  end)
end

--- Waits until the program has stopped before the line with this text.
---@param text string
function Editor:stops_at(text)
  self:wait('a stop at ' .. text, function()
    return self:screen():find('▶[^\n]*' .. vim.pesc(text))
  end)
end

---@return string
function Editor:messages()
  return self:lua('return vim.fn.execute("messages")')
end

---@param text string
function Editor:is_told(text)
  self:wait(text, function()
    return self:messages():find(text, 1, true)
  end)
end

--- Opens a file at a line, and waits for the server.
---@param file string
---@param line integer
function Editor:open(file, line)
  self:lua('vim.cmd(...)', ('edit +%d %s'):format(line, file))
  self:until_true('#vim.lsp.get_clients({ bufnr = 0 }) > 0')
end

---@param file string
---@param text string
function Editor:write(file, text)
  vim.fn.writefile(vim.split(text, '\n'), self.folder .. '/' .. file)
end

---@param settings table
function Editor:configure(settings)
  self:lua('require("irlsp.server").configure(vim.lsp.get_clients()[1], ...)', settings)
end

--- Runs the one code action whose title has this text.
---@param title string
function Editor:act(title)
  self:lua(
    [[
    local title = ...
    vim.lsp.buf.code_action({
      apply = true,
      filter = function(action) return action.title:find(title, 1, true) ~= nil end,
    })
  ]],
    title
  )
end

--- Makes each list from now on answer with its first row that has this text.
---@param text string
function Editor:will_pick(text)
  self:lua(
    [[
    local text = ...
    vim.ui.select = function(items, options, choose)
      for place, item in ipairs(items) do
        if (options.format_item or tostring)(item):find(text, 1, true) then return choose(item, place) end
      end
      error('no row has ' .. text)
    end
  ]],
    text
  )
end

--- Checks the syntax group at the first match of a text.
---@param text string
---@param group string without `llvm`
function Editor:highlights(text, group)
  local found = self:lua(
    [[
    vim.fn.cursor(1, 1)
    local place = vim.fn.searchpos('\\V' .. ..., 'cn')
    return vim.fn.synIDattr(vim.fn.synID(place[1], place[2], 1), 'name')
  ]],
    text
  )
  assert(found == 'llvm' .. group, ('%s was taken for %s'):format(text, found))
end

return Editor
