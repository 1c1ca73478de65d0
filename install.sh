#!/bin/sh
# Install lingxi-hooks into a private environment and set up REPO.
# Without REPO, show it at work in a scratch repository. LINGXI_EXTRAS=matrix adds that extra.
set -eu

fail() { echo "install.sh: $*" >&2; exit 1; }

# pip would take a project's packages for installed, and Python would run its modules.
unset PYTHONPATH PYTHONHOME

case "${1:-}" in -*) echo "usage: ./install.sh [REPO]"; exit 0 ;; esac
source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
home=${LINGXI_HOME:-$HOME/.lingxi}
lingxi=$home/venv/bin/lingxi

command -v git >/dev/null || fail "git is not on PATH. Install it and run this again."
[ $# -eq 0 ] || [ -d "$1" ] || fail "$1 is no folder. Give the path of your repository."

[ -e "$lingxi" ] && is_upgrade=1 || is_upgrade=
mkdir -p "$home" && chmod 700 "$home"
echo "Installing into $home/venv"
sh "$source/scripts/environment.sh" "$home/venv" "$source${LINGXI_EXTRAS:+[$LINGXI_EXTRAS]}"

"$lingxi" launchers
mkdir -p "$HOME/.local/bin"
ln -sf "$(CDPATH='' cd -- "$home" && pwd)/bin/lingxi" "$HOME/.local/bin/lingxi"

if [ $# -eq 0 ]; then
    repository=$(mktemp -d)
    trap 'rm -rf "$repository"' EXIT
    git init -q "$repository"
    (cd "$repository" && "$lingxi" install </dev/null >/dev/null)
else
    repository=$1
    (cd -- "$repository" && "$lingxi" install)
fi
echo
(cd -- "$repository" && "$lingxi" doctor --demo)
echo

if [ -n "$is_upgrade" ]; then
    echo "In each repository, \`lingxi doctor\` says if a registration or a plugin is out of date."
elif [ $# -eq 0 ]; then
    echo "Now run \`lingxi install\` in a repository of yours."
fi
case ":$PATH:" in
    *":$HOME/.local/bin:"*) ;;
    *) echo "To have \`lingxi\` on your path, add to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
esac
