-- From the plugin's folder: IRLSP=/path/to/irlsp nvim --clean --headless -l test/run.lua
local Editor = dofile('test/editor.lua')

local failures = 0
for _, suite in ipairs({ { file = 'plugin', plugin = vim.uv.cwd() }, { file = 'no_plugin' } }) do
  for name, test in vim.spairs(dofile(('test/%s.lua'):format(suite.file))) do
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
