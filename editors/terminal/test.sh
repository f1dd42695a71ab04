#!/usr/bin/env bash
# Drives Helix and Emacs in a terminal, set up as docs/editors.md says, and reads their screens.
#
#   IRLSP=target/release/irlsp editors/terminal/test.sh
#
# Needs hx, emacs and tmux on PATH.
set -euo pipefail

server=$(realpath -e "${IRLSP:?set IRLSP to the server binary}")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
terminal() { tmux -u -S "$work/socket" -f /dev/null "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT

# snippet HEADING N: the Nth code block of a section of the manual.
snippet() {
  awk -v heading="## $1" -v wanted="$2" '
    /^## / { inside = $0 == heading }
    inside && /^```/ { open = !open; count += open; next }
    open && count == wanted' "$root/docs/editors.md"
}

screen() { terminal capture-pane -p -J; }
press() { terminal send-keys "$@"; }
write() { terminal send-keys -l "$1"; }

# await WHAT COMMAND...: tries the command for a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "${@:2}"; do
    if ((SECONDS > deadline)); then
      screen
      echo "timed out waiting for $1"
      exit 1
    fi
    sleep 0.1
  done
}
shows() { grep --quiet --fixed-strings -- "$1" <<<"$(screen)"; }
lacks() { ! shows "$1"; }
sees() { await "'$1' to show" shows "$1"; }
loses() { await "'$1' to go" lacks "$1"; }

# start FIXTURE COMMAND...: a new editor on a new copy.
start() {
  cp "$root/editors/fixtures/$1" "$work/files"
  terminal new-session -d -s next -x 180 -y 50 -c "$work/files" "${@:2}" "$1"
  terminal kill-session -t current 2>/dev/null || true
  terminal rename-session -t next current
}

helix() { start "$1" hx; }

# helix_acts LINE TITLE: goes down the menu until the action is chosen, which Helix shows only by colour.
helix_acts() {
  write "${1}Ggs a"
  sees "$2"
  local first wanted
  wanted=$(screen | grep --line-number --fixed-strings --max-count 1 -- "$2" | cut -d: -f1)
  first=$(($1 + 1))
  for ((row = first; row < wanted; row++)); do press Down; done
  press Enter
}

emacs_opens() {
  start "$1" emacs -nw -Q --load "$work/init.el"
  sees '[eglot:'
}

# emacs_acts LINE TITLE
emacs_acts() {
  press M-g g
  write "$1"
  press Enter M-m M-x
  write eglot-code-actions
  press Enter
  sees 'Pick an action'
  write "$2"
  press Tab Enter
}

mkdir -p "$work"/{bin,files,config/helix}
ln -s "$server" "$work/bin/irlsp"
export PATH=$work/bin:$PATH HOME=$work XDG_CONFIG_HOME=$work/config LANG=C.UTF-8
snippet Helix 1 >"$work/config/helix/languages.toml"
snippet Helix 2 >"$work/config/helix/config.toml"
snippet Emacs 1 >"$work/init.el"

hx --version
helix broken.ll
sees '1 sel'
await 'an error' shows '● 1'
write ']d'
sees 'not defined on every path'
helix_acts 11 'phi'
sees '= phi i32'
loses 'not defined on every path'
echo 'ok: an error and its fix'

helix scale.ll
sees 'falls through'
echo 'ok: hints'
helix_acts 7 '(jump)'
loses 'hop:'
sees '; The factor is arbitrary.'
echo 'ok: a pass'

helix scale.ll
sees 'falls through'
helix_acts 20 'Show native code'
sees 'answer.s'
write ":open $(screen | grep --only-matching '/[^ ]*answer\.s' | sed -n 1p)"
press Enter
sees "\$4242"
echo 'ok: the preview'

emacs --version | sed -n 1p
emacs_opens broken.ll
sees 'Flymake[1'
press M-x
write flymake-goto-next-error
press Enter
sees 'not defined on every path'
emacs_acts 11 'Insert a'
sees '= phi i32'
sees 'Flymake[0'
echo 'ok: an error and its fix'

emacs_opens scale.ll
sees 'falls through'
echo 'ok: hints'
emacs_acts 7 'Clean up jumps'
loses 'hop:'
sees '; The factor is arbitrary.'
echo 'ok: a pass'

emacs_opens scale.ll
emacs_acts 20 'Show native code'
sees "\$4242"
echo 'ok: the preview'
