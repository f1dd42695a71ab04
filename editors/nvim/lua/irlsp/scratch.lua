-- Read-only side windows.
local M = {}

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text:gsub('\r?\n$', ''), '\r?\n')
end

-- Neovim 0.12 moved it.
local diff = vim.text.diff or vim.diff

---@param before string
---@param after string
---@return string[]
function M.diff(before, after)
  local function normalized(text)
    return text == '' and text or table.concat(M.lines(text), '\n') .. '\n'
  end
  return M.lines(diff(normalized(before), normalized(after), { ctxlen = 3, algorithm = 'histogram' }))
end

--- Names in the IR may hold anything.
---@param text string
---@return string
function M.one_line(text)
  return (text:gsub('%c', ' '))
end

---@param buffer integer
---@param lines string[]
---@param first? integer the rows to replace, by default all
---@param after_last? integer
function M.fill(buffer, lines, first, after_last)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, first or 0, after_last or -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---@param name string
function M.close(name)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
end

--- Makes a fold of each part that starts with `===`.
---@param window integer
function M.fold_sections(window)
  vim.wo[window].foldexpr = "getline(v:lnum) =~# '^===' ? '>1' : v:lnum > 2"
  vim.wo[window].foldmethod = 'expr'
  vim.wo[window].foldlevel = 1
end

--- Says in a side buffer's window bar when the text that it was made from changes.
---@param window integer
---@param source integer a buffer
function M.mark_when_stale(window, source)
  local buffer, tick = vim.api.nvim_win_get_buf(window), vim.b[source].changedtick
  vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
    buffer = source,
    callback = function()
      local is_open = vim.api.nvim_win_is_valid(window) and vim.api.nvim_win_get_buf(window) == buffer
      local is_stale = vim.b[source].changedtick ~= tick
      if is_open and is_stale then
        vim.wo[window][0].winbar = '%#WarningMsg#Out of date: the IR has changed'
      end
      -- That ends the autocommand.
      return is_stale or not is_open
    end,
  })
end

--- Opens a split on the right, in place of any of the same name. `q` closes it.
---@param name string
---@param filetype string
---@param placement? vim.api.keyset.win_config somewhere other than on the right
---@return integer buffer, integer window
function M.open(name, filetype, placement)
  M.close(name)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].filetype = filetype
  local window = vim.api.nvim_open_win(
    buffer,
    false,
    vim.tbl_extend('keep', placement or {}, { split = 'right', style = 'minimal' })
  )
  vim.wo[window].wrap = false
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close' })
  return buffer, window
end

return M
