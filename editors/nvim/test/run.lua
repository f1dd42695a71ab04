-- From the plugin's folder: IRLSP=/path/to/irlsp nvim --clean --headless -l test/run.lua [PART_OF_A_TEST'S_NAME]
local Editor = dofile('test/editor.lua')

local plugin = vim.uv.cwd()
local suites = {
  { file = 'plugin', plugin = plugin },
  { file = 'documents', plugin = plugin },
  { file = 'views', plugin = plugin },
  { file = 'running', plugin = plugin },
  { file = 'proving', plugin = plugin },
  { file = 'narrowing', plugin = plugin },
  { file = 'no_plugin' },
}

local failures = 0
for _, suite in ipairs(suites) do
  local wanted = vim.iter(vim.spairs(dofile(('test/%s.lua'):format(suite.file)))):filter(function(name)
    return (suite.file .. ': ' .. name):find(arg[1] or '', 1, true)
  end)
  for name, test in wanted do
    local editor = Editor.start(suite.plugin)
    local passed, problem = pcall(function()
      test(editor)
      assert(not editor:messages():find('stack traceback'), editor:messages())
    end)
    editor:stop()
    failures = failures + (passed and 0 or 1)
    io.write(('%s %s: %s\n'):format(passed and 'ok  ' or 'FAIL', suite.file, name), passed and '' or problem .. '\n')
  end
end
os.exit(failures == 0 and 0 or 1)
