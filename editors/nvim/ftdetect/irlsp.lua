-- `.ll` is also the extension of Lex for C++ and of LifeLines. The first line that only one of them could have decides.
local SIGNS = {
  { 'llvm', { '^;', '^define%s', '^declare%s', '^target%s', '^source_filename', '^[%%@!$]%S+%s*=' } },
  { 'lex', { '^%%%%', '^%%{', '^%%top', '^%%option%s', '^%%[sx]%s', '^#%s*include' } },
  { 'lifelines', { '^proc%s', '^func%s', '^global%s*%(', '@progname' } },
}

---@param buffer integer?
---@return string
local function detect(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
    for _, sign in ipairs(SIGNS) do
      for _, pattern in ipairs(sign[2]) do
        if line:find(pattern) then
          return sign[1]
        end
      end
    end
  end
  return 'llvm'
end

--- In a file of these extensions, a compiler's warnings may come before the first dump.
local OUTPUTS = { '', 'log', 'txt', 'out', 'err' }

---@param path string
---@param buffer integer?
---@return string?
local function detect_log(path, buffer)
  local reach = vim.list_contains(OUTPUTS, vim.fn.fnamemodify(path, ':e')) and 1000 or 3
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, reach, false) or {}) do
    if line:find('^[;#]? ?%*%*%* IR Dump ') then
      return 'llvm'
    end
  end
end

-- A pass log may have any name. Patterns are tried before extensions, and one that finds nothing gives way.
vim.filetype.add({ extension = { ll = detect }, pattern = { ['.+'] = { detect_log, { priority = 1 } } } })
